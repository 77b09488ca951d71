//! Tables in files, by column name.
//!
//! A format's folder only turns bytes into named columns and back. What a name means, which
//! columns are wanted, how rows reach the tables and how a file is replaced is common to all.

#[cfg(feature = "arrow")]
pub(crate) mod arrow;
mod atomic;
mod csv;
mod format;
#[cfg(any(feature = "arrow", feature = "root"))]
mod guard;
mod input;
mod limits;
mod names;
#[cfg(any(feature = "arrow", feature = "root"))]
mod numbers;
mod options;
#[cfg(feature = "parquet")]
mod parquet;
mod problem;
#[cfg(feature = "root")]
mod root;
mod select;
mod sheet;
mod sink;
mod table;
#[cfg(test)]
mod tests;
mod value;

use std::fs::File;
use std::io;
use std::path::Path;

use self::format::Format;
use self::input::Input;
use self::names::Names;
pub use self::options::ReadOptions;
use self::problem::Problem;
use self::sheet::Sheet;
use self::sink::Sink;
use crate::Error;
use crate::record::{Leaf, Schema};
use crate::table::RawTable;

/// Whether a leaf is read from a file. One that is not keeps its `#[soa(default)]`, or is blank.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    /// The file must have a column for it.
    Required,
    /// The file must have this column, whatever the leaf is called.
    From(String),
    /// It is read if the file has a column for it.
    Optional,
    /// It is never read.
    Ignored,
}

/// A table to be filled from a file.
pub(crate) struct Target<'a> {
    /// The kernel parameter, which qualifies clashing names.
    pub name: &'a str,
    pub table: &'a mut RawTable,
    /// One for each leaf.
    pub needs: Vec<Need>,
}

/// Appends the file's rows to every target and counts them. After an error none has been added.
///
/// The names in `options` are left to the caller, which puts them in the targets' needs.
#[cfg(any(feature = "workload", test))]
pub(crate) fn read(
    path: &Path,
    targets: &mut [Target<'_>],
    options: &ReadOptions,
) -> Result<usize, Error> {
    let mut sink = Sink::new(targets, options);
    read_into(path, &mut sink).map(|()| sink.commit())
}

fn read_into(path: &Path, sink: &mut Sink<'_, '_>) -> Result<(), Error> {
    let outcome = Input::open(path).and_then(|input| match input.format {
        Format::Csv { .. } => csv::read(input, sink),
        #[cfg(feature = "arrow")]
        Format::Arrow { is_stream } => arrow::read_ipc(input, is_stream, sink),
        #[cfg(feature = "parquet")]
        Format::Parquet => parquet::read(input, sink),
        #[cfg(feature = "root")]
        Format::Root => root::read(input, sink),
        other => Err(other.cannot_read()),
    });
    outcome.map_err(|problem| problem.in_file(path))
}

/// Writes tables of one length side by side. After an error an existing file is as it was.
pub(crate) fn write(path: &Path, tables: &[(&str, &RawTable)]) -> Result<(), Error> {
    Sheet::of(tables)
        .and_then(|sheet| write_sheet(path, &sheet))
        .map_err(|problem| problem.in_file(path))
}

fn write_sheet(path: &Path, sheet: &Sheet<'_>) -> Result<(), Problem> {
    let replace = |fill: &dyn Fn(&mut File) -> io::Result<()>| atomic::replace(path, fill);
    match Format::named(path) {
        Format::Csv { .. } if sheet.lists.is_some() => Err(Problem::new(
            "is the name of a CSV file, which holds no lists; use .parquet or .arrow",
        )),
        Format::Csv { separator, is_gzipped } => {
            replace(&|file| csv::write(file, &sheet.columns, separator, is_gzipped))
        }
        #[cfg(feature = "arrow")]
        Format::Arrow { is_stream } => replace(&|file| arrow::write_ipc(file, sheet, is_stream)),
        #[cfg(feature = "parquet")]
        Format::Parquet => replace(&|file| parquet::write(file, sheet)),
        other => Err(other.cannot_write()),
    }
}

/// The bits that `text` gives `leaf`, or why it gives none.
#[cfg(any(feature = "workload", test))]
pub(crate) fn parse_leaf(text: &str, leaf: &Leaf) -> Result<u64, String> {
    value::parse(text, leaf).map_err(|refusal| refusal.explain(text, leaf))
}

/// Each (table, leaf) that a column called `name` would fill. None if it is unknown or ambiguous.
pub(crate) fn find_leaves(name: &str, tables: &[(&str, &Schema)]) -> Vec<(usize, usize)> {
    Names::new(tables).find(name).iter().map(|found| (found.table, found.leaf)).collect()
}
