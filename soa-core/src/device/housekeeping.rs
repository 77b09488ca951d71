//! Making, filling and resizing tables and lists where they are.

use super::length::{Length, Readable, Writable};
use super::{Device, DeviceList, DeviceTable, RawDeviceTable};
use crate::table::RawTable;
use crate::{AnyLayout, Error, Layout, Record, Schema};

impl<T: Record, L: Layout> DeviceTable<T, L> {
    /// A table of `len` rows, made on the device. Each field has its `#[soa(default)]`, or else zero
    /// or an enum's first variant.
    ///
    /// # Errors
    ///
    /// As [`Device::upload`].
    pub fn with_len(device: &Device, len: usize) -> Result<Self, Error>
    where
        L: Default,
    {
        Self::with_layout_and_len(device, L::default(), len)
    }

    /// As [`with_len`](Self::with_len), for a layout with run-time settings.
    ///
    /// # Errors
    ///
    /// As [`Device::upload`], or if the layout does not suit the record.
    pub fn with_layout_and_len(device: &Device, layout: L, len: usize) -> Result<Self, Error> {
        let raw = RawDeviceTable::initial(device, Schema::of::<T>(), &layout.to_any(), len)?;
        Ok(Self::new(raw, layout))
    }

    /// Drops the rows from `len` on, or adds copies of `value` up to that length. A table that
    /// shrinks keeps its memory.
    ///
    /// # Errors
    ///
    /// As [`Device::upload`]. The table then keeps its rows.
    pub fn resize(&mut self, len: usize, value: T) -> Result<(), Error> {
        self.raw.resize(len, &RawTable::from_slice(&[value], AnyLayout::Aos)?)
    }
}

impl<T: Record, L: Layout, N: Length> DeviceTable<T, L, N> {
    /// A table with a `U` for each row of this one, as [`with_len`](DeviceTable::with_len) makes
    /// them. For a list it is a list, with the same capacity and the length that this one has now.
    ///
    /// ```
    /// use soa_core::prelude::*;
    ///
    /// #[derive(Clone, Copy, Record)]
    /// struct Muon { px: f32, py: f32 }
    ///
    /// #[derive(Clone, Copy, Record)]
    /// struct Summary { pt: f32 }
    ///
    /// #[kernel]
    /// fn summarise(muon: &Muon, summary: &mut Summary) {
    ///     summary.pt = (muon.px * muon.px + muon.py * muon.py).sqrt();
    /// }
    ///
    /// let device = Device::open("auto")?;
    /// let mut muons = DeviceList::<Muon>::with_capacity(&device, 100)?;
    /// muons.copy_from(&Table::<Muon>::from_iter([Muon { px: 3.0, py: 4.0 }]))?;
    /// let mut summaries = muons.new_like::<Summary>()?;
    /// summarise::launch(&device, &muons, &mut summaries)?;
    /// assert_eq!(summaries.download()?.columns().pt, [5.0]);
    /// # Ok::<(), soa_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`Device::upload`], or if the layout does not suit `U`.
    pub fn new_like<U: Record>(&self) -> Result<DeviceTable<U, L, N>, Error> {
        self.new_like_with(self.layout.clone())
    }

    /// As [`new_like`](Self::new_like), in another layout.
    ///
    /// # Errors
    ///
    /// As [`new_like`](Self::new_like).
    pub fn new_like_with<U: Record, M: Layout>(
        &self,
        layout: M,
    ) -> Result<DeviceTable<U, M, N>, Error> {
        Ok(DeviceTable::new(self.raw.initial_like(Schema::of::<U>(), &layout.to_any())?, layout))
    }
}

impl<T: Record, L: Layout, N: Writable> DeviceTable<T, L, N> {
    /// Sets each row to `value`. A list keeps its length.
    ///
    /// # Errors
    ///
    /// If the device fails.
    pub fn fill(&mut self, value: T) -> Result<(), Error> {
        self.raw.fill(&RawTable::from_slice(&[value], AnyLayout::Aos)?, None)
    }
}

impl<T: Record, L: Layout> DeviceList<T, L> {
    /// Adds the rows of a table, a list or a view, in any layout. Those that do not fit are reported
    /// as a kernel's would be.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] if `rows` are on another device, or a failure of the device.
    pub fn append(
        &mut self,
        rows: &DeviceTable<T, impl Layout, impl Readable>,
    ) -> Result<(), Error> {
        self.raw.append("append", &rows.raw)
    }

    /// Moves the rows to new memory with room for `capacity`. If they do not all fit, the list is
    /// full, and that is reported as after a launch.
    ///
    /// # Errors
    ///
    /// As [`Device::upload`]. The list is then unchanged.
    pub fn set_capacity(&mut self, capacity: usize) -> Result<(), Error> {
        let mut moved = Self::with_layout(self.device(), self.layout.clone(), capacity)?;
        moved.raw.is_unordered = self.raw.is_unordered;
        moved.raw.append("set_capacity", &self.raw).map(|()| *self = moved)
    }
}
