//! `soa-bench advise` for the tables of one pipeline.

use std::io::Write;
use std::time::Duration;

use soa_core::workload::Workload;
use soa_core::{AnyLayout, DeviceKind};

use crate::advice::{Proposal, as_context, propose_layouts};
use crate::choice::Choice;
use crate::command::jobs::{Job, jobs_with};
use crate::command::method::Method;
use crate::command::selection::{FULL_BYTES, Selection};
use crate::failure::{Failure, warn_of_early_end};
use crate::lists::distinct;
use crate::measure::{BandwidthProbes, Entrant};
use crate::results::{Comparison, Standing};
use crate::show::{self, Progress, count, indented, ratio};

const SEARCH_TIME: Duration = Duration::from_secs(120);

/// A pipeline takes longer than a kernel, and a verdict needs tens of rounds.
const SAMPLING_TIME: Duration = Duration::from_secs(2);

const PROPOSAL: &str = "proposal";

pub(super) fn execute(
    (selection, method, search_time): (Selection, Method, Option<Duration>),
    workloads: &[Workload],
    out: &mut dyn Write,
    err: &mut dyn Write,
) -> Result<(), Failure> {
    let plain = [AnyLayout::Aos, AnyLayout::Soa].map(Choice::from);
    let arrange = |layouts: Vec<Choice>| distinct(plain.iter().rev().cloned().chain(layouts));
    let jobs = jobs_with(&selection, FULL_BYTES, &arrange, workloads, err)?;
    let method = method.with_default_time(SAMPLING_TIME);

    let (progress, mut probes) = (Progress::new(jobs.len()), BandwidthProbes::default());
    let (mut left, mut bad_cells, mut printed) = (jobs.len(), 0, Ok(()));
    for job in &jobs {
        progress.start(job.workload.name(), &job.device.info().id);
        let proposal = propose(job, &selection, &method, search_time.unwrap_or(SEARCH_TIME))?;
        // The search has favoured whatever was lucky in its rounds, so only new ones can judge it.
        let mut entrants = Entrant::all(&plain);
        let own = proposal.iter().map(|found| found.choice.clone()).find(|c| !plain.contains(c));
        entrants.extend(own.map(|choice| Entrant { name: PROPOSAL.into(), choice, record: None }));
        let comparison = method.measure(job, &selection, &entrants, &mut probes, None)?;
        bad_cells += comparison.bad_cells();
        left -= 1;
        let table = show::comparison(&comparison, job.device.info());
        let advice = text(job.workload, proposal.as_ref(), &comparison, &entrants);
        printed = progress.finish(|| writeln!(out, "{table}\n{advice}"));
        if job.device.is_lost() {
            return Err(Failure::lost_device(left + 1, "leave out what failed"));
        }
        if printed.is_err() {
            break;
        }
    }
    drop(progress);
    warn_of_early_end(err, left);
    Failure::unless_none(bad_cells)?;
    Ok(printed?)
}

fn propose(
    job: &Job<'_>,
    selection: &Selection,
    method: &Method,
    time: Duration,
) -> Result<Option<Proposal>, Failure> {
    if job.device.info().kind == DeviceKind::StandIn {
        return Ok(None);
    }
    let (input, device) = (job.input(selection)?, job.device.with_tuning(&method.tuning(job)?)?);
    Ok(propose_layouts(job.workload, (&input, &device), &job.layouts, time)?)
}

/// `comparison` has a cell for each of `entrants`.
fn text(
    workload: &Workload,
    proposal: Option<&Proposal>,
    comparison: &Comparison,
    entrants: &[Entrant],
) -> String {
    let mut text =
        format!("advice for `{}` on {}\n", workload.name(), comparison.setting.hardware());
    if let Some(Proposal { choice, tried, is_cut_short }) = proposal {
        let end = if *is_cut_short { ", until --search-time was over" } else { "" };
        text += &format!("  the search made {}{end}\n", count(*tried, "trial"));
        text += &format!("  {PROPOSAL}: {choice}\n");
    }
    let Some((cell, reason)) = advised(comparison) else {
        return text + "  no layout was timed, so there is none\n";
    };
    let Entrant { name, choice, .. } = &entrants[cell];
    text += &format!("\nadvised: {name}{reason}\nto run it: --layout {choice}\n\n");
    let remark = "// Pass each input table through `cx.named`, which gives it its layout.\n";
    text + &indented(remark.to_owned() + &as_context(workload, choice))
}

/// The proposal if the better of the others is shown to be behind it, and else that one. It gives
/// the cell, and the reason.
fn advised(comparison: &Comparison) -> Option<(usize, String)> {
    let (own, plain): (Vec<_>, Vec<_>) =
        comparison.ranking().into_iter().partition(|one| one.layout == PROPOSAL);
    let (best, mut reason) = match (own.first(), plain.first()) {
        (Some(own), Some(plain))
            if Standing::of(&plain.times.over(own.times)) != Standing::Behind =>
        {
            let reason = format!(", since the {PROPOSAL} is not shown to be faster");
            return Some((plain.cell, reason));
        }
        (own, plain) => (own.or(plain)?, String::new()),
    };
    for other in plain.iter().filter(|other| other.cell != best.cell) {
        let speed = ratio(&other.times.over(best.times), "x");
        reason += &format!(", {speed} as fast as {}", other.layout);
    }
    Some((best.cell, reason))
}

#[cfg(test)]
mod tests {
    use crate::results::{Cell, Comparison, Estimate, Outcome, Setting, Times};

    /// Each of AoS, SoA and the proposal has the interval of its time over the best one's.
    fn advised(ratios: [[f64; 2]; 3]) -> (usize, String) {
        let cells = ["aos", "soa", super::PROPOSAL].into_iter().zip(ratios).map(|(name, ci95)| {
            let over_best = Some(Estimate { median: ci95[0].midpoint(ci95[1]), ci95 });
            let outcome = Outcome::Timed(Times { over_best, ..Times::default() }.into());
            Cell { layout: name.into(), outcome, shapes: String::new() }
        });
        super::advised(&Comparison { setting: Setting::default(), cells: cells.collect() }).unwrap()
    }

    #[test]
    fn the_proposal_is_advised_only_if_it_is_shown_to_beat_the_better_plain_layout() {
        let gains = ", 1.20x (1.10-1.30) as fast as soa, 2.00x as fast as aos";
        assert_eq!(advised([[2.0; 2], [1.1, 1.3], [1.0; 2]]), (2, gains.into()));
        let doubt = ", since the proposal is not shown to be faster".to_owned();
        assert_eq!(advised([[2.0; 2], [0.9, 1.5], [1.0; 2]]), (1, doubt.clone()));
        assert_eq!(advised([[1.0; 2], [2.0; 2], [1.2, 1.3]]), (0, doubt));
    }
}
