//! The row files of one table, read and written by id.

use std::fs::{File, OpenOptions};
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::files::{HEADER, Shard};
use crate::error::{bad_file, unreadable, unwritable};
use crate::table::RawTable;
use crate::{Error, Schema};

/// So many files are kept open, well within the usual limit of a process.
const MOST_OPEN: usize = 128;

/// Copying a smaller gap between two rows costs less than a second call to the system. Such a gap
/// holds no whole page, so the disk has no more to do.
const GAP: u64 = 4096;

/// About so many bytes are read at a time, which stay in the processor's cache.
const MOST_READ: u64 = 64 << 10;

/// Files that have the ids from 0 on between them.
pub(crate) struct Shards {
    /// By id.
    shards: Vec<Shard>,
    row_size: u64,
    /// By shard, each with whether it may be written.
    open: foldhash::HashMap<usize, (Arc<File>, bool)>,
    /// Whether the file system is known to have them.
    has_locks: bool,
    /// By shard, the [version](super::versions) that the cached rows are of. Empty for a temporary file.
    pub(super) versions: Vec<SystemTime>,
    pub bytes_written: u64,
    /// All that has been done to each shard, for a test to crash in.
    #[cfg(test)]
    pub(super) changes: Vec<(usize, Change)>,
}

#[cfg(test)]
#[derive(Clone)]
pub(super) enum Change {
    Write(u64, Vec<u8>),
    Truncation(u64),
    Sync,
}

/// A lock on all files of a table, which other processes see too.
pub(super) struct Lock(Arc<File>);

impl Shards {
    pub(super) fn open(paths: &[PathBuf], schema: &Schema) -> Result<Self, Error> {
        if paths.is_empty() {
            return Err(Error::Usage {
                reason: format!("the cache of `{}` is given no files", schema.name()),
            });
        }
        let mut shards: Vec<_> =
            paths.iter().map(|path| Shard::open(path, schema)).collect::<Result<_, _>>()?;
        shards.retain(|shard| shard.rows > 0);
        shards.sort_by_key(|shard| shard.first_id);
        let mut next = 0;
        for (index, Shard { path, first_id, rows, .. }) in shards.iter().enumerate() {
            if *first_id > next {
                let last = first_id - 1;
                return Err(bad_file(
                    path,
                    format!("starts at the id {first_id}, and no file has {next} to {last}"),
                ));
            } else if *first_id < next {
                let other = shards[index - 1].path.display();
                return Err(bad_file(path, format!("has the id {first_id}, and so has {other}")));
            }
            next += rows;
        }
        let mut shards = Self::of(shards, schema);
        if shards.count() > 0 {
            let _lock = shards.lock_whole(0..shards.count())?;
            shards.versions =
                (0..shards.count()).map(|shard| shards.version(shard)).collect::<Result<_, _>>()?;
        }
        Ok(shards)
    }

    /// As [`Shard::temporary`]. It is only read.
    pub(crate) fn temporary(
        folder: &Path,
        schema: &Schema,
        tables: impl Iterator<Item = Result<RawTable, Error>>,
    ) -> Result<Self, Error> {
        let (shard, file) = Shard::temporary(folder, schema, tables)?;
        Ok(Self {
            open: [(0, (file.into(), false))].into_iter().collect(),
            ..Self::of(vec![shard], schema)
        })
    }

    fn of(shards: Vec<Shard>, schema: &Schema) -> Self {
        Self {
            shards,
            row_size: schema.packed_size() as u64,
            open: Default::default(),
            has_locks: false,
            versions: Vec::new(),
            bytes_written: 0,
            #[cfg(test)]
            changes: Vec::new(),
        }
    }

    pub(super) fn rows(&self) -> u64 {
        self.shards.last().map_or(0, |last| last.first_id + last.rows)
    }

    /// The file that has `id`.
    pub(super) fn path_of(&self, id: u64) -> &Path {
        &self.shards[self.index_of(id)].path
    }

    /// Shows `take` the packed row of each of `ids`, which ascend, with its index among them.
    pub(super) fn read(
        &mut self,
        ids: &[u64],
        mut take: impl FnMut(usize, &[u8]),
    ) -> Result<(), Error> {
        if ids.is_empty() {
            return Ok(());
        }
        let shards = Vec::from_iter(self.by_shard(ids).into_iter().map(|(shard, _)| shard));
        let _lock = self.lock_whole(shards.iter().copied())?;
        shards.into_iter().try_for_each(|shard| self.check_version(shard))?;
        let (size, mut buffer, mut done) = (self.row_size, Vec::new(), 0);
        while let Some(&first) = ids.get(done) {
            let shard = self.index_of(first);
            let (place, end) = (self.place_of(shard, first), self.ids_of(shard).end);
            let near = ids[done..].array_windows().take_while(|&&[last, next]| {
                next < end && (next - last - 1) * size < GAP && (next - first) * size < MOST_READ
            });
            let together = done..done + 1 + near.count();

            let start_of = |nth: usize| ((ids[nth] - first) * size) as usize;
            let len = start_of(together.end - 1) + size as usize;
            buffer.resize(len.max(buffer.len()), 0);
            self.read_at(shard, place, &mut buffer[..len])?;
            done = together.end;
            together.for_each(|nth| take(nth, &buffer[start_of(nth)..][..size as usize]));
        }
        Ok(())
    }

    /// Fails now if a flush of this row would be refused.
    pub(super) fn check_writable(&mut self, id: u64) -> Result<(), Error> {
        if !self.has_locks {
            self.lock_to_write()?;
        }
        let shard = self.index_of(id);
        self.file(shard, true).map(drop)
    }

