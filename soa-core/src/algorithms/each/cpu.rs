//! A reduction of each list on the CPU.
//!
//! A list is cut into blocks, counted from its start. The threads first share all blocks that are
//! whole, whatever lists they are of. Then they share the lists, of which less than a block is left.

use std::slice;

use super::reducers::{Adder, Batch, Finder, Partial, Reducer};
use super::work::ReduceEach;
use crate::algorithms::column::{BLOCK, Column, Element, GROUP, call_with_element, column_mut};
use crate::algorithms::tasks::{map, share, tasks_for};
use crate::kernel::accumulators::Reduction;
use crate::scalar::isa::Isa;
use crate::table::Span;

/// The most short lists that are reduced in one go.
const BATCH: usize = 256;

/// The starts and the ends of the lists.
///
/// # Safety
///
/// It is a `Soa` table of `Offsets`, which nothing writes to.
unsafe fn bounds(offsets: Span<'_>) -> [&[u32]; 2] {
    [0, 1].map(|leaf| match offsets.len {
        0 => &[][..],
        // SAFETY: the caller's promise.
        len => unsafe { slice::from_raw_parts(offsets.address(0, leaf).cast(), len) },
    })
}

/// # Safety
///
/// These are the tables that `CountEach` takes. Nothing writes to `offsets`, or uses `counts`.
pub(super) unsafe fn count(offsets: Span<'_>, counts: Span<'_>) {
    // SAFETY: the caller's promise.
    let ([starts, ends], tasks) = (unsafe { bounds(offsets) }, tasks_for(offsets.len / 4));
    map(tasks, &|task| {
        let lists = share(offsets.len, task, tasks);
        // SAFETY: the caller's promise, and each list has one task.
        let counts = unsafe { column_mut::<u32>(counts, 0, lists.clone()) };
        let bounds = starts[lists.clone()].iter().zip(&ends[lists]);
        counts
            .iter_mut()
            .zip(bounds)
            .for_each(|(to, (&start, end))| *to = end.saturating_sub(start));
    });
}

/// # Safety
///
/// These are the tables that `work` takes. Nothing uses the results, or writes to the others.
pub(super) unsafe fn reduce(isa: Isa, work: ReduceEach, tables: [Span<'_>; 3]) {
    // SAFETY: the caller's promise.
    unsafe { call_with_element!(work.field.ty(), reduce_as(isa, work, tables)) }
}

/// # Safety
///
/// As for [`reduce`], and `W` stands for the type that the field widens to.
unsafe fn reduce_as<W: Element>(isa: Isa, work: ReduceEach, tables: [Span<'_>; 3]) {
    let ([offsets, results, items], finder) = (tables, Finder::new(work));
    let reducer: &dyn Reducer<W> = if work.reduction == Reduction::Sum { &Adder } else { &finder };
    // SAFETY: the caller's promise.
    let column = || unsafe { Column::<W>::new(items, work.field.leaf, work.field.stored()) };
    let reduce_batch = |column: &mut Column<W>, [starts, ends]: [&[u32]; 2], partials: &mut [_]| {
        let (first, end) = (starts[0], starts[0].max(ends[ends.len() - 1]));
        let values = column.read(first as usize..items.len.min(end as usize + GROUP));
        reducer.reduce(isa, Batch { values, first, starts, ends, partials });
    };
    let reduce_rows = |column: &mut Column<W>, start: usize, len: usize| {
        let mut partial = [Partial::<W>::default()];
        reduce_batch(column, [&[start as u32], &[(start + len) as u32]], &mut partial);
        partial[0]
    };
    // SAFETY: the caller's promise.
    let [starts, ends] = unsafe { bounds(offsets) };
    let rows_of = |list: usize| starts[list] as usize..ends[list].max(starts[list]) as usize;
    let used = ends.last().map_or(0, |&end| end as usize);

    // At most one whole block starts among any `BLOCK` items, and it has the last of them.
    let (slots, tasks) = (used / BLOCK, tasks_for(used));
    let blocks = map(tasks, &|task| {
        let mut column = column();
        let block = |slot: usize| {
            let list = ends.partition_point(|&end| (end as usize) < (slot + 1) * BLOCK);
            let rows = if list < ends.len() { rows_of(list) } else { 0..0 };
            let first = slot * BLOCK + rows.start % BLOCK;
            let is_whole = rows.start <= first && first + BLOCK <= rows.end;
            if is_whole { reduce_rows(&mut column, first, BLOCK) } else { Partial::default() }
        };
        Vec::from_iter(share(slots, task, tasks).map(block))
    });
    let blocks = blocks.concat();

    let tasks = tasks_for(offsets.len * 4 + used.min(offsets.len.saturating_mul(BLOCK)));
    map(tasks, &|task| {
        let (mut column, mut lists) = (column(), share(offsets.len, task, tasks));
        let mut partials = [Partial::default(); BATCH];
        while !lists.is_empty() {
            let (rows, next) =
                (rows_of(lists.start), &ends[lists.clone()][..lists.len().min(BATCH)]);
            let short = next.partition_point(|&end| (end as usize) < rows.start + BLOCK);
            let batch = lists.start..lists.start + short.max(1);
            if short > 0 {
                let bounds = [starts, ends].map(|all| &all[batch.clone()]);
                reduce_batch(&mut column, bounds, &mut partials);
            } else {
                let (slot, rest) = (rows.start / BLOCK, rows.len() % BLOCK);
                // Only after a fault can a list lie beyond the last.
                let blocks = blocks.get(slot..slot + rows.len() / BLOCK).unwrap_or_default();
                let last = reduce_rows(&mut column, rows.end - rest, rest);
                partials[0] = merge_all(reducer, blocks, last);
            }
            lists.start = batch.end;
            // SAFETY: the caller's promise, and each list has one task.
            unsafe {
                if work.gives_row {
                    let all = column_mut(results, 0, batch).iter_mut().zip(&partials);
                    all.for_each(|(result, partial)| *result = partial.1);
                } else {
                    let all = column_mut(results, 0, batch).iter_mut().zip(&partials);
                    all.for_each(|(result, partial)| *result = partial.0);
                }
            }
        }
    });
}

/// The pairwise order, over `blocks` and then `last`.
fn merge_all<W: Element>(
    reducer: &dyn Reducer<W>,
    blocks: &[Partial<W>],
    last: Partial<W>,
) -> Partial<W> {
    let Some(level) = blocks.len().checked_ilog2() else { return last };
    let (left, right) = blocks.split_at(1 << level);
    let left = merge_all(reducer, &left[..left.len() - 1], left[left.len() - 1]);
    reducer.merge(left, merge_all(reducer, right, last))
}
