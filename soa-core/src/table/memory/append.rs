//! Adding many rows at once to a table whose record is known only at run time.

use std::ops::Range;

use rayon::prelude::*;

use super::{CopyPlan, RawTable, Span, Wanted};
use crate::Error;
use crate::scalar::{Primitive, with_bits};

impl RawTable {
    /// Adds `rows` of `source`, in any layout. Panics if it has another record, or lacks those rows.
    pub fn append_rows(&mut self, source: &Self, rows: Range<usize>) -> Result<(), Error> {
        assert!(
            self.schema() == source.schema() && rows.start <= rows.end && rows.end <= source.len()
        );
        let from = source.span().part(rows.start, rows.len());
        // SAFETY: the new rows are apart from those of `source`, and every leaf of them is copied.
        unsafe {
            self.grow(rows.len(), |room| {
                CopyPlan::new(from.mapping, room.mapping, |_| Wanted::Yes).copy(from, room)
            })
        }
    }

    /// Adds parts of `counts` rows each, in order. `column(part, leaf)` gives the bits of that leaf
    /// for each row of that part. Panics on bits that the leaf does not accept.
    pub(crate) fn append_bits<C: Fn(usize) -> u64>(
        &mut self,
        counts: &[usize],
        column: impl Fn(usize, usize) -> C + Sync,
    ) -> Result<(), Error> {
        let (mut starts, mut added) = (Vec::with_capacity(counts.len()), 0usize);
        for &count in counts {
            starts.push(added);
            added = added.saturating_add(count);
        }
        let fill_all = |room: Span<'_>| {
            counts.par_iter().zip(starts).enumerate().for_each(|(part, (&count, start))| {
                for leaf in 0..room.mapping.strides().len() {
                    // SAFETY: the table is held exclusively and has room for all parts, which do not overlap.
                    unsafe { fill(room.part(start, count), leaf, column(part, leaf)) };
                }
            });
        };
        // SAFETY: every leaf of the new rows is given a valid value.
        unsafe { self.grow(added, fill_all) }
    }

    /// Adds `count` rows. Each leaf has their values side by side in its own width, or else gets
    /// its default. Panics on bits that the leaf does not accept.
    pub(crate) fn append_packed(
        &mut self,
        count: usize,
        columns: &[Option<&[u8]>],
    ) -> Result<(), Error> {
        let leaves = self.schema().leaves();
        assert!(columns.len() == leaves.len());
        let put = |room: Span<'_>, leaf: usize, first: usize, len: usize| {
            let (rows, size) = (room.part(first, len), leaves[leaf].ty().size());
            // SAFETY: the table is held exclusively and has room, and each place is put once.
            unsafe {
                match columns[leaf] {
                    Some(bytes) => unpack(rows, leaf, &bytes[first * size..][..len * size]),
                    None => fill(rows, leaf, |_| leaves[leaf].initial()),
                }
            }
        };
        // Threads keep to cache lines of their own.
        let fill_all = |room: Span<'_>| {
            if room.mapping.lanes() >= count {
                (0..leaves.len()).into_par_iter().for_each(|leaf| put(room, leaf, 0, count));
            } else {
                const PART: usize = 512;
                (0..count).into_par_iter().step_by(PART).for_each(|first| {
                    (0..leaves.len())
                        .for_each(|leaf| put(room, leaf, first, PART.min(count - first)));
                });
            }
        };
        // SAFETY: every leaf of the new rows is given a valid value.
        unsafe { self.grow(count, fill_all) }
    }
}

/// As [`fill`], from a value for each row in the leaf's own width.
unsafe fn unpack(rows: Span<'_>, index: usize, bytes: &[u8]) {
    let leaf = &rows.mapping.schema().leaves()[index];
    let is_one_run = rows.mapping.locate(rows.first).1 + rows.len <= rows.mapping.lanes();
    if is_one_run && !leaf.is_restricted() {
        // SAFETY: the caller's rows lie side by side, and any bits are valid.
        unsafe { rows.address(0, index).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        return;
    }
    fn value<const SIZE: usize>(bytes: &[u8]) -> impl Fn(usize) -> u64 {
        |row| {
            let mut wide = [0; 8];
            wide[..SIZE].copy_from_slice(&bytes.as_chunks::<SIZE>().0[row]);
            u64::from_le_bytes(wide)
        }
    }
    // SAFETY: the caller's promise.
    unsafe {
        with_bits!(leaf.ty().size(), W => fill(rows, index, value::<{ size_of::<W>() }>(bytes)))
    }
}

/// Sets one leaf of each row. Panics on a value that the leaf does not accept.
///
/// # Safety
///
/// The rows are within their table's capacity, and nothing else is using them.
unsafe fn fill(rows: Span<'_>, index: usize, value: impl Fn(usize) -> u64) {
    let leaf = &rows.mapping.schema().leaves()[index];
    let is_restricted = leaf.is_restricted();
    let (strides, lanes) = (rows.mapping.strides()[index], rows.mapping.lanes());
    let (mut block, mut lane) = rows.mapping.locate(rows.first);
    with_bits!(leaf.ty().size(), P => for row in 0..rows.len {
        let address = rows.memory.wrapping_add(strides.offset((block, lane)));
        let bits = value(row);
        assert!(!is_restricted || leaf.accepts(bits));
        // SAFETY: a valid value goes to an aligned leaf of one of the caller's rows.
        unsafe { address.cast::<P>().write(P::from_bits64(bits)) };
        (block, lane) = if lane + 1 == lanes { (block + 1, 0) } else { (block, lane + 1) };
    });
}
