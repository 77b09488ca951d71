//! The cache that users hold.

use std::fmt;
use std::ops::Deref;
use std::path::Path;

use super::{Cache, CacheSize, CacheStats, Shards};
use crate::table::RawTable;
use crate::{AnyLayout, Device, DeviceTable, Error, Layout, Record, Schema, Soa};

/// A table in files, of which a [`Stream`](crate::stream::Stream) keeps the rows that its batches
/// look up on the device. The kernel is the one that takes a whole `Rows<T>`.
///
/// ```
/// use soa_core::prelude::*;
/// use soa_core::stream::{CacheSize, Ids, RowCache, Stream, write_row_file};
///
/// #[derive(Clone, Copy, Record)]
/// struct Channel { gain: f32 }
///
/// #[derive(Clone, Copy, Record)]
/// struct Digit { channel: u32, charge: f32 }
///
/// #[kernel]
/// fn calibrate(digit: &mut Digit, channels: Rows<Channel>) {
///     digit.charge *= channels.get(digit.channel).gain;
/// }
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("channels.rows");
/// let channels = Table::<Channel>::from_iter((0..100_000).map(|id| Channel { gain: id as f32 }));
/// write_row_file(&path, 0, [Ok(channels)])?;
///
/// let device = Device::open("auto")?;
/// let cache = RowCache::<Channel>::open(&device, [&path], CacheSize::new(64, 1000))?;
/// let digits = Table::<Digit>::from_iter([Digit { channel: 70_000, charge: 0.5 }]);
/// Stream::new(&device, 1 << 20).lookup(&cache, Ids::field("channel")).run(
///     [Ok(digits)],
///     |digits| calibrate::launch(&device, digits, &cache.on_device()),
///     |digits| {
///         let digit = digits?.read(0);
///         assert_eq!((digit.channel, digit.charge), (70_000, 35_000.0));
///         Ok(())
///     },
/// )?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct RowCache<T, L = Soa>(Cache<DeviceTable<T, L>>);

impl<T: Record, L: Layout> RowCache<T, L> {
    /// Opens `files` from [`write_row_file`](super::write_row_file), in any order. Between them they
    /// have each id from 0 on once. A flush that a crash has interrupted is finished or ignored.
    ///
    /// # Errors
    ///
    /// [`Error::File`] if one cannot be read, has other fields than `T`, or leaves a gap or overlaps
    /// another. [`Error::Usage`] if they have over `u32::MAX` rows, and [`Error::OutOfMemory`] if the
    /// device has no room.
    pub fn open(
        device: &Device,
        files: impl IntoIterator<Item: AsRef<Path>>,
        size: CacheSize,
    ) -> Result<Self, Error>
    where
        L: Default,
    {
        Self::open_with_layout(device, files, size, L::default())
    }

    /// As [`open`](Self::open), for a layout with run-time settings.
    ///
    /// # Errors
    ///
    /// As [`open`](Self::open), or if the layout does not suit the record.
    pub fn open_with_layout(
        device: &Device,
        files: impl IntoIterator<Item: AsRef<Path>>,
        size: CacheSize,
        layout: L,
    ) -> Result<Self, Error> {
        let paths = Vec::from_iter(files.into_iter().map(|path| path.as_ref().to_owned()));
        let shape = (Schema::of::<T>(), &layout.to_any());
        Cache::open(device, shape, Shards::open(&paths, shape.0)?, size, |table| {
            DeviceTable::new(table, layout)
        })
        .map(Self)
    }

    /// The rows of the whole table.
    pub fn rows(&self) -> u64 {
        self.0.rows
    }

    /// What to pass for the kernel's `Rows<T>`, within the closure of [`Stream::run`](crate::stream::Stream::run).
    ///
    /// The kernel sees the ids and the length of the whole table. To read a row that no
    /// [`Ids`](super::Ids) name is [`Fault::NotCached`](crate::Fault::NotCached), unless the cache has
    /// fetched it for the rows beside it. Any other use of this table is an [`Error::Usage`].
    pub fn on_device(&self) -> impl Deref<Target = DeviceTable<T, L>> {
        self.0.table()
    }

    /// The row with this id, as it was last written.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] if there is none, and [`Error::File`] if a file fails.
    pub fn read(&self, id: u64) -> Result<T, Error> {
        Ok(self.0.read(id)?.to_vec()[0])
    }

    /// Changes a row for all batches that a stream has not yet taken from its source. Its file gets
    /// it with the next [`flush`](Self::flush).
    ///
    /// Call it from the source's iterator to change a row between two given batches.
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read).
    pub fn write(&self, id: u64, row: T) -> Result<(), Error> {
        self.0.write(id, &RawTable::from_slice(&[row], AnyLayout::Aos)?)
    }

    /// Writes all changed rows, and waits until the disk has them. After a crash, the files have all
    /// of them or none.
    ///
    /// Dropping the cache flushes it too, and panics if that loses changes that no call has failed on.
    ///
    /// # Errors
    ///
    /// [`Error::File`]. The cache keeps the changed rows, for another try.
    pub fn flush(&self) -> Result<(), Error> {
        self.0.flush()
    }

    /// The hits, misses and bytes so far.
    pub fn stats(&self) -> CacheStats {
        self.0.stats()
    }

    pub(in crate::stream) fn erased(&self) -> &Cache {
        &self.0
    }
}

impl<T, L> fmt::Debug for RowCache<T, L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "a cache for {} of {} rows of {}",
            self.0.capacity,
            self.0.rows,
            self.0.schema.name()
        )
    }
}
