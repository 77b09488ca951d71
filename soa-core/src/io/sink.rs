//! Rows on their way into the tables.

use rayon::prelude::*;

use super::Target;
use super::problem::Problem;
use super::select::{Binding, Wanted};
use crate::scalar::{Primitive, with_primitive};
use crate::table::Span;

/// Appends rows to the targets, and takes them back when dropped without a [`commit`](Self::commit).
pub(super) struct Sink<'s, 'a> {
    targets: &'s mut [Target<'a>],
    pending: usize,
    /// Each target's length without the pending rows.
    kept: Vec<usize>,
}

impl<'s, 'a> Sink<'s, 'a> {
    pub(super) fn new(targets: &'s mut [Target<'a>]) -> Self {
        assert!(targets.iter().all(|t| t.needs.len() == t.table.schema().leaves().len()));
        let kept = targets.iter().map(|target| target.table.len()).collect();
        Self { targets, pending: 0, kept }
    }

    pub(super) fn wanted(&self) -> Wanted<'_> {
        Wanted::new(self.targets)
    }

    /// Makes room for about this many more rows, which spares the copies of growing.
    pub(super) fn expect(&mut self, rows: usize) {
        for target in &mut *self.targets {
            // A guess may be far too high. If memory is really short, `append` will say so.
            let _ = target.table.reserve(rows);
        }
    }

    /// Adds the rows of `parts`, in order and on all threads.
    ///
    /// A part is a count of rows and, row after row, a valid value for each binding.
    pub(super) fn append(
        &mut self,
        bindings: &[Binding],
        parts: &[(usize, &[u64])],
    ) -> Result<(), Problem> {
        let (mut starts, mut added) = (Vec::with_capacity(parts.len()), 0);
        for &(rows, bits) in parts {
            assert_eq!(bits.len(), rows * bindings.len());
            starts.push(added);
            added += rows;
        }
        for (target, Target { table, .. }) in self.targets.iter_mut().enumerate() {
            table.reserve(added).map_err(Problem::Other)?;
            let leaves = table.schema().leaves();
            let room = Span { first: table.len(), len: added, ..table.span() };
            let mut places = vec![None; leaves.len()];
            for (place, binding) in bindings.iter().enumerate().filter(|(_, b)| b.target == target)
            {
                places[binding.index] = Some(place);
            }
            parts.par_iter().zip(&starts).for_each(|(&(len, bits), &start)| {
                let rows = room.part(start, len);
                for (index, leaf) in leaves.iter().enumerate() {
                    let default = leaf.default.unwrap_or(leaf.blank);
                    let value = |row| {
                        places[index].map_or(default, |place| bits[row * bindings.len() + place])
                    };
                    // SAFETY: the table is held exclusively and has room for all parts, which
                    // do not overlap.
                    unsafe { fill(rows, index, value) };
                }
            });
            // SAFETY: every leaf of the reserved rows has just been given a valid value.
            unsafe { table.set_len(table.len() + added) };
        }
        self.pending += added;
        Ok(())
    }

    /// Keeps the rows, and counts them.
    pub(super) fn commit(mut self) -> usize {
        self.kept.clear();
        self.pending
    }
}

impl Drop for Sink<'_, '_> {
    fn drop(&mut self) {
        for (target, &len) in self.targets.iter_mut().zip(&self.kept) {
            // SAFETY: the table had these rows before, and has only grown since.
            unsafe { target.table.set_len(len) };
        }
    }
}

/// Sets one leaf of each row. Panics on a value that the leaf does not accept.
///
/// # Safety
///
/// The rows are within their table's capacity, and nothing else is using them.
unsafe fn fill(rows: Span<'_>, index: usize, value: impl Fn(usize) -> u64) {
    let leaf = &rows.mapping.schema().leaves()[index];
    assert!(!leaf.is_restricted() || (0..rows.len).all(|row| leaf.accepts(value(row))));
    let (slot, lanes) = (rows.mapping.slots()[index], rows.mapping.lanes());
    let (mut block, mut lane) = rows.mapping.locate(rows.first);
    with_primitive!(leaf.ty(), P => for row in 0..rows.len {
        let address = rows.memory.wrapping_add(slot.offset((block, lane)));
        // SAFETY: a valid value goes to an aligned leaf of one of the caller's rows.
        unsafe { address.cast::<P>().write(P::from_bits64(value(row))) };
        (block, lane) = if lane + 1 == lanes { (block + 1, 0) } else { (block, lane + 1) };
    });
}
