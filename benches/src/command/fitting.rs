//! Whether `apply` takes all rows at once, or goes by batches although it was not asked to.

use std::fs;

use soa_core::__private::{Room, Walk, is_stream};
use soa_core::Error;
use soa_core::workload::Workload;

use super::source::Source;
use crate::failure::Failure;
use crate::measure::{HostMemory, tables_of};

/// Rows of more bytes than this go by batches even if they fit, since a run on all of them at once
/// holds them several times over.
const LARGE: u64 = 1 << 30;

/// The device memory for batches, without `--memory`.
pub(super) fn batch_memory() -> u64 {
    HostMemory::now().available().map_or(u64::MAX, |bytes| bytes / 8).min(256 << 20)
}

/// What `at_once` makes of an input within the room that it is given, or nothing if the job is to go by batches.
pub(super) fn unless_too_large<T>(
    workload: &Workload,
    source: &Source,
    memory: HostMemory,
    at_once: impl FnOnce(Room) -> Result<T, Error>,
) -> Result<Option<T>, Failure> {
    let files = Vec::from_iter(source.files(workload).into_iter().map(|(_, file)| file));
    let way_out = match workload.obstacle_to_batches() {
        Some(obstacle) => Some(format!("it cannot run in batches, since {obstacle}")),
        // What has been read from a pipe cannot be read again.
        None if files.iter().any(|file| is_stream(file)) => {
            Some("give --memory to read a pipe in batches".into())
        }
        None => None,
    };

    let mut room = memory.room(workload);
    // In batches, a table that is indexed gets only a part of the memory, which may be too little.
    let is_per_row = tables_of(workload).iter().all(|table| table.walk == Walk::PerRow);
    if way_out.is_none() && is_per_row && !workload.may_refuse_batches() {
        if files.iter().flat_map(fs::metadata).map(|file| file.len()).sum::<u64>() > LARGE {
            return Ok(None);
        }
        room.rows = room.rows.min(LARGE as usize / workload.row_size().max(1));
    }
    match (at_once(room), way_out) {
        (Err(Error::OutOfMemory { .. }), None) => Ok(None),
        (Err(error @ Error::OutOfMemory { .. }), Some(way_out)) => {
            Err(Failure::from(error).advising(&way_out))
        }
        (outcome, _) => Ok(Some(outcome?)),
    }
}
