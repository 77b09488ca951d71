//! Type-erased tables in files, by column name. [`FileReader`] reads them.

use std::path::Path;

use super::RawTable;
pub use crate::io::{MemoryLimit, Need, Rename, SkipLog, Skipped, find_leaves};
pub use crate::stream::reader::{FileReader, Origin, Piece};
use crate::{Error, Leaf, ReadOptions, Schema, io};

/// For each [`map`](ReadOptions::map) of `options`, the leaves of these named `tables` that it is for.
///
/// # Errors
///
/// [`Error::Usage`] if one is for none.
pub fn renames(
    options: &ReadOptions,
    tables: &[(&str, &Schema)],
) -> Result<Vec<Vec<Rename>>, Error> {
    options.renames(tables)
}

/// The bits that `text` would give `leaf` in a CSV file, or why it would give none.
pub fn parse_leaf(text: &str, leaf: &Leaf) -> Result<u64, String> {
    io::parse_leaf(text, leaf)
}

/// Writes named `tables` side by side. A name goes before the columns that several tables have.
///
/// # Errors
///
/// As [`Table::write_file`](crate::Table::write_file), or if the tables differ in length.
pub fn write(path: &Path, tables: &[(&str, &RawTable)]) -> Result<(), Error> {
    io::write(path, tables)
}

/// As [`write()`], and with the same bytes, for rows that are not all in memory. `tables` give only the
/// columns. `more` is asked for the next so many rows of each, and gives fewer only at the end.
///
/// # Errors
///
/// As [`write()`], if `more` fails, or if its tables are of other records or of several lengths.
pub fn write_in_pages(
    path: &Path,
    tables: &[(&str, &RawTable)],
    mut more: impl FnMut(usize) -> Result<Vec<RawTable>, Error>,
) -> Result<(), Error> {
    io::write_in_pages(path, tables, &mut |rows| {
        let page = more(rows)?;
        let is_alike = page.iter().map(RawTable::schema).eq(tables.iter().map(|(_, t)| t.schema()));
        if !is_alike || page.iter().any(|table| table.len() != page[0].len()) {
            let reason = "a page needs a table of each record, all of one length".into();
            return Err(Error::Usage { reason });
        }
        Ok(page)
    })
}

/// Gives the error that [`write()`] would give before it writes, so that a long job can fail early.
pub fn check_writable(path: &Path) -> Result<(), Error> {
    io::check_output(path)
}
