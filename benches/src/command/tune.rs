//! `soa-bench tune`

use std::io::Write;
use std::path::PathBuf;

use soa_core::raw::host::visible_path;
use soa_core::workload::Workload;
use soa_core::{LaunchShape, Math, Tuning};

use super::jobs::{Job, jobs};
use super::selection::{FULL_BYTES, Selection};
use crate::failure::Failure;
use crate::results::Outcome;
use crate::show::{Columns, Progress, count, heading, indented, percent, time};
use crate::tune::{Found, tune};

const LEGEND: &str = "\
tried: the shapes that gave the right result. saves: the share of the default's time that the best
of them saves, with its 95% interval. It replaces the default only if that is above zero.
SIMD, one lane: the faster of the CPU's two ways for aos, which is always stored.";

#[derive(clap::Args)]
pub(super) struct Flags {
    #[command(flatten)]
    selection: Selection,

    /// The folder of the tuning files [default: SOA_TUNING_DIR, or one in the user's data folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub(super) fn execute(
    flags: &Flags,
    workloads: &[Workload],
    out: &mut dyn Write,
    err: &mut dyn Write,
) -> Result<(), Failure> {
    let jobs = jobs(&flags.selection, FULL_BYTES, workloads, err)?;
    // A file that is in the way shows before the search, and not after it.
    for job in &jobs {
        Tuning::load(job.device.info(), flags.out.as_deref())?;
    }

    let (progress, mut files, mut bad) = (Progress::new(jobs.len()), Vec::new(), 0);
    // The files are the result, so the search goes on when nobody reads the output any more.
    let mut printed = Ok(());
    let mut left = 0;
    for job in &jobs {
        if job.device.is_lost() {
            left += 1;
            continue;
        }
        progress.start(job.workload.name(), &job.device.info().id);
        let mut tuning = Tuning::new(job.device.info());
        let text = search(job, &flags.selection, &mut tuning, &mut bad)?;
        let stored = (!tuning.is_empty()).then(|| tuning.store(flags.out.as_deref()));
        printed = progress.finish(|| printed.and_then(|()| writeln!(out, "{text}")));
        files.extend(stored.transpose()?.filter(|file| !files.contains(file)));
    }
    drop(progress);
    printed = printed.and_then(|()| writeln!(out, "{LEGEND}"));
    for file in files {
        printed = printed.and_then(|()| writeln!(out, "stored in {}", visible_path(&file)));
    }
    if left > 0 {
        return Err(Failure::lost_device(left, "name their kernels with --kernel"));
    }
    Failure::unless_none(bad)?;
    Ok(printed?)
}

/// Tunes each layout, counts the `bad` results, and gives the table to print.
fn search(
    job: &Job<'_>,
    selection: &Selection,
    tuning: &mut Tuning,
    bad: &mut usize,
) -> Result<String, Failure> {
    let input = job.input(selection)?;
    let mut table = Columns::left(["layout", "tried", "default", "saves", "shape"]);
    for layout in &job.layouts {
        if job.workload.is_pipeline() {
            let reason =
                "a pipeline is not tuned; its kernels use the shapes that are stored for them";
            table.push_remark(layout.to_string(), Outcome::Unsupported(reason.into()).to_string());
            continue;
        }
        if job.device.is_lost() {
            table.push_remark(layout.to_string(), Outcome::lost().to_string());
            continue;
        }
        let layouts = layout.layouts(job.workload)?;
        let launches = match tune(job.workload, &input, (&job.device, &layouts), tuning) {
            Ok(launches) => launches,
            Err(error) => {
                let outcome = Outcome::from(error);
                *bad += usize::from(outcome.is_bad());
                table.push_remark(layout.to_string(), outcome.to_string());
                continue;
            }
        };
        let is_chain = launches.len() > 1;
        for (launch, found) in launches {
            let name = if is_chain { format!("{layout}, {launch}") } else { layout.to_string() };
            table.push(row(name.clone(), &found));
            for (shape, error) in found.wrong {
                *bad += 1;
                table.push_remark(name.clone(), format!("{}, with {shape}", Outcome::from(error)));
            }
        }
    }
    let work = format!("{}, {}", job.workload.name(), count(input.rows(), "row"));
    let remarks = if selection.math == Math::Exact { "" } else { ", fast arithmetic" };
    let heading = heading(&work, job.device.info(), remarks);
    Ok(heading + &indented(table))
}

fn row(name: String, found: &Found) -> [String; 5] {
    let tried = match found.refused {
        0 => found.right.to_string(),
        refused => format!("{} of {}", found.right, found.right + refused),
    };
    let (default, saves) =
        found.duel.as_ref().map_or(("-".into(), "-".into()), |(default, saving)| {
            let [low, high] = saving.ci95.map(|ns| percent(ns / default));
            (time(*default), format!("{} ({low} to {high})", percent(saving.median / default)))
        });
    let is_kept = found.shape == LaunchShape::default();
    let shape = if is_kept { "the default stays".into() } else { found.shape.to_string() };
    [name, tried, default, saves, shape]
}
