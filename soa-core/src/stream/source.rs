//! Files as batches.

use std::path::Path;

use super::reader::FileReader;
use super::rechunk::Rechunk;
use crate::io;
use crate::table::RawTable;
use crate::{Error, Layout, ReadOptions, Record, Schema, Table};

/// The rows of a file, as [`Table::read_file`] reads them, in tables of `rows` rows and a last one
/// that may be shorter. A thread decodes a few megabytes ahead.
///
/// An error is the last item. Some of the rows before its cause may not have been given.
///
/// # Panics
///
/// If `rows` is 0.
pub fn read_batches<T: Record, L: Layout + Default>(
    path: impl AsRef<Path>,
    rows: usize,
    options: &ReadOptions,
) -> impl Iterator<Item = Result<Table<T, L>, Error>> + Send + 'static {
    assert!(rows > 0, "a batch has at least one row");
    let schema = Schema::of::<T>();
    let pieces = io::needs_of(schema, options).and_then(|needs| {
        FileReader::new([path], options).table(schema.table_name(), schema, needs).pieces()
    });
    let mut rest = Some(pieces.map(|pieces| Rechunk::new(pieces.map(|piece| Ok(piece?.tables)))));
    std::iter::from_fn(move || {
        let batch = rest.take()?.and_then(|mut pieces| {
            let mut table = RawTable::with_capacity(schema, L::default().to_any(), 0)?;
            if pieces.visit(rows, |tables, rows| table.append_rows(&tables[0], rows))? == 0 {
                return Ok(None);
            }
            rest = Some(Ok(pieces));
            Ok(Some(Table::from_raw(table, L::default())))
        });
        batch.transpose()
    })
}
