//! The table that users hold.

use std::fmt;
use std::marker::PhantomData;

use super::RawTable;
use crate::Error;
use crate::layout::{Layout, Soa};
use crate::record::{Record, Schema};

/// Rows of the record `T`, stored in the layout `L`.
///
/// ```
/// use soa_core::prelude::*;
///
/// #[derive(Clone, Copy, Debug, PartialEq, Record)]
/// struct Hit { x: f32, cov: [f32; 3], layer: u8 }
///
/// let mut hits = Table::<Hit, Soa>::new();
/// hits.push(Hit { x: 1.0, cov: [0.1, 0.0, 0.2], layer: 3 });
/// let blocked: Table<Hit, Aosoa<8>> = hits.to_layout();
/// assert_eq!(blocked.to_vec(), hits.to_vec());
/// ```
pub struct Table<T, L = Soa> {
    raw: RawTable,
    layout: L,
    rows: PhantomData<T>,
}

/// Running out of memory outside a `try_` method is a panic, with the error's message.
#[track_caller]
fn or_panic<T>(result: Result<T, Error>) -> T {
    result.unwrap_or_else(|error| panic!("{error}"))
}

impl<T: Record, L: Layout + Default> Table<T, L> {
    /// An empty table.
    pub fn new() -> Self {
        Self::with_capacity(0)
    }

    /// An empty table with room for at least `rows` rows.
    pub fn with_capacity(rows: usize) -> Self {
        let mut table = Self::with_layout(L::default());
        table.reserve(rows);
        table
    }
}

impl<T: Record, L: Layout> Table<T, L> {
    /// An empty table in a layout that has run-time settings.
    pub fn with_layout(layout: L) -> Self {
        let raw = or_panic(RawTable::with_capacity(Schema::of::<T>(), layout.to_any(), 0));
        Self::from_raw(raw, layout)
    }

    pub(crate) fn from_raw(raw: RawTable, layout: L) -> Self {
        const { assert!(T::STORABLE, "a table cannot hold `usize` or `isize`; use `u32` or `u64`") };
        assert!(raw.schema().describes::<T>() && *raw.mapping().layout() == layout.to_any());
        Self { raw, layout, rows: PhantomData }
    }

    pub(crate) fn raw(&self) -> &RawTable {
        &self.raw
    }

    /// The table's layout.
    pub fn layout(&self) -> &L {
        &self.layout
    }

    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.raw.len()
    }

    /// Whether there are no rows.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of rows that fit without allocating.
    #[inline]
    pub fn capacity(&self) -> usize {
        self.raw.mapping().capacity()
    }

    /// Makes room for at least `additional` more rows.
    pub fn reserve(&mut self, additional: usize) {
        or_panic(self.raw.reserve(additional));
    }

    /// Adds a row at the end.
    #[inline]
    pub fn push(&mut self, row: T) {
        let len = self.len();
        if len == self.capacity() {
            self.reserve(1);
        }
        // SAFETY: the row is within the capacity, and is valid once written.
        unsafe {
            self.raw.span().write::<T, L>(len, row);
            self.raw.set_len(len + 1);
        }
    }

    /// A copy of the row at `index`.
    ///
    /// # Panics
    ///
    /// If `index` is out of range.
    #[inline]
    #[track_caller]
    pub fn read(&self, index: usize) -> T {
        assert!(index < self.len(), "row {index} of a table of {} rows", self.len());
        // SAFETY: a row of this table, which is borrowed.
        unsafe { self.raw.span().read::<T, L>(index) }
    }

    /// Replaces the row at `index`.
    ///
    /// # Panics
    ///
    /// If `index` is out of range.
    #[inline]
    #[track_caller]
    pub fn write(&mut self, index: usize, row: T) {
        assert!(index < self.len(), "row {index} of a table of {} rows", self.len());
        // SAFETY: a row of this table, which is borrowed exclusively.
        unsafe { self.raw.span().write::<T, L>(index, row) }
    }

    /// A copy of the rows.
    pub fn to_vec(&self) -> Vec<T> {
        (0..self.len()).map(|index| self.read(index)).collect()
    }

    /// A copy in another layout.
    pub fn to_layout<M: Layout + Default>(&self) -> Table<T, M> {
        self.to_layout_with(M::default())
    }

    /// A copy in a layout that has run-time settings.
    pub fn to_layout_with<M: Layout>(&self, layout: M) -> Table<T, M> {
        Table::from_raw(or_panic(self.raw.copy_as(layout.to_any(), 0)), layout)
    }
}

impl<T: Record, L: Layout + Default> Default for Table<T, L> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Record, L: Layout> Clone for Table<T, L> {
    fn clone(&self) -> Self {
        self.to_layout_with(self.layout.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        if self.len() == source.len() && self.layout.to_any() == source.layout.to_any() {
            self.raw.copy_from(&source.raw);
        } else {
            *self = source.clone();
        }
    }
}

impl<T: Record + fmt::Debug, L: Layout> fmt::Debug for Table<T, L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries((0..self.len()).map(|index| self.read(index))).finish()
    }
}

impl<T: Record, L: Layout> Extend<T> for Table<T, L> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, rows: I) {
        let rows = rows.into_iter();
        self.reserve(rows.size_hint().0);
        rows.for_each(|row| self.push(row));
    }
}

impl<T: Record, L: Layout + Default> FromIterator<T> for Table<T, L> {
    fn from_iter<I: IntoIterator<Item = T>>(rows: I) -> Self {
        let mut table = Self::new();
        table.extend(rows);
        table
    }
}