    /// Keeps writers out. A file system without locks has none.
    pub(super) fn lock_to_read(&mut self) -> Result<Option<Lock>, Error> {
        let file = self.file(0, false)?;
        Ok(file.lock_shared().ok().map(|()| Lock(file)))
    }

    /// The first file's lock stands for all.
    pub(super) fn lock_to_write(&mut self) -> Result<Lock, Error> {
        // NFS locks only a file that is open for writing, but the rows to change may be in others.
        let file = self.file(0, true).or_else(|_| self.file(0, false))?;
        file.lock().map_err(|error| {
            let reason = format!(
                "cannot be locked, which changing its rows needs: {error}; keep the row files on a \
                 file system with locks"
            );
            bad_file(self.path(0), reason)
        })?;
        self.has_locks = true;
        Ok(Lock(file))
    }

    pub(super) fn count(&self) -> usize {
        self.shards.len()
    }

    pub(super) fn row_size(&self) -> u64 {
        self.row_size
    }

    pub(super) fn path(&self, shard: usize) -> &Path {
        &self.shards[shard].path
    }

    pub(super) fn ids_of(&self, shard: usize) -> Range<u64> {
        let Shard { first_id, rows, .. } = self.shards[shard];
        first_id..first_id + rows
    }

    /// Each file that has some of `ids`, which ascend, with those.
    pub(super) fn by_shard<'a>(&self, mut ids: &'a [u64]) -> Vec<(usize, &'a [u64])> {
        let next = || {
            let shard = self.index_of(*ids.first()?);
            let own = ids.partition_point(|id| self.ids_of(shard).contains(id));
            Some((shard, ids.split_off(..own)?))
        };
        std::iter::from_fn(next).collect()
    }

    /// The byte at which the row with this id starts.
    pub(super) fn place_of(&self, shard: usize, id: u64) -> u64 {
        let Shard { start, first_id, .. } = self.shards[shard];
        start + (id - first_id) * self.row_size
    }

    /// The byte after the last row.
    pub(super) fn end_of(&self, shard: usize) -> u64 {
        self.place_of(shard, self.ids_of(shard).end)
    }

    /// How many bytes follow the last row.
    pub(super) fn tail_of(&mut self, shard: usize) -> Result<u64, Error> {
        let len = self.file(shard, false)?.metadata().map_err(unreadable(self.path(shard)))?.len();
        let tail = len.checked_sub(self.end_of(shard));
        tail.ok_or_else(|| bad_file(self.path(shard), "has been truncated since it was opened"))
    }

    pub(super) fn read_at(&mut self, shard: usize, place: u64, to: &mut [u8]) -> Result<(), Error> {
        read_at(&*self.file(shard, false)?, place, to).map_err(unreadable(self.path(shard)))
    }

    pub(super) fn write_at(&mut self, shard: usize, place: u64, bytes: &[u8]) -> Result<(), Error> {
        #[cfg(test)]
        self.changes.push((shard, Change::Write(place, bytes.into())));
        write_at(&*self.file(shard, true)?, place, bytes).map_err(unwritable(self.path(shard)))
    }

    /// Removes what follows the last row, if anything, and waits for the disk.
    pub(super) fn cut_journal(&mut self, shard: usize) -> Result<(), Error> {
        if self.tail_of(shard)? == 0 {
            return Ok(());
        }
        let end = self.end_of(shard);
        #[cfg(test)]
        self.changes.push((shard, Change::Truncation(end)));
        self.file(shard, true)?.set_len(end).map_err(unwritable(self.path(shard)))?;
        self.sync(shard)
    }

    pub(super) fn sync(&mut self, shard: usize) -> Result<(), Error> {
        #[cfg(test)]
        self.changes.push((shard, Change::Sync));
        // The crash tests have a model of the disk, and would wait for the real one thousands of times.
        if cfg!(test) {
            return Ok(());
        }
        self.file(shard, true)?.sync_data().map_err(unwritable(self.path(shard)))
    }

    fn index_of(&self, id: u64) -> usize {
        self.shards.partition_point(|shard| shard.first_id <= id) - 1
    }

    pub(super) fn file(&mut self, index: usize, writes: bool) -> Result<Arc<File>, Error> {
        if let Some((file, _)) = self.open.get(&index).filter(|(_, may)| *may || !writes) {
            return Ok(file.clone());
        }
        if self.open.len() == MOST_OPEN {
            // On Windows, only the handle that has a lock may use the file.
            self.open.retain(|&index, _| index == 0);
        }
        let (shard, mut header) = (&self.shards[index], [0; HEADER]);
        let file = OpenOptions::new().read(true).write(writes).open(&shard.path);
        let file = file.map_err(|error| {
            if writes { unwritable(&shard.path)(error) } else { unreadable(&shard.path)(error) }
        })?;
        read_at(&file, 0, &mut header).map_err(unreadable(&shard.path))?;
        if !shard.has_header(&header) {
            return Err(bad_file(&shard.path, "has been replaced; open the cache again"));
        }
        let file = Arc::new(file);
        self.open.insert(index, (file.clone(), writes));
        Ok(file)
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // It ends with the file at the latest.
        let _ = self.0.unlock();
    }
}

#[cfg(unix)]
pub(super) fn read_at(file: &File, place: u64, bytes: &mut [u8]) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, place)
}

#[cfg(not(unix))]
pub(super) fn read_at(mut file: &File, place: u64, bytes: &mut [u8]) -> io::Result<()> {
    io::Seek::seek(&mut file, io::SeekFrom::Start(place))?;
    io::Read::read_exact(&mut file, bytes)
}

pub(super) fn write_at(mut file: &File, place: u64, bytes: &[u8]) -> io::Result<()> {
    io::Seek::seek(&mut file, io::SeekFrom::Start(place))?;
    io::Write::write_all(&mut file, bytes)
}
