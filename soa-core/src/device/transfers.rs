//! Copies between a [`Table`] and a [`DeviceTable`], of whole rows or of chosen fields.

use super::length::{Length, Readable};
use super::{Device, DeviceTable, RawDeviceTable};
use crate::{Error, Layout, Record, Schema, Table};

impl Device {
    /// Copies a table to the device, in the layout that it has.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfMemory`] if it exceeds the [budget](Self::memory_budget) or the driver refuses
    /// it. The device stays usable.
    pub fn upload<T: Record, L: Layout>(
        &self,
        table: &Table<T, L>,
    ) -> Result<DeviceTable<T, L>, Error> {
        Ok(DeviceTable::new(RawDeviceTable::upload(self, table.raw())?, table.layout().clone()))
    }

    /// As [`upload`](Self::upload), but only `fields` are sent. The others get their
    /// `#[soa(default)]`, or else zero or an enum's first variant.
    ///
    /// A field is spelled as in Rust, and stands for all that is inside it: `param`, `param.c` or
    /// `param.c[3]`.
    ///
    /// ```
    /// use soa_core::prelude::*;
    ///
    /// #[derive(Clone, Copy, Default, Record)]
    /// struct Hit { position: [f32; 2], radius: f32, module: u32 }
    ///
    /// #[kernel]
    /// fn measure(hit: &mut Hit) {
    ///     hit.radius = hit.position[0].abs() + hit.position[1].abs();
    /// }
    ///
    /// let hit = Hit { position: [3.0, -4.0], radius: 0.0, module: 9 };
    /// let mut hits: Table<Hit> = [hit].into_iter().collect();
    /// let device = Device::open("auto")?;
    /// let mut on_device = device.upload_fields(&hits, &["position"])?;
    /// measure::launch(&device, &mut on_device)?;
    /// on_device.copy_fields_to(&mut hits, &["radius"])?;
    /// assert_eq!((hits.read(0).radius, hits.read(0).module), (7.0, 9));
    /// # Ok::<(), soa_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`upload`](Self::upload), or [`Error::Usage`] if the record lacks one of `fields`.
    pub fn upload_fields<T: Record, L: Layout>(
        &self,
        table: &Table<T, L>,
        fields: &[&str],
    ) -> Result<DeviceTable<T, L>, Error> {
        let chosen = Schema::of::<T>().choose(fields)?;
        let raw = RawDeviceTable::upload_chosen(self, table.raw(), &chosen)?;
        Ok(DeviceTable::new(raw, table.layout().clone()))
    }
}

impl<T: Record, L: Layout, N: Readable> DeviceTable<T, L, N> {
    /// Waits for all launches on the device, and copies the table to the host.
    ///
    /// # Errors
    ///
    /// [`Error::Fault`] of a launch that wrote this table or one that it was computed from, on
    /// whichever thread. A thread is told of a fault once, so a second call gives the rows.
    pub fn download(&self) -> Result<Table<T, L>, Error> {
        Ok(Table::from_raw(self.raw.download()?, self.layout().clone()))
    }
}

impl<T: Record, L: Layout, N: Length> DeviceTable<T, L, N> {
    /// Replaces the rows with those of `table`, in any layout, after the launches that have been started.
    /// A list takes any number of rows that fits, so one list can serve each event in turn.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] if the tables differ in length or the list has too little room, or a failure
    /// of the device.
    pub fn copy_from<M: Layout>(&mut self, table: &Table<T, M>) -> Result<(), Error> {
        match self.raw.is_list() {
            true => self.raw.refill_list(table.raw()),
            false => self.raw.write(table.raw(), &Schema::of::<T>().choose_all()),
        }
    }
}

impl<T: Record, L: Layout> DeviceTable<T, L> {
    /// As [`copy_from`](Self::copy_from), for some fields, which are spelled as for
    /// [`Device::upload_fields`]. In every layout, only their bytes are sent.
    ///
    /// # Errors
    ///
    /// As [`copy_from`](Self::copy_from), or if the record lacks one of `fields`.
    pub fn copy_fields_from<M: Layout>(
        &mut self,
        table: &Table<T, M>,
        fields: &[&str],
    ) -> Result<(), Error> {
        self.raw.write(table.raw(), &Schema::of::<T>().choose(fields)?)
    }

    /// As [`download`](Self::download), into a table in any layout that is already there.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] if the tables differ in length, or as [`download`](Self::download). Neither
    /// changes `table`. If the device fails during the copy, it holds valid but unspecified values.
    pub fn copy_to<M: Layout>(&self, table: &mut Table<T, M>) -> Result<(), Error> {
        self.read(table, &Schema::of::<T>().choose_all())
    }

    /// As [`copy_to`](Self::copy_to), for some fields, which are spelled as for
    /// [`Device::upload_fields`]. In every layout, only their bytes are fetched.
    ///
    /// # Errors
    ///
    /// As [`copy_to`](Self::copy_to), or if the record lacks one of `fields`.
    pub fn copy_fields_to<M: Layout>(
        &self,
        table: &mut Table<T, M>,
        fields: &[&str],
    ) -> Result<(), Error> {
        self.read(table, &Schema::of::<T>().choose(fields)?)
    }

    fn read<M: Layout>(&self, table: &mut Table<T, M>, chosen: &[bool]) -> Result<(), Error> {
        // SAFETY: only the values of its rows change.
        self.raw.read(unsafe { table.raw_unchecked() }, chosen)
    }
}
