//! Moving rows to places that are given: by a table of indices, or by their bins.

use super::numbers;
use super::partition::partition;
use super::scratch::Scratch;
use super::strips::Strips;
use super::tasks;
use crate::algorithms::sort::key::BinKey;
use crate::scalar::isa::Isa;
use crate::table::Span;
use crate::{Error, Fault};

/// The lowest row that faults, and how.
pub(in crate::algorithms::sort) type Faulted = Option<(usize, Fault)>;

/// Calls `work` on one leaf of `rows`, a `u32`, as a slice.
///
/// # Safety
///
/// Nothing writes to the rows.
pub(in crate::algorithms::sort) unsafe fn with_column<R>(
    rows: Span<'_>,
    leaf: usize,
    work: impl FnOnce(&[u32]) -> Result<R, Error>,
) -> Result<R, Error> {
    let column = Strips::of_leaves(rows, |own| own == leaf, false);
    if rows.len > 0 && column.all[0].is_dense() {
        // SAFETY: the caller's promise. A table's leaves are aligned.
        return work(unsafe { std::slice::from_raw_parts(column.all[0].start.cast(), rows.len) });
    }
    let (copy, memory) = column.room()?;
    // SAFETY: the caller's promise, and the room is this function's own.
    unsafe { column.copy(&copy) };
    work(bytemuck::cast_slice(&memory[..4 * rows.len]))
}

/// Makes row `i` of `to` the row `indices[i]` of `from`, or blank if there is none.
///
/// # Safety
///
/// Both have one record and layout. `to` is a table's, with a row for each index. Nothing else uses
/// it, or writes to `from`.
pub(in crate::algorithms::sort) unsafe fn gather(
    from: Span<'_>,
    indices: &[u32],
    to: Span<'_>,
) -> Faulted {
    let [source, target] = Strips::of_both(from, to);
    let is_bad = |index: u32| index as usize >= from.len;
    if !is_bad(numbers::Bounds::of(indices).greatest) {
        // SAFETY: the caller's promise, and the indices are checked.
        unsafe { gather_all(&source, indices, &target) };
        return None;
    }
    for (row, &index) in indices.iter().enumerate() {
        for (leaf, about) in to.mapping.schema().leaves().iter().enumerate() {
            let blank = about.blank.to_le_bytes();
            let value = match is_bad(index) {
                true => blank.as_ptr(),
                false => from.address(index as usize, leaf),
            };
            // SAFETY: the caller's promise, and the index is checked.
            unsafe { value.copy_to_nonoverlapping(to.address(row, leaf), about.ty().size()) };
        }
    }
    indices.iter().position(|&index| is_bad(index)).map(|row| (row, Fault::IndexOutOfRange))
}

/// Makes row `i` the row that was at `indices[i]`. A fault changes nothing.
///
/// # Safety
///
/// There is an index for each row, and nothing else uses the rows.
pub(in crate::algorithms::sort) unsafe fn permute(
    rows: Span<'_>,
    indices: &[u32],
) -> Result<Faulted, Error> {
    let mut seen = Scratch::<u64>::new(rows.len.div_ceil(64))?;
    seen.fill(0);
    for (row, &index) in indices.iter().enumerate() {
        if index as usize >= rows.len {
            return Ok(Some((row, Fault::IndexOutOfRange)));
        }
        let (word, bit) = (&mut seen[index as usize / 64], 1 << (index % 64));
        if *word & bit != 0 {
            return Ok(Some((row, Fault::RepeatedIndex)));
        }
        *word |= bit;
    }
    let rows = Strips::of(rows);
    let (staged, _memory) = rows.room()?;
    tasks::each_chunk(rows.len, &|chunk| {
        let [from, to] = [&rows, &staged].map(|all| all.part(chunk.start, chunk.len()));
        // SAFETY: the caller's promise, and the room is this function's own.
        unsafe { from.copy(&to) };
    });
    // SAFETY: as above, and the indices are checked.
    unsafe { gather_all(&staged, indices, &rows) };
    Ok(None)
}

/// A strip at a time, so that the cache holds as much of one as it can.
///
/// # Safety
///
/// As for [`Strips::copy`], and each index is that of a row of `from`.
unsafe fn gather_all(from: &Strips, indices: &[u32], to: &Strips) {
    let (strips, chunks) = (Vec::from_iter(from.with(to)), tasks::Chunks::new(indices.len(), 0));
    let run = |task: usize| {
        let ((from, to), rows) = (strips[task / chunks.count], chunks.rows(task % chunks.count));
        // SAFETY: the caller's promise, for the bytes of this task.
        unsafe { from.gather(to.skip(rows.start), &indices[rows]) };
    };
    match chunks.count {
        1 => (0..strips.len()).for_each(run),
        count => tasks::each(strips.len() * count, &run),
    }
}

/// Fills `to` with the rows of `from` by their bins, and `offsets` with where each bin is. A row
/// that has no bin goes to the last.
///
/// # Safety
///
/// As for [`sort_copy`](super::sort_copy), and `offsets` is a table of `Offsets` in `Soa` with a row for each
/// bin, which nothing else uses.
pub(in crate::algorithms::sort) unsafe fn bin(
    isa: Isa,
    key: &BinKey,
    from: Span<'_>,
    to: Span<'_>,
    offsets: Span<'_>,
) -> Result<Faulted, Error> {
    let ([from, to], limit, last) = (Strips::of_both(from, to), key.limit, key.bins.max(1) - 1);
    let classify = |first, bins: &mut [u32]| {
        // SAFETY: the caller's promise.
        if unsafe { numbers::read(isa, &key.part, &from, first, bins) }.greatest < limit {
            return None;
        }
        let row = bins.iter().position(|&bin| bin >= limit);
        bins.iter_mut().filter(|bin| **bin >= limit).for_each(|bin| *bin = last);
        row.map(|row| first + row)
    };
    // SAFETY: the caller's promise.
    let (ends, refused) = unsafe { partition(&from, &to, last as usize + 1, &classify) }?;
    if let Some(before_last) = offsets.len.checked_sub(1) {
        debug_assert!(offsets.mapping.properties().is_single_block);
        let [starts, own_ends] = [0, 1].map(|leaf| offsets.address(0, leaf).cast::<u32>());
        // SAFETY: the caller's promise.
        unsafe {
            starts.write(0);
            starts.add(1).copy_from_nonoverlapping(ends.as_ptr(), before_last);
            own_ends.copy_from_nonoverlapping(ends.as_ptr(), offsets.len);
        }
    }
    Ok(refused.map(|row| (row, Fault::NoSuchBin)))
}
