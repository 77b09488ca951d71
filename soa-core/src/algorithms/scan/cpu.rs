//! Prefix sums on the CPU, a block of rows at a time.
//!
//! One thread reads the terms once. Several first add up each block, and then scan the blocks.

use std::array;
use std::marker::PhantomData;
use std::ops::Range;

use fearless_simd::prelude::*;

use super::work::PrefixSum;
use crate::algorithms::column::{
    BLOCK, Column, Element, GROUP, call_with_element, column_mut, sum_of_block, sum_of_group,
};
use crate::algorithms::tasks::{map, share, tasks_for};
use crate::kernel::accumulators::Reduction;
use crate::scalar::isa::{Isa, SimdTask};
use crate::table::Span;

/// # Safety
///
/// These are the tables that `work` takes. Nothing writes to `rows`, or uses `results`.
pub(super) unsafe fn run(isa: Isa, work: PrefixSum, rows: Span<'_>, results: Span<'_>) {
    // SAFETY: the caller's promise.
    unsafe { call_with_element!(work.field.ty(), run_as(isa, work, rows, results)) }
}

/// # Safety
///
/// As for [`run`], and `W` stands for the type of the results.
unsafe fn run_as<W: Element>(isa: Isa, work: PrefixSum, rows: Span<'_>, results: Span<'_>) {
    // SAFETY: the caller's promise.
    let column = || unsafe { Column::<W>::new(rows, work.field.leaf, work.field.stored()) };
    let rows_of = |block: usize| block * BLOCK..rows.len.min((block + 1) * BLOCK);
    let scan = |blocks: Range<usize>, mut prefix: Prefix<W>| {
        let mut column = column();
        for rows in blocks.map(rows_of) {
            // SAFETY: the caller's promise, and each block has one task.
            let results = unsafe { column_mut(results, 0, rows.clone()) };
            let terms = column.read(rows);
            if const { W::IS_FLOAT } {
                scan_floats(terms, work.is_inclusive, &mut prefix, results);
            } else {
                let input = (terms, work.is_inclusive, prefix.sum, results);
                prefix.sum = isa.run::<ScanIntegers<W>>(input);
            }
        }
    };
    // Two passes take longer to repay than one.
    let (blocks, tasks) = (rows.len.div_ceil(BLOCK), tasks_for(rows.len / 2));
    if tasks == 1 {
        return scan(0..blocks, Prefix::default());
    }
    let sums = map(tasks - 1, &|task| {
        let mut column = column();
        let sum = |block| sum_of_block(column.read(rows_of(block)));
        Vec::from_iter(share(blocks, task, tasks).map(sum))
    });
    let mut starts = vec![Prefix::default()];
    for (task, sums) in sums.into_iter().enumerate() {
        starts.push(starts[task]);
        sums.into_iter().for_each(|sum| starts[task + 1].push(sum));
    }
    map(tasks, &|task| scan(share(blocks, task, tasks), starts[task]));
}

/// The levels of subtrees from a block up to the largest.
const LEVELS: usize = (Reduction::LARGEST_SUBTREE / BLOCK).ilog2() as usize;

/// The sum of the blocks so far, and what it takes to go on in the same order.
#[derive(Clone, Copy, Default)]
struct Prefix<W> {
    sum: W,
    blocks: usize,
    /// For each bit that is set in `blocks`: the sum before that subtree, and its own.
    subtrees: [(W, W); LEVELS + 1],
}

impl<W: Element> Prefix<W> {
    fn push(&mut self, block: W) {
        let level = LEVELS.min(self.blocks.trailing_ones() as usize);
        let merge = |(_, right), &(before, left): &(W, W)| (before, left.plus(right));
        let (before, subtree) = self.subtrees[..level].iter().fold((self.sum, block), merge);
        self.subtrees[level] = (before, subtree);
        (self.sum, self.blocks) = (before.plus(subtree), self.blocks + 1);
    }
}

/// Takes the terms, whether a result has its own, the sum before them, and the results. Gives the sum
/// after them.
struct ScanIntegers<W>(PhantomData<W>);

