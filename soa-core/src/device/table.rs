//! A table in a device's memory.

use std::fmt;
use std::marker::PhantomData;

use super::Device;
use super::backend::Memory;
use crate::layout::{Mapping, Soa};
use crate::table::RawTable;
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
        self.raw.len
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The device that holds the table.
    pub fn device(&self) -> &Device {
        &self.raw.device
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
        let (record, device) = (self.raw.mapping.schema().name(), self.device().info());
        write!(f, "{} rows of {record} as {} on {device}", self.len(), self.layout.to_any())
    }
}

/// A [`DeviceTable`] whose record type and layout are known only at run time.
pub struct RawDeviceTable {
    memory: Memory,
    mapping: Mapping,
    len: usize,
    device: Device,
}

impl RawDeviceTable {
    pub(crate) fn upload(device: &Device, table: &RawTable) -> Result<Self, Error> {
        without_spare_capacity(table, |table| {
            let memory = device.driver.upload(table)?;
            Ok(Self {
                memory,
                mapping: table.mapping().clone(),
                len: table.len(),
                device: device.clone(),
            })
        })
    }

    /// Replaces the rows with those of a table of the same record, layout and length.
    pub(crate) fn overwrite(&mut self, table: &RawTable) -> Result<(), Error> {
        assert!(table.schema() == self.mapping.schema() && table.len() == self.len);
        assert_eq!(table.mapping().layout(), self.mapping.layout());
        without_spare_capacity(table, |table| self.device.driver.overwrite(&mut self.memory, table))
    }

    pub(crate) fn download(&self) -> Result<RawTable, Error> {
        self.device.sync()?;
        RawTable::from_bytes(
            self.mapping.schema(),
            self.mapping.layout().clone(),
            self.len,
            |bytes| self.device.driver.download(&self.memory, bytes),
            |reason| Error::Device { device: self.device.info().to_string(), reason },
        )
    }

    /// The memory, as the type `M` that this table's driver made in its `upload`.
    pub(super) fn memory<M: 'static>(&self) -> &M {
        self.memory.downcast_ref().expect("a launch is given only its own device's tables")
    }

    /// As [`memory`](Self::memory), for a user who expects the table to be on `backend`.
    #[cfg(any(feature = "cuda", feature = "wgpu31"))]
    pub(super) fn memory_on<M: 'static>(&self, backend: super::Backend) -> Result<&M, Error> {
        self.memory.downcast_ref().ok_or_else(|| {
            let (record, device) = (self.mapping.schema().name(), self.device.info());
            let reason = format!(
                "this table of `{record}` is on {device}, so it has no {backend} segments; upload \
                 it to the device `{backend}`"
            );
            Error::Unsupported { reason }
        })
    }

    pub(crate) fn mapping(&self) -> &Mapping {
        &self.mapping
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn device(&self) -> &Device {
        &self.device
    }
}

/// Calls `then` with `table`, or with a copy if it has more capacity than its rows need.
fn without_spare_capacity<R>(
    table: &RawTable,
    then: impl FnOnce(&RawTable) -> Result<R, Error>,
) -> Result<R, Error> {
    let layout = table.mapping().layout();
    let tight = Mapping::new(table.schema(), layout.clone(), table.len());
    if tight.is_some_and(|tight| {
        tight.capacity() == table.mapping().capacity() && tight.bytes() == table.bytes().len()
    }) {
        then(table)
    } else {
        then(&table.copy_as(layout.clone(), 0)?)
    }
}
