//! Sorting. A large table is first partitioned into buckets that fit the cache. Each bucket is then
//! ordered by itself, and its rows move once more, to where they stay.

use std::iter::once;
use std::ops::Range;

use super::buckets::Buckets;
use super::order::order;
use super::partition::{end_before, partition};
use super::scratch::Scratch;
use super::strip::Strip;
use super::strips::Strips;
use super::{packed, tasks};
use crate::Error;
use crate::algorithms::sort::key::Key;
use crate::scalar::isa::Isa;
use crate::table::{Span, prefetch};

/// What the rows of a bucket and their entries should take, to stay in the second cache.
const BUCKET_BYTES: usize = 384 << 10;
/// With fewer, neighbouring rows would often wait for the same counter.
const LEAST_BUCKETS: usize = 16;
const MOST_BUCKETS: usize = 1024;

/// The rows of a bucket.
fn bucket_rows(rows: &Strips) -> usize {
    (BUCKET_BYTES / (rows.row_bytes() + 20)).max(2048)
}

/// The most rows that are not partitioned first. That pays sooner if threads can share the buckets.
fn most_unpartitioned(rows: &Strips) -> usize {
    bucket_rows(rows) * if rayon::current_num_threads() > 1 { 4 } else { 24 }
}

/// Sorts `rows` in place.
///
/// # Safety
///
/// Nothing else uses the rows, which are at most `u32::MAX`.
pub(in crate::algorithms::sort) unsafe fn sort(
    isa: Isa,
    key: &Key,
    rows: Span<'_>,
) -> Result<(), Error> {
    let rows = Strips::of(rows);
    // SAFETY: the caller's promise.
    unsafe { sort_into(isa, key, &rows, &rows, true) }
}

/// Fills `to` with the rows of `from`, sorted.
///
/// # Safety
///
/// Both have one record, layout and length, of at most `u32::MAX`. `to` is a table's. Nothing else
/// uses it, or writes to `from`.
pub(in crate::algorithms::sort) unsafe fn sort_copy(
    isa: Isa,
    key: &Key,
    from: Span<'_>,
    to: Span<'_>,
) -> Result<(), Error> {
    let [from, to] = Strips::of_both(from, to);
    // SAFETY: the caller's promise.
    unsafe { sort_into(isa, key, &from, &to, false) }
}

/// Fills `indices` with those of `rows`, in sorted order.
///
/// # Safety
///
/// `indices` is a table of as many `u32`, at most `u32::MAX`. Nothing else uses it, or writes to `rows`.
pub(in crate::algorithms::sort) unsafe fn argsort(
    isa: Isa,
    key: &Key,
    rows: Span<'_>,
    indices: Span<'_>,
) -> Result<(), Error> {
    let is_in_key = |leaf| key.parts.iter().any(|part| part.words().any(|word| word.leaf == leaf));
    let (mut from, to) = (Strips::of_leaves(rows, is_in_key, false), Strips::of(indices));
    let indices = to.all[0];
    tasks::each_chunk(rows.len, &|chunk| {
        // SAFETY: the caller's promise, for the rows of this task.
        chunk.for_each(|row| unsafe { indices.address(row).cast::<u32>().write(row as u32) });
    });
    // Each key takes its index along, and only that comes back.
    from.all.push(indices);
    // SAFETY: the caller's promise.
    unsafe { sort_into(isa, key, &from, &to, true) }
}