impl<W: Element> SimdTask for ScanIntegers<W> {
    type Input<'a> = (&'a [W], bool, W, &'a mut [W]);
    type Output = W;

    #[inline(always)]
    fn with_simd<S: Simd>(simd: S, (terms, is_inclusive, start, results): Self::Input<'_>) -> W {
        let (lanes, mut before) = (W::Register::<S>::LEN, W::Register::<S>::splat(simd, start));
        let whole = terms.len() / lanes * lanes;
        for (terms, results) in terms.chunks_exact(lanes).zip(results.chunks_exact_mut(lanes)) {
            let terms = W::Register::<S>::from_slice(simd, terms);
            let mut sums = terms;
            macro_rules! add_shifted {
                ($($by:literal)*) => {$(
                    if $by < lanes {
                        sums += sums.shift_elements_right::<$by>(W::default());
                    }
                )*};
            }
            add_shifted!(1 2 4 8);
            (before + if is_inclusive { sums } else { sums - terms }).store_slice(results);
            before += sums[lanes - 1];
        }
        // The lanes are equal. Reading one would make the optimiser take it out in each round.
        let before = before.reduce_max();
        Self::without_simd((&terms[whole..], is_inclusive, before, &mut results[whole..]))
    }

    fn without_simd((terms, is_inclusive, start, results): Self::Input<'_>) -> W {
        terms.iter().zip(results).fold(start, |before, (&term, result)| {
            let sum = before.plus(term);
            *result = if is_inclusive { sum } else { before };
            sum
        })
    }
}

/// Goes up the tree and down again. Unlike those of a running sum, the additions do not wait for
/// each other. Only the last block may be short.
fn scan_floats<W: Element>(
    terms: &[W],
    is_inclusive: bool,
    prefix: &mut Prefix<W>,
    results: &mut [W],
) {
    let (groups, rest) = terms.as_chunks::<GROUP>();
    let mut sums = [[W::default(); GROUP]; GROUP];
    let lowest = sums.as_flattened_mut().iter_mut().zip(groups);
    lowest.for_each(|(sum, group)| *sum = sum_of_group(group));
    let above = array::from_fn(|nth| sum_of_group(&sums[nth]));

    let mut starts = [W::default(); BLOCK / GROUP + 1];
    let middle =
        starts.as_chunks_mut().0.iter_mut().zip(&sums).zip(before_each(&above, prefix.sum));
    middle.for_each(|((starts, sums), start)| *starts = before_each(sums, start));
    prefix.push(sum_of_group(&above));
    starts[BLOCK / GROUP] = prefix.sum;

    let (whole, last) = results.as_chunks_mut::<GROUP>();
    let all = groups.iter().zip(whole).zip(starts.array_windows());
    if is_inclusive {
        for ((group, results), &[start, next]) in all {
            let before = before_each(group, start);
            *results = array::from_fn(|nth| before.get(nth + 1).copied().unwrap_or(next));
        }
    } else {
        all.for_each(|((group, results), &[start, _])| *results = before_each(group, start));
    }
    let group = array::from_fn(|nth| rest.get(nth).copied().unwrap_or_default());
    let before = before_each(&group, starts[groups.len()]);
    last.copy_from_slice(&before[usize::from(is_inclusive)..][..rest.len()]);
}

/// For each of `terms`: `start`, plus each largest subtree before it in turn.
#[inline(always)]
fn before_each<W: Element>(terms: &[W; GROUP], start: W) -> [W; GROUP] {
    let two = |first: usize| terms[first].plus(terms[first + 1]);
    let four = |first| two(first).plus(two(first + 2));
    let middle = start.plus(four(0).plus(four(4)));
    let fours = [start, start.plus(four(0)), middle, middle.plus(four(8))];
    let mut before = [start; GROUP];
    for (nth, (before, start)) in before.as_chunks_mut().0.iter_mut().zip(fours).enumerate() {
        let (first, middle) = (4 * nth, start.plus(two(4 * nth)));
        *before = [start, start.plus(terms[first]), middle, middle.plus(terms[first + 2])];
    }
    before
}
