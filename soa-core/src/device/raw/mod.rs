//! A table on a device, whose record type and layout are known only at run time.

#[cfg(feature = "stream")]
mod reuse;

use super::Device;
use super::backend::Turn;
use super::storage::{Room, Storage, Stored};
use super::waits::Pending;
use crate::layout::Mapping;
use crate::table::RawTable;
use crate::{AnyLayout, Error, Schema};

/// What a `DeviceTable`, a `DeviceList` or a `DeviceTotal` is made of. Its rows are always valid
/// values, unless the user's own GPU code has written others.
pub struct RawDeviceTable {
    storage: Storage,
    /// For a list, its capacity.
    len: usize,
    /// For a list, one `u32`: how many rows have been appended, which after a fault may exceed `len`.
    counter: Option<Box<RawDeviceTable>>,
    pub(super) pending: Pending,
    device: Device,
}

impl RawDeviceTable {
    /// Zeros, which the caller makes valid rows before it hands the table on.
    fn allocate(device: &Device, room: Room<'_>) -> Result<Self, Error> {
        let storage = device.driver.allocate(room)?;
        let (pending, device) = (Pending::default(), device.clone());
        Ok(Self { storage, len: room.rows, counter: None, pending, device })
    }

    pub(crate) fn upload(device: &Device, table: &RawTable) -> Result<Self, Error> {
        Self::upload_chosen(device, table, &table.schema().choose_all())
    }

    /// The leaves that are not `chosen` get their initial values.
    pub(super) fn upload_chosen(
        device: &Device,
        table: &RawTable,
        chosen: &[bool],
    ) -> Result<Self, Error> {
        let room = room(table, table.len());
        let mut uploaded = Self::allocate(device, room)?;
        let leaves = room.schema.leaves().iter().zip(chosen);
        let unset: Vec<bool> =
            leaves.map(|(leaf, chosen)| !chosen && leaf.initial() != 0).collect();
        if unset.contains(&true) {
            let mut initial = RawTable::with_capacity(room.schema, room.layout.clone(), room.rows)?;
            initial.push_defaults(room.rows)?;
            uploaded.write(&initial, &unset)?;
        }
        uploaded.write(table, chosen).map(|()| uploaded)
    }

    /// A list that starts with the rows of `table`, and has room for `capacity` in all.
    pub(crate) fn upload_list(
        device: &Device,
        table: &RawTable,
        capacity: usize,
    ) -> Result<Self, Error> {
        let room = room(table, capacity.max(table.len()));
        let (mut list, all) = (Self::allocate(device, room)?, room.schema.choose_all());
        // After a fault, a list may count rows that nothing has written. They must be valid.
        if room.schema.leaves().iter().all(|leaf| leaf.accepts(0)) {
            device.driver.write(&mut list.storage, table, &all, Turn::InOrder)?;
        } else {
            let mut full = table.copy_as(room.layout.clone(), room.rows)?;
            full.push_defaults(room.rows - table.len())?;
            list.write(&full, &all)?;
        }
        Ok(Self { counter: Some(Self::upload(device, &counter(table.len())?)?.into()), ..list })
    }

    /// The counter of a list.
    pub(super) fn counter(&self) -> &Self {
        self.counter.as_ref().expect("only a list is appended to")
    }

    /// The rows that are in use. For a list, this waits.
    pub(crate) fn count(&self) -> Result<usize, Error> {
        if self.counter.is_some() {
            self.sync()?;
        }
        Ok(self.len.min(self.rows_wanted()?))
    }

    /// As [`Device::sync`], with any fault in these rows that went to another thread.
    pub(crate) fn sync(&self) -> Result<(), Error> {
        self.device.waits.wait(|| self.device.driver.sync(), Some(&self.pending))
    }

    /// As [`count`](Self::count), but more than the capacity if a list has turned rows away.
    pub(crate) fn rows_wanted(&self) -> Result<usize, Error> {
        let Some(counter) = &self.counter else { return Ok(self.len) };
        Ok(counter.download()?.bits(0, 0) as usize)
    }

    /// Keeps the first `count` rows of a list.
    pub(crate) fn set_count(&mut self, count: usize) -> Result<(), Error> {
        self.counter.as_mut().expect("only a list has a count").write(&counter(count)?, &[true])
    }

