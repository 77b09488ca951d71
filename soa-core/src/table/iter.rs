//! Iterators. Each is double-ended and knows its length.

use std::iter::FusedIterator;
use std::ops::Range;

use super::{RowMut, RowRef, Table, View, ViewMut};
use crate::{Layout, Record};

/// A [`View`] or a [`ViewMut`], which iterators hand out piece by piece.
pub trait Divisible: Sized {
    type Row;

    fn rows(&self) -> usize;
    /// Gives away the first `count` rows, and keeps the rest.
    fn split_off_front(&mut self, count: usize) -> Self;
    fn into_first(self) -> Self::Row;

    /// Gives away the last `count` rows, and keeps the rest.
    #[inline]
    fn split_off_back(&mut self, count: usize) -> Self {
        let front = self.split_off_front(self.rows() - count);
        std::mem::replace(self, front)
    }
}

impl<'a, T: Record, L: Layout> Divisible for View<'a, T, L> {
    type Row = RowRef<'a, T>;

    #[inline]
    fn rows(&self) -> usize {
        self.len()
    }

    #[inline]
    fn split_off_front(&mut self, count: usize) -> Self {
        let front;
        (front, *self) = (self.view(..count), self.view(count..));
        front
    }

    #[inline]
    fn into_first(self) -> Self::Row {
        self.into_row(0)
    }
}

impl<'a, T: Record, L: Layout> Divisible for ViewMut<'a, T, L> {
    type Row = RowMut<'a, T>;

    #[inline]
    fn rows(&self) -> usize {
        self.len()
    }

    #[inline]
    fn split_off_front(&mut self, count: usize) -> Self {
        self.take_front(count)
    }

    #[inline]
    fn into_first(self) -> Self::Row {
        self.into_row(0)
    }
}

/// The rows of a [`View`] as [`RowRef`]s, or those of a [`ViewMut`] as [`RowMut`]s.
#[derive(Clone, Debug)]
#[must_use = "iterators are lazy"]
pub struct Iter<V>(pub(super) V);

/// A [`View`] or a [`ViewMut`], cut into views of one size.
#[derive(Clone, Debug)]
#[must_use = "iterators are lazy"]
pub struct Chunks<V> {
    pub(super) rest: V,
    pub(super) size: usize,
}

impl<V> Chunks<V> {
    #[track_caller]
    pub(super) fn new(rest: V, size: usize) -> Self {
        assert!(size > 0, "a chunk needs at least one row");
        Self { rest, size }
    }
}

/// The rows of a [`Table`], by value.
pub struct IntoIter<T, L> {
    table: Table<T, L>,
    unread: Range<usize>,
}

/// The rows that [`Table::drain`] removes, by value.
pub struct Drain<'a, T: Record, L: Layout> {
    pub(super) table: &'a mut Table<T, L>,
    pub(super) removed: Range<usize>,
    pub(super) unread: Range<usize>,
}

impl<T: Record, L: Layout> Drop for Drain<'_, T, L> {
    fn drop(&mut self) {
        self.table.copy_within(self.removed.end.., self.removed.start);
        self.table.truncate(self.table.len() - self.removed.len());
    }
}

/// The iterator traits, from the length, and from how to skip `n` items at either end and take the
/// next. Those two may assume that there are more than `n`.
macro_rules! iterator {
    ([$($generics:tt)*] $ty:ty, $item:ty, |$this:ident, $n:ident| $len:expr, $front:expr, $back:expr) => {
        impl<$($generics)*> Iterator for $ty {
            type Item = $item;

            #[inline]
            fn next(&mut self) -> Option<$item> {
                self.nth(0)
            }

            #[inline]
            fn nth(&mut self, skipped: usize) -> Option<$item> {
                let ($n, found, $this) = (skipped.min(self.len().checked_sub(1)?), skipped < self.len(), self);
                Some($front).filter(|_| found)
            }

            #[inline]
            fn size_hint(&self) -> (usize, Option<usize>) {
                let $this = self;
                ($len, Some($len))
            }

            fn count(self) -> usize {
                self.len()
            }

            fn last(mut self) -> Option<$item> {
                self.next_back()
            }
        }

        impl<$($generics)*> DoubleEndedIterator for $ty {
            #[inline]
            fn next_back(&mut self) -> Option<$item> {
                self.nth_back(0)
            }

            #[inline]
            fn nth_back(&mut self, skipped: usize) -> Option<$item> {
                let ($n, found, $this) = (skipped.min(self.len().checked_sub(1)?), skipped < self.len(), self);
                Some($back).filter(|_| found)
            }
        }

        impl<$($generics)*> ExactSizeIterator for $ty {}
        impl<$($generics)*> FusedIterator for $ty {}
    };
}

iterator!([V: Divisible] Iter<V>, V::Row, |it, n| it.0.rows(),
    it.0.split_off_front(n + 1).split_off_back(1).into_first(),
    it.0.split_off_back(n + 1).into_first());

iterator!([V: Divisible] Chunks<V>, V, |it, n| it.rest.rows().div_ceil(it.size),
{
    it.rest.split_off_front(n * it.size);
    it.rest.split_off_front(it.size.min(it.rest.rows()))
},
{
    let mut tail = it.rest.split_off_back((it.rest.rows() - 1) % it.size + 1 + n * it.size);
    tail.split_off_front(it.size.min(tail.rows()))
});

iterator!([T: Record, L: Layout] IntoIter<T, L>, T, |it, n| it.unread.len(),
    it.table.read(it.unread.nth(n)?),
    it.table.read(it.unread.nth_back(n)?));

iterator!([T: Record, L: Layout] Drain<'_, T, L>, T, |it, n| it.unread.len(),
    it.table.read(it.unread.nth(n)?),
    it.table.read(it.unread.nth_back(n)?));

impl<T: Record, L: Layout> IntoIterator for Table<T, L> {
    type Item = T;
    type IntoIter = IntoIter<T, L>;

    fn into_iter(self) -> IntoIter<T, L> {
        IntoIter { unread: 0..self.len(), table: self }
    }
}

macro_rules! into_rows {
    ($($source:ty => $view:ident, |$this:ident| $make:expr;)*) => {$(
        impl<'a, T: Record, L: Layout> IntoIterator for $source {
            type Item = <$view<'a, T, L> as Divisible>::Row;
            type IntoIter = Iter<$view<'a, T, L>>;

            #[inline]
            fn into_iter(self) -> Self::IntoIter {
                let $this = self;
                Iter($make)
            }
        }
    )*};
}

into_rows! {
    &'a Table<T, L> => View, |table| table.as_view();
    &'a mut Table<T, L> => ViewMut, |table| table.as_view_mut();
    View<'a, T, L> => View, |view| view;
    &View<'a, T, L> => View, |view| *view;
    ViewMut<'a, T, L> => ViewMut, |view| view;
    &'a ViewMut<'_, T, L> => View, |view| view.as_view();
    &'a mut ViewMut<'_, T, L> => ViewMut, |view| view.as_view_mut();
}
