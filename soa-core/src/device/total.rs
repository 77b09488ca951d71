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
    /// [`Histogram`](crate::Histogram) to the device, for `::launch`.
    ///
    /// # Errors
    ///
    /// As [`upload`](Self::upload).
    pub fn upload_total<T: Total>(&self, total: &T) -> Result<DeviceTotal<T>, Error> {
        let table = RawTable::from_slice(total.rows(), AnyLayout::Aos)?;
        Ok(DeviceTotal { raw: RawDeviceTable::upload(self, &table)?, total: PhantomData })
    }
}

impl<T: Total> DeviceTotal<T> {
    /// Waits for all launches on the device, and copies the total to the host.
    ///
    /// # Errors
    ///
    /// As [`DeviceTable::download`](super::DeviceTable::download).
    pub fn download(&self) -> Result<T, Error> {
        Ok(T::from_rows(self.raw.download()?.to_vec()))
    }
}

impl<T> fmt::Debug for DeviceTotal<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("DeviceTotal").field(self.raw.device().info()).finish()
    }
}
