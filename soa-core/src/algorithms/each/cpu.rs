//! A reduction of each list on the CPU.
//!
//! A list is cut into blocks, counted from its start. The threads first share all blocks that are
//! whole, whatever lists they are of. Then they share the lists, of which less than a block is left.

use std::ops::Range;
use std::slice;

use super::work::ReduceEach;
use crate::algorithms::column::{
    BLOCK, Column, GROUP, Wide, call_wide, column_mut, sum_of_block, sum_of_group,
};
use crate::algorithms::tasks::{map, share, tasks_for};
use crate::kernel::accumulators::Reduction;
use crate::table::Span;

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
pub(super) unsafe fn reduce(work: ReduceEach, tables: [Span<'_>; 3]) {
    // SAFETY: the caller's promise.
    unsafe { call_wide!(work.field.ty(), reduce_as(work, tables)) }
}

/// # Safety
///
/// As for [`reduce`], and `W` stands for the type that the field widens to.
unsafe fn reduce_as<W: Wide>(work: ReduceEach, tables: [Span<'_>; 3]) {
    let (ty, sign) = (work.field.ty(), 1 << (8 * size_of::<W>() - 1));
    let flip = match work.reduction {
        // SAFETY: the caller's promise.
        Reduction::Sum => return unsafe { reduce_with::<W, _>(&Adder, work, tables) },
        Reduction::Min => 0,
        Reduction::Max if W::IS_FLOAT => sign,
        Reduction::Max => sign | (sign - 1),
    };
    let finder = Finder { flip: flip ^ if ty.is_signed_integer() { sign } else { 0 } };
    // SAFETY: the caller's promise.
    unsafe { reduce_with::<W, _>(&finder, work, tables) }
}

/// # Safety
///
/// As for [`reduce_as`].
unsafe fn reduce_with<W: Wide, R: Reducer<W>>(
    reducer: &R,
    work: ReduceEach,
    [offsets, results, items]: [Span<'_>; 3],
) {
    // SAFETY: the caller's promise.
    let column = || unsafe { Column::<W>::new(items, work.field.leaf, work.field.stored()) };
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
            let rows = if is_whole { first..first + BLOCK } else { 0..0 };
            reducer.reduce(column.read(rows.clone()), rows)
        };
        Vec::from_iter(share(slots, task, tasks).map(block))
    });
    let blocks = blocks.concat();

    let tasks = tasks_for(offsets.len * 4 + used.min(offsets.len.saturating_mul(BLOCK)));
    map(tasks, &|task| {
        let (mut column, lists) = (column(), share(offsets.len, task, tasks));
        let mut reduce = |list| {
            let rows = rows_of(list);
            let (whole, rest) = (rows.len() / BLOCK, rows.end - rows.len() % BLOCK..rows.end);
            let ahead = if whole == 0 { rest.start + BLOCK / 4 } else { rest.end };
            let last = reducer.reduce(column.read_ahead(rest.clone(), ahead), rest);
            // Only after a fault can a list lie beyond the last.
            match blocks.get(rows.start / BLOCK..rows.start / BLOCK + whole) {
                Some(blocks @ [_, ..]) => merge_all(reducer, blocks, last),
                _ => last,
            }
        };
        // SAFETY: the caller's promise, and each list has one task.
        unsafe {
            let (rows, values) = match work.gives_row {
                true => (column_mut(results, 0, lists.clone()), &mut [][..]),
                false => (&mut [][..], column_mut(results, 0, lists.clone())),
            };
            for (nth, list) in lists.enumerate() {
                let (value, row) = reduce(list);
                if work.gives_row { rows[nth] = row } else { values[nth] = value }
            }
        }
    });
}

