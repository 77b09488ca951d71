//! `soa-bench turns`, through which `compare --builds` has a build time its launches.

use std::io::{self, BufRead, Write};

use soa_core::raw::{Input, Staged};
use soa_core::workload::Workload;
use soa_core::{DeviceKind, Error};

use super::jobs::{Job, all_layouts, jobs};
use super::selection::Selection;
use crate::choice::Choice;
use crate::failure::Failure;
use crate::measure::{nanoseconds, result_of};
use crate::results::Outcome;
use crate::turns::{Offer, Refusal, Request, Work, decode, encode};

pub(super) fn execute(
    selection: &Selection,
    workloads: &[Workload],
    out: &mut dyn Write,
) -> Result<(), Failure> {
    // Its warnings would come again with each pass.
    let mut jobs = jobs(selection, selection.bytes(), workloads, &mut io::sink())?;
    // Times that say nothing of any hardware are left out, unless they are asked for.
    jobs.retain(|job| match job.device.info().kind {
        DeviceKind::Software => !selection.device.is_empty(),
        kind => kind != DeviceKind::StandIn,
    });
    let layouts = Vec::from_iter(all_layouts(&jobs).iter().map(ToString::to_string));
    let mut send = |line: String| out.write_all(line.as_bytes()).and_then(|()| out.flush());
    send(encode(&Offer { works: jobs.iter().map(work_of).collect(), layouts }))?;

    let lines = io::stdin().lock().lines().map_while(Result::ok);
    let mut requests = lines.map_while(|line| decode(&line)).peekable();
    while let Some(Request::Stage { work, .. }) = requests.peek() {
        let work = work.clone();
        let job = jobs.iter().find(|job| work_of(job) == work).ok_or_else(|| {
            Failure::Usage(format!(
                "the memory that is free has changed the rows of `{}`; give --rows",
                work.kernel
            ))
        })?;
        let (input, mut staged) = (job.input(selection)?, None);
        let is_own =
            |next: &Request| !matches!(next, Request::Stage { work: other, .. } if *other != work);
        while let Some(request) = requests.next_if(is_own) {
            let answer = answer(&request, job, &input, &mut staged).map_err(|error| {
                let outcome = Outcome::from(error);
                Refusal { is_bad: outcome.is_bad(), text: outcome.to_string() }
            });
            send(encode(&answer))?;
        }
    }
    Ok(())
}

fn work_of(job: &Job<'_>) -> Work {
    let (kernel, device) = (job.workload.name().into(), job.device.info().id.clone());
    Work { kernel, device, rows: job.data.rows() }
}

/// The nanoseconds of a launch.
fn answer<'a>(
    request: &Request,
    job: &Job<'_>,
    input: &'a Input<'_>,
    kept: &mut Option<Staged<'a>>,
) -> Result<f64, Error> {
    if let Request::Stage { layout, is_checked, .. } = request {
        *kept = None;
        let layouts = layout.parse::<Choice>().map_err(Error::other)?.layouts(job.workload)?;
        let staged = kept.insert(input.stage_each(&job.device, &layouts)?);
        if *is_checked {
            result_of(staged)?.check()?;
        }
    }
    let staged = kept.as_mut().ok_or_else(|| Error::other("nothing is staged"))?;
    // The other build has had the caches and the cores meanwhile.
    staged.restore().and_then(|()| staged.launch()).and_then(|()| staged.restore())?;
    Ok(nanoseconds(staged.time()?.duration))
}
