//! Moving many rows at once. Where leaves have columns, it goes a column at a time, which keeps one
//! stream of memory in the cache and not one for each leaf.

use std::marker::PhantomData;
use std::ops::Range;

use super::{Span, Table, View, ViewMut, check_range};
use crate::Error;
use crate::layout::{Layout, Properties};
use crate::record::{At, Record, Visit, visit_leaves};
use crate::scalar::{Scalar, with_bits};

impl<T: Record, L: Layout> ViewMut<'_, T, L> {
    /// Copies the rows `from` so that they start at `to`. The two may overlap.
    #[track_caller]
    pub(in crate::table) fn move_rows(&mut self, from: Range<usize>, to: usize) {
        let span = self.shared.span;
        let from = check_range(from, span.len);
        let (start, count) =
            (from.start, check_range(to..to.saturating_add(from.len()), span.len).len());
        // SAFETY: both ranges are rows of this view, which is borrowed exclusively.
        unsafe {
            let copy_row = |i| span.write::<T, L>(to + i, span.read::<T, L>(start + i));
            match span.mapping.properties() {
                _ if count == 0 => {}
                Properties { rows_are_structs: true, .. } => {
                    let rows = span.memory.add(span.first * T::STORED_SIZE);
                    rows.add(start * T::STORED_SIZE)
                        .copy_to(rows.add(to * T::STORED_SIZE), count * T::STORED_SIZE);
                }
                Properties { is_single_block: true, .. } => {
                    for (leaf, strides) in span.mapping.strides().iter().enumerate() {
                        span.address(start, leaf)
                            .copy_to(span.address(to, leaf), count * strides.size);
                    }
                }
                _ if to < start => (0..count).for_each(copy_row),
                _ => (0..count).rev().for_each(copy_row),
            }
        }
    }

    /// Makes row `i` the row that was at `indices[i]` if the table is a single block, and returns
    /// whether it is. That needs room for only one column.
    pub(in crate::table) fn permute_columns(&mut self, indices: &[usize]) -> bool {
        /// # Safety
        ///
        /// `column` has a `W` for each index, and each index names one. `spare` has room for as many.
        unsafe fn permute<W: Copy>(column: *mut u8, indices: &[usize], spare: &mut Vec<u64>) {
            let (column, before) = (column.cast::<W>(), spare.as_mut_ptr().cast::<W>());
            // SAFETY: the caller's promise.
            unsafe {
                before.copy_from_nonoverlapping(column, indices.len());
                for (row, &index) in indices.iter().enumerate() {
                    column.add(row).write(before.add(index).read());
                }
            }
        }
        let span = self.shared.span;
        if !span.mapping.properties().is_single_block {
            return false;
        }
        assert!(indices.len() == span.len && indices.iter().all(|&index| index < span.len));
        let mut spare = Vec::with_capacity(span.len);
        for (leaf, strides) in span.mapping.strides().iter().enumerate() {
            let column = span.address(0, leaf);
            // SAFETY: checked above; the view is borrowed exclusively, and values that only move stay valid.
            unsafe { with_bits!(strides.size, W => permute::<W>(column, indices, &mut spare)) }
        }
        true
    }
}

impl<T: Record, L: Layout> Table<T, L> {
    /// Adds the rows of `source` at `indices`.
    #[track_caller]
    pub(in crate::table) fn extend_from_indices(
        &mut self,
        source: View<'_, T, L>,
        indices: &[usize],
    ) -> Result<(), Error> {
        struct Gather<'a, T, L>(Span<'a>, Span<'a>, &'a [usize], PhantomData<(T, L)>);
        impl<T: Record, L: Layout> Visit for Gather<'_, T, L> {
            fn leaf<S: Scalar>(&mut self, at: At) {
                let Self(from, to, indices, _) = *self;
                for (row, &index) in indices.iter().enumerate() {
                    // SAFETY: a checked row of the source, and a new row of the table.
                    unsafe {
                        to.leaf::<T, L, S>(row, at).write(from.leaf::<T, L, S>(index, at).read())
                    };
                }
            }
        }
        indices.iter().for_each(|&index| source.check(index));
        let from = source.span;
        // SAFETY: the indices are checked, and either way every leaf of every new row is written.
        unsafe {
            self.raw_unchecked().grow(indices.len(), |to| {
                if from.mapping.properties().is_single_block {
                    visit_leaves::<T>(Gather::<T, L>(from, to, indices, PhantomData));
                } else {
                    for (row, &index) in indices.iter().enumerate() {
                        to.write::<T, L>(row, from.read::<T, L>(index));
                    }
                }
            })
        }
    }
}
