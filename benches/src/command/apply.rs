//! `soa-bench apply`

use std::io::Write;
use std::path::{Path, PathBuf};
use std::slice;

use soa_core::__private::{Event, Streamed};
use soa_core::workload::Workload;
use soa_core::{AnyLayout, Device, Math};

use super::find_kernel;
use super::fitting::{batch_memory, read_or_batch};
use super::numbers::parse_bytes;
use super::opening::open;
use super::source::Source;
use crate::campaign::{Rank, Shard};
use crate::failure::{Failure, warn};
use crate::measure::{HostMemory, result_of};
use crate::show::{RowProgress, count};

#[derive(clap::Args)]
#[command(mut_arg("input", |input| input.required(true)))]
pub(super) struct Flags {
    /// One of the kernels that `list` shows
    kernel: String,

    #[command(flatten)]
    source: Source,

    /// The .csv, .tsv, .csv.gz, .parquet or .arrow file to write: the tables that the kernel may change, its list or its totals; - is CSV on standard output
    #[arg(long, value_name = "FILE", value_parser = super::output::parser())]
    output: PathBuf,

    /// aos, soa, aosoaN or grouped
    #[arg(long, default_value = "soa")]
    layout: AnyLayout,

    /// auto, cpu, wgpu, cuda, or one that `devices` shows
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
    keep_the_input(flags, workload, &flags.output)?;
    let rank = Rank::of_this_process()?;
    let device = open(&flags.device, rank.map(|rank| rank.local))?.with_math(flags.math);
    let shard = rank.filter(|_| !flags.alone).map_or(Shard::WHOLE, |rank| rank.shard);
    if flags.memory.is_some() || flags.checkpoint.is_some() || shard != Shard::WHOLE {
        return in_batches(flags, workload, &device, shard, err);
    }
    let memory = HostMemory::now();
    let read = |room| flags.source.read_within(workload, room);
    let files = Vec::from_iter(flags.source.files(workload).into_iter().map(|(_, file)| file));
    let batches = || in_batches(flags, workload, &device, shard, err);
    let Some(input) = read_or_batch(workload, &files, memory.room(workload), read, batches)? else {
        return Ok(());
    };
    flags.source.tell_skipped(err);
    memory
        .check(workload, input.rows(), slice::from_ref(&flags.layout))
        .map_err(|reason| Failure::Usage(reason).advising("or give --memory"))?;

    let output = result_of(&mut input.stage(&device, &flags.layout)?)?;
    output
        .files(&flags.output)
        .iter()
        .try_for_each(|file| keep_the_input(flags, workload, file))?;
    name_further(&output.write(&flags.output)?, err)
}

fn in_batches(
    flags: &Flags,
    workload: &Workload,
    device: &Device,
    shard: Shard,
    err: &mut dyn Write,
) -> Result<(), Failure> {
    let outputs = workload.streamed_files(&flags.output)?;
    outputs.iter().try_for_each(|file| keep_the_input(flags, workload, file))?;
    let job = Streamed {
        files: &flags.source.files(workload),
        values: &flags.source.values(),
        options: &flags.source.options().within(HostMemory::now().room(workload)),
        indices: flags.source.indices,
        output: &flags.output,
        device,
        layout: &flags.layout,
        memory: flags.memory.unwrap_or_else(batch_memory),
        checkpoint: flags.checkpoint.as_deref(),
        rank: shard.index,
        ranks: shard.count,
    };
    let who = if shard == Shard::WHOLE { String::new() } else { format!("rank {}: ", shard.index) };
    let mut progress = RowProgress::new(&who);
    let is_last = workload.stream(&job, &mut |event| match event {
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
    })?;
    progress.aside(|| flags.source.tell_skipped(err));
    if !is_last {
        progress.say(err, "its share is done; the last rank to finish writes the output");
        return Ok(());
    }
    drop(progress);
    name_further(&outputs, err)
}

fn name_further(files: &[PathBuf], err: &mut dyn Write) -> Result<(), Failure> {
    for file in files.iter().skip(1) {
        let _ = writeln!(err, "further results are in {}", file.display());
    }
    Ok(())
}

/// The output lacks the columns that the kernel does not change, so it may not replace an input.
fn keep_the_input(flags: &Flags, workload: &Workload, path: &Path) -> Result<(), Failure> {
    let Ok(output) = path.canonicalize() else { return Ok(()) };
    let files = flags.source.files(workload);
    if files.iter().any(|(_, file)| file.canonicalize().is_ok_and(|file| file == output)) {
        return Err(Failure::Usage(format!(
            "{} is an input, and the result would replace it; give --output another name",
            path.display()
        )));
    }
    Ok(())
}
