//! The row files of one table, read and written by id.

use std::collections::BTreeSet;
use std::fs::{File, OpenOptions};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::files::Shard;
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
    /// By shard and by whether it may be written.
    open: foldhash::HashMap<(usize, bool), File>,
    unsynced: BTreeSet<usize>,
    pub bytes_written: u64,
}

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
        Ok(Self::of(shards, schema))
    }

    /// As [`Shard::temporary`]. It is only read.
    pub(crate) fn temporary(
        folder: &Path,
        schema: &Schema,
        tables: impl Iterator<Item = Result<RawTable, Error>>,
    ) -> Result<Self, Error> {
        let (shard, file) = Shard::temporary(folder, schema, tables)?;
        Ok(Self {
            open: [((0, false), file)].into_iter().collect(),
            ..Self::of(vec![shard], schema)
        })
    }

    fn of(shards: Vec<Shard>, schema: &Schema) -> Self {
        let (open, unsynced, bytes_written) = Default::default();
        Self { shards, row_size: schema.packed_size() as u64, open, unsynced, bytes_written }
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
        let (size, mut buffer, mut done) = (self.row_size, Vec::new(), 0);
        while let Some(&first) = ids.get(done) {
            let index = self.index_of(first);
            let shard = &self.shards[index];
            let (place, end) = (shard.place(first, size), shard.first_id + shard.rows);
            let near = ids[done..].array_windows().take_while(|&&[last, next]| {
                next < end && (next - last - 1) * size < GAP && (next - first) * size < MOST_READ
            });
            let together = done..done + 1 + near.count();

            let start_of = |nth: usize| ((ids[nth] - first) * size) as usize;
            let len = start_of(together.end - 1) + size as usize;
            buffer.resize(len.max(buffer.len()), 0);
            let read =
                self.file(index, false).and_then(|file| read_at(file, place, &mut buffer[..len]));
            read.map_err(unreadable(&self.shards[index].path))?;
            done = together.end;
            together.for_each(|nth| take(nth, &buffer[start_of(nth)..][..size as usize]));
        }
        Ok(())
    }

    pub(super) fn write(&mut self, id: u64, row: &[u8]) -> Result<(), Error> {
        let index = self.index_of(id);
        let place = SeekFrom::Start(self.shards[index].place(id, self.row_size));
        self.unsynced.insert(index);
        let written = self
            .file(index, true)
            .and_then(|file| file.seek(place).and_then(|_| file.write_all(row)));
        written.map_err(unwritable(self.path_of(id)))?;
        self.bytes_written += self.row_size;
        Ok(())
    }

    pub(super) fn check_writable(&mut self, id: u64) -> Result<(), Error> {
        let opened = self.file(self.index_of(id), true).map(drop);
        opened.map_err(unwritable(self.path_of(id)))
    }

    pub(super) fn sync(&mut self) -> Result<(), Error> {
        while let Some(&index) = self.unsynced.first() {
            let synced = self.file(index, true).and_then(|file| file.sync_data());
            synced.map_err(unwritable(&self.shards[index].path))?;
            self.unsynced.remove(&index);
        }
        Ok(())
    }

    fn index_of(&self, id: u64) -> usize {
        self.shards.partition_point(|shard| shard.first_id <= id) - 1
    }

    fn file(&mut self, index: usize, writes: bool) -> io::Result<&mut File> {
        if !self.open.contains_key(&(index, writes)) {
            if self.open.len() == MOST_OPEN {
                self.open.clear();
            }
            let file =
                OpenOptions::new().read(true).write(writes).open(&self.shards[index].path)?;
            self.open.insert((index, writes), file);
        }
        Ok(self.open.get_mut(&(index, writes)).expect("it is open"))
    }
}

#[cfg(unix)]
fn read_at(file: &File, place: u64, bytes: &mut [u8]) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, place)
}

#[cfg(not(unix))]
fn read_at(mut file: &File, place: u64, bytes: &mut [u8]) -> io::Result<()> {
    file.seek(SeekFrom::Start(place))?;
    io::Read::read_exact(&mut file, bytes)
}
