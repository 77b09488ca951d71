//! Iterating over [`Rows`], and indexing them with brackets.

use std::fmt;
use std::iter::FusedIterator;
use std::ops::{Bound, Range, RangeBounds};

use super::domain::Domain;
use super::lifted::{Lifted, Val, bit_and, bit_or, cast, eq, ge, gt, lit, select};
use super::rows::{LiftedRows, Rows};
use crate::record::Field;
use crate::scalar::{Integer, Primitive};
use crate::{Fault, Record};

/// Some of the [`Rows`] of a table, by value.
#[derive(Clone)]
#[must_use = "iterators are lazy"]
pub struct RowsIter<'a, T> {
    rows: Rows<'a, T>,
    unread: Range<u32>,
}

impl<'a, T: Record> Rows<'a, T> {
    /// A copy of each row. As with [`get`](Self::get), only the fields that are used are fetched.
    #[inline]
    pub fn iter(&self) -> RowsIter<'a, T> {
        self.range(..)
    }

    /// A copy of each row whose index is in `range`.
    ///
    /// # Panics
    ///
    /// In the plain function, if the range ends before its start or after the table. In a kernel
    /// that is an [`Error::Fault`](crate::Error::Fault).
    #[inline]
    #[track_caller]
    pub fn range(&self, range: impl RangeBounds<u32>) -> RowsIter<'a, T> {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.len(),
        };
        let len = self.len();
        assert!(start <= end && end <= len, "index out of bounds: {start}..{end} of {len} rows");
        RowsIter { rows: *self, unread: start..end }
    }

    /// The number of rows for which `predicate` holds, if those all come first. It searches like
    /// [`slice::partition_point`], so the rows that it looks at are not specified.
    #[inline]
    pub fn partition_point(&self, mut predicate: impl FnMut(&T) -> bool) -> u32 {
        let (mut first, mut end) = (0, self.len());
        while first < end {
            let middle = first.midpoint(end);
            (first, end) =
                if predicate(&self.get(middle)) { (middle + 1, end) } else { (first, middle) };
        }
        first
    }

    /// What `#[kernel]` makes of `rows[index]`.
    #[doc(hidden)]
    #[inline]
    #[track_caller]
    pub fn __soa_index<I: Integer>(&self, index: I) -> T {
        self.get(u32::try_from(index.primitive().cast::<u64>()).unwrap_or(u32::MAX))
    }
}

impl<T: Field, D: Domain> LiftedRows<T, D> {
    /// Faults where [`Rows::range`] panics.
    #[inline(always)]
    pub fn __soa_check_range(&self, cx: &D, start: Val<u32, D>, end: Val<u32, D>) {
        let is_outside = bit_or(cx, gt(cx, start, end), gt(cx, end, self.len(cx)));
        cx.trap(is_outside.0, Fault::IndexOutOfRange);
    }

    /// `rows[index]`. No table has the row `u32::MAX`.
    #[inline(always)]
    pub fn __soa_index<I: Integer>(&self, cx: &D, index: Val<I, D>) -> Lifted<T, D> {
        let mut narrow: Val<u32, D> = cast(cx, index);
        if const { size_of::<I>() > 4 || I::Primitive::TYPE.is_signed_integer() } {
            let zero = cast(cx, lit(cx, 0_u32));
            let fits = bit_and(cx, eq(cx, cast(cx, narrow), index), ge(cx, index, zero));
            narrow = select(cx, fits, narrow, lit(cx, u32::MAX));
        }
        self.get(cx, narrow)
    }
}

impl<T: Record> Iterator for RowsIter<'_, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        self.unread.next().map(|index| self.rows.get(index))
    }

    #[inline]
    fn nth(&mut self, n: usize) -> Option<T> {
        self.unread.nth(n).map(|index| self.rows.get(index))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.unread.size_hint()
    }
}

impl<T: Record> DoubleEndedIterator for RowsIter<'_, T> {
    #[inline]
    fn next_back(&mut self) -> Option<T> {
        self.unread.next_back().map(|index| self.rows.get(index))
    }

    #[inline]
    fn nth_back(&mut self, n: usize) -> Option<T> {
        self.unread.nth_back(n).map(|index| self.rows.get(index))
    }
}

impl<T: Record> ExactSizeIterator for RowsIter<'_, T> {}

impl<T: Record> FusedIterator for RowsIter<'_, T> {}

impl<T: Record + fmt::Debug> fmt::Debug for RowsIter<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}

impl<'a, T: Record> IntoIterator for Rows<'a, T> {
    type Item = T;
    type IntoIter = RowsIter<'a, T>;

    #[inline]
    fn into_iter(self) -> RowsIter<'a, T> {
        self.iter()
    }
}

impl<'a, T: Record> IntoIterator for &Rows<'a, T> {
    type Item = T;
    type IntoIter = RowsIter<'a, T>;

    #[inline]
    fn into_iter(self) -> RowsIter<'a, T> {
        self.iter()
    }
}
