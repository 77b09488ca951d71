//! A table on a device, whose record type and layout are known only at run time.

mod append;
mod cached;
mod conversions;
mod counted;
mod download;
mod fill;
mod reuse;
mod view;

use std::ops::Range;
use std::sync::Arc;

pub use download::Download;

use super::Device;
use super::faults::{Effect, History, Use};
use super::split::Marking;
use crate::backend::{Allocation, BoundTable, Guests, Storage, Stored, StreamOrder};
use crate::compiler::Parameter;
use crate::kernel::Role;
use crate::layout::Mapping;
use crate::table::RawTable;
use crate::{AnyLayout, Backend, Error, Schema};

/// A table, a list or a total on a device, whose record and layout are known only at run time. Its
/// rows are always valid values, unless the user's own GPU code has written others.
pub struct RawDeviceTable {
    storage: Storage,
    /// For a list, its capacity.
    len: usize,
    /// For a list, one `u32`: how many rows it holds.
    counter: Option<Arc<RawDeviceTable>>,
    /// For a view, the row of its first segment at which it starts.
    start: Option<usize>,
    /// Whether this is a list whose rows may arrive in any order.
    pub(super) is_unordered: bool,
    pub(super) history: History,
    /// For the slots of a row cache.
    directory: Option<Box<cached::Directory>>,
    pub(super) marking: Marking,
    conversions: conversions::Conversions,
    device: Device,
}

impl RawDeviceTable {
    /// Zeros, which the caller makes valid rows before it hands the table on.
    pub(crate) fn allocate(device: &Device, allocation: Allocation<'_>) -> Result<Self, Error> {
        Ok(Self::over(device, device.driver.allocate(allocation)?, allocation.rows))
    }

    fn over(device: &Device, storage: Storage, len: usize) -> Self {
        let (history, device) = (History::new(), device.clone());
        let (directory, marking, conversions) = Default::default();
        Self {
            storage,
            len,
            counter: None,
            start: None,
            is_unordered: false,
            history,
            directory,
            marking,
            conversions,
            device,
        }
    }

    /// A copy of `table` on `device`. It fails as [`Device::upload`] does.
    pub fn upload(device: &Device, table: &RawTable) -> Result<Self, Error> {
        Self::upload_chosen(device, table, &table.schema().choose_all())
    }

    /// The leaves that are not `chosen` get their initial values.
    pub(super) fn upload_chosen(
        device: &Device,
        table: &RawTable,
        chosen: &[bool],
    ) -> Result<Self, Error> {
        let allocation = allocation(table, table.len());
        let mut uploaded = Self::allocate(device, allocation)?;
        let leaves = allocation.schema.leaves().iter().zip(chosen);
        let unset: Vec<bool> =
            leaves.map(|(leaf, chosen)| !chosen && leaf.initial() != 0).collect();
        if unset.contains(&true) {
            uploaded.write(&defaults(allocation)?, &unset)?;
        }
        uploaded.write(table, chosen).map(|()| uploaded)
    }

    /// Waits for all launches, and gives the fault of one that these rows depend on.
    pub(crate) fn sync(&self) -> Result<(), Error> {
        let settle_guests = || self.guests().try_for_each(Guests::wait);
        self.device.ledger.sync_table(&*self.device.driver, &self.history, settle_guests)
    }

    /// Replaces the `chosen` leaves with those of a table of the same record.
    pub(crate) fn write(&mut self, table: &RawTable, chosen: &[bool]) -> Result<(), Error> {
        self.check_length(table)?;
        self.drop_copy();
        self.device.driver.write(&mut self.storage, table, chosen, StreamOrder::InOrder)?;
        if !chosen.contains(&false) {
            self.history.restart();
        }
        Ok(())
    }

    /// Waits, and replaces the `chosen` leaves of a table of the same record.
    pub(crate) fn read(&self, table: &mut RawTable, chosen: &[bool]) -> Result<(), Error> {
        self.check_length(table)?;
        self.marking.note_read();
        self.sync()?;
        self.receive(table, self.len, chosen, StreamOrder::InOrder)
    }

    /// Waits, and copies the rows to the host. It fails as [`Device::sync`] does.
    pub fn download(&self) -> Result<RawTable, Error> {
        self.marking.note_read();
        let early = self.start_small_list()?;
        self.sync()?;
        if let Some(early) = early {
            return early.take(&self.device);
        }
        if self.is_view() {
            // A transfer starts at the first row of a table's memory.
            return self.copy_of_view("download")?.to_host(self.len);
        }
        self.to_host(self.rows_in_use()?)
    }

    fn to_host(&self, len: usize) -> Result<RawTable, Error> {
        let schema = self.schema();
        let mut table = RawTable::with_capacity(schema, self.mapping().layout().clone(), len)?;
        self.receive(&mut table, len, &schema.choose_all(), StreamOrder::InOrder).map(|()| table)
    }

    /// As [`download`](Self::download), but leaves any fault for the next wait.
    pub(super) fn peek(&self) -> Result<RawTable, Error> {
        self.device.driver.sync()?;
        self.to_host(self.len)
    }

