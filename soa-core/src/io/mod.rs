//! Tables in files, by column name.
//!
//! A format's folder only turns bytes into named columns and back. What a name means, which
//! columns are wanted, how rows reach the tables and how a file is replaced is common to all.

#[cfg(any(feature = "arrow", feature = "root"))]
pub(crate) mod arrow;
mod column_set;
mod csv;
mod destination;
mod direct;
#[cfg(feature = "inspect")]
mod fingerprint;
mod format;
mod guard;
mod half_floats;
mod input;
mod limits;
mod location;
mod names;
mod numbers;
mod optional;
mod options;
mod output;
#[cfg(feature = "parquet")]
mod parquet;
mod problem;
#[cfg(feature = "root")]
mod root;
mod select;
mod selection;
mod sink;
mod skipped;
mod table;
mod tags;
#[cfg(test)]
mod tests;
mod value;

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use self::column_set::{ColumnSet, NextRows, Pages};
pub(crate) use self::destination::Destination;
pub use self::destination::Need;
pub use self::direct::{STDOUT, descriptor, has_no_folder, is_stream, open_stream};
#[cfg(feature = "inspect")]
pub(crate) use self::fingerprint::Fingerprint;
use self::format::Format;
use self::input::Input;
pub use self::limits::MemoryLimit;
pub use self::location::split_dataset;
use self::location::split_output;
pub use self::names::find_leaves;
pub use self::optional::parse_field;
pub use self::options::{ReadOptions, Rename};
use self::problem::Problem;
pub use self::selection::Selection;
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
/// Gives the bytes that the rows come from, if the format tells.
pub(crate) fn read_in_pieces<'a>(
    path: &Path,
    destinations: &mut [Destination<'a>],
    options: &ReadOptions,
    drain: sink::Drain<'_, 'a>,
) -> Result<Vec<Range<u64>>, Error> {
    let mut sink = Sink::new(destinations, options);
    sink.drain = Some(drain);
    read_into(path, &mut sink).map(|()| std::mem::take(&mut sink.sources))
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

/// A name such as `file.root:DF_1/tree` for each tree that a pattern such as `file.root:DF_*/tree`
/// matches, in the order in which they are read. Any other `path` stands for itself.
///
/// # Errors
///
/// [`Error::File`] if the pattern matches nothing, or trees that differ.
pub fn expand(path: &Path) -> Result<Vec<PathBuf>, Error> {
    #[cfg(feature = "root")]
    if split_dataset(path).1.is_some_and(root::is_pattern) && !is_stream(path) {
        return Input::open(path).and_then(root::expand).map_err(|problem| problem.in_file(path));
    }
    Ok(vec![path.to_owned()])
}

/// Writes named `tables` side by side. A name goes before the columns that several tables have.
///
/// # Errors
///
/// As [`Table::write_file`](crate::Table::write_file), or if the tables differ in length.
pub fn write(path: &Path, tables: &[(&str, &RawTable)]) -> Result<(), Error> {
    write_pages(path, ColumnSet::of(tables).map(|set| Pages { set, more: None }))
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
    let checked: NextRows<'_> = &mut |rows| {
        let page = more(rows)?;
        let is_alike = page.iter().map(RawTable::schema).eq(tables.iter().map(|(_, t)| t.schema()));
        if !is_alike || page.iter().any(|table| table.len() != page[0].len()) {
            let reason = "a page needs a table of each record, all of one length".into();
            return Err(Error::Usage { reason });
        }
        Ok(page)
    };
    let more = Some((tables.iter().map(|&(name, _)| name).collect(), checked));
    write_pages(path, ColumnSet::of(tables).map(|set| Pages { set, more }))
}

/// Gives the error that [`write()`] would give before it writes, so that a long job can fail early.
pub fn check_writable(path: &Path) -> Result<(), Error> {
    writer(path)
        .and_then(|_| output::start(split_output(path).0))
        .map(drop)
        .map_err(|problem| problem.in_file(path))
}

/// Lets `fill` write a new file, which then takes the place of `path`.
pub(crate) fn replace(
    path: &Path,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> Result<(), Error> {
    output::replace(path, fill).map_err(|problem| problem.in_file(path))
}

/// `pages` is an error if the tables make no columns.
fn write_pages(path: &Path, pages: Result<Pages<'_, '_>, Problem>) -> Result<(), Error> {
    let written = pages.and_then(|mut pages| {
        let (file, _) = split_output(path);
        if pages.set.lists.is_some() && matches!(Format::named(file), Format::Csv { .. }) {
            return Err(Problem::new(
                "is the name of a CSV file, which holds no lists; use .parquet, .arrow or .root",
            ));
        }
        let write = writer(path)?;
        output::replace(file, |file| write(file, &mut pages))
    });
    written.map_err(|problem| problem.in_file(path))
}

type Writer = Box<dyn Fn(&mut File, &mut Pages<'_, '_>) -> io::Result<()>>;

/// For the format that `path` asks for.
fn writer(path: &Path) -> Result<Writer, Problem> {
    Ok(match Format::named(split_output(path).0) {
        Format::Csv { separator, is_gzipped } => {
            Box::new(move |file, pages| csv::write(file, pages, separator, is_gzipped))
        }
        #[cfg(feature = "arrow")]
        Format::Arrow { is_stream } => {
            Box::new(move |file, pages| arrow::write_ipc(file, pages, is_stream))
        }
        #[cfg(feature = "parquet")]
        Format::Parquet => Box::new(parquet::write),
        #[cfg(feature = "root")]
        Format::Root => {
            let (name, is_stream) = (root::name_of_output(split_output(path).1)?, is_stream(path));
            Box::new(move |file, pages| root::write(file, pages, &name, is_stream))
        }
        other => return Err(other.cannot_write()),
    })
}

/// The bits that `text` would give `leaf` in a CSV file, or why it would give none.
pub fn parse_leaf(text: &str, leaf: &Leaf) -> Result<u64, String> {
    value::parse(text, leaf).map_err(|refusal| refusal.explain(text, leaf))
}
