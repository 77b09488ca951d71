//! Tables that are filled again and again, while the device works on others.

use super::{RawDeviceTable, allocation};
use crate::backend::{Allocation, StreamOrder};
use crate::table::RawTable;
use crate::{AnyLayout, Device, Error, Schema};

impl RawDeviceTable {
    /// `rows` rows of some valid value.
    pub(crate) fn blank(
        device: &Device,
        schema: &'static Schema,
        layout: &AnyLayout,
        rows: usize,
    ) -> Result<Self, Error> {
        match schema.leaves().iter().all(|leaf| leaf.accepts(0)) {
            true => Self::allocate(device, Allocation { schema, layout, rows }),
            false => Self::initial(device, schema, layout, rows),
        }
    }

    /// As [`blank`](Self::blank), but only as many rows as the counter `blank` says, or none, are
    /// sure not to be an earlier table's. A pipeline then need not clear them for each event.
    pub(super) fn room(
        device: &Device,
        allocation: Allocation<'_>,
        blank: Option<&Self>,
    ) -> Result<Self, Error> {
        let Allocation { schema, layout, rows } = allocation;
        if !schema.leaves().iter().all(|leaf| leaf.accepts(0)) {
            return Self::initial(device, schema, layout, rows);
        }
        let storage = device.driver.allocate_room(allocation, blank.map(Self::stored))?;
        Ok(Self::over(device, storage, rows))
    }

    /// As [`upload`](Self::upload), with room for `capacity` rows.
    pub(crate) fn upload_with_room(
        device: &Device,
        table: &RawTable,
        capacity: usize,
    ) -> Result<Self, Error> {
        let mut uploaded = Self::allocate(device, allocation(table, capacity.max(table.len())))?;
        uploaded.len = table.len();
        uploaded.write(table, &table.schema().choose_all()).map(|()| uploaded)
    }

    /// The rows that its memory holds.
    pub(crate) fn capacity(&self) -> usize {
        self.storage.segmentation.rows.min(self.mapping().capacity())
            * self.storage.segmentation.segments
    }

    /// Whether it can be [refilled](Self::refill) with `table`, for launches on `device`.
    pub(crate) fn suits(&self, device: &Device, table: &RawTable) -> bool {
        // The caller of a raw stream may have left any table in the place of one.
        !self.is_list()
            && self.schema() == table.schema()
            && self.device.shares_tables_with(device)
            && self.mapping().layout() == table.mapping().layout()
            && self.capacity() >= table.len()
    }

    /// Takes the rows and the length of `table`, beside the device's other work. There has been a
    /// [`sync`](Self::sync) since its last use.
    pub(crate) fn refill(&mut self, table: &RawTable) -> Result<(), Error> {
        assert!(self.schema() == table.schema() && self.capacity() >= table.len());
        self.len = 0;
        self.drop_copy();
        self.history.restart();
        self.device.driver.write(
            &mut self.storage,
            table,
            &table.schema().choose_all(),
            StreamOrder::Aside,
        )?;
        self.len = table.len();
        Ok(())
    }

    /// The reverse of [`refill`](Self::refill), with the same need.
    pub(crate) fn fetch(&self, table: &mut RawTable) -> Result<(), Error> {
        assert!(self.schema() == table.schema());
        table.truncate(0);
        table.reserve(self.len)?;
        self.receive(table, self.len, &self.schema().choose_all(), StreamOrder::Aside)
    }

    /// Copies each of `rows` to its place here, after the launches that have been started.
    /// `places` is an upload of the `u32` in `checked`.
    pub(crate) fn place(
        &mut self,
        rows: &Self,
        places: &Self,
        checked: &RawTable,
    ) -> Result<(), Error> {
        assert!(rows.schema() == self.schema() && places.schema().describes::<u32>());
        assert!([rows, places].iter().all(|table| {
            table.len == checked.len() && self.device.shares_tables_with(&table.device)
        }));
        assert!((0..rows.len).all(|row| checked.bits(row, 0) < self.len as u64));
        if rows.len == 0 {
            return Ok(());
        }
        self.storage.guests.dismiss()?;
        self.drop_copy();
        // SAFETY: each row has a place within this table, which is borrowed exclusively.
        unsafe { self.device.driver.place(rows.stored(), self.stored(), places.stored()) }
    }
}
