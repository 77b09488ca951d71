//! Streams, row caches and checkpoints of type-erased tables.

use std::path::Path;

use super::{Part, RawDeviceTable, RawTable, Stamp};
use crate::stream::cache::{Cache, Shards};
use crate::stream::{CacheSize, CacheStats, Checkpoints, Ids, Snapshot, Stream, TooLarge};
use crate::{AnyLayout, Device, Error, Schema};

/// A [`RowCache`](crate::stream::RowCache) whose record is known only at run time.
pub struct RawCache(pub(super) Cache<RawDeviceTable>);

impl RawCache {
    /// Copies the rows of `tables` to a file in `folder`, which has no name and goes with the cache.
    ///
    /// # Errors
    ///
    /// The first among `tables`, [`Error::Usage`] if one has another record than `schema`, and those
    /// of [`RowCache::open`](crate::stream::RowCache::open).
    pub fn temporary(
        device: &Device,
        (schema, layout): (&'static Schema, &AnyLayout),
        folder: &Path,
        tables: impl Iterator<Item = Result<RawTable, Error>>,
        size: CacheSize,
    ) -> Result<Self, Error> {
        let tables = tables.map(|table| match table? {
            table if table.schema() == schema => Ok(table),
            other => {
                let (own, other) = (schema.name(), other.schema().name());
                Err(Error::Usage { reason: format!("a cache of `{own}` takes no `{other}`") })
            }
        });
        let files = Shards::temporary(folder, schema, tables)?;
        Cache::open(device, (schema, layout), files, size, |table| table).map(Self)
    }

    /// The hits, misses and bytes so far.
    pub fn stats(&self) -> CacheStats {
        self.0.stats()
    }
}

/// These need the feature `inspect`. See the module [`raw`](crate::raw).
impl<'a> Stream<'a> {
    /// As [`lookup`](Self::lookup).
    #[must_use]
    pub fn lookup_raw(mut self, cache: &'a RawCache, ids: Ids) -> Self {
        self.0.look_up(&cache.0, ids);
        self
    }

    /// As [`run`](Self::run), for batches of type-erased tables, each with a tag of the caller's own.
    /// `sink` gets each part by itself, with the tag as `compute` has left it.
    ///
    /// [`Workload::launch`](crate::workload::Workload::launch) takes a part for a whole table. It is
    /// up to the caller that this changes no result, as it would for a `RowIndex` or a sum of floats.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run), or [`Error::Usage`] if a batch has other records than the first.
    ///
    /// # Panics
    ///
    /// If `compute` puts a table of another record in the place of one.
    pub fn run_raw<M: Clone + Send>(
        &self,
        batches: impl Iterator<Item = Result<(Vec<RawTable>, M), Error>> + Send,
        mut compute: impl FnMut(&mut [RawDeviceTable], &mut M) -> Result<(), Error> + Send,
        sink: impl FnMut(Result<Part<M>, TooLarge<(Vec<RawTable>, M)>>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut first = None;
        let batches = batches.map(move |batch| {
            let (tables, tag) = batch?;
            let records = Vec::from_iter(tables.iter().map(RawTable::schema));
            if *first.get_or_insert_with(|| records.clone()) != records {
                return Err(Error::Usage {
                    reason: "a batch has other records than the first".into(),
                });
            }
            Ok((tables, tag))
        });
        self.0.run(batches, |tables, tag| compute(tables, tag), sink)
    }
}

impl<B> TooLarge<B> {
    /// The first row of what does not fit, and how many times the stream's memory, or a cache, that
    /// needs. Needs the feature `inspect`.
    pub fn excess(&self) -> (usize, f64) {
        self.excess
    }
}

impl Ids {
    /// The field with the first id, and any that has the count. Needs the feature `inspect`.
    pub fn fields(&self) -> (&str, Option<&str>) {
        (&self.first, self.count.as_deref())
    }
}

/// These need the feature `inspect`. See the module [`raw`](crate::raw).
impl Snapshot {
    /// As [`set_table`](Self::set_table).
    pub fn set_raw_table(&mut self, name: &str, table: &RawTable) -> &mut Self {
        self.set_raw(name, table)
    }

    /// As [`table`](Self::table), in SoA.
    pub fn raw_table(&self, name: &str, schema: &'static Schema) -> Result<RawTable, Error> {
        self.raw(name, schema, AnyLayout::Soa)
    }

    /// The bytes of a checkpoint's file, which end with their checksum.
    pub fn to_bytes(&self, stamp: &Stamp, step: u64) -> Vec<u8> {
        self.encode(stamp, step)
    }

    /// The step and the snapshot in `bytes`, or nothing if they are damaged.
    ///
    /// # Errors
    ///
    /// An [`Error::File`] of `path` if they are of a later version, or have another stamp.
    pub fn from_bytes(
        bytes: &[u8],
        path: &Path,
        stamp: &Stamp,
    ) -> Result<Option<(u64, Self)>, Error> {
        Self::decode(bytes, path, stamp)
    }
}

impl Checkpoints {
    /// As [`open`](Self::open), also on a file system without locks. Ranks may then resume from
    /// different steps. Needs the feature `inspect`.
    pub fn open_leniently(folder: &Path, stamp: &Stamp) -> Result<(Self, Option<Snapshot>), Error> {
        Self::open_with(folder, &stamp.job, (stamp.rank as usize, stamp.ranks as usize), false)
    }
}
