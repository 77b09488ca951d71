//! Downloads that do not wait, of each kind of table.

use super::{DeviceJagged, DeviceTable, DeviceTotal, Download, Length};
use crate::{Error, Layout, Lists, Record, Table, Total};

impl<T: Record, L: Layout, N: Length> DeviceTable<T, L, N> {
    /// Queues a copy of the rows to the host. This does not wait, and all downloads that have been
    /// started on a queue share one wait.
    ///
    /// The host does not know a list's length yet, so a GPU copies all of its capacity.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfMemory`] if the host has no room for the copy, or a failure of the device.
    pub fn start_download(&self) -> Result<Download<Table<T, L>>, Error> {
        let layout = self.layout().clone();
        Ok(self.raw.start_download()?.then(|raw| Ok(Table::from_raw(raw, layout))))
    }
}

impl<T: Record, L: Layout, N: Length, I: Length> DeviceJagged<T, L, N, I> {
    /// Queues a copy of the lists to the host. This does not wait.
    ///
    /// # Errors
    ///
    /// As [`DeviceTable::start_download`].
    pub fn start_download(&self) -> Result<Download<Lists<T, L>>, Error> {
        let (offsets, items) = (self.offsets().start_download()?, self.items().start_download()?);
        Ok(items.then(|items| Lists::from_parts(offsets.wait()?, items)))
    }
}

impl<T: Total> DeviceTotal<T> {
    /// Queues a copy of the total to the host. This does not wait.
    ///
    /// # Errors
    ///
    /// As [`DeviceTable::start_download`].
    pub fn start_download(&self) -> Result<Download<T>, Error> {
        Ok(self.raw.start_download()?.then(|raw| Ok(T::from_rows(raw.to_vec()))))
    }
}
