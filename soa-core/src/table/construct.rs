//! Making a table, and its capacity.

use super::{RawTable, Table, View, or_panic};
use crate::{Error, Layout, Record, Schema};

impl<T: Record, L: Layout + Default> Table<T, L> {
    /// An empty table.
    pub fn new() -> Self {
        Self::with_layout(L::default())
    }

    /// An empty table with room for at least `rows` rows.
    #[track_caller]
    pub fn with_capacity(rows: usize) -> Self {
        or_panic(Self::try_with_capacity(rows))
    }

    /// An empty table with room for at least `rows` rows.
    ///
    /// # Errors
    ///
    /// As [`try_reserve`](Self::try_reserve).
    pub fn try_with_capacity(rows: usize) -> Result<Self, Error> {
        Self::allocate(L::default(), rows)
    }
}

impl<T: Record, L: Layout> Table<T, L> {
    pub(super) fn allocate(layout: L, rows: usize) -> Result<Self, Error> {
        Ok(Self::from_raw(
            RawTable::with_capacity(Schema::of::<T>(), layout.to_any(), rows)?,
            layout,
        ))
    }

    /// An empty table in a layout that has run-time settings.
    ///
    /// # Panics
    ///
    /// Where [`try_with_layout`](Self::try_with_layout) gives an error.
    #[track_caller]
    pub fn with_layout(layout: L) -> Self {
        or_panic(Self::try_with_layout(layout))
    }

    /// An empty table in a layout that has run-time settings.
    ///
    /// # Errors
    ///
    /// If the settings do not fit the record, or the size of one block overflows.
    pub fn try_with_layout(layout: L) -> Result<Self, Error> {
        Self::allocate(layout, 0)
    }

    pub(super) fn try_from_view<M: Layout>(rows: View<'_, T, M>, layout: L) -> Result<Self, Error> {
        let mut table = Self::allocate(layout, rows.len())?;
        table.try_extend_from_view(rows)?;
        Ok(table)
    }

    /// The number of rows that fit without allocating.
    #[inline]
    pub fn capacity(&self) -> usize {
        self.raw().mapping().capacity()
    }

    /// Makes room for at least `additional` more rows.
    #[track_caller]
    pub fn reserve(&mut self, additional: usize) {
        or_panic(self.try_reserve(additional));
    }

    /// Makes room for `additional` more rows, and for no more than the layout rounds that up to.
    #[track_caller]
    pub fn reserve_exact(&mut self, additional: usize) {
        or_panic(self.try_reserve_exact(additional));
    }

    /// Makes room for `additional` more rows, and for no more than the layout rounds that up to.
    ///
    /// # Errors
    ///
    /// As [`try_reserve`](Self::try_reserve).
    pub fn try_reserve_exact(&mut self, additional: usize) -> Result<(), Error> {
        let needed = self.len().saturating_add(additional);
        if needed > self.capacity() { self.set_capacity(needed) } else { Ok(()) }
    }

    /// Gives back what memory the rows do not need.
    pub fn shrink_to_fit(&mut self) {
        self.shrink_to(0);
    }

    /// Gives back what memory the rows do not need, but keeps room for `capacity` rows if it has that.
    pub fn shrink_to(&mut self, capacity: usize) {
        if capacity < self.capacity() {
            or_panic(self.set_capacity(capacity));
        }
    }
}
