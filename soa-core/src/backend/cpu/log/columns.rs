//! Moving a log's entries, a column at a time.

use std::ops::Range;

use super::memory::LogMemory;
use crate::backend::cpu::job::NEAR_CACHE;
use crate::counting::{count, take_places};
use crate::scalar::with_bits;
use crate::table::{CopyPlan, Span, Wanted, prefetch};

/// The most rows whose entries are sorted together. They start at a multiple of this power of two.
pub(crate) const PARTIAL_ROWS: usize = 1024;

/// Whether each leaf has all rows side by side.
pub(super) fn has_whole_columns(table: Span<'_>) -> bool {
    let (mapping, properties) = (table.mapping, table.mapping.properties());
    properties.is_single_block
        || properties.rows_are_structs
            && matches!(mapping.strides(), [only] if only.size == only.block)
}

/// Copies the records `from` one table to the first rows of another. `plan` is kept for the same two tables.
///
/// # Safety
///
/// As for [`CopyPlan::copy`].
pub(super) unsafe fn copy(from: Span<'_>, to: Span<'_>, plan: &mut Option<Box<CopyPlan>>) {
    if from.len == 0 {
        return;
    }
    if !has_whole_columns(from) || !has_whole_columns(to) {
        let new = || Box::new(CopyPlan::new(from.mapping, to.mapping, |_| Wanted::Yes));
        // SAFETY: the caller's promise.
        return unsafe { plan.get_or_insert_with(new).copy(from, to) };
    }
    for (leaf, strides) in from.mapping.strides().iter().enumerate() {
        let (source, target) = (from.address(0, leaf), to.address(0, leaf));
        // SAFETY: the caller's promise, for rows that lie side by side in both.
        unsafe { source.copy_to_nonoverlapping(target, from.len * strides.size) };
    }
}

/// Gives each of the `entries` its place among them, by row and then in the order in which they
/// were made. Their rows are of one block of [`PARTIAL_ROWS`]. False if all are in place.
pub(super) fn find_places(memory: &mut LogMemory, entries: Range<usize>) -> bool {
    if memory.first_heads(entries.end)[0][entries.start..].is_sorted() {
        return false;
    }
    let mut places = std::mem::take(&mut memory.places);
    let rows = &memory.first_heads(entries.end)[0][entries.start..];
    assert!(u32::try_from(rows.len()).is_ok(), "{PARTIAL_ROWS} rows have made too many records");
    let (mut next, bucket) = ([0_u32; PARTIAL_ROWS], |row: u32| row as usize % PARTIAL_ROWS);
    count(rows, &mut next, bucket);
    next.iter_mut().fold(0, |before, count| before + std::mem::replace(count, before));
    places.resize(rows.len(), 0);
    let all = &mut places[..rows.len()];
    take_places(rows, &mut next, bucket, |nth, _, place| all[nth] = place);
    memory.places = places;
    true
}

/// Moves the entries from `first` on to the places that were found for them, with the chosen `heads`.
pub(super) fn sort(memory: &mut LogMemory, first: usize, heads: [bool; 2]) {
    let len = memory.places.len();
    memory.column.resize(memory.column.len().max(len), 0);
    let (spare, records) = (memory.column.as_mut_ptr(), memory.records(first + len));
    let leaves = (records.mapping.strides().iter().enumerate())
        .map(|(leaf, strides)| (records.address(first, leaf), strides.size));
    let heads = memory.heads().into_iter().zip(heads).filter(|(_, is_chosen)| *is_chosen);
    for (column, size) in
        leaves.chain(heads.map(|(column, _)| (column.wrapping_add(first).cast(), 4)))
    {
        // SAFETY: the column has a value for each place, and so has the spare one.
        with_bits!(size, W => unsafe {
            let (column, before) = (column.cast::<W>(), spare.cast::<W>());
            before.copy_from_nonoverlapping(column, len);
            spread(before, &memory.places, false, |place| column.add(place));
        });
    }
}

/// Writes each of `records` to its index in `table`.
///
/// # Safety
///
/// The records are a log's, and of `table`'s type. It has those rows, which nothing else is using.
pub(super) unsafe fn scatter(records: Span<'_>, indices: &[u32], table: Span<'_>) {
    // So many rows of the table stay in the first cache while each leaf is visited.
    const BATCH: usize = 256;
    let Span { memory, mapping, first, .. } = table;
    let batch = if has_whole_columns(table) { indices.len().max(1) } else { BATCH };
    let is_far = table.len * mapping.schema().size() > NEAR_CACHE;
    for (nth, indices) in indices.chunks(batch).enumerate() {
        for (leaf, &strides) in mapping.strides().iter().enumerate() {
            let (values, start) = (records.address(nth * batch, leaf), table.address(0, leaf));
            // A struct's first leaf brings the others with it, or most of them.
            let is_far = is_far && (leaf == 0 || mapping.lanes() > 1);
            // SAFETY: the caller's promise.
            with_bits!(strides.size, W => unsafe {
                let (values, start) = (values.cast::<W>(), start.cast::<W>());
                if has_whole_columns(table) {
                    spread(values, indices, is_far, |index| start.add(index));
                } else if mapping.lanes() == 1 {
                    spread(values, indices, is_far, |index| start.byte_add(index * strides.block));
                } else {
                    let offset = |index| strides.offset(mapping.locate(first + index));
                    spread(values, indices, is_far, |index| memory.add(offset(index)).cast());
                }
            });
        }
    }
}

/// Writes each of `values` to the `address` of its index. Those are prefetched if they are far.
///
/// # Safety
///
/// There is a value for each index, and each address may be written.
#[inline(always)]
unsafe fn spread<W: Copy>(
    values: *const W,
    indices: &[u32],
    is_far: bool,
    address: impl Fn(usize) -> *mut W,
) {
    /// Stores leave a core in order, so by themselves few wait for memory at a time.
    const AHEAD: usize = 192;
    let write = |nth: usize, index: u32| {
        // SAFETY: the caller's promise.
        unsafe { address(index as usize).write(values.add(nth).read()) }
    };
    if is_far {
        let fetch = |index: &u32| prefetch(address(*index as usize).cast(), 1);
        indices.iter().take(AHEAD).for_each(fetch);
        for (nth, &index) in indices.iter().enumerate() {
            indices.get(nth + AHEAD).into_iter().for_each(fetch);
            write(nth, index);
        }
        return;
    }
    // Unrolled, the loop keeps up with the stores.
    let (fours, rest) = indices.as_chunks::<4>();
    for (nth, four) in fours.iter().enumerate() {
        (0..4).for_each(|within| write(4 * nth + within, four[within]));
    }
    rest.iter().enumerate().for_each(|(nth, &index)| write(4 * fours.len() + nth, index));
}
