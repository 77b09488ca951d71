//! A table in a device's memory.

use std::fmt;
use std::marker::PhantomData;

use super::{Device, RawDeviceTable};
use crate::layout::Soa;
use crate::{Error, Layout, Record, Table};

/// A [`Table`] on a [`Device`], made by [`Device::upload`]. It stays there between launches.
pub struct DeviceTable<T, L = Soa> {
    raw: RawDeviceTable,
    layout: L,
    rows: PhantomData<T>,
}

impl<T: Record, L: Layout> DeviceTable<T, L> {
    pub(super) fn new(raw: RawDeviceTable, layout: L) -> Self {
        Self { raw, layout, rows: PhantomData }
    }

    pub(crate) fn raw(&self) -> &RawDeviceTable {
        &self.raw
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.raw.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The device that holds the table.
    pub fn device(&self) -> &Device {
        self.raw.device()
    }

    /// Waits for all launches on the device, and copies the table to the host.
    ///
    /// # Errors
    ///
    /// As [`Device::sync`]. A fault is reported once, so a second call gives the rows.
    pub fn download(&self) -> Result<Table<T, L>, Error> {
        Ok(Table::from_raw(self.raw.download()?, self.layout.clone()))
    }
}

impl<T: Record, L: Layout> fmt::Debug for DeviceTable<T, L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (record, device) = (self.raw.mapping().schema().name(), self.device().info());
        write!(f, "{} rows of {record} as {} on {device}", self.len(), self.layout.to_any())
    }
}
