//! Whether `apply` takes all rows at once, or goes by batches although it was not asked to.

use std::fs;
use std::path::Path;

use soa_core::Error;
use soa_core::raw::Role;
use soa_core::raw::files::MemoryLimit;
use soa_core::raw::host::is_stream;
use soa_core::workload::Workload;

use super::eligibility::obstacle_to_batches;
use crate::failure::Failure;
use crate::measure::HostMemory;

/// Rows of more bytes than this go by batches even if they fit, since a run on all of them at once
/// holds them twice.
const LARGE: u64 = 1 << 30;

/// The device memory for batches, without `--memory`.
pub(super) fn batch_memory() -> u64 {
    HostMemory::now().available().map_or(u64::MAX, |bytes| bytes / 8).min(256 << 20)
}

/// The outcome of `all_rows` for what `read` makes of `files` within the room that it is given, or
/// else that of `in_batches`.
pub(super) fn read_or_batch<T, R>(
    workload: &Workload,
    files: &[&Path],
    room: MemoryLimit,
    (read, all_rows): (impl Fn(MemoryLimit) -> Result<T, Error>, impl Fn(T) -> Result<R, Failure>),
    in_batches: impl FnOnce() -> Result<R, Failure>,
) -> Result<R, Failure> {
    let at_once = |way_out: &str| match read(room.clone()) {
        Err(error @ Error::OutOfMemory { .. }) => Err(Failure::from(error).advising(way_out)),
        outcome => all_rows(outcome?),
    };
    if let Some(obstacle) = obstacle_to_batches(workload) {
        return at_once(&format!("it cannot run in batches, since {obstacle}"));
    }
    // What has been read from a pipe cannot be read again.
    if files.iter().any(|file| is_stream(file)) {
        return at_once("give --memory to read a pipe in batches");
    }

    // In batches, a table that is indexed gets only a part of the memory, which may be too little.
    let is_indexed = workload.parameters().iter().any(|p| p.role == Role::Lookup);
    let large = if is_indexed { u64::MAX } else { LARGE };
    if files.iter().flat_map(fs::metadata).map(|file| file.len()).sum::<u64>() <= large {
        let rows = (room.rows as u64).min(large / workload.row_size().max(1) as u64) as usize;
        match read(MemoryLimit { rows, ..room.clone() }) {
            Err(Error::OutOfMemory { .. }) => {}
            outcome => return all_rows(outcome?),
        }
    }
    match in_batches() {
        // Only the rows show that `prepare` needs them all. Nothing has been written by then.
        Err(Failure::Unsupported(_)) => at_once("it cannot run in batches either"),
        outcome => outcome,
    }
}

#[cfg(all(test, feature = "kernels"))]
mod tests {
    use super::*;

    /// The rows that are read at once of so many, on a host with room for 1,000 million, if any.
    fn rows_at_once(rows: usize, batches: Result<(), Failure>) -> Option<usize> {
        let workloads = soa_kernels::workloads();
        let triad = workloads.iter().find(|workload| workload.name() == "triad").unwrap();
        let room = MemoryLimit { bytes: u64::MAX, rows: 1_000_000_000, per_row: Vec::new() };
        let read =
            |room: MemoryLimit| match rows <= room.rows {
                true => Ok(rows),
                false => Err(soa_core::Table::<soa_core::Offsets>::try_with_capacity(usize::MAX)
                    .unwrap_err()),
            };
        read_or_batch(triad, &[], room, (read, |rows| Ok(Some(rows))), || batches.map(|()| None))
            .unwrap()
    }

    #[test]
    fn rows_of_over_a_gibibyte_go_by_batches_unless_those_turn_out_to_be_impossible() {
        // A row has 12 bytes.
        assert_eq!(rows_at_once(89_000_000, Ok(())), Some(89_000_000));
        assert_eq!(rows_at_once(90_000_000, Ok(())), None);
        let refusal = Failure::Unsupported("it is prepared from the rows".into());
        assert_eq!(rows_at_once(90_000_000, Err(refusal)), Some(90_000_000));
    }
}
