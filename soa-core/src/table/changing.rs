//! What `&mut [T]` adds, written once for `Table` and `ViewMut`.

use std::cmp::Ordering;
use std::ops::RangeBounds;

use super::memory::check_range;
use super::{
    Chunks, ColumnsMut, Iter, Offsets, Parallel, RowMut, RowRef, Table, View, ViewMut, order,
};
use crate::{Aos, Layout, Record, Soa};

macro_rules! changing {
    ([$($lifetime:lifetime)?] $owner:ident) => {
        impl<T: Record, L: Layout> $owner<$($lifetime,)? T, L> {
            /// Replaces the row at `index`.
            ///
            /// # Panics
            ///
            /// If `index` is out of range.
            #[inline]
            #[track_caller]
            pub fn write(&mut self, index: usize, row: T) {
                self.as_view_mut().set(index, row);
            }

            /// Replaces the row at `index`, and returns the old one.
            ///
            /// # Panics
            ///
            /// If `index` is out of range.
            #[inline]
            #[track_caller]
            pub fn replace(&mut self, index: usize, row: T) -> T {
                let old = self.read(index);
                self.write(index, row);
                old
            }

            /// The row at `index`.
            ///
            /// # Panics
            ///
            /// If `index` is out of range.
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

            /// The rows in `range`.
            ///
            /// # Panics
            ///
            /// If `range` is not within the rows.
            #[track_caller]
            pub fn view_mut(&mut self, range: impl RangeBounds<usize>) -> ViewMut<'_, T, L> {
                let range = check_range(range, self.len());
                self.split_at_mut(range.start).1.take_front(range.len())
            }

            /// The rows before `middle`, and the rest.
            ///
            /// # Panics
            ///
            /// If `middle` is past the length.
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

            /// Views of `size` rows, the last perhaps shorter.
            ///
            /// # Panics
            ///
            /// If `size` is 0.
            #[track_caller]
            pub fn chunks_mut(&mut self, size: usize) -> Chunks<ViewMut<'_, T, L>> {
                Chunks::new(self.as_view_mut(), size)
            }

            /// As [`iter_mut`](Self::iter_mut), for rayon.
            pub fn par_iter_mut(&mut self) -> Parallel<Iter<ViewMut<'_, T, L>>> {
                Parallel(self.iter_mut())
            }

            /// As [`chunks_mut`](Self::chunks_mut), for rayon.
            ///
            /// # Panics
            ///
            /// If `size` is 0.
            #[track_caller]
            pub fn par_chunks_mut(&mut self, size: usize) -> Parallel<Chunks<ViewMut<'_, T, L>>> {
                Parallel(self.chunks_mut(size))
            }

            /// Exchanges two rows.
            ///
            /// # Panics
            ///
            /// If either is out of range.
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

            /// Replaces all rows with `rows`, in any layout.
            ///
            /// # Panics
            ///
            /// Unless `rows` are as many as these.
            #[track_caller]
            pub fn copy_from_view<M: Layout>(&mut self, rows: View<'_, T, M>) {
                self.as_view_mut().set_all(rows);
            }

            /// Copies the rows `from` so that they start at `to`.
            ///
            /// # Panics
            ///
            /// If either is out of range.
            #[track_caller]
            pub fn copy_within(&mut self, from: impl RangeBounds<usize>, to: usize) {
                let from = check_range(from, self.len());
                self.as_view_mut().move_rows(from, to);
            }

            /// Makes row `i` the row that was at `indices[i]`, as from [`argsort_by`](Self::argsort_by).
            ///
            /// # Panics
            ///
            /// Unless `indices` names each row once. Nothing has changed then.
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
            /// # Panics
            ///
            /// If a key is `bins` or more, or the rows are more than `u32::MAX`. Nothing has changed then.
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
