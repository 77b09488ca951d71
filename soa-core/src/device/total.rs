//! A sum, minimum, maximum or histogram in a device's memory.

use std::fmt;
use std::marker::PhantomData;

use super::{Device, RawDeviceTable};
use crate::table::RawTable;
use crate::{AnyLayout, Error, Total};

/// A [`Total`] on a [`Device`], made by [`Device::upload_total`]. Each launch adds to it.
pub struct DeviceTotal<T> {
    pub(super) raw: RawDeviceTable,
    total: PhantomData<T>,
}

impl Device {
    /// Copies a [`Sum`](crate::Sum), [`Min`](crate::Min), [`Max`](crate::Max) or
    /// [`Histogram`](crate::Histogram) to the device, for `::launch`. An empty one is made there,
    /// without a transfer, unless it has an axis.
    ///
    /// # Errors
    ///
    /// As [`upload`](Self::upload).
    pub fn upload_total<T: Total>(&self, total: &T) -> Result<DeviceTotal<T>, Error> {
        let table = RawTable::from_slice(total.rows(), AnyLayout::Aos)?;
        let (schema, empty) = (table.schema(), empty_row::<T>()?);
        let leaves = 0..schema.leaves().len();
        let is_empty =
            |row| leaves.clone().all(|leaf| table.bits(row, leaf) == empty.bits(0, leaf));
        if !(0..table.len()).all(is_empty) {
            return Ok(DeviceTotal {
                raw: RawDeviceTable::upload(self, &table)?,
                total: PhantomData,
            });
        }
        let mut raw = RawDeviceTable::initial(self, schema, &AnyLayout::Aos, table.len())?;
        if leaves.clone().any(|leaf| empty.bits(0, leaf) != 0) {
            raw.fill(&empty, None)?;
        }
        Ok(DeviceTotal { raw, total: PhantomData })
    }
}

fn empty_row<T: Total>() -> Result<RawTable, Error> {
    RawTable::from_slice(&[T::empty_row()], AnyLayout::Aos)
}

impl<T: Total> DeviceTotal<T> {
    /// Makes the total empty, after the launches that have been started. A histogram keeps its bins.
    /// This does not wait.
    ///
    /// # Errors
    ///
    /// If the device fails.
    pub fn reset(&mut self) -> Result<(), Error> {
        self.raw.fill(&empty_row::<T>()?, T::AXIS_EVERY)
    }

    /// Waits for all launches on the device, and copies the total to the host.
    ///
    /// # Errors
    ///
    /// As [`DeviceTable::download`](super::DeviceTable::download).
    pub fn download(&self) -> Result<T, Error> {
        Ok(T::from_rows(self.raw.download()?.to_vec()))
    }
}

impl<T> DeviceTotal<T> {
    /// `raw` has the rows of a `T`, in AoS.
    pub(crate) fn from_raw(raw: RawDeviceTable) -> Self {
        Self { raw, total: PhantomData }
    }

    pub(crate) fn into_raw(self) -> RawDeviceTable {
        self.raw
    }
}

impl<T> fmt::Debug for DeviceTotal<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("DeviceTotal").field(self.raw.device().info()).finish()
    }
}
