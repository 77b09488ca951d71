//! What slices offer, written once for `Table`, `View` and `ViewMut`.

use std::cmp::Ordering;
use std::ops::RangeBounds;

use super::memory::check_range;
use super::{
    Chunks, Columns, ColumnsMut, Iter, Offsets, Parallel, RowMut, RowRef, Table, View, ViewMut,
    or_panic, order,
};
use crate::{Aos, Error, Layout, Record, Soa};

/// `$a` is how long what is handed out lives: a `View` is a reference itself, so longer than `&self`.
macro_rules! reading {
    ([$($lifetime:lifetime)?] $owner:ident, $a:lifetime) => {
        impl<$($lifetime,)? T: Record, L: Layout> $owner<$($lifetime,)? T, L> {
            /// The layout.
            pub fn layout(&self) -> &$a L {
                self.as_view().layout_ref()
            }

            /// The number of rows.
            #[inline]
            pub fn len(&self) -> usize {
                self.as_view().span().len
            }

            /// Whether there are no rows.
            #[inline]
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            /// A copy of the row at `index`. Panics if that is out of range.
            #[inline]
            #[track_caller]
            pub fn read(&self, index: usize) -> T {
                self.as_view().value(index)
            }

            /// The row at `index`. Panics if that is out of range.
            #[inline]
            #[track_caller]
            pub fn row(&self, index: usize) -> RowRef<$a, T> {
                self.as_view().into_row(index)
            }

            /// The row at `index`, if there is one.
            #[inline]
            pub fn get(&self, index: usize) -> Option<RowRef<$a, T>> {
                (index < self.len()).then(|| self.row(index))
            }

            /// The first row, if there is one.
            pub fn first(&self) -> Option<RowRef<$a, T>> {
                self.get(0)
            }

            /// The last row, if there is one.
            pub fn last(&self) -> Option<RowRef<$a, T>> {
                self.get(self.len().checked_sub(1)?)
            }

            /// The rows in `range`. Panics if that is out of range.
            #[inline]
            #[track_caller]
            pub fn view(&self, range: impl RangeBounds<usize>) -> View<$a, T, L> {
                self.as_view().part(range)
            }

            /// The rows before `middle`, and the rest. Panics if `middle` is past the length.
            #[track_caller]
            pub fn split_at(&self, middle: usize) -> (View<$a, T, L>, View<$a, T, L>) {
                (self.view(..middle), self.view(middle..))
            }

            /// Each row, as a [`RowRef`].
            #[inline]
            pub fn iter(&self) -> Iter<View<$a, T, L>> {
                self.as_view().into_iter()
            }

            /// Views of `size` rows, the last perhaps shorter. Panics if `size` is 0.
            #[track_caller]
            pub fn chunks(&self, size: usize) -> Chunks<View<$a, T, L>> {
                Chunks::new(self.as_view(), size)
            }

            /// As [`iter`](Self::iter), for rayon.
            pub fn par_iter(&self) -> Parallel<Iter<View<$a, T, L>>> {
                Parallel(self.iter())
            }

            /// As [`chunks`](Self::chunks), for rayon.
            #[track_caller]
            pub fn par_chunks(&self, size: usize) -> Parallel<Chunks<View<$a, T, L>>> {
                Parallel(self.chunks(size))
            }

            /// A copy of the rows.
            pub fn to_vec(&self) -> Vec<T> {
                (0..self.len()).map(|index| self.read(index)).collect()
            }

            /// A copy in the same layout.
            pub fn to_table(&self) -> Table<T, L> {
                self.to_layout_with(self.layout().clone())
            }

            /// A copy in another layout.
            pub fn to_layout<M: Layout + Default>(&self) -> Table<T, M> {
                self.to_layout_with(M::default())
            }

            /// A copy in a layout that has run-time settings.
            #[track_caller]
            pub fn to_layout_with<M: Layout>(&self, layout: M) -> Table<T, M> {
                or_panic(self.try_to_layout_with(layout))
            }

            /// A copy in any layout.
            ///
            /// # Errors
            ///
            /// As [`Table::try_with_layout`] and [`Table::try_reserve`].
            pub fn try_to_layout_with<M: Layout>(&self, layout: M) -> Result<Table<T, M>, Error> {
                Table::try_from_view(self.as_view(), layout)
            }

            /// A table of the rows at `indices`, which may repeat. Panics if one is out of range.
            #[track_caller]
            pub fn gather(&self, indices: &[usize]) -> Table<T, L> {
                order::gather(self.as_view(), indices)
            }

            /// The indices of the rows in the order of `compare`. Equal rows keep their order.
            pub fn argsort_by(
                &self,
                mut compare: impl FnMut(RowRef<'_, T>, RowRef<'_, T>) -> Ordering,
            ) -> Vec<usize> {
                let mut indices: Vec<usize> = (0..self.len()).collect();
                indices.sort_by(|&a, &b| compare(self.row(a), self.row(b)));
                indices
            }

            /// The indices of the rows in the order of `key`, which is called once for each.
            /// Rows with equal keys keep their order.
            pub fn argsort_by_key<K: Ord>(&self, key: impl FnMut(RowRef<'_, T>) -> K) -> Vec<usize> {
                order::argsort(self.iter().map(key))
            }
        }

        impl<$($lifetime,)? T: Record> $owner<$($lifetime,)? T, Soa> {
            /// Each leaf's column as a slice, under the field's name: `hits.columns().x`.
            pub fn columns(&self) -> Columns<$a, T> {
                self.as_view().into_columns()
            }
        }

        impl<$($lifetime,)? T: Record> $owner<$($lifetime,)? T, Aos> {
            /// The rows as structs, without a copy.
            pub fn as_slice(&self) -> &$a [T] {
                self.as_view().into_slice()
            }
        }
    };
}

reading!([] Table, '_);
reading!(['a] View, 'a);
reading!(['a] ViewMut, '_);

macro_rules! changing {
    ([$($lifetime:lifetime)?] $owner:ident) => {
        impl<T: Record, L: Layout> $owner<$($lifetime,)? T, L> {
            /// Replaces the row at `index`. Panics if that is out of range.
            #[inline]
            #[track_caller]
            pub fn write(&mut self, index: usize, row: T) {
                self.as_view_mut().set(index, row);
            }

            /// Replaces the row at `index`, and returns the old one. Panics if that is out of range.
            #[inline]
            #[track_caller]
            pub fn replace(&mut self, index: usize, row: T) -> T {
                let old = self.read(index);
                self.write(index, row);
                old
            }

            /// The row at `index`. Panics if that is out of range.
            #[inline]
            #[track_caller]
            pub fn row_mut(&mut self, index: usize) -> RowMut<'_, T> {
                self.as_view_mut().into_row(index)
            }

            /// The row at `index`, if there is one.
            #[inline]
            pub fn get_mut(&mut self, index: usize) -> Option<RowMut<'_, T>> {
                (index < self.len()).then(|| self.row_mut(index))
            }

            /// The first row, if there is one.
            pub fn first_mut(&mut self) -> Option<RowMut<'_, T>> {
                self.get_mut(0)
            }

            /// The last row, if there is one.
            pub fn last_mut(&mut self) -> Option<RowMut<'_, T>> {
                self.get_mut(self.len().checked_sub(1)?)
            }

            /// The rows in `range`. Panics if that is out of range.
            #[track_caller]
            pub fn view_mut(&mut self, range: impl RangeBounds<usize>) -> ViewMut<'_, T, L> {
                let range = check_range(range, self.len());
                self.split_at_mut(range.start).1.take_front(range.len())
            }

            /// The rows before `middle`, and the rest. Panics if `middle` is past the length.
            #[track_caller]
            pub fn split_at_mut(&mut self, middle: usize) -> (ViewMut<'_, T, L>, ViewMut<'_, T, L>) {
                let mut rest = self.as_view_mut();
                (rest.take_front(middle), rest)
            }

            /// Each row, as a [`RowMut`].
            #[inline]
            pub fn iter_mut(&mut self) -> Iter<ViewMut<'_, T, L>> {
                self.as_view_mut().into_iter()
            }

            /// Views of `size` rows, the last perhaps shorter. Panics if `size` is 0.
            #[track_caller]
            pub fn chunks_mut(&mut self, size: usize) -> Chunks<ViewMut<'_, T, L>> {
                Chunks::new(self.as_view_mut(), size)
            }

            /// As [`iter_mut`](Self::iter_mut), for rayon.
            pub fn par_iter_mut(&mut self) -> Parallel<Iter<ViewMut<'_, T, L>>> {
                Parallel(self.iter_mut())
            }

            /// As [`chunks_mut`](Self::chunks_mut), for rayon.
            #[track_caller]
            pub fn par_chunks_mut(&mut self, size: usize) -> Parallel<Chunks<ViewMut<'_, T, L>>> {
                Parallel(self.chunks_mut(size))
            }

            /// Exchanges two rows. Panics if either is out of range.
            #[inline]
            #[track_caller]
            pub fn swap(&mut self, a: usize, b: usize) {
                let at_a = self.replace(a, self.read(b));
                self.write(b, at_a);
            }

            /// Reverses the order of the rows.
            pub fn reverse(&mut self) {
                let len = self.len();
                (0..len / 2).for_each(|index| self.swap(index, len - 1 - index));
            }

            /// Makes every row a copy of `row`.
            pub fn fill(&mut self, row: T) {
                (0..self.len()).for_each(|index| self.write(index, row));
            }

            /// Replaces all rows with `rows`, in any layout. Panics unless they are as many.
            #[track_caller]
            pub fn copy_from_view<M: Layout>(&mut self, rows: View<'_, T, M>) {
                self.as_view_mut().set_all(rows);
            }

            /// Copies the rows `from` so that they start at `to`. Panics if either is out of range.
            #[track_caller]
            pub fn copy_within(&mut self, from: impl RangeBounds<usize>, to: usize) {
                let from = check_range(from, self.len());
                self.as_view_mut().move_rows(from, to);
            }

            /// Makes row `i` the row that was at `indices[i]`, as from [`argsort_by`](Self::argsort_by).
            ///
            /// Panics, before changing anything, unless `indices` names each row once.
            #[track_caller]
            pub fn permute(&mut self, indices: &[usize]) {
                order::check_permutation(indices, self.len());
                order::rearrange(self.as_view_mut(), indices);
            }

            /// Sorts the rows. Equal rows keep their order.
            pub fn sort_by(&mut self, compare: impl FnMut(RowRef<'_, T>, RowRef<'_, T>) -> Ordering) {
                let indices = self.argsort_by(compare);
                order::rearrange(self.as_view_mut(), &indices);
            }

            /// Sorts the rows by `key`, which is called once for each. Equal keys keep their order.
            pub fn sort_by_key<K: Ord>(&mut self, key: impl FnMut(RowRef<'_, T>) -> K) {
                let indices = self.argsort_by_key(key);
                order::rearrange(self.as_view_mut(), &indices);
            }

            /// Sorts the rows into `bins` bins by `key`, in linear time, and returns where each bin is.
            /// The rows of a bin keep their order.
            ///
            /// Panics, before changing anything, if a key is `bins` or more, or the rows are more
            /// than `u32::MAX`.
            #[track_caller]
            pub fn bin_by_key(&mut self, bins: usize, key: impl FnMut(RowRef<'_, T>) -> usize) -> Table<Offsets> {
                let (offsets, indices) = order::bin(bins, &self.iter().map(key).collect::<Vec<_>>());
                order::rearrange(self.as_view_mut(), &indices);
                offsets
            }
        }

        impl<T: Record> $owner<$($lifetime,)? T, Soa> {
            /// Each leaf's column as a slice, under the field's name. All can be changed at once.
            pub fn columns_mut(&mut self) -> ColumnsMut<'_, T> {
                self.as_view_mut().into_columns()
            }
        }

        impl<T: Record + bytemuck::NoUninit> $owner<$($lifetime,)? T, Aos> {
            /// The rows as structs, without a copy.
            ///
            /// The record must have no padding, which `bytemuck::Pod` implies: a table's bytes go to
            /// devices, and writing a whole struct would leave its padding uninitialised.
            pub fn as_mut_slice(&mut self) -> &mut [T] {
                self.as_view_mut().into_slice()
            }
        }
    };
}

changing!([] Table);
changing!(['_] ViewMut);
