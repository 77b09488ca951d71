//! Row files: a header, and then packed rows that are read and changed in place.
//!
//! | bytes | hold, in little-endian order |
//! |---|---|
//! | 8 | [`MAGIC`] |
//! | 4 | [`VERSION`] |
//! | 4 | the length of the description |
//! | 8, 8 | the first row's id, and the number of rows |
//! | | the record's description, and the rows |

use std::collections::{BTreeSet, HashMap};
use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use crate::error::{bad_file, unreadable, unwritable};
use crate::stream::description::{compare, describe};
use crate::table::RawTable;
use crate::{Error, Layout, Record, Schema, Table};

const MAGIC: &[u8; 8] = b"SOAROWS\0";
const VERSION: u32 = 1;
const HEADER: usize = 32;

/// So many files are kept open, well within the usual limit of a process.
const MOST_OPEN: usize = 128;

/// Writes `tables`, one after the other, as a file for a [`RowCache`](super::RowCache), and counts the
/// rows. Their ids run from `first_id`, which is 0 unless this is a later shard of the table.
///
/// # Errors
///
/// [`Error::File`] if it cannot be written, or the first error among `tables`. An existing file is then as it was.
pub fn write_row_file<T: Record, L: Layout>(
    path: impl AsRef<Path>,
    first_id: u64,
    tables: impl IntoIterator<Item = Result<Table<T, L>, Error>>,
) -> Result<u64, Error> {
    let (tables, mut rows) = (tables.into_iter().map(|table| Ok(table?.into_raw().0)), 0);
    crate::io::replace(path.as_ref(), |file| {
        write_rows(file, Schema::of::<T>(), first_id, tables).map(|written| rows = written)
    })?;
    Ok(rows)
}

/// An error among `tables` comes back inside an `io::Error`.
fn write_rows(
    file: &mut File,
    schema: &Schema,
    first_id: u64,
    tables: impl Iterator<Item = Result<RawTable, Error>>,
) -> io::Result<u64> {
    const STEP: usize = 1 << 14;
    let (description, mut rows, mut packed) = (describe(schema), 0u64, Vec::new());
    let sizes = [VERSION, description.len() as u32].map(u32::to_le_bytes).concat();
    file.write_all(
        &[MAGIC, &sizes[..], &first_id.to_le_bytes(), &[0; 8], description.as_bytes()].concat(),
    )?;
    for table in tables {
        let table = table.map_err(io::Error::other)?;
        for first in (0..table.len()).step_by(STEP) {
            packed.clear();
            table.pack(first..table.len().min(first + STEP), &mut packed);
            file.write_all(&packed)?;
        }
        rows += table.len() as u64;
    }
    file.seek(SeekFrom::Start(HEADER as u64 - 8))?;
    file.write_all(&rows.to_le_bytes()).map(|()| rows)
}

/// Files that have the ids from 0 on between them.
pub(crate) struct Shards {
    /// By id.
    shards: Vec<Shard>,
    row_size: u64,
    /// By shard and by whether it may be written.
    open: HashMap<(usize, bool), File>,
    unsynced: BTreeSet<usize>,
    pub bytes_written: u64,
}

struct Shard {
    path: PathBuf,
    first_id: u64,
    rows: u64,
    /// Where its rows start.
    start: u64,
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

    /// `tables`, in a file in `folder` that has no name, and so goes with the process. It is only read.
    pub(crate) fn temporary(
        folder: &Path,
        schema: &Schema,
        tables: impl Iterator<Item = Result<RawTable, Error>>,
    ) -> Result<Self, Error> {
        let mut file = tempfile::tempfile_in(folder).map_err(unwritable(folder))?;
        let rows = write_rows(&mut file, schema, 0, tables)
            .map_err(|error| error.downcast().unwrap_or_else(unwritable(folder)))?;
        let shard = Shard {
            path: folder.into(),
            first_id: 0,
            rows,
            start: (HEADER + describe(schema).len()) as u64,
        };
        Ok(Self { open: [((0, false), file)].into(), ..Self::of(vec![shard], schema) })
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

    /// Fills `packed` with the rows from `id` on.
    pub(super) fn read(&mut self, mut id: u64, mut packed: &mut [u8]) -> Result<(), Error> {
        while !packed.is_empty() {
            let shard = &self.shards[self.index_of(id)];
            let rows = (shard.first_id + shard.rows - id).min(packed.len() as u64 / self.row_size);
            let (here, rest) = packed.split_at_mut((rows * self.row_size) as usize);
            let read = self.at(id, false).and_then(|file| file.read_exact(here));
            read.map_err(unreadable(self.path_of(id)))?;
            (id, packed) = (id + rows, rest);
        }
        Ok(())
    }

    pub(super) fn write(&mut self, id: u64, row: &[u8]) -> Result<(), Error> {
        self.unsynced.insert(self.index_of(id));
        let written = self.at(id, true).and_then(|file| file.write_all(row));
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

    fn at(&mut self, id: u64, writes: bool) -> io::Result<&mut File> {
        let index = self.index_of(id);
        let place = self.shards[index].start + (id - self.shards[index].first_id) * self.row_size;
        let file = self.file(index, writes)?;
        file.seek(SeekFrom::Start(place)).map(|_| file)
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

impl Shard {
    fn open(path: &Path, schema: &Schema) -> Result<Self, Error> {
        let file = File::open(path).map_err(unreadable(path))?;
        let next = |len: u64| {
            let mut bytes = Vec::new();
            (&file).take(len).read_to_end(&mut bytes).map(|_| bytes).map_err(unreadable(path))
        };
        let header = next(HEADER as u64)?;
        if header.len() < HEADER || !header.starts_with(MAGIC) {
            return Err(bad_file(path, "is no row file; make one with `write_row_file`"));
        }
        let number = |start: usize, len: usize| {
            header[start..][..len]
                .iter()
                .rev()
                .fold(0, |number, &byte| number << 8 | u64::from(byte))
        };
        let (version, described, first_id, rows) =
            (number(8, 4), number(12, 4), number(16, 8), number(24, 8));
        if version != u64::from(VERSION) {
            return Err(bad_file(
                path,
                format!("is a row file of version {version}, which needs a later release"),
            ));
        }
        let (start, size) =
            (HEADER as u64 + described, file.metadata().map_err(unreadable(path))?.len());
        if size >= start {
            compare(&String::from_utf8_lossy(&next(described)?), schema)
                .map_err(|reason| bad_file(path, reason))?;
        }
        if u128::from(size) != u128::from(start) + u128::from(rows) * schema.packed_size() as u128 {
            return Err(bad_file(
                path,
                format!("is truncated or damaged: {size} bytes are not its {rows} rows"),
            ));
        }
        Ok(Self { path: path.to_owned(), first_id, rows, start })
    }
}
