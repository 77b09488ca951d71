//! `soa-bench apply`

use std::io::Write;
use std::path::PathBuf;

use soa_core::Math;
use soa_core::raw::files;
use soa_core::workload::Workload;

use super::find_kernel;
use super::numbers::parse_bytes;
use super::opening::open;
use super::source::Source;
use crate::apply::{self, Event, Job};
use crate::campaign::{Rank, Shard};
use crate::choice::{Choice, check_choices};
use crate::failure::{Failure, warn};
use crate::measure::HostMemory;
use crate::show::{RowProgress, count};

#[derive(clap::Args)]
#[command(mut_arg("input", |input| input.required(true)))]
pub(super) struct Flags {
    /// One of the kernels that `list` shows
    kernel: String,

    #[command(flatten)]
    source: Source,

    /// The .csv, .tsv, .csv.gz, .parquet, .arrow or .root file to write: the tables that the kernel may change, its list or its totals; - is CSV on standard output
    #[arg(long, value_name = "FILE", value_parser = super::output::parser())]
    output: PathBuf,

    /// aos, soa, aosoaN or grouped, then any +TABLE=LAYOUT, as in soa+hits=aos
    #[arg(long, default_value = "soa")]
    layout: Choice,

    /// auto, cpu, wgpu, cuda, hip, or one that `devices` shows
    #[arg(long, default_value = "cpu")]
    device: String,

    /// exact, or fast to let the device fuse operations
    #[arg(long, default_value = "exact")]
    math: Math,

    /// Run in batches, whose tables take at most this much of the device, such as 64MiB [default: all rows at once; 256MiB for a large input, with --checkpoint or with ranks]
    #[arg(long, value_name = "BYTES", value_parser = parse_bytes)]
    memory: Option<u64>,

    /// Keep the progress in this folder, and continue from what it has
    #[arg(long, value_name = "DIR")]
    checkpoint: Option<PathBuf>,

    /// Do all rows in this process, also under srun or mpirun, as when each task has its own files
    #[arg(long)]
    alone: bool,
}

pub(super) fn execute(
    flags: &Flags,
    workloads: &[Workload],
    err: &mut dyn Write,
) -> Result<(), Failure> {
    let workload = find_kernel(workloads, &flags.kernel)?;
    check_choices(std::slice::from_ref(&flags.layout), &[workload])?;
    // Resolving the sources may read all of them.
    files::check_writable(&flags.output)?;
    let rank = Rank::of_this_process()?;
    let device = open(&flags.device, rank.map(|rank| rank.local))?.with_math(flags.math);
    let shard = rank.filter(|_| !flags.alone).map_or(Shard::WHOLE, |rank| rank.shard);
    let job = Job {
        workload,
        sources: &flags.source.resolve(workload, HostMemory::now().room_to_apply(workload))?,
        output: &flags.output,
        device: &device,
        choice: &flags.layout,
        layouts: &flags.layout.layouts(workload)?,
        memory: flags.memory,
        checkpoint: flags.checkpoint.as_deref(),
        rank: shard.index,
        ranks: shard.count,
    };
    let who = if shard == Shard::WHOLE { String::new() } else { format!("rank {}: ", shard.index) };
    let mut progress = RowProgress::new(&who);
    let written = apply::run(&job, &mut |event| match event {
        Event::Damaged(path) => {
            warn(err, &format!("{} is damaged, so an earlier step is used", path.display()))
        }
        Event::Resumed(rows) => {
            progress.say(err, &format!("continuing after {}", count(rows as usize, "row")))
        }
        Event::Done(rows) => progress.reach(err, rows),
        Event::Cached(name, stats) => progress.say(err, &format!("cache of `{name}`: {stats}")),
        Event::Missing(rank) => progress.say(
            err,
            &format!(
                "rank {rank} has not come, so this one does all rows; --alone spares the wait"
            ),
        ),
        Event::Writing => progress.writing(),
    });
    progress.aside(|| flags.source.tell_skipped(err));
    let written = written?;
    if written.is_empty() {
        progress.say(err, "its share is done; the last rank to finish writes the output");
    }
    drop(progress);
    for file in written.iter().skip(1) {
        let _ = writeln!(err, "further results are in {}", file.display());
    }
    Ok(())
}
