//! Adding many rows from bits, on all threads, as a file reader does.

use rayon::prelude::*;

use super::{RawTable, Span};
use crate::Error;
use crate::scalar::{Primitive, with_primitive};

impl RawTable {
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
        self.reserve(added)?;
        let room = Span { first: self.len(), len: added, ..self.span() };
        counts.par_iter().zip(starts).enumerate().for_each(|(part, (&count, start))| {
            for leaf in 0..room.mapping.slots().len() {
                // SAFETY: the table is held exclusively and has room for all parts, which do not overlap.
                unsafe { fill(room.part(start, count), leaf, column(part, leaf)) };
            }
        });
        // SAFETY: every leaf of the reserved rows has just been given a valid value.
        unsafe { self.set_len(self.len() + added) };
        Ok(())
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
    let (slot, lanes) = (rows.mapping.slots()[index], rows.mapping.lanes());
    let (mut block, mut lane) = rows.mapping.locate(rows.first);
    with_primitive!(leaf.ty(), P => for row in 0..rows.len {
        let address = rows.memory.wrapping_add(slot.offset((block, lane)));
        let bits = value(row);
        assert!(!is_restricted || leaf.accepts(bits));
        // SAFETY: a valid value goes to an aligned leaf of one of the caller's rows.
        unsafe { address.cast::<P>().write(P::from_bits64(bits)) };
        (block, lane) = if lane + 1 == lanes { (block + 1, 0) } else { (block, lane + 1) };
    });
}