/// The pairwise order, over `blocks` and then `last`.
fn merge_all<W: Wide>(reducer: &impl Reducer<W>, blocks: &[(W, u32)], last: (W, u32)) -> (W, u32) {
    let Some(level) = blocks.len().checked_ilog2() else { return last };
    let (left, right) = blocks.split_at(1 << level);
    let left = merge_all(reducer, &left[..left.len() - 1], left[left.len() - 1]);
    reducer.merge(left, merge_all(reducer, right, last))
}

/// Its partial result is a value, and for a minimum or maximum the row of that.
trait Reducer<W>: Sync {
    /// Of up to a block of `rows`, whose values are the first of `values`.
    fn reduce(&self, values: &[W], rows: Range<usize>) -> (W, u32);

    fn merge(&self, left: (W, u32), right: (W, u32)) -> (W, u32);
}

struct Adder;

impl<W: Wide> Reducer<W> for Adder {
    #[inline(always)]
    fn reduce(&self, values: &[W], rows: Range<usize>) -> (W, u32) {
        /// From `GROUP - n` on, `n` masks are set.
        const MASKS: [[i32; GROUP]; 2] = [[-1; GROUP], [0; GROUP]];
        // A short list takes no branch that depends on its length.
        let Some(group) = values.first_chunk::<GROUP>().filter(|_| rows.len() <= GROUP) else {
            return (sum_of_block(&values[..rows.len()]), 0);
        };
        let (masks, mut terms) = (&MASKS.as_flattened()[GROUP - rows.len()..][..GROUP], *group);
        for (term, &mask) in terms.iter_mut().zip(masks) {
            *term = W::from_bits64(term.to_bits64() & i64::from(mask) as u64);
        }
        (sum_of_group(&terms).plus(W::default()), 0)
    }

    fn merge(&self, left: (W, u32), right: (W, u32)) -> (W, u32) {
        (left.0.plus(right.0), 0)
    }
}

/// Finds the first of the values that are least once these bits are flipped.
struct Finder {
    flip: u64,
}

impl Finder {
    #[inline(always)]
    fn flipped<W: Wide>(&self, value: W) -> W {
        W::from_bits64(value.to_bits64() ^ self.flip)
    }

    /// Narrows many values down to the first group that has the least.
    fn narrow<W: Wide>(&self, values: &[W]) -> Range<usize> {
        let lesser = |least: W, key: W| if key < least { key } else { least };
        let (mut lanes, (groups, rest)) = ([Reduction::Min.neutral(); GROUP], values.as_chunks());
        let mut offer = |values: &[W]| {
            let all = lanes.iter_mut().zip(values);
            all.for_each(|(least, &value)| *least = lesser(*least, self.flipped(value)));
        };
        groups.iter().for_each(|group: &[W; GROUP]| offer(group));
        offer(rest);
        let least = self.flipped(lanes.into_iter().fold(Reduction::Min.neutral(), lesser));
        let has_it =
            |group: &[W; GROUP]| group.iter().fold(false, |has, &one| has | (one == least));
        let first = GROUP * groups.iter().position(has_it).unwrap_or(groups.len());
        first..values.len().min(first + GROUP)
    }
}

impl<W: Wide> Reducer<W> for Finder {
    #[inline(always)]
    fn reduce(&self, values: &[W], rows: Range<usize>) -> (W, u32) {
        let values = &values[..rows.len()];
        let candidates =
            if values.len() > 2 * GROUP { self.narrow(values) } else { 0..values.len() };
        let mut best = (Reduction::Min.neutral::<W>(), Reduction::NO_ROW);
        // Backwards, so that one comparison also lets the first of equal values win.
        for nth in candidates.rev() {
            let offer = (self.flipped(values[nth]), (rows.start + nth) as u32);
            best = std::hint::select_unpredictable(offer.0 <= best.0, offer, best);
        }
        (self.flipped(best.0), best.1)
    }

    fn merge(&self, left: (W, u32), right: (W, u32)) -> (W, u32) {
        let beats = self.flipped(right.0) < self.flipped(left.0);
        if beats || left.1 == Reduction::NO_ROW { right } else { left }
    }
}
