//! A table on a device, whose record type and layout are known only at run time.

use super::Device;
use super::backend::{Memory, Stored};
use crate::layout::Mapping;
use crate::table::RawTable;
use crate::{AnyLayout, Error};

/// What a `DeviceTable`, a `DeviceList` or a `DeviceTotal` is made of.
pub struct RawDeviceTable {
    memory: Memory,
    mapping: Mapping,
    /// For a list, its capacity.
    len: usize,
    /// For a list, one `u32`: how many rows have been appended, which after a fault may exceed `len`.
    counter: Option<Box<RawDeviceTable>>,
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
                counter: None,
                device: device.clone(),
            })
        })
    }

    /// A list that starts with the rows of `table`, and has room for `capacity` in all.
    pub(crate) fn upload_list(
        device: &Device,
        table: &RawTable,
        capacity: usize,
    ) -> Result<Self, Error> {
        let mut room = table.copy_as(table.mapping().layout().clone(), capacity)?;
        // After a fault, a list may count rows that nothing has written. They must be valid.
        room.push_defaults(capacity.saturating_sub(table.len()))?;
        let counter = Self::upload(device, &counter(table.len())?)?;
        Ok(Self { counter: Some(counter.into()), ..Self::upload(device, &room)? })
    }

    /// The counter of a list.
    pub(super) fn counter(&self) -> &Self {
        self.counter.as_ref().expect("only a list is appended to")
    }

    /// The rows that are in use. For a list, this waits.
    pub(crate) fn count(&self) -> Result<usize, Error> {
        Ok(self.len.min(self.rows_wanted()?))
    }

    /// As [`count`](Self::count), but more than the capacity if a list has turned rows away.
    pub(crate) fn rows_wanted(&self) -> Result<usize, Error> {
        let Some(counter) = &self.counter else { return Ok(self.len) };
        Ok(counter.download()?.bits(0, 0) as usize)
    }

    /// Keeps the first `count` rows of a list.
    pub(crate) fn set_count(&mut self, count: usize) -> Result<(), Error> {
        self.counter.as_mut().expect("only a list has a count").overwrite(&counter(count)?)
    }

    /// The rows of a list, as a table.
    pub(super) fn into_counted(self) -> Result<Self, Error> {
        Ok(Self { len: self.count()?, counter: None, ..self })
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
            [self.count()?, self.mapping.capacity()],
            |bytes| self.device.driver.download(&self.memory, bytes),
            |reason| Error::Device { device: self.device.info().to_string(), reason },
        )
    }

    pub(super) fn stored(&self) -> Stored<'_> {
        Stored { memory: &self.memory, mapping: &self.mapping, len: self.len }
    }

    /// The memory, as the type `M` of the backend, for a user who expects the table to be on `backend`.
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

fn counter(count: usize) -> Result<RawTable, Error> {
    RawTable::from_slice(&[count as u32], AnyLayout::Aos)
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
