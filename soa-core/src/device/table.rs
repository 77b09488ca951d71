//! A table in a device's memory.

use std::fmt;
use std::marker::PhantomData;

use super::{Device, RawDeviceTable};
use crate::layout::Soa;
use crate::record::must_be_storable;
use crate::{Error, Layout, Record};

/// A [`Table`](crate::Table) on a [`Device`], made by [`Device::upload`]. It stays there between launches.
pub struct DeviceTable<T, L = Soa> {
    pub(super) raw: RawDeviceTable,
    layout: L,
    rows: PhantomData<T>,
}

impl<T: Record, L: Layout> DeviceTable<T, L> {
    pub(crate) fn new(raw: RawDeviceTable, layout: L) -> Self {
        const { must_be_storable::<T>() };
        Self { raw, layout, rows: PhantomData }
    }

    pub(crate) fn raw(&self) -> &RawDeviceTable {
        &self.raw
    }

    /// Whoever has it keeps its record and its layout.
    pub(crate) fn raw_mut(&mut self) -> &mut RawDeviceTable {
        &mut self.raw
    }

    pub(crate) fn into_raw(self) -> RawDeviceTable {
        self.raw
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.raw.whole_len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The device that holds the table.
    pub fn device(&self) -> &Device {
        self.raw.device()
    }

    /// The layout.
    pub fn layout(&self) -> &L {
        &self.layout
    }

    /// Waits for all launches on the device, as a download does, but copies nothing.
    ///
    /// # Errors
    ///
    /// As [`download`](Self::download).
    pub fn sync(&self) -> Result<(), Error> {
        self.raw.sync()
    }

    /// A copy in another layout, made on the device. This does not wait.
    ///
    /// # Errors
    ///
    /// As [`Device::upload`].
    pub fn to_layout<M: Layout + Default>(&self) -> Result<DeviceTable<T, M>, Error> {
        self.to_layout_with(M::default())
    }

    /// As [`to_layout`](Self::to_layout), for a layout with run-time settings.
    ///
    /// # Errors
    ///
    /// As [`Device::upload`], or if the layout does not suit the record.
    pub fn to_layout_with<M: Layout>(&self, layout: M) -> Result<DeviceTable<T, M>, Error> {
        Ok(DeviceTable::new(self.raw.convert(&layout.to_any())?, layout))
    }
}

impl<T: Record, L: Layout> fmt::Debug for DeviceTable<T, L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (record, device) = (self.raw.mapping().schema().name(), self.device().info());
        write!(f, "{} rows of {record} as {} on {device}", self.len(), self.layout.to_any())
    }
}