    fn receive(
        &self,
        table: &mut RawTable,
        len: usize,
        chosen: &[bool],
        order: StreamOrder,
    ) -> Result<(), Error> {
        self.refuse_cache()?;
        let Device { driver, .. } = &self.device;
        table.receive(
            len,
            |mapping, bytes| driver.read(self.storage.rows(len), (mapping, bytes), chosen, order),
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
        self.refuse_cache()?;
        let allocation = Allocation { schema: self.schema(), layout, rows: self.len };
        let (mut copy, Device { driver, ledger, .. }) =
            (Self::allocate(&self.device, allocation)?, &self.device);
        (copy.counter, copy.is_unordered) = (self.counter.clone(), self.is_unordered);
        copy.marking = self.marking.copy();
        ledger.make_room(&**driver)?;
        self.device.with_timing("copy", |is_timed| {
            driver.convert(
                self.stored(),
                &mut copy.storage,
                &allocation.schema.choose_all(),
                is_timed,
            )
        })?;
        copy.inherit_faults(self);
        Ok(copy)
    }

    /// Makes the faults of `source`, and its overflow, those of this new table too.
    pub(super) fn inherit_faults(&self, source: &Self) {
        source.pass_faults_to(&self.history);
    }

    fn pass_faults_to(&self, copy: &History) {
        if !self.device.ledger.is_clear([&self.history].into_iter()) {
            let from = Use { history: self.history.clone(), reads: true, effect: Effect::None };
            let to = Use { history: copy.clone(), reads: false, effect: Effect::Changes };
            self.device.ledger.record("copy", None, vec![from, to]);
        }
    }

    /// Takes the `chosen` leaves from `original`, which no launch has written, and so undoes the
    /// launches that wrote only those. This does not wait, and `device` may time it.
    pub(crate) fn restore(
        &mut self,
        device: &Device,
        original: &Self,
        chosen: &[bool],
    ) -> Result<(), Error> {
        assert!(original.schema() == self.schema() && original.len == self.len);
        assert!([&self.device, &original.device].iter().all(|own| own.shares_tables_with(device)));
        self.drop_copy();
        device.with_timing("copy", |is_timed| {
            device.driver.convert(original.stored(), &mut self.storage, chosen, is_timed)
        })?;
        self.history.restart();
        Ok(())
    }

    /// What a launch does with it as the argument for `parameter`.
    pub(super) fn use_as(&self, parameter: &Parameter) -> Use {
        let mut usage = Use::of(parameter, &self.history, self.len);
        // A list keeps its length, and the table of a view its other rows.
        usage.reads |= self.is_list() && parameter.role != Role::Append;
        if usage.effect == Effect::Replaces && (self.is_list() || self.is_view()) {
            usage.effect = Effect::Changes;
        }
        usage
    }

    /// As an argument of a launch.
    pub(crate) fn bound(&self) -> BoundTable<'_> {
        BoundTable {
            rows: self.stored(),
            counter: self.counter.as_deref().map(Self::stored),
            is_unordered: self.is_unordered,
            offsets: None,
            cache: self.directory().map(|directory| (directory.rows, directory.runs().stored())),
        }
    }

    /// Those of its rows, and of its counter.
    #[inline]
    pub(super) fn guests(&self) -> impl Iterator<Item = &Guests> {
        [self].into_iter().chain(self.counter.as_deref()).map(|table| &table.storage.guests)
    }

    pub(crate) fn stored(&self) -> Stored<'_> {
        Stored { first: self.start.unwrap_or(0), ..self.storage.rows(self.len) }
    }

    /// The rows and memory of each segment that is in use, for a user who expects the table to be
    /// on `backend`, whose memory is an `M`.
    pub(crate) fn segments_on<M: 'static>(
        &self,
        backend: Backend,
    ) -> Result<impl Iterator<Item = (Range<usize>, &M)>, Error> {
        self.refuse_cache()?;
        let (stored, device) = (self.stored(), self.device.info());
        if device.backend != backend {
            let reason = format!(
                "this table of `{}` is on {device}, so it has no {backend} segments; upload it to \
                 the device `{backend}`",
                self.schema().name()
            );
            return Err(Error::Unsupported { reason });
        }
        // The user's own work is to come after all of ours, and may write.
        self.device.driver.flush()?;
        self.storage.guests.dismiss()?;
        self.never_convert();
        let used =
            stored.ranges().enumerate().filter(|(index, rows)| *index == 0 || !rows.is_empty());
        Ok(used.map(move |(index, rows)| (rows, stored.memory(index))))
    }

    /// That of each segment.
    pub(crate) fn mapping(&self) -> &Mapping {
        &self.storage.segmentation.mapping
    }

    pub(crate) fn schema(&self) -> &'static Schema {
        self.mapping().schema()
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// The same for as long as the table lives.
    pub(crate) fn id(&self) -> u64 {
        self.history.id
    }

    pub(crate) fn device(&self) -> &Device {
        &self.device
    }
}

fn allocation(like: &RawTable, rows: usize) -> Allocation<'_> {
    Allocation { schema: like.schema(), layout: like.mapping().layout(), rows }
}

/// A host table of that size, in which each leaf has its initial value.
fn defaults(Allocation { schema, layout, rows }: Allocation<'_>) -> Result<RawTable, Error> {
    let mut table = RawTable::with_capacity(schema, layout.clone(), rows)?;
    table.push_defaults(rows).map(|()| table)
}