/// Sorts each of the lists that end at `ends`, in place.
///
/// # Safety
///
/// As for [`sort`]. The ends do not fall, and none is beyond the items.
pub(in crate::algorithms::sort) unsafe fn sort_each(
    isa: Isa,
    key: &Key,
    ends: &[u32],
    items: Span<'_>,
) -> Result<(), Error> {
    let items = Strips::of(items);
    let (most, start) = (bucket_rows(&items), |list: usize| end_before(ends, list));
    // Short lists share a task, and a long one has all threads.
    let (mut batches, mut list) = (Vec::<Range<usize>>::new(), 0);
    while list < ends.len() {
        let first = start(list);
        let fitting = ends[list..].partition_point(|&end| end as usize - first <= most).max(1);
        match start(list + fitting) - first {
            len if len > most_unpartitioned(&items) => {
                let rows = items.part(first, len);
                // SAFETY: the caller's promise.
                unsafe { sort_into(isa, key, &rows, &rows, true) }?;
            }
            _ => batches.push(list..list + fitting),
        }
        list += fitting;
    }
    let results = tasks::map(batches.len(), &|batch| {
        let lists = batches[batch].clone();
        let first = start(lists.start);
        let rows = items.part(first, start(lists.end) - first);
        let mut lists = lists.map(|list| start(list) - first..start(list + 1) - first);
        // SAFETY: the caller's promise, for the rows of this task.
        unsafe { sort_in_cache(isa, key, &rows, &rows, true, &mut lists) }
    });
    results.into_iter().collect()
}

/// After an error, `to` still has all rows if it had them before.
///
/// # Safety
///
/// As for [`Strips::copy`], but the two may overlap if `is_in_place`.
unsafe fn sort_into(
    isa: Isa,
    key: &Key,
    from: &Strips,
    to: &Strips,
    is_in_place: bool,
) -> Result<(), Error> {
    // SAFETY: the caller's promise.
    if unsafe { packed::try_sort(isa, key, from, to, is_in_place) }? {
        return Ok(());
    }
    if from.len <= most_unpartitioned(from) {
        // SAFETY: the caller's promise.
        return unsafe { sort_in_cache(isa, key, from, to, is_in_place, &mut once(0..from.len)) };
    }
    let count = from.len.div_ceil(bucket_rows(from)).next_multiple_of(2).min(MOST_BUCKETS);
    let count = count.max(LEAST_BUCKETS);
    let (staged, _memory) = from.room()?;
    // SAFETY: the caller's promise, and the room is this function's own.
    let (ends, _) = unsafe {
        let buckets = Buckets::new(isa, key, from, count);
        partition(from, &staged, count, &|first, tile| {
            buckets.classify(first, tile);
            None
        })?
    };
    let results = tasks::map(count, &|bucket| {
        let first = end_before(&ends, bucket);
        let len = ends[bucket] as usize - first;
        let (from, to) = (staged.part(first, len), to.part(first, len));
        // SAFETY: as above, for the rows of this task.
        unsafe {
            sort_in_cache(isa, key, &from, &to, false, &mut once(0..len))
                .inspect_err(|_| from.copy(&to))
        }
    });
    results.into_iter().collect()
}

/// An error changes nothing.
///
/// # Safety
///
/// As for [`sort_into`].
unsafe fn sort_in_cache(
    isa: Isa,
    key: &Key,
    from: &Strips,
    to: &Strips,
    is_in_place: bool,
    lists: &mut dyn Iterator<Item = Range<usize>>,
) -> Result<(), Error> {
    if from.len == 0 {
        return Ok(());
    }
    // SAFETY: the caller's promise, and the room is this function's own.
    unsafe {
        let indices = order(isa, key, from, lists)?;
        if is_in_place {
            // A strip at a time, while its copy is in the first cache.
            let widest = to.all.iter().map(|strip| strip.size).max().unwrap_or(0);
            let memory = Scratch::<u8>::new(to.len * widest)?;
            for &strip in &to.all {
                let staged = Strip::dense(memory.start(), strip.size);
                strip.copy(staged, to.len);
                staged.gather(strip, &indices);
            }
        } else {
            for (from, to) in from.with(to) {
                // In order, memory delivers the rows faster than as the gather asks for them.
                if from.is_dense() {
                    prefetch(from.start, indices.len() * from.size);
                }
                from.gather(to, &indices);
            }
        }
    }
    Ok(())
}
