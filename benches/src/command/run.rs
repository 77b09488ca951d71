//! `soa-bench run`

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::PathBuf;

use soa_core::Error;
use soa_core::raw::host::visible_path;
use soa_core::workload::Workload;

use super::jobs::jobs;
use super::method::{Method, PipelineFlags};
use super::selection::Selection;
use super::shares::{changes_since, deal, own_shard, plan};
use crate::campaign::{Folder, Shard, Start};
use crate::failure::{Failure, warn, warn_of_early_end};
use crate::measure::{BandwidthProbes, Entrant, Solo};
use crate::report;
use crate::results::{Cell, Comparison, KernelMap, Results};
use crate::show::{self, Progress, count};

#[derive(clap::Args)]
pub(super) struct Flags {
    #[command(flatten)]
    selection: Selection,

    #[command(flatten)]
    method: Method,

    #[command(flatten)]
    pipelines: PipelineFlags,

    /// Save each result to this folder, and write results.json, results.csv, summary.md and report.html
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Measure only what --out lacks
    #[arg(long, requires = "out", conflicts_with = "force")]
    resume: bool,

    /// Replace the results in --out
    #[arg(long, requires = "out")]
    force: bool,

    /// Do only part I of N, counted from 0 [default: from Slurm or mpirun]
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
}

pub(super) fn execute(
    flags: Flags,
    workloads: &[Workload],
    out: &mut dyn Write,
    err: &mut dyn Write,
) -> Result<(), Failure> {
    let Flags { selection, mut method, pipelines, out: path, resume, force, shard } = flags;
    method.pipelines = Some(pipelines);
    let jobs = jobs(&selection, selection.bytes(), workloads, err)?;
    let tunings = jobs.iter().map(|job| method.tuning(job)).collect::<Result<Vec<_>, _>>()?;
    if method.tuned.is_some() && tunings.iter().all(|tuning| tuning.is_empty()) {
        warn(err, "no shapes are stored for these devices; run `tune` first");
    }
    if pipelines.in_flight > Some(0) && !jobs.iter().any(|job| job.workload.is_pipeline()) {
        warn(err, "--in-flight is for pipelines, and none of these kernels is one");
    }

    let shard = own_shard(shard, err)?;
    let shards = deal(&jobs, shard.count);
    let own = &shards[shard.index];
    let start = match (resume, force) {
        (true, _) => Start::Resume,
        (_, true) => Start::Replace,
        _ => Start::Refuse,
    };
    let open =
        |path| Folder::open(path, plan(&selection, &method, &jobs, &tunings, &shards), own, start);
    let folder = path.as_deref().map(open).transpose()?;

    let (mut to_do, mut bad_cells, mut changes) = (Vec::new(), 0, BTreeSet::new());
    let mut done = BTreeMap::new();
    for &job in own {
        match folder.as_ref().map(|folder| folder.saved(job)).transpose()?.flatten() {
            Some(saved) if !saved.comparisons.iter().all(Comparison::is_finished) => {
                let cells = saved.comparisons.into_iter().flat_map(|one| one.cells);
                to_do.push((job, cells.filter(|cell| cell.outcome.is_bad()).collect()));
            }
            Some(saved) => {
                bad_cells += saved.bad_cells();
                for Comparison { setting, .. } in &saved.comparisons {
                    changes.extend(changes_since(setting, &jobs[job]));
                }
                done.insert(job, saved.comparisons);
            }
            None => to_do.push((job, Vec::new())),
        }
    }
    changes.iter().filter(|_| !to_do.is_empty()).for_each(|change| warn(err, change));
    if !done.is_empty() {
        let done = count(done.len(), "comparison");
        let _ = writeln!(err, "resuming after {done}, with {} to go", to_do.len());
    }

    let (progress, mut probes) = (Progress::new(to_do.len()), BandwidthProbes::default());
    let (mut any_timed, mut any_pipeline, mut printed) = (false, false, Ok(()));
    let mut solo = folder.is_some().then(Solo::default);
    let mut to_do = to_do.into_iter();
    let mut left = 0;
    for (index, bad) in &mut to_do {
        let job = &jobs[index];
        if job.device.is_lost() {
            left += 1;
            continue;
        }
        progress.start(job.workload.name(), &job.device.info().id);
        let comparison = all_but(bad, &Entrant::all(&job.layouts), |rest| {
            method.measure(job, &selection, rest, &mut probes, solo.as_mut())
        })?;
        left += usize::from(!comparison.is_finished());
        bad_cells += comparison.bad_cells();
        any_timed |= comparison.timed().next().is_some();
        any_pipeline |= job.workload.is_pipeline() && comparison.timed().next().is_some();
        // In one piece, since the shards of a launcher share their output.
        let text = show::comparison(&comparison, job.device.info()) + "\n";
        printed = progress.finish(|| printed.and_then(|()| out.write_all(text.as_bytes())));
        done.insert(index, vec![comparison.clone()]);
        match &folder {
            Some(folder) => {
                let kernel = KernelMap::of(job.workload, &job.layouts);
                folder.save((shard.index, index), comparison, Some(kernel))?;
            }
            None if printed.is_err() => break,
            None => {}
        }
    }
    drop(progress);
    warn_of_early_end(err, to_do.len());
    if any_timed {
        let more = if any_pipeline { show::PIPELINE_LEGEND } else { "" };
        printed = printed.and_then(|()| writeln!(out, "{}\n{more}", show::LEGEND));
    }
    let done =
        Results { comparisons: done.into_values().flatten().collect(), ..Results::default() };
    // A lone table has said it all, unless an earlier process printed it.
    if done.comparisons.len() > usize::from(!resume) {
        printed = printed.and_then(|()| out.write_all(report::closing_table(&done).as_bytes()));
    }
    let is_saved = folder.is_some();
    if let Some((folder, path)) = folder.zip(path) {
        let so_far = if folder.finish()?.gaps().is_empty() { "" } else { " of the shards so far" };
        printed = printed.and_then(|()| {
            writeln!(out, "The report{so_far} is {}", visible_path(&path.join("report.html")))
        });
    }
    if left > 0 {
        let way_out = match is_saved {
            true => "give --resume to measure them in a new process",
            false => "with --out, --resume would measure them in a new process",
        };
        return Err(Failure::lost_device(left, way_out));
    }
    Failure::unless_none(bad_cells)?;
    Ok(printed?)
}

/// Has `measure` compare the entrants that are not among the `known` cells, and puts those back.
fn all_but(
    known: Vec<Cell>,
    entrants: &[Entrant],
    measure: impl FnOnce(&[Entrant]) -> Result<Comparison, Error>,
) -> Result<Comparison, Error> {
    let is_open = |entrant: &&Entrant| known.iter().all(|cell| cell.layout != entrant.name);
    let mut comparison = measure(&Vec::from_iter(entrants.iter().filter(is_open).cloned()))?;
    if !known.is_empty() {
        comparison.cells.extend(known);
        comparison.cells.sort_by_key(|cell| entrants.iter().position(|e| e.name == cell.layout));
    }
    Ok(comparison)
}
