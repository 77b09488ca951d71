//! Tables in files, by column name.
//!
//! A format's folder only turns bytes into named columns and back. What a name means, which
//! columns are wanted, how rows reach the tables and how a file is replaced is common to all.

#[cfg(feature = "arrow")]
pub(crate) mod arrow;
mod atomic;
mod csv;
mod direct;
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
mod skipped;
mod table;
#[cfg(test)]
mod tests;
mod value;

use std::fs::File;
use std::io;
use std::path::Path;

pub(crate) use self::direct::has_no_folder;
pub use self::direct::{STDOUT, descriptor, is_stream, open_stream};
use self::format::Format;
use self::input::Input;
pub use self::limits::Room;
use self::names::Names;
pub use self::options::ReadOptions;
use self::problem::Problem;
use self::sheet::{Pages, Sheet};
use self::sink::Sink;
pub use self::skipped::{SkipLog, Skipped};
pub(crate) use self::table::needs_of;
pub(crate) use self::value::integer;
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

/// A table to be filled from a file, or from several in turn.
pub(crate) struct Target<'a> {
    /// The kernel parameter, which qualifies clashing names.
    pub name: &'a str,
    pub table: &'a mut RawTable,
    /// One for each leaf.
    pub needs: Vec<Need>,
    /// For each leaf that is mapped to the start or end of lists, the items that those have had.
    #[cfg(feature = "arrow")]
    items_read: Vec<usize>,
    /// Whether it has rows from an earlier read, whose items `items_read` lacks.
    #[cfg(feature = "arrow")]
    had_rows: bool,
}

impl<'a> Target<'a> {
    pub(crate) fn new(name: &'a str, table: &'a mut RawTable, needs: Vec<Need>) -> Self {
        assert_eq!(needs.len(), table.schema().leaves().len());
        Self {
            #[cfg(feature = "arrow")]
            items_read: vec![0; needs.len()],
            #[cfg(feature = "arrow")]
            had_rows: table.len() > 0,
            name,
            table,
            needs,
        }
    }

    /// Whether the leaf has been read as the start or end of lists, which count on through all files.
    #[cfg(feature = "inspect")]
    #[cfg_attr(not(feature = "arrow"), expect(unused_variables))]
    pub(crate) fn counts_on(&self, leaf: usize) -> bool {
        #[cfg(feature = "arrow")]
        return self.items_read[leaf] > 0;
        #[cfg(not(feature = "arrow"))]
        false
    }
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

/// As [`read`], but `take` is called after each piece of the file, and empties the targets.
#[cfg(feature = "stream")]
pub(crate) fn read_in_pieces<'a>(
    path: &Path,
    targets: &mut [Target<'a>],
    options: &ReadOptions,
    take: sink::Take<'_, 'a>,
) -> Result<(), Error> {
    let mut sink = Sink::new(targets, options);
    sink.take = Some(take);
    read_into(path, &mut sink)
}

fn read_into(path: &Path, sink: &mut Sink<'_, '_>) -> Result<(), Error> {
    let outcome = Input::open(path).and_then(|input| match input.format {
        Format::Csv { .. } => csv::read(input, sink).map(|skipped| sink.note(path, skipped)),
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
        .and_then(|sheet| write_sheet(path, sheet))
        .map_err(|problem| problem.in_file(path))
}

/// As [`write`], of the rows that `more` gives for `tables`, which are empty.
#[cfg(feature = "inspect")]
pub(crate) fn write_in_pages(
    path: &Path,
    tables: &[(&str, &RawTable)],
    more: sheet::More<'_>,
) -> Result<(), Error> {
    let more = Some((tables.iter().map(|&(name, _)| name).collect(), more));
    Sheet::of(tables)
        .and_then(|sheet| write_pages(path, &mut Pages { sheet, more }))
        .map_err(|problem| problem.in_file(path))
}

/// Finds out before a long job whether its result could be written to `path`.
#[cfg(feature = "inspect")]
pub(crate) fn check_output(path: &Path) -> Result<(), Error> {
    writer(path).and_then(|_| atomic::check(path)).map_err(|problem| problem.in_file(path))
}

/// Lets `fill` write a new file, which then takes the place of `path`.
#[cfg(feature = "stream")]
pub(crate) fn replace(
    path: &Path,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> Result<(), Error> {
    atomic::replace(path, fill).map_err(|problem| problem.in_file(path))
}

fn write_sheet(path: &Path, sheet: Sheet<'_>) -> Result<(), Problem> {
    if sheet.lists.is_some() && matches!(Format::named(path), Format::Csv { .. }) {
        return Err(Problem::new(
            "is the name of a CSV file, which holds no lists; use .parquet or .arrow",
        ));
    }
    write_pages(path, &mut Pages { sheet, more: None })
}

fn write_pages(path: &Path, pages: &mut Pages<'_, '_>) -> Result<(), Problem> {
    let write = writer(path)?;
    atomic::replace(path, |file| write(file, pages))
}

type Writer = Box<dyn Fn(&mut File, &mut Pages<'_, '_>) -> io::Result<()>>;

/// For the format that `path` asks for.
fn writer(path: &Path) -> Result<Writer, Problem> {
    Ok(match Format::named(path) {
        Format::Csv { separator, is_gzipped } => {
            Box::new(move |file, pages| csv::write(file, pages, separator, is_gzipped))
        }
        #[cfg(feature = "arrow")]
        Format::Arrow { is_stream } => {
            Box::new(move |file, pages| arrow::write_ipc(file, pages, is_stream))
        }
        #[cfg(feature = "parquet")]
        Format::Parquet => Box::new(parquet::write),
        other => return Err(other.cannot_write()),
    })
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
