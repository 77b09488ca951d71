//! Sharing work among threads, and the tables that it fills.

use std::convert::Infallible;
use std::ops::Range;

use crate::backend::cpu::each_task;
use crate::table::{RawTable, Span};
use crate::{Error, Layout, Record, Schema, Table};

/// So many rows are read before another thread has woken.
const LEAST_ROWS: usize = 32 << 10;

/// How many tasks one pass over `rows` rows is worth: a few for each thread, and at least 1.
pub(super) fn tasks_for(rows: usize) -> usize {
    match rows / LEAST_ROWS {
        0 | 1 => 1,
        most => most.min(4 * rayon::current_num_threads() - 3),
    }
}

/// The part of `0..len` that is the task `nth` of so many `tasks`.
pub(super) fn share(len: usize, nth: usize, tasks: usize) -> Range<usize> {
    let start = |nth: usize| len / tasks * nth + nth.min(len % tasks);
    start(nth)..start(nth + 1)
}

/// What `run` gives for each of `0..tasks`.
pub(super) fn map<T: Send>(tasks: usize, run: &(dyn Fn(usize) -> T + Sync)) -> Vec<T> {
    if tasks <= 1 {
        return (0..tasks).map(run).collect();
    }
    let Ok(results) = each_task(tasks, |task| Ok::<_, Infallible>(run(task)));
    results
}

/// A table of the `len` rows that `fill` writes.
///
/// # Safety
///
/// `fill` makes all rows valid, unless it fails.
pub(super) unsafe fn filled<T: Record, L: Layout>(
    layout: &L,
    len: usize,
    fill: impl FnOnce(Span<'_>) -> Result<(), Error>,
) -> Result<Table<T, L>, Error> {
    let mut table = RawTable::with_capacity(Schema::of::<T>(), layout.to_any(), len)?;
    let mut outcome = Ok(());
    // SAFETY: the caller's promise. After a failure, nothing reads the table.
    unsafe { table.grow(len, |rows| outcome = fill(rows)) }?;
    outcome.map(|()| Table::from_raw(table, layout.clone()))
}
