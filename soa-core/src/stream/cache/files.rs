//! Row files: a header, and then packed rows that are read and changed in place.
//!
//! | bytes | hold, in little-endian order |
//! |---|---|
//! | 8 | [`MAGIC`] |
//! | 4 | [`VERSION`] |
//! | 4 | the length of the description |
//! | 8, 8 | the first row's id, and the number of rows |
//! | | the record's description, and the rows |
//! | | during a flush, and after a crash in one, its [journal](super::journal) |

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use crate::error::{bad_file, unreadable, unwritable};
use crate::stream::description::{compare, describe};
use crate::table::RawTable;
use crate::{Error, Layout, Record, Schema, Table};

const MAGIC: &[u8; 8] = b"SOAROWS\0";
const VERSION: u32 = 1;
pub(super) const HEADER: usize = 32;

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

/// One row file.
pub(super) struct Shard {
    pub path: PathBuf,
    pub first_id: u64,
    pub rows: u64,
    /// Where its rows start.
    pub start: u64,
}

impl Shard {
    /// `tables`, in a file in `folder` that has no name, and so goes with the process.
    pub(super) fn temporary(
        folder: &Path,
        schema: &Schema,
        tables: impl Iterator<Item = Result<RawTable, Error>>,
    ) -> Result<(Self, File), Error> {
        let mut file = tempfile::tempfile_in(folder).map_err(unwritable(folder))?;
        let rows = write_rows(&mut file, schema, 0, tables)
            .map_err(|error| error.downcast().unwrap_or_else(unwritable(folder)))?;
        let start = (HEADER + describe(schema).len()) as u64;
        Ok((Self { path: folder.into(), first_id: 0, rows, start }, file))
    }

    /// Whether a file that starts with `header` has these rows in these places.
    pub(super) fn has_header(&self, header: &[u8; HEADER]) -> bool {
        let described = (self.start - HEADER as u64) as u32;
        let [first_id, rows] = [self.first_id, self.rows].map(u64::to_le_bytes);
        header[12..] == [&described.to_le_bytes()[..], &first_id, &rows].concat()
    }

    pub(super) fn open(path: &Path, schema: &Schema) -> Result<Self, Error> {
        let file = File::open(path).map_err(unreadable(path))?;
        let next = |len: u64| {
            let mut bytes = Vec::new();
            (&file).take(len).read_to_end(&mut bytes).map(|_| bytes).map_err(unreadable(path))
        };
        let header = next(HEADER as u64)?;
        if header.len() < HEADER || !header.starts_with(MAGIC) {
            return Err(bad_file(path, "is no row file; make one with `write_row_file`"));
        }
        let [version, described, first_id, rows] =
            [8..12, 12..16, 16..24, 24..32].map(|field| little_endian(&header[field]));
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
        if u128::from(size) < u128::from(start) + u128::from(rows) * schema.packed_size() as u128 {
            return Err(bad_file(
                path,
                format!("is truncated or damaged: {size} bytes are not its {rows} rows"),
            ));
        }
        Ok(Self { path: path.to_owned(), first_id, rows, start })
    }
}

pub(super) fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}
