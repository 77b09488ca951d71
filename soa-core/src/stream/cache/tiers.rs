//! A cache whose record is forgotten.

use std::ops::Range;
use std::sync::{Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard, TryLockError};

use super::directory::{Directory, len};
use super::shards::Shards;
use super::warm::Warm;
use super::{CacheSize, CacheStats};
use crate::compiler::CachedRun;
use crate::device::RawDeviceTable;
use crate::error::bad_file;
use crate::lock::lock;
use crate::table::RawTable;
use crate::{AnyLayout, Device, DeviceTable, Error, Layout, Record, Schema};

/// The slots on the device, with or without their types.
pub(crate) trait Resident: Send + Sync {
    fn raw_mut(&mut self) -> &mut RawDeviceTable;
}

impl Resident for RawDeviceTable {
    fn raw_mut(&mut self) -> &mut RawDeviceTable {
        self
    }
}

impl<T: Record, L: Layout> Resident for DeviceTable<T, L> {
    fn raw_mut(&mut self) -> &mut RawDeviceTable {
        DeviceTable::raw_mut(self)
    }
}

pub(crate) struct Cache<R: ?Sized = dyn Resident> {
    pub schema: &'static Schema,
    /// The rows of the whole table.
    pub rows: u64,
    /// The slots, which are no more than the rows.
    pub capacity: usize,
    state: Mutex<State>,
    table: RwLock<R>,
}

struct State {
    directory: Directory,
    warm: Warm,
    stats: CacheStats,
    is_claimed: bool,
}

/// The rows of a cache that some rows of a batch need.
pub(in crate::stream) struct Demand {
    /// In order. Those that overlapped have been merged.
    pub(super) extents: Vec<Range<u64>>,
    /// Their total length.
    pub rows: usize,
    pub(super) references: u64,
}

impl Demand {
    /// The most runs of slots that its rows can lie in.
    pub(in crate::stream) fn most_runs(&self) -> usize {
        self.extents.len()
    }
}

/// What must be put on the device before a part is computed.
pub(in crate::stream) struct Load {
    pub rows: RawTable,
    /// The `u32` slot of each.
    pub places: RawTable,
    /// The [`CachedRun`]s of all rows that the part needs, hits included.
    pub runs: RawTable,
}

/// A stream's sole use of a cache.
pub(in crate::stream) struct Claim<'a> {
    state: &'a Mutex<State>,
    has_succeeded: bool,
}

impl<R> Cache<R> {
    pub(crate) fn open(
        device: &Device,
        (schema, layout): (&'static Schema, &AnyLayout),
        files: Shards,
        size: CacheSize,
        wrap: impl FnOnce(RawDeviceTable) -> R,
    ) -> Result<Self, Error> {
        let Ok(all_rows) = u32::try_from(files.rows()) else {
            let (name, rows, most) = (schema.name(), files.rows(), u32::MAX);
            let reason = format!(
                "the table of `{name}` has {rows} rows, and a kernel's `Rows` has at most {most}; \
                 divide it into several"
            );
            return Err(Error::Usage { reason });
        };
        // The search for a slot adds two of their numbers.
        let capacity = files.rows().min(size.device_rows as u64).min(i32::MAX as u64) as usize;
        let slots = RawDeviceTable::blank(device, schema, layout, capacity)?;
        let table = RwLock::new(wrap(slots.into_cache(all_rows)?));
        let (rows, warm) = (files.rows(), Warm::new(files, size.host_rows, schema.packed_size()));
        let (directory, stats) = (Directory::new(capacity), CacheStats::default());
        let state = Mutex::new(State { directory, warm, stats, is_claimed: false });
        Ok(Self { schema, rows, capacity, state, table })
    }
}

impl<R: Resident + ?Sized> Cache<R> {
    pub(crate) fn stats(&self) -> CacheStats {
        let state = lock(&self.state);
        CacheStats { bytes_written: state.warm.files.bytes_written, ..state.stats }
    }

    pub(super) fn table(&self) -> RwLockReadGuard<'_, R> {
        self.table.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// It does not wait, since whoever holds the table may be waiting for the stream.
    pub(crate) fn table_mut(&self) -> Result<RwLockWriteGuard<'_, R>, Error> {
        match self.table.try_write() {
            Ok(table) => Ok(table),
            Err(TryLockError::Poisoned(table)) => Ok(table.into_inner()),
            Err(TryLockError::WouldBlock) => Err(self.usage(
                "cannot be filled while its `on_device()` is held; call that within the closure that launches",
            )),
        }
    }

