//! How a kernel finds a row of a table that is behind a row cache.
//!
//! The kernel keeps the table's own indices and length. Only `Rows::get` turns an index into a slot
//! of the cache, by a binary search among the runs of rows that its batch has asked for.

use crate::Record;

/// Rows with consecutive indices, in consecutive slots.
#[derive(Clone, Copy, Record)]
#[repr(C)]
pub(crate) struct CachedRun {
    pub first: u32,
    pub len: u32,
    pub slot: u32,
}

/// A cached table, as the CPU's inner loop sees it.
#[derive(Clone, Copy)]
pub(crate) struct Cached<'a> {
    /// Of the whole table.
    pub rows: usize,
    /// They ascend and do not overlap.
    pub runs: &'a [CachedRun],
}

impl Cached<'_> {
    /// The search is written out, since a call would make the inner loop spill its registers.
    #[inline(always)]
    pub(crate) fn slot(self, index: u32) -> Option<u32> {
        let mut runs = self.runs;
        while runs.len() > 1 {
            let (low, high) = runs.split_at(runs.len() / 2);
            let is_high = high.first().is_some_and(|run| run.first <= index);
            runs = if is_high { high } else { low };
        }
        let run = runs.first()?;
        let offset = index.wrapping_sub(run.first);
        (offset < run.len).then_some(run.slot.wrapping_add(offset))
    }
}
