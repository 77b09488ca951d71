//! `soa-bench run`

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use soa_core::workload::Workload;

use super::jobs::{FULL_BYTES, Job, jobs};
use super::method::Method;
use super::selection::Selection;
use crate::campaign::{Folder, Plan, Rank, Shard, Start};
use crate::failure::{Failure, warn};
use crate::measure::{Entrant, Rigs};
use crate::results::KernelMap;
use crate::show::{self, Progress, count};

#[derive(clap::Args)]
pub(super) struct Flags {
    #[command(flatten)]
    selection: Selection,

    #[command(flatten)]
    method: Method,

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
    mut flags: Flags,
    workloads: &[Workload],
    out: &mut dyn Write,
    err: &mut dyn Write,
) -> Result<(), Failure> {
    // The look at all kernels takes less data and time for each, so that it is over within a minute.
    let is_quick = flags.selection.kernel.is_empty();
    flags.method.time = flags.method.time.or(is_quick.then_some(Duration::from_millis(45)));
    let jobs =
        jobs(&flags.selection, if is_quick { 12_000_000 } else { FULL_BYTES }, workloads, err)?;
    let tunings = jobs.iter().map(|job| flags.method.tuning(job)).collect::<Result<Vec<_>, _>>()?;
    if flags.method.tuned.is_some() && tunings.iter().all(|tuning| tuning.is_empty()) {
        warn(err, "no shapes are stored for these devices; run `tune` first");
    }

    let shard = own_shard(&flags, err)?;
    let shards = deal(&jobs, shard.count);
    let folder = flags.out.as_ref().map(|path| {
        let start = [(flags.resume, Start::Resume), (flags.force, Start::Replace)];
        let start = start
            .into_iter()
            .find(|(is_asked, _)| *is_asked)
            .map_or(Start::Refuse, |(_, start)| start);
        Folder::open(path, plan(&flags, &jobs, &shards), &shards[shard.index], start)
    });
    let folder = folder.transpose()?;

    let (mut to_do, mut bad_cells) = (Vec::new(), 0);
    for &job in &shards[shard.index] {
        match folder.as_ref().map(|folder| folder.saved(job)).transpose()?.flatten() {
            Some(saved) => bad_cells += saved.bad_cells(),
            None => to_do.push(job),
        }
    }
    if let done @ 1.. = shards[shard.index].len() - to_do.len() {
        let _ = writeln!(
            err,
            "resuming after {}, with {} to go",
            count(done, "comparison"),
            to_do.len()
        );
    }

    let (progress, mut rigs) = (Progress::new(to_do.len()), Rigs::default());
    let (entrants, mut any_timed, mut printed) =
        (Entrant::all(&flags.selection.layout), false, Ok(()));
    for index in to_do {
        let job = &jobs[index];
        progress.start(job.workload.name(), &job.device.info().id);
        let comparison = flags.method.measure(job, &flags.selection, &entrants, &mut rigs)?;
        bad_cells += comparison.bad_cells();
        any_timed |= comparison.timed().next().is_some();
        // In one piece, since the shards of a launcher share their output.
        let text = show::comparison(&comparison, job.device.info()) + "\n";
        printed = progress.finish(|| printed.and_then(|()| out.write_all(text.as_bytes())));
        match &folder {
            Some(folder) => {
                let kernel = KernelMap::of(job.workload, &flags.selection.layout);
                folder.save((shard.index, index), comparison, kernel)?;
            }
            None if printed.is_err() => break,
            None => {}
        }
    }
    drop(progress);
    if any_timed {
        printed = printed.and_then(|()| writeln!(out, "{}", show::LEGEND));
    }
    if let Some((folder, path)) = folder.zip(flags.out) {
        let so_far = if folder.finish()?.gaps().is_empty() { "" } else { " of the shards so far" };
        printed = printed.and_then(|()| {
            writeln!(out, "The report{so_far} is {}", path.join("report.html").display())
        });
    }
    Failure::unless_none(bad_cells)?;
    Ok(printed?)
}

fn own_shard(flags: &Flags, err: &mut dyn Write) -> Result<Shard, Failure> {
    Ok(match (flags.shard, Rank::of_this_process()?) {
        (Some(shard), _) => shard,
        (None, Some(Rank { shard, launcher, .. })) if shard.count > 1 => {
            let _ =
                err.write_all(format!("this is shard {shard}, as {launcher} says\n").as_bytes());
            shard
        }
        (None, _) => Shard::WHOLE,
    })
}

/// The indices of each shard's jobs. They are dealt by device and size, so that all get alike.
fn deal(jobs: &[Job<'_>], count: usize) -> Vec<Vec<usize>> {
    let mut order = Vec::from_iter(0..jobs.len());
    order.sort_by_key(|&index| jobs[index].slot);
    let mut shards = vec![Vec::new(); count];
    order.into_iter().enumerate().for_each(|(turn, index)| shards[turn % count].push(index));
    shards.iter_mut().for_each(|shard| shard.sort_unstable());
    shards
}

/// A device counts by its product, since each shard may have another of them.
fn plan(Flags { selection, method, .. }: &Flags, jobs: &[Job<'_>], shards: &[Vec<usize>]) -> Plan {
    fn list(items: impl IntoIterator<Item: ToString>) -> String {
        Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(",")
    }
    let kernels = jobs.iter().filter(|job| job.slot == (0, 0));
    let devices = jobs.iter().enumerate().take_while(|(nth, job)| *nth == 0 || job.slot != (0, 0));
    let devices = devices.filter(|(_, job)| job.slot.1 == 0).map(|(_, job)| {
        let info = job.device.info();
        format!(
            "{} \"{}\"",
            if info.id.starts_with("cpu") { info.id.clone() } else { info.backend.to_string() },
            info.name
        )
    });
    let settings = [
        ("kernels", list(kernels.clone().map(|job| job.workload.name()))),
        ("layouts", list(&selection.layout)),
        ("devices", list(devices)),
        ("rows", list(&selection.rows)),
        ("input checksum", list(kernels.filter_map(|job| job.data.checksum()))),
        ("set", list(selection.source.settings())),
        ("seed", selection.seed.to_string()),
        ("math", selection.math.to_string()),
        ("threads", list(selection.threads)),
        ("cache", method.cache.to_string()),
        ("time", humantime::format_duration(method.limit()).to_string()),
        ("tuned", method.tuned.is_some().to_string()),
        ("build", if cfg!(debug_assertions) { "debug" } else { "release" }.into()),
    ];
    Plan::new(&settings, shards.iter().map(Vec::len).collect())
}
