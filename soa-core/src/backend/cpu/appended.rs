//! What the rows of a launch have appended, and how the rest of it gets into the lists.

use std::convert::Infallible;

use super::job::NEAR_CACHE;
use super::log::Log;
use super::partial::Partials;
use super::threads::each_task;
use crate::table::{RawTable, Span};
use crate::{Error, Offsets};

/// The log of each task for each list. Only the first task's can have written to the list's room.
#[derive(Default)]
pub struct Appended(pub(super) Partials);

impl Appended {
    fn logs(&self, parameter: usize) -> impl Iterator<Item = &Log> {
        self.0.logs(parameter)
    }

    /// The number of records that the rows have pushed.
    pub(super) fn added(&self, parameter: usize) -> u64 {
        self.logs(parameter).map(Log::added).sum()
    }

    /// Where the records of each row are in a list that was empty and has so much `room`, if the job
    /// counts rows.
    pub(crate) fn offsets(&self, parameter: usize, room: usize) -> impl Iterator<Item = Offsets> {
        let (mut end, room) = (0u32, u32::try_from(room).unwrap_or(u32::MAX));
        self.logs(parameter).flat_map(Log::counts).map(move |&count| {
            let start = end;
            end = start.saturating_add(count).min(room);
            Offsets { start, end }
        })
    }

    /// Stores those [`offsets`](Self::offsets).
    ///
    /// # Safety
    ///
    /// `table` has `Offsets` in `Soa` for each row of the job, and nothing else is using it.
    pub(super) unsafe fn write_offsets(&self, parameter: usize, room: usize, table: Span<'_>) {
        debug_assert!(table.mapping.properties().is_single_block);
        let [starts, ends] = [0, 1].map(|leaf| table.address(0, leaf).cast::<u32>());
        // Unlike `for`, this makes a plain loop of each log's part.
        self.offsets(parameter, room).enumerate().for_each(|(row, Offsets { start, end })| {
            assert!(row < table.len);
            // SAFETY: the caller's promise.
            unsafe { (*starts.add(row), *ends.add(row)) = (start, end) };
        });
    }

    /// The row whose record is the first beyond the `room` of a full list.
    pub(super) fn first_left_out(&self, parameter: usize, room: usize) -> usize {
        let mut rows = self.logs(parameter).flat_map(Log::rows);
        let row = rows.nth(room - self.written(parameter));
        *row.expect("a log keeps one entry more than its list can") as usize
    }

    fn written(&self, parameter: usize) -> usize {
        self.logs(parameter).next().map_or(0, Log::written)
    }

    /// Adds the records to `table`.
    ///
    /// # Safety
    ///
    /// The table was the argument for `parameter`, which is a list that grows, and has not changed since.
    pub(crate) unsafe fn extend(
        &self,
        parameter: usize,
        table: &mut RawTable,
    ) -> Result<(), Error> {
        let (before, held) = (table.len(), self.logs(parameter).map(Log::len).sum());
        // SAFETY: the first records are in the table's spare rows, and the logs hold the others.
        unsafe {
            table.grow(self.written(parameter), |_| {})?;
            if held == 0 {
                return Ok(());
            }
            let grown = table.grow(held, |room| _ = self.write_held(parameter, room));
            grown.inspect_err(|_| table.truncate(before))
        }
    }

    /// Completes `room` as far as the records fit, and gives the number of rows in it.
    ///
    /// # Safety
    ///
    /// It was the argument for `parameter`, which is a list that does not grow. Nothing else is using it.
    pub(super) unsafe fn fill(&self, parameter: usize, room: Span<'_>) -> usize {
        let written = self.written(parameter);
        // SAFETY: the caller's promise.
        written + unsafe { self.write_held(parameter, room.part(written, room.len - written)) }
    }

    /// Writes the records that the logs hold as far as they fit, and gives their number.
    ///
    /// # Safety
    ///
    /// `room` is of their record, and nothing else is using it.
    unsafe fn write_held(&self, parameter: usize, room: Span<'_>) -> usize {
        let mut end = 0;
        let parts = self.logs(parameter).filter(|log| log.len() > 0).map(|log| {
            let part = room.part(end, log.len().min(room.len - end));
            end += part.len;
            (log, part)
        });
        // SAFETY: the caller's promise, and the parts do not overlap.
        let write = |(log, part): (&Log, Span<'_>)| unsafe { log.append_to(part) };
        let held: usize = self.logs(parameter).map(Log::len).sum();
        let is_large = held.min(room.len) * room.mapping.schema().size() > NEAR_CACHE / 4;
        if is_large && self.logs(parameter).count() > 1 {
            let parts = Vec::from_iter(parts);
            let Ok(_) = each_task(parts.len(), |nth| {
                write(parts[nth]);
                Ok::<_, Infallible>(())
            });
        } else {
            parts.for_each(write);
        }
        end
    }
}
