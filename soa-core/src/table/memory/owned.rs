//! The table that owns its rows.

use std::marker::PhantomData;

use super::{RawTable, View, ViewMut};
use crate::Error;
use crate::layout::{Aos, Layout, Soa};
use crate::record::{Record, must_be_storable};

/// Rows of the record `T`, stored in the layout `L`. It is used as a `Vec<T>` is, under the same names.
///
/// ```
/// use soa_core::prelude::*;
///
/// #[derive(Clone, Copy, Debug, PartialEq, Record)]
/// struct Hit { x: f32, cov: [f32; 3], layer: u8 }
///
/// let mut hits = Table::<Hit, Soa>::new();
/// hits.push(Hit { x: 1.0, cov: [0.1, 0.0, 0.2], layer: 3 });
/// for hit in &mut hits {
///     *hit.x += *hit.cov[2];
/// }
/// assert_eq!(hits.columns().x, [1.2]);
///
/// let blocked: Table<Hit, Aosoa<8>> = hits.to_layout();
/// assert_eq!(blocked, hits);
/// ```
///
/// # Panics
///
/// A method that allocates a table panics if the memory cannot be had, unless its name starts with
/// `try_`. Scratch memory, as for sorting, is a `Vec`'s, which aborts.
pub struct Table<T, L = Soa> {
    /// Holds `T`s in `layout`.
    raw: RawTable,
    layout: L,
    rows: PhantomData<T>,
}

impl<T: Record, L: Layout> Table<T, L> {
    pub(crate) fn from_raw(raw: RawTable, layout: L) -> Self {
        const { must_be_storable::<T>() };
        assert!(raw.schema().describes::<T>() && *raw.mapping().layout() == layout.to_any());
        Self { raw, layout, rows: PhantomData }
    }

    #[inline]
    pub(crate) fn raw(&self) -> &RawTable {
        &self.raw
    }

    pub(crate) fn into_raw(self) -> (RawTable, L) {
        (self.raw, self.layout)
    }

    /// # Safety
    ///
    /// The table keeps its record and its layout.
    pub(crate) unsafe fn raw_unchecked(&mut self) -> &mut RawTable {
        &mut self.raw
    }

    /// Lets `edit` change the rows. Panics if it changes the record or the layout.
    pub(crate) fn edit_raw<R>(
        &mut self,
        edit: impl FnOnce(&mut RawTable) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let empty = RawTable::with_capacity(self.raw.schema(), self.layout.to_any(), 0)?;
        let mut raw = std::mem::replace(&mut self.raw, empty);
        let outcome = edit(&mut raw);
        *self = Self::from_raw(raw, self.layout.clone());
        outcome
    }

    /// All rows, to read.
    #[inline]
    pub fn as_view(&self) -> View<'_, T, L> {
        // SAFETY: this table's rows, which stay borrowed.
        unsafe { View::new(self.raw.span(), &self.layout) }
    }

    /// All rows, to change.
    #[inline]
    pub fn as_view_mut(&mut self) -> ViewMut<'_, T, L> {
        // SAFETY: this table's rows, which stay borrowed exclusively.
        unsafe { ViewMut::new(self.raw.span(), &self.layout) }
    }

    /// Makes room for at least `additional` more rows.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfMemory`] if the size overflows or cannot be had. The table is then unchanged.
    pub fn try_reserve(&mut self, additional: usize) -> Result<(), Error> {
        self.raw.reserve(additional)
    }

    /// Has the least capacity that holds the rows and at least `capacity`.
    pub(in crate::table) fn set_capacity(&mut self, capacity: usize) -> Result<(), Error> {
        self.raw.set_capacity(capacity)
    }

    /// Adds a row at the end.
    ///
    /// # Errors
    ///
    /// As [`try_reserve`](Self::try_reserve).
    #[inline(always)]
    pub fn try_push(&mut self, row: T) -> Result<(), Error> {
        let len = self.raw.len();
        if len == self.raw.mapping().capacity() {
            self.try_reserve(1)?;
        }
        // SAFETY: the row is within the capacity, and is valid once written.
        unsafe {
            self.raw.span().write::<T, L>(len, row);
            self.raw.set_len(len + 1);
        }
        Ok(())
    }

    /// Adds copies of `rows`, which may be in any layout, at the end.
    ///
    /// # Errors
    ///
    /// As [`try_reserve`](Self::try_reserve).
    pub fn try_extend_from_view<M: Layout>(&mut self, rows: View<'_, T, M>) -> Result<(), Error> {
        // SAFETY: `copy_to` writes every row, and is given room for them that `rows` cannot overlap.
        unsafe { self.raw.grow(rows.len(), |room| rows.copy_to::<L>(room)) }
    }

    /// Keeps the first `len` rows, or all if there are fewer.
    #[inline]
    pub fn truncate(&mut self, len: usize) {
        self.raw.truncate(len);
    }
}

impl<T: Record> Table<T, Aos> {
    /// A table in the memory of `rows`, without a copy.
    ///
    /// The record must have no padding, which `bytemuck::Pod` implies. Any other is copied by [`From`].
    pub fn from_vec(rows: Vec<T>) -> Self
    where
        T: bytemuck::NoUninit,
    {
        Self::from_raw(RawTable::from_vec(rows), Aos)
    }

    /// The rows in the table's own memory, without a copy.
    pub fn into_vec(self) -> Vec<T> {
        self.raw.into_vec()
    }
}
