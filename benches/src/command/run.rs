//! `soa-bench run`

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use soa_core::Tuning;
use soa_core::workload::Workload;

use super::plan::{FULL_BYTES, Job, plan};
use super::selection::Selection;
use crate::failure::{Failure, warn};
use crate::measure::{Comparison, compare};
use crate::show::{self, Progress};
use crate::tune::shapes;

#[derive(clap::Args)]
pub(super) struct Flags {
    #[command(flatten)]
    selection: Selection,

    /// Launch in the shapes that `tune` has stored, or that it has written to DIR
    #[arg(long, value_name = "DIR")]
    tuned: Option<Option<PathBuf>>,
}

impl Flags {
    /// The bytes of built-in data and the time for each layout. The look at all kernels takes less
    /// of both, so that it is over within a minute.
    fn effort(&self) -> (usize, Duration) {
        if self.selection.kernel.is_empty() {
            (12_000_000, Duration::from_millis(45))
        } else {
            (FULL_BYTES, Duration::from_millis(300))
        }
    }
}

pub(super) fn execute(
    flags: &Flags,
    workloads: &[Workload],
    out: &mut dyn Write,
    err: &mut dyn Write,
) -> Result<(), Failure> {
    let jobs = plan(&flags.selection, flags.effort().0, workloads, err)?;
    let tunings = jobs.iter().map(|job| match &flags.tuned {
        Some(folder) => Tuning::load(job.device.info(), folder.as_deref()),
        None => Ok(Tuning::new(job.device.info())),
    });
    let tunings: Vec<_> = tunings.collect::<Result<_, _>>()?;
    if flags.tuned.is_some() && tunings.iter().all(Tuning::is_empty) {
        warn(err, "no shapes are stored for these devices; run `tune` first");
    }

    let progress = Progress::new(jobs.len());
    let (mut bad_cells, mut any_timed, mut printed) = (0, false, Ok(()));
    for (job, tuning) in jobs.iter().zip(&tunings) {
        progress.start(job.workload.name(), &job.device.info().id);
        let comparison = measure(job, tuning, flags)?;
        bad_cells += comparison.cells.iter().filter(|cell| cell.outcome.is_bad()).count();
        any_timed |= comparison.timed().next().is_some();
        printed = progress.finish(|| writeln!(out, "{}", show::comparison(&comparison)));
        if printed.is_err() {
            break;
        }
    }
    drop(progress);
    if any_timed {
        printed = printed.and_then(|()| writeln!(out, "{}", show::LEGEND));
    }
    Failure::unless_none(bad_cells)?;
    Ok(printed?)
}

fn measure(job: &Job<'_>, tuning: &Tuning, flags: &Flags) -> Result<Comparison, Failure> {
    let (input, device) = (job.input(&flags.selection)?, job.device.with_tuning(tuning)?);
    let mut comparison =
        compare(job.workload, &input, &device, &flags.selection.layout, flags.effort().1);
    for cell in &mut comparison.cells {
        cell.shapes = shapes(job.workload, &input, tuning, (&cell.layout, device.math()));
    }
    Ok(comparison)
}