    /// The rows of a list, as a table.
    pub(super) fn into_counted(self) -> Result<Self, Error> {
        Ok(Self { len: self.count()?, counter: None, ..self })
    }

    /// Replaces the `chosen` leaves with those of a table of the same record.
    pub(crate) fn write(&mut self, table: &RawTable, chosen: &[bool]) -> Result<(), Error> {
        self.check_length(table)?;
        if !chosen.contains(&false) {
            self.pending.take();
        }
        self.device.driver.write(&mut self.storage, table, chosen, Turn::InOrder)
    }

    /// Waits, and replaces the `chosen` leaves of a table of the same record.
    pub(crate) fn read(&self, table: &mut RawTable, chosen: &[bool]) -> Result<(), Error> {
        self.check_length(table)?;
        self.sync()?;
        self.receive(table, self.len, chosen, Turn::InOrder)
    }

    pub(crate) fn download(&self) -> Result<RawTable, Error> {
        self.sync()?;
        let (schema, len) = (self.schema(), self.count()?);
        let mut table = RawTable::with_capacity(schema, self.mapping().layout().clone(), len)?;
        self.receive(&mut table, len, &schema.choose_all(), Turn::InOrder).map(|()| table)
    }

    fn receive(
        &self,
        table: &mut RawTable,
        len: usize,
        chosen: &[bool],
        turn: Turn,
    ) -> Result<(), Error> {
        let Device { driver, .. } = &self.device;
        table.receive(
            len,
            |mapping, bytes| driver.read(self.storage.rows(len), (mapping, bytes), chosen, turn),
            |reason| Error::Device { device: driver.info().to_string(), reason },
        )
    }

    fn check_length(&self, table: &RawTable) -> Result<(), Error> {
        assert!(table.schema() == self.schema());
        if table.len() == self.len {
            return Ok(());
        }
        let (record, device) = (self.schema().name(), self.device.info());
        let reason = format!(
            "the table of `{record}` has {} rows on the host and {} on {device}; a copy between \
             them needs one length",
            table.len(),
            self.len
        );
        Err(Error::Usage { reason })
    }

    /// A copy on the same device. This does not wait.
    pub(crate) fn convert(&self, layout: &AnyLayout) -> Result<Self, Error> {
        let room = Room { schema: self.schema(), layout, rows: self.len };
        let mut copy = Self { pending: self.pending.copy(), ..Self::allocate(&self.device, room)? };
        self.device.driver.convert(self.stored(), &mut copy.storage).map(|()| copy)
    }

    pub(super) fn stored(&self) -> Stored<'_> {
        self.storage.rows(self.len)
    }

    /// The rows and memory of each segment that is in use, for a user who expects the table to be
    /// on `backend`, whose memory is an `M`.
    #[cfg(any(feature = "cuda", feature = "wgpu31"))]
    pub(super) fn segments_on<M: 'static>(
        &self,
        backend: super::Backend,
    ) -> Result<impl Iterator<Item = (std::ops::Range<usize>, &M)>, Error> {
        let (stored, device) = (self.stored(), self.device.info());
        if device.backend != backend {
            let reason = format!(
                "this table of `{}` is on {device}, so it has no {backend} segments; upload it to \
                 the device `{backend}`",
                self.schema().name()
            );
            return Err(Error::Unsupported { reason });
        }
        let used =
            stored.ranges().enumerate().filter(|(index, rows)| *index == 0 || !rows.is_empty());
        Ok(used.map(move |(index, rows)| (rows, stored.memory(index))))
    }

    /// That of each segment.
    pub(crate) fn mapping(&self) -> &Mapping {
        &self.storage.cut.mapping
    }

    pub(crate) fn schema(&self) -> &'static Schema {
        self.mapping().schema()
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn device(&self) -> &Device {
        &self.device
    }
}

fn room(like: &RawTable, rows: usize) -> Room<'_> {
    Room { schema: like.schema(), layout: like.mapping().layout(), rows }
}

fn counter(count: usize) -> Result<RawTable, Error> {
    RawTable::from_slice(&[count as u32], AnyLayout::Aos)
}
