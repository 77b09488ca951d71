//! The step of a counting sort in which each element takes the next place of its bucket.

/// Calls `put` with the index of each of the `items`, the item, and what the counter of its `bucket`
/// held. That counter then goes up by one.
///
/// Eight places are taken before any is used. Where buckets often repeat, a processor stops letting
/// loads pass earlier stores, and each item would otherwise wait for the address of the one before.
#[inline(always)]
pub(crate) fn take_places<T: Copy>(
    items: &[T],
    next: &mut [u32],
    bucket: impl Fn(T) -> usize,
    mut put: impl FnMut(usize, T, u32),
) {
    const BATCH: usize = 8;
    let (batches, rest) = items.as_chunks::<BATCH>();
    #[expect(clippy::needless_range_loop, reason = "iterator adapters are not always inlined")]
    for nth in 0..batches.len() {
        let (batch, mut places) = (batches[nth], [0; BATCH]);
        for within in 0..BATCH {
            places[within] = take(&mut next[bucket(batch[within])]);
        }
        for within in 0..BATCH {
            put(BATCH * nth + within, batch[within], places[within]);
        }
    }
    for (within, &item) in rest.iter().enumerate() {
        put(BATCH * batches.len() + within, item, take(&mut next[bucket(item)]));
    }
}

#[inline(always)]
fn take(next: &mut u32) -> u32 {
    std::mem::replace(next, *next + 1)
}

/// Adds each of the `items` to the counter of its `bucket`.
#[inline(always)]
pub(crate) fn count<T: Copy>(items: &[T], counts: &mut [u32], bucket: impl Fn(T) -> usize) {
    take_places(items, counts, bucket, |_, _, _| {});
}
