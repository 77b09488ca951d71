//! Tables in files, by column name.
//!
//! A format's folder only turns bytes into named columns and back. What a name means, which
//! columns are wanted, how rows reach the tables and how a file is replaced is common to all.

#[cfg(feature = "arrow")]
pub(crate) mod arrow;
mod column_set;
mod csv;
mod destination;
mod direct;
mod format;
mod guard;
mod input;
mod limits;
mod names;
mod numbers;
mod options;
mod output;
#[cfg(feature = "parquet")]
mod parquet;
mod problem;
#[cfg(feature = "root")]
mod root;
mod select;
mod sink;
mod skipped;
mod table;
#[cfg(test)]
mod tests;
mod value;

use std::fs::File;
use std::io;
use std::path::Path;

use self::column_set::{ColumnSet, Pages};
pub(crate) use self::destination::Destination;
pub use self::destination::Need;
pub use self::direct::{STDOUT, descriptor, has_no_folder, is_stream, open_stream};
use self::format::Format;
use self::input::Input;
pub use self::limits::MemoryLimit;
pub use self::names::find_leaves;
pub use self::options::{ReadOptions, Rename};
use self::problem::Problem;
use self::sink::Sink;
pub use self::skipped::{SkipLog, Skipped};
pub(crate) use self::table::needs_of;
use crate::Error;
use crate::record::Leaf;
use crate::table::RawTable;

/// Appends the file's rows to every destination and counts them. After an error none has been added.
///
/// The names in `options` are left to the caller, which puts them in the destinations' needs.
pub(crate) fn read(
    path: &Path,
    destinations: &mut [Destination<'_>],
    options: &ReadOptions,
) -> Result<usize, Error> {
    let mut sink = Sink::new(destinations, options);
    read_into(path, &mut sink).map(|()| sink.commit())
}

/// As [`read`], but `drain` is called after each piece of the file, and empties the destinations.
pub(crate) fn read_in_pieces<'a>(
    path: &Path,
    destinations: &mut [Destination<'a>],
    options: &ReadOptions,
    drain: sink::Drain<'_, 'a>,
) -> Result<(), Error> {
    let mut sink = Sink::new(destinations, options);
    sink.drain = Some(drain);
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
    ColumnSet::of(tables)
        .and_then(|set| write_columns(path, set))
        .map_err(|problem| problem.in_file(path))
}

/// As [`write`], of the rows that `more` gives for `tables`, which are empty.
pub(crate) fn write_in_pages(
    path: &Path,
    tables: &[(&str, &RawTable)],
    more: column_set::NextRows<'_>,
) -> Result<(), Error> {
    let more = Some((tables.iter().map(|&(name, _)| name).collect(), more));
    ColumnSet::of(tables)
        .and_then(|set| write_pages(path, &mut Pages { set, more }))
        .map_err(|problem| problem.in_file(path))
}

/// Finds out before a long job whether its result could be written to `path`.
pub(crate) fn check_output(path: &Path) -> Result<(), Error> {
    writer(path).and_then(|_| output::check(path)).map_err(|problem| problem.in_file(path))
}

/// Lets `fill` write a new file, which then takes the place of `path`.
pub(crate) fn replace(
    path: &Path,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> Result<(), Error> {
    output::replace(path, fill).map_err(|problem| problem.in_file(path))
}

fn write_columns(path: &Path, set: ColumnSet<'_>) -> Result<(), Problem> {
    if set.lists.is_some() && matches!(Format::named(path), Format::Csv { .. }) {
        return Err(Problem::new(
            "is the name of a CSV file, which holds no lists; use .parquet or .arrow",
        ));
    }
    write_pages(path, &mut Pages { set, more: None })
}

fn write_pages(path: &Path, pages: &mut Pages<'_, '_>) -> Result<(), Problem> {
    let write = writer(path)?;
    output::replace(path, |file| write(file, pages))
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
pub(crate) fn parse_leaf(text: &str, leaf: &Leaf) -> Result<u64, String> {
    value::parse(text, leaf).map_err(|refusal| refusal.explain(text, leaf))
}