    pub(in crate::stream) fn claim(&self, device: &Device) -> Result<Claim<'_>, Error> {
        if std::mem::replace(&mut lock(&self.state).is_claimed, true) {
            return Err(self.usage("is in use by another stream; open one for each"));
        }
        let claim = Claim { state: &self.state, has_succeeded: false };
        if !self.table_mut()?.raw_mut().device().shares_tables_with(device) {
            return Err(self.usage("was opened on another `Device` than the stream"));
        }
        Ok(claim)
    }

    /// Gives a slot to each row of `demand`, and fetches those that the device lacks.
    pub(in crate::stream) fn plan(&self, demand: &Demand) -> Result<Load, Error> {
        let state = &mut *lock(&self.state);
        let places = state.directory.assign(&demand.extents);
        let misses = || demand.extents.iter().zip(&places).filter(|(_, place)| !place.is_hit);
        let ids = Vec::from_iter(misses().flat_map(|(extent, _)| extent.clone()));
        let slots = misses()
            .flat_map(|(extent, place)| place.slot as u32..(place.slot + len(extent)) as u32);
        let slots = RawTable::from_slice(&Vec::from_iter(slots), AnyLayout::Aos)?;
        let (rows, cold) = self.fetch(&mut state.warm, &ids)?;

        let CacheStats { references, device, host, .. } = &mut state.stats;
        *references += demand.references;
        for (tier, asked, missed, row_size) in [
            (device, demand.rows, ids.len(), self.schema.size() + size_of::<u32>()),
            (host, ids.len(), cold, self.schema.packed_size()),
        ] {
            tier.hits += (asked - missed) as u64;
            tier.misses += missed as u64;
            tier.bytes_fetched += (missed * row_size) as u64;
        }
        let mut runs = Vec::from_iter(demand.extents.iter().zip(&places).map(|(ids, place)| {
            CachedRun { first: ids.start as u32, len: len(ids) as u32, slot: place.slot as u32 }
        }));
        // The fewer there are, the shorter is each search.
        runs.dedup_by(|next, run| {
            let follows = (next.first, next.slot) == (run.first + run.len, run.slot + run.len);
            run.len += if follows { next.len } else { 0 };
            follows
        });
        Ok(Load { rows, places: slots, runs: RawTable::from_slice(&runs, AnyLayout::Aos)? })
    }

    pub(super) fn read(&self, id: u64) -> Result<RawTable, Error> {
        self.check(id)?;
        Ok(self.fetch(&mut lock(&self.state).warm, &[id])?.0)
    }

    pub(super) fn write(&self, id: u64, row: &RawTable) -> Result<(), Error> {
        self.check(id)?;
        let (mut state, mut packed) = (lock(&self.state), Vec::new());
        row.pack(0..1, &mut packed);
        state.directory.forget(id);
        state.warm.write(id, &packed)
    }

    pub(super) fn flush(&self) -> Result<(), Error> {
        lock(&self.state).warm.flush()
    }

    /// The rows of `ids`, which ascend, and how many came from the files.
    fn fetch(&self, warm: &mut Warm, ids: &[u64]) -> Result<(RawTable, usize), Error> {
        let (packed, cold) = warm.fetch(ids)?;
        let mut rows = RawTable::with_capacity(self.schema, AnyLayout::Aos, ids.len())?;
        let Err(error) = rows.unpack(ids.len(), &packed, Error::other) else {
            return Ok((rows, cold));
        };
        // The rows are tried one by one, to find the file.
        for (&id, row) in ids.iter().zip(packed.chunks(self.schema.packed_size())) {
            rows.unpack(1, row, |_| {
                bad_file(
                    warm.files.path_of(id),
                    format!("is damaged: the row with the id {id} has an invalid `bool` or enum"),
                )
            })?;
        }
        Err(error)
    }

    fn check(&self, id: u64) -> Result<(), Error> {
        if id < self.rows {
            return Ok(());
        }
        Err(self.usage(&format!("has {} rows, and so none with the id {}", self.rows, id)))
    }

    pub(super) fn usage(&self, reason: &str) -> Error {
        Error::Usage { reason: format!("the cache of `{}` {reason}", self.schema.name()) }
    }
}

impl Claim<'_> {
    pub(in crate::stream) fn succeed(mut self) {
        self.has_succeeded = true;
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        let mut state = lock(self.state);
        state.is_claimed = false;
        // Rows were planned for that never reached the device.
        if !self.has_succeeded {
            state.directory.clear();
        }
    }
}
