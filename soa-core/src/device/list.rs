//! A table on a device that kernels append to.

use super::{Counted, Device, DeviceTable, RawDeviceTable};
use crate::{Error, Layout, Record, Schema, Soa};

/// A table whose length only its [`Device`] knows. It is what `::launch` takes for an
/// [`Append`](crate::Append), and it feeds the next kernel or algorithm like any [`DeviceTable`],
/// with no wait.
///
/// A launch does not wait, so the list cannot grow. If it gets full, it keeps the first rows that fit,
/// the launch completes, and the next wait gives an [`Error::Fault`] with
/// [`Fault::ListFull`](crate::Fault::ListFull) and the capacity that was [needed](crate::Overflow).
/// So does the download of each result that was computed from it before that wait.
///
/// ```
/// use soa_core::prelude::*;
///
/// #[derive(Clone, Copy, Record)]
/// struct Muon { pt: f32 }
///
/// #[kernel]
/// fn select(muon: &Muon, selected: &mut Append<Muon>) {
///     if muon.pt > 20.0 {
///         selected.push(*muon);
///     }
/// }
///
/// let device = Device::open("auto")?;
/// let muons: Table<Muon> = [5.0, 45.0, 38.0].into_iter().map(|pt| Muon { pt }).collect();
/// let mut selected = DeviceList::<Muon>::with_capacity(&device, muons.len())?;
/// select::launch(&device, &device.upload(&muons)?, &mut selected)?;
/// assert_eq!(selected.download()?.len(), 2);
/// # Ok::<(), soa_core::Error>(())
/// ```
pub type DeviceList<T, L = Soa> = DeviceTable<T, L, Counted>;

impl<T: Record, L: Layout> DeviceList<T, L> {
    /// An empty list with room for `capacity` rows.
    ///
    /// # Errors
    ///
    /// As [`Device::upload`].
    pub fn with_capacity(device: &Device, capacity: usize) -> Result<Self, Error>
    where
        L: Default,
    {
        Self::with_layout(device, L::default(), capacity)
    }

    /// As [`with_capacity`](Self::with_capacity), for a layout with run-time settings.
    ///
    /// # Errors
    ///
    /// As [`Device::upload`], or if the layout does not suit the record.
    pub fn with_layout(device: &Device, layout: L, capacity: usize) -> Result<Self, Error> {
        let raw = RawDeviceTable::list(device, Schema::of::<T>(), &layout.to_any(), capacity)?;
        Ok(Self::new(raw, layout))
    }

    /// Lets rows arrive in any order, which may differ from run to run. If the list gets full, it
    /// may keep any of them.
    ///
    /// A GPU then needs no steps around a kernel to place its records, if all its lists are unordered
    /// and it does not scatter.
    #[must_use]
    pub fn unordered(mut self) -> Self {
        self.raw.is_unordered = true;
        self
    }

    /// The rows that fit.
    pub fn capacity(&self) -> usize {
        self.raw.len()
    }

    /// Waits for all launches on the device, and counts the rows.
    ///
    /// # Errors
    ///
    /// As [`DeviceTable::download`].
    pub fn count(&self) -> Result<usize, Error> {
        self.raw.marking.note_read();
        self.raw.count()
    }

    /// Makes the list empty, after the launches that have been started. This does not wait.
    ///
    /// # Errors
    ///
    /// If the device fails.
    pub fn clear(&mut self) -> Result<(), Error> {
        self.raw.clear()
    }

    /// Waits for all launches on the device, and makes the rows a table whose length the host
    /// knows, without a copy.
    ///
    /// # Errors
    ///
    /// As [`DeviceTable::download`], and the list is then dropped. To go on with a list that may be
    /// full, take that fault from [`count`](Self::count) first.
    pub fn into_table(self) -> Result<DeviceTable<T, L>, Error> {
        Ok(DeviceTable::new(self.raw.into_counted()?, self.layout))
    }
}
