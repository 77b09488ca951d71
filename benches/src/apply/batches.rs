//! One rank's rows as a stream of batches, whose results go to its spool.

use std::path::Path;

use soa_core::raw::{RawCache, RawTable, Role};
use soa_core::stream::{CacheSize, Snapshot, Stream};
use soa_core::workload::Workload;
use soa_core::{AnyLayout, Backend, Error};

use super::eligibility::check_unprepared;
use super::feed::{Checksum, Feed, combined};
use super::fitting::batch_memory;
use super::rendezvous::{Rendezvous, Resumed};
use super::resident::Resident;
use super::share::Share;
use super::survey::{End, Surveyed};
use super::{Event, Job};
use crate::errors::{bad_file, usage};

/// The bytes of a batch for each thread of the CPU, which then stay in its caches from the file to the spool.
const THREAD_BYTES: u64 = 2 << 20;

/// Whether the parameter with this index comes with each batch or from a cache.
pub(super) fn is_streamed(workload: &Workload, index: usize) -> bool {
    workload.parameters()[index].role.is_per_row() || workload.ids(index).next().is_some()
}

/// Keeps the results of all batches after those that are `resumed`, and gives the end of the input.
/// Its checksum covers the rows only if it `is_compared` with that of another reading.
///
/// `shared` has a table for each parameter, which is empty for those that are streamed.
pub(super) fn compute(
    job: &Job<'_>,
    shared: &[RawTable],
    rendezvous: &mut Rendezvous<'_>,
    (resumed, is_compared): (Resumed, bool),
    tell: &mut dyn FnMut(Event<'_>),
) -> Result<End, Error> {
    let (workload, parameters) = (job.workload, job.workload.parameters());
    let allowed = job.memory.unwrap_or_else(batch_memory);
    let free = job.device.memory_budget().saturating_sub(job.device.memory_in_use());
    let taken = resident_bytes(workload, shared, allowed)?;
    let mut resident =
        Resident::upload(job, shared, |index| (!is_streamed(workload, index)).then_some(0))?;
    // What the totals start from is added once, when the output is written.
    resident.take_totals()?;

    let memory = allowed.min(free / 2).saturating_sub(taken);
    let mut checksums = first_checksums(job, shared)?;
    let caches = open_caches(job, (&rendezvous.folder, memory / 3), &mut checksums)?;
    let for_batches = if caches.is_empty() { memory } else { memory / 3 * 2 };
    let mut stream = Stream::new(job.device, for_batches);
    for (index, cache) in &caches {
        stream =
            workload.ids(*index).fold(stream, |stream, ids| stream.lookup_raw(cache, ids.clone()));
    }

    // A job goes on with the blocks that it has begun with, whatever its input has become.
    let survey = |may_decode| Surveyed::of(job.sources, combined(&checksums), may_decode);
    let (rank, ranks) = (job.rank as u64, job.ranks as u64);
    let (block, surveyed) = match resumed.step.map(|step| step.own) {
        Some(Some(own)) => {
            let reason = "has results of Parquet, ROOT or Arrow files, and cannot go on with CSV or \
                          a pipe; give those files again, or delete this folder";
            (own.block, Some(survey(true)?.ok_or_else(|| bad_file(&rendezvous.folder, reason))?))
        }
        None if is_compared && let Some(all) = survey(false)? => {
            (Share::block_for(all.rows, ranks), Some(all))
        }
        _ => (Share::SHORT, None),
    };
    let share = Share { rank, ranks, block };
    if let Some(surveyed) = &surveyed {
        rendezvous.announce(surveyed.identity(share))?;
    }
    // Ranks that compare their files need the checksums of rows only for a restart.
    let can_resume = surveyed.is_none() || job.checkpoint.is_some() || resumed.spool.is_some();
    let sums = (checksums, is_compared && can_resume);
    let feed = Feed::open(job.sources, (share, surveyed.as_ref()), sums, resumed.spool.as_ref())?;
    let mut feed = feed.ok_or_else(|| another_input(&rendezvous.folder))?;
    if let Some(resumed) = resumed.spool {
        tell(Event::Resumed(resumed.rows));
    }

    let per_row = || (0..parameters.len()).filter(|&index| parameters[index].role.is_per_row());
    let row_size: usize = per_row().map(|index| parameters[index].schema.size()).sum();
    // A checkpoint waits for the disk after each batch, and a GPU needs many rows.
    let is_small = job.checkpoint.is_none() && job.device.info().backend == Backend::Cpu;
    let most = if is_small { THREAD_BYTES * rayon::current_num_threads() as u64 } else { u64::MAX };
    // Each batch has a copy of the totals, which must not outweigh it.
    let most = most.max(taken.saturating_mul(16));
    let batch_rows = Share::batch_rows(most.min(for_batches / 4) / row_size.max(1) as u64);
    let mut own_done = feed.own_rows;
    // Each part carries the position after its batch, and its results.
    let batches = std::iter::from_fn(|| {
        let batch = feed.next(batch_rows, job.layouts).transpose()?.and_then(|tables| {
            check_unprepared(workload, &tables, shared)?;
            let own = tables.into_iter().zip(parameters).filter(|(_, p)| p.role.is_per_row());
            Ok(own.map(|(table, _)| table).collect())
        });
        Some(batch.map(|tables| (tables, (feed.position(), Snapshot::new()))))
    });
    let outcome = stream.run_raw(
        batches,
        |tables, (_, results)| {
            resident.launch(tables, &caches)?;
            resident.take_totals().map(|totals| *results = totals)
        },
        |part| {
            let part = part.map_err(|refused| {
                let (row, times) = refused.excess();
                let (row, cause) = (share.row(own_done + row as u64), refused.cause);
                let needed = (taken + (1.1 * times * memory.max(64) as f64) as u64).div_ceil(1000);
                usage(workload, format!("row {row} needs a --memory of about {needed}kB ({cause})"))
            })?;
            let (position, mut results) = part.tag;
            for (index, table) in per_row().zip(&part.tables) {
                if workload.roles(index).any(|role| role == Role::RowMut) {
                    results.set_raw_table(parameters[index].name, table);
                }
            }
            rendezvous.add(results, (part.is_last && can_resume).then_some(&position))?;
            if part.is_last {
                own_done += (part.first_row + part.tables[0].len()) as u64;
                tell(Event::Done(position.rows));
            }
            Ok(())
        },
    );
    // The user knows rows of the input, and no batches.
    outcome.map_err(|error| {
        let Error::Batch { mut cause, .. } = error else { return error };
        match &mut *cause {
            Error::Fault { row, .. } => *row = share.row(own_done + *row as u64) as usize,
            Error::Usage { reason, .. } => return usage(workload, reason),
            _ => {}
        }
        *cause
    })?;
    for (index, cache) in &caches {
        tell(Event::Cached(parameters[*index].name, cache.stats()));
    }
    let last = feed.position();
    drop(feed);
    Ok(End::new(share, &last, surveyed))
}

fn another_input(folder: &Path) -> Error {
    let reason =
        "has results of another --input, --map or --set; give those again, or delete this folder";
    bad_file(folder, reason)
}

/// What the tables that stay on the device take, which may be half of what is `allowed`.
fn resident_bytes(workload: &Workload, shared: &[RawTable], allowed: u64) -> Result<u64, Error> {
    let mut bytes = 0;
    for (index, (parameter, table)) in workload.parameters().iter().zip(shared).enumerate() {
        if parameter.role != Role::Uniform && !is_streamed(workload, index) {
            bytes += table.bytes().len() as u64;
        }
        if bytes > allowed / 2 {
            let (name, least) = (parameter.name, 2 * bytes);
            let reason = format!(
                "`{name}` must be on the device as a whole, for which --memory must be at least {least}"
            );
            return Err(usage(workload, reason));
        }
    }
    Ok(bytes)
}

/// For each parameter, of its shared table and its settings.
fn first_checksums(job: &Job<'_>, shared: &[RawTable]) -> Result<Vec<Checksum>, Error> {
    let checksums = shared.iter().enumerate().map(|(index, table)| {
        // One row shows what the settings come to, in whatever order and spelling they were given.
        let mut row = RawTable::with_capacity(table.schema(), AnyLayout::Aos, 1)?;
        row.push_defaults(1)?;
        job.sources.settle(index, &mut row);
        let mut checksum = Checksum::default();
        checksum.add(table, 0..table.len());
        checksum.add(&row, 0..1);
        Ok(checksum)
    });
    checksums.collect()
}

/// Copies each table that is declared as indexed to a file in `folder`, and adds it to its checksum.
/// The caches come with the indices of their parameters, and share `memory` bytes of the device.
fn open_caches(
    job: &Job<'_>,
    (folder, memory): (&Path, u64),
    checksums: &mut [Checksum],
) -> Result<Vec<(usize, RawCache)>, Error> {
    let all = 0..job.workload.parameters().len();
    let cached = Vec::from_iter(all.filter(|&index| job.workload.ids(index).next().is_some()));
    let caches = cached.iter().map(|&index| {
        let pieces = job.sources.pieces(index)?.map(|piece| {
            let mut table = piece?.tables.swap_remove(0);
            job.sources.settle(index, &mut table);
            checksums[index].add(&table, 0..table.len());
            Ok(table)
        });
        let (schema, bytes) =
            (job.workload.parameters()[index].schema, memory / cached.len() as u64);
        // The host also keeps track of each row, which for small ones takes more than they do.
        let rows = usize::try_from(bytes).unwrap_or(usize::MAX) / schema.size().max(16);
        let size = CacheSize::new(rows, rows);
        let layout = job.layouts.of(job.workload.parameters()[index].name);
        Ok((index, RawCache::temporary(job.device, (schema, layout), folder, pieces, size)?))
    });
    caches.collect()
}
