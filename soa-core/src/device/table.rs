//! A table in a device's memory.

use std::fmt;
use std::marker::PhantomData;

use super::length::{Fixed, Length};
use super::{Device, RawDeviceTable};
use crate::layout::Soa;
use crate::record::must_be_storable;
use crate::{Error, Layout, Record, Schema};

/// A [`Table`](crate::Table) on a [`Device`], made by [`Device::upload`]. It stays there between launches.
///
/// `N` says who knows its length. With [`Counted`](crate::Counted) it is a
/// [`DeviceList`](crate::DeviceList), whose length is on the device.
pub struct DeviceTable<T, L = Soa, N = Fixed> {
    pub(super) raw: RawDeviceTable,
    pub(super) layout: L,
    rows: PhantomData<(T, N)>,
}

impl<T: Record, L: Layout> DeviceTable<T, L> {
    /// The number of rows.
    pub fn len(&self) -> usize {
        self.raw.whole_len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl<T: Record, L: Layout, N> DeviceTable<T, L, N> {
    /// `raw` is a list, a view or neither, as `N` says.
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
}

impl<T: Record, L: Layout, N: Length> DeviceTable<T, L, N> {
    /// As [`RawDeviceTable::allocate_like`].
    pub(crate) fn allocate_like<U: Record, M: Layout>(
        &self,
        layout: M,
    ) -> Result<DeviceTable<U, M, N>, Error> {
        Ok(DeviceTable::new(self.raw.allocate_like(Schema::of::<U>(), &layout.to_any())?, layout))
    }

    /// A copy, made on the device. This does not wait.
    ///
    /// # Errors
    ///
    /// As [`Device::upload`].
    pub fn try_clone(&self) -> Result<Self, Error> {
        self.to_layout_with(self.layout.clone())
    }

    /// A copy in another layout, made on the device. This does not wait.
    ///
    /// # Errors
    ///
    /// As [`Device::upload`].
    pub fn to_layout<M: Layout + Default>(&self) -> Result<DeviceTable<T, M, N>, Error> {
        self.to_layout_with(M::default())
    }

    /// As [`to_layout`](Self::to_layout), for a layout with run-time settings.
    ///
    /// # Errors
    ///
    /// As [`Device::upload`], or if the layout does not suit the record.
    pub fn to_layout_with<M: Layout>(&self, layout: M) -> Result<DeviceTable<T, M, N>, Error> {
        let copy = self.raw.convert(&layout.to_any())?;
        self.device().trace_algorithm(
            "copy",
            None,
            [(&self.raw, true, false), (&copy, false, true)],
        );
        Ok(DeviceTable::new(copy, layout))
    }
}

impl<T: Record, L: Layout, N> fmt::Debug for DeviceTable<T, L, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (record, device) = (self.raw.mapping().schema().name(), self.device().info());
        let (room, rows) =
            (if self.raw.is_list() { "room for " } else { "" }, self.raw.whole_len());
        write!(f, "{room}{rows} rows of {record} as {} on {device}", self.layout.to_any())
    }
}
