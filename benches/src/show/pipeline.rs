//! A pipeline's steps and its events in flight, with a column for each layout.

use super::columns::figures_lined_up;
use super::units::{bytes, count, rate, time};
use crate::lists::distinct;
use crate::results::{Comparison, InFlight, Step, Timer, Times};

pub(crate) const PIPELINE_LEGEND: &str = "\
time by step: medians from further rounds, which wait around each launch, and their shares of all steps.
events/s: each event is uploaded, run and downloaded, by the host's clock, with its 95% interval (±).\n";

/// A longer name would make its column much wider than the figures.
const LONGEST_HEADING: usize = 12;

/// The names of the steps of all layouts, each once.
pub(crate) fn step_names(comparison: &Comparison) -> Vec<&str> {
    distinct(comparison.timed().flat_map(|(_, times)| &times.steps).map(|step| step.name.as_str()))
}

/// The headings, a line for each step, and the totals. Nothing if there are no steps.
pub(crate) fn step_lines(comparison: &Comparison) -> Vec<Vec<String>> {
    let names = step_names(comparison);
    if names.is_empty() {
        return Vec::new();
    }
    let steps = names.iter().map(|name| {
        line(comparison, &format!("  {name}"), |times| {
            let step = times.steps.iter().find(|step| step.name == *name)?;
            let mark = if is_marked(comparison, step) { "*" } else { "" };
            let share = 100.0 * step.median_ns / Step::total_ns(&times.steps);
            Some((format!("{mark}{}", time(step.median_ns)), format!("{share:.0}%")))
        })
    });
    let all_steps = |times: &Times| {
        (!times.steps.is_empty()).then(|| (time(Step::total_ns(&times.steps)), String::new()))
    };
    let totals = [
        line(comparison, "all steps", all_steps),
        line(comparison, "whole run", |times| Some((time(times.ns.median), String::new()))),
    ];
    [headings(comparison, "time by step")].into_iter().chain(steps).chain(totals).collect()
}

/// What the mark in [`step_lines`] means, if there is one.
pub(crate) fn step_footnote(comparison: &Comparison) -> Option<&'static str> {
    let mut steps = comparison.timed().flat_map(|(_, times)| &times.steps);
    steps
        .any(|step| is_marked(comparison, step))
        .then_some("* timed by the host's clock, which also counts a launch's latency and a wait")
}

/// `4 events in flight`.
pub(crate) fn events_in_flight(queues: usize) -> String {
    format!("{} in flight", count(queues, "event"))
}

/// The table for a terminal, and the lines that explain it. It is empty for a kernel.
pub(super) fn pipeline(comparison: &Comparison) -> String {
    let flights = comparison.timed().filter_map(|(_, times)| times.in_flight.as_ref());
    let mut lines = step_lines(comparison);
    if let Some(InFlight { queues, .. }) = flights.clone().next() {
        if lines.is_empty() {
            lines.push(headings(comparison, ""));
        }
        lines.push(line(comparison, &format!("events/s, {queues} in flight"), |times| {
            let per_s = times.in_flight.as_ref()?.rate.as_ref().ok()?.per_s;
            Some((rate(per_s.median), format!("±{:.0}%", 100.0 * per_s.uncertainty())))
        }));
    }
    let Some(headings) = lines.first_mut() else { return String::new() };

    let mut notes = Vec::new();
    for heading in &mut headings[1..] {
        if heading.chars().count() > LONGEST_HEADING {
            let label = format!("[{}]", notes.len() + 1);
            notes.push(format!("{label} is {heading}"));
            *heading = label;
        }
        *heading = cell(heading, "");
    }
    notes.extend(step_footnote(comparison).map(String::from));
    notes.extend(distinct(flights.map(|InFlight { queues, rate }| match rate {
        Ok(rate) => format!("each event uploads {}", bytes(rate.upload_bytes as f64)),
        Err(reason) => format!("no rate for {}: {reason}", events_in_flight(*queues)),
    })));
    let notes = String::from_iter(notes.iter().flat_map(|note| [note, "\n"]));
    format!("\n{}{notes}", figures_lined_up(lines))
}

/// Whether the host's clock has stood in for a GPU's.
fn is_marked(comparison: &Comparison, step: &Step) -> bool {
    step.clock == Timer::Host && comparison.setting.backend != "cpu"
}

fn headings(comparison: &Comparison, first: &str) -> Vec<String> {
    let layouts = comparison.timed().map(|(layout, _)| layout);
    [first].into_iter().chain(layouts).map(String::from).collect()
}

/// `figures` gives a layout's figure, and a percentage to go beside it.
fn line(
    comparison: &Comparison,
    first: &str,
    figures: impl Fn(&Times) -> Option<(String, String)>,
) -> Vec<String> {
    let cells = comparison.timed().map(|(_, times)| {
        figures(times).map_or_else(|| cell("-", ""), |(figure, beside)| cell(&figure, &beside))
    });
    [first.to_owned()].into_iter().chain(cells).collect()
}

fn cell(figure: &str, beside: &str) -> String {
    format!("{figure} {beside:>4}")
}

#[cfg(test)]
mod tests {
    use crate::results::{
        Cell, Comparison, Estimate, EventRate, InFlight, Outcome, Setting, Step, Timer, Times,
    };

    fn cell(layout: &str, steps: &[(&str, f64, Timer)], rate: Result<EventRate, String>) -> Cell {
        let steps = steps.iter().map(|&(name, ns, clock)| Step {
            name: name.into(),
            median_ns: ns,
            ci95_ns: [ns; 2],
            samples: 6,
            clock,
        });
        let times = Times {
            ns: Estimate { median: 5e6, ci95: [5e6; 2] },
            steps: steps.collect(),
            in_flight: Some(InFlight { queues: 4, rate }),
            ..Times::default()
        };
        let outcome = Outcome::Timed(Box::new(times));
        Cell { layout: layout.into(), outcome, shapes: String::new() }
    }

    #[test]
    fn a_table_has_shares_and_explains_long_names_other_clocks_and_missing_rates() {
        let per_s = Estimate { median: 250.0, ci95: [245.0, 252.0] };
        let cells = vec![
            cell(
                "aos",
                &[("sort", 3e6, Timer::Device), ("fit", 1e6, Timer::Device)],
                Ok(EventRate { per_s, upload_bytes: 4_600_000 }),
            ),
            cell(
                "soa+points=aos+cells=aosoa8",
                &[("sort", 1.5e6, Timer::Device), ("copy", 5e5, Timer::Host)],
                Err("no memory".into()),
            ),
        ];
        let setting = Setting { backend: "cuda".into(), ..Setting::default() };
        let expected = "
time by step                aos            [1]
  sort                  3.00 ms  75%   1.50 ms  75%
  fit                   1.00 ms  25%         -
  copy                        -        *500 µs  25%
all steps               4.00 ms        2.00 ms
whole run               5.00 ms        5.00 ms
events/s, 4 in flight       250  ±2%         -
[1] is soa+points=aos+cells=aosoa8
* timed by the host's clock, which also counts a launch's latency and a wait
each event uploads 4.60 MB
no rate for 4 events in flight: no memory
";
        assert_eq!(super::pipeline(&Comparison { setting, cells }), expected);
    }
}
