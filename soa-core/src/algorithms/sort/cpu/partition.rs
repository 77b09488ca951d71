//! A stable counting sort of whole rows into buckets, on all threads.

use std::ops::Range;

use super::numbers::TILE;
use super::scratch::Scratch;
use super::strips::Strips;
use super::tasks::{self, Chunks};
use crate::Error;
use crate::counting::count;

/// Gives each row from the first argument on its bucket. It may refuse one, whose index it returns.
pub(super) type Classify<'a> = &'a (dyn Fn(usize, &mut [u32]) -> Option<usize> + Sync);

/// Copies the rows to their buckets, which follow each other in `to`, and gives where each one ends.
/// Beside that is the lowest row that was refused; it goes to its bucket all the same.
///
/// # Safety
///
/// As for [`Strips::copy`], with at most `u32::MAX` rows.
pub(super) unsafe fn partition(
    from: &Strips,
    to: &Strips,
    buckets: usize,
    classify: Classify<'_>,
) -> Result<(Scratch<u32>, Option<usize>), Error> {
    // Each chunk has a count for each bucket, and those must not outnumber the rows.
    let chunks = Chunks::new(from.len, buckets.saturating_mul(4));
    // A cache line apart, since each is another thread's.
    let stride = buckets.next_multiple_of(32);
    let (places, mut counts) = (Scratch::new(from.len)?, Scratch::new(chunks.count * stride)?);
    let own = |all: &Scratch<u32>, range: Range<usize>| {
        // SAFETY: each task asks for the parts of its own chunk, once.
        unsafe { std::slice::from_raw_parts_mut(all.start().add(range.start), range.len()) }
    };
    let refused = tasks::map(chunks.count, &|chunk| {
        let (rows, counts) =
            (chunks.rows(chunk), own(&counts, chunk * stride..(chunk + 1) * stride));
        counts.fill(0);
        let mut refused = None;
        for (tile, first) in own(&places, rows.clone()).chunks_mut(TILE).zip(rows.step_by(TILE)) {
            refused = refused.or(classify(first, tile));
            count(tile, counts, |bucket| bucket as usize);
        }
        refused
    });
    let mut total = 0;
    let mut start = |count: &mut u32| total += std::mem::replace(count, total);
    if chunks.count == 1 {
        counts[..buckets].iter_mut().for_each(start);
    } else {
        let counts = &mut counts[..];
        for bucket in 0..buckets {
            (0..chunks.count).for_each(|chunk| start(&mut counts[chunk * stride + bucket]));
        }
    }
    tasks::each(chunks.count, &|chunk| {
        let (rows, next) = (chunks.rows(chunk), own(&counts, chunk * stride..(chunk + 1) * stride));
        let places = own(&places, rows.clone());
        if let ([from], [to]) = (&from.all[..], &to.all[..])
            && to.is_dense()
        {
            // SAFETY: the caller's promise, and each row has a place of its own.
            return unsafe { from.skip(rows.start).deal(*to, places, next) };
        }
        for (tile, first) in places.chunks_mut(SCATTERED).zip(rows.step_by(SCATTERED)) {
            for place in &mut *tile {
                let next = &mut next[*place as usize];
                (*place, *next) = (*next, *next + 1);
            }
            // SAFETY: the caller's promise, and each row has a place of its own.
            from.with(to).for_each(|(from, to)| unsafe { from.skip(first).scatter(to, tile) });
        }
    });
    counts.copy_within((chunks.count - 1) * stride.., 0);
    counts.truncate(buckets);
    Ok((counts, refused.into_iter().flatten().next()))
}

/// Where the bucket or the list with this index starts.
pub(super) fn end_before(ends: &[u32], index: usize) -> usize {
    index.checked_sub(1).map_or(0, |before| ends[before] as usize)
}

/// The rows of which one strip moves before the next. They fill some cache lines of each bucket.
const SCATTERED: usize = 32 << 10;
