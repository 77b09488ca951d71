//! Iterators. Each is double-ended and knows its length.

use std::fmt;
use std::iter::FusedIterator;
use std::ops::Range;

use super::memory::{Cursor, Divisible};
use super::{Table, View, ViewMut};
use crate::{Layout, Record};

/// The rows of a [`View`] as [`RowRef`](crate::RowRef)s, or those of a [`ViewMut`] as
/// [`RowMut`](crate::RowMut)s.
#[derive(Clone)]
#[must_use = "iterators are lazy"]
pub struct Iter<V: Divisible>(pub(super) Cursor<V>);

impl<V: Divisible + fmt::Debug> fmt::Debug for Iter<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Iter").field(self.0.view()).finish()
    }
}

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

impl<T: Record, L: Layout> Clone for IntoIter<T, L> {
    fn clone(&self) -> Self {
        self.table.view(self.unread.clone()).to_table().into_iter()
    }
}

impl<T: Record + fmt::Debug, L: Layout> fmt::Debug for IntoIter<T, L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("IntoIter").field(&self.table.view(self.unread.clone())).finish()
    }
}

impl<T: Record + fmt::Debug, L: Layout> fmt::Debug for Drain<'_, T, L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Drain").field(&self.table.view(self.unread.clone())).finish()
    }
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

iterator!([V: Divisible] Iter<V>, V::Row, |it, n| it.0.view().rows(),
V::take_row(&mut it.0, n, true)?,
{
    let index = it.0.view().rows() - 1 - n;
    V::take_row(&mut it.0, index, false)?
});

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
                Iter($make.cursor())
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
