//! What `&[T]` offers, written once for `Table`, `View` and `ViewMut`.

use std::cmp::Ordering;
use std::ops::RangeBounds;

use super::{Chunks, Columns, Iter, Parallel, RowRef, Table, View, ViewMut, or_panic, order};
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

            /// A copy of the row at `index`.
            ///
            /// # Panics
            ///
            /// If `index` is out of range.
            #[inline]
            #[track_caller]
            pub fn read(&self, index: usize) -> T {
                self.as_view().value(index)
            }

            /// The row at `index`.
            ///
            /// # Panics
            ///
            /// If `index` is out of range.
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

            /// The rows in `range`.
            ///
            /// # Panics
            ///
            /// If `range` is not within the rows.
            #[inline]
            #[track_caller]
            pub fn view(&self, range: impl RangeBounds<usize>) -> View<$a, T, L> {
                self.as_view().part(range)
            }

            /// The rows before `middle`, and the rest.
            ///
            /// # Panics
            ///
            /// If `middle` is past the length.
            #[track_caller]
            pub fn split_at(&self, middle: usize) -> (View<$a, T, L>, View<$a, T, L>) {
                (self.view(..middle), self.view(middle..))
            }

            /// Each row, as a [`RowRef`].
            #[inline]
            pub fn iter(&self) -> Iter<View<$a, T, L>> {
                self.as_view().into_iter()
            }

            /// Views of `size` rows, the last perhaps shorter.
            ///
            /// # Panics
            ///
            /// If `size` is 0.
            #[track_caller]
            pub fn chunks(&self, size: usize) -> Chunks<View<$a, T, L>> {
                Chunks::new(self.as_view(), size)
            }

            /// As [`iter`](Self::iter), for rayon.
            pub fn par_iter(&self) -> Parallel<Iter<View<$a, T, L>>> {
                Parallel(self.iter())
            }

            /// As [`chunks`](Self::chunks), for rayon.
            ///
            /// # Panics
            ///
            /// If `size` is 0.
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
            ///
            /// # Panics
            ///
            /// Where [`try_to_layout_with`](Self::try_to_layout_with) gives an error.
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

            /// A table of the rows at `indices`, which may repeat.
            ///
            /// # Panics
            ///
            /// If an index is out of range.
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
