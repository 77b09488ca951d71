//! What the module `arrow60` offers.

use std::path::Path;

use arrow_array::RecordBatch;

use super::BatchAppender;
use crate::io::column_set::ColumnSet;
use crate::io::problem::Problem;
use crate::io::sink::Sink;
use crate::io::table::fill;
use crate::{Error, Layout, Lists, ReadOptions, Record, Schema, Table};

/// The rows as a batch, with the columns that [`Table::write_file`] writes.
///
/// # Errors
///
/// [`Error::Usage`] if the record has no fields.
pub fn to_batch<T: Record, L: Layout>(table: &Table<T, L>) -> Result<RecordBatch, Error> {
    whole(ColumnSet::of(&[(Schema::of::<T>().table_name(), table.raw())]))
}

/// The lists as a batch, with the columns that [`Lists::write_file`] writes.
///
/// # Errors
///
/// As [`to_batch`].
pub fn lists_to_batch<T: Record, L: Layout>(
    lists: &Lists<T, L>,
    collection: &str,
) -> Result<RecordBatch, Error> {
    whole(lists.column_set(collection))
}

/// The rows of a batch, as [`Table::read_file`] takes them from a file.
///
/// # Errors
///
/// [`Error::Usage`] if a column is missing, or a value does not fit its field.
pub fn from_batch<T: Record, L: Layout + Default>(
    batch: &RecordBatch,
) -> Result<Table<T, L>, Error> {
    let mut table = Table::try_with_layout(L::default())?;
    extend(&mut table, batch, &ReadOptions::new()).map(|()| table)
}

/// Adds the rows of a batch.
///
/// # Errors
///
/// As [`from_batch`]. The table then has the rows that it had.
pub fn extend<T: Record, L: Layout>(
    table: &mut Table<T, L>,
    batch: &RecordBatch,
    options: &ReadOptions,
) -> Result<(), Error> {
    fill(table, None, options, |sink| read(batch, sink)).map(drop)
}

/// Adds a list for each row of a batch, as [`Lists::read_file`] takes them from a file.
///
/// # Errors
///
/// As [`from_batch`]. The lists are then as they were.
pub fn extend_lists<T: Record, L: Layout>(
    lists: &mut Lists<T, L>,
    batch: &RecordBatch,
    collection: &str,
    options: &ReadOptions,
) -> Result<(), Error> {
    lists.extend_with(|items| fill(items, Some(collection), options, |sink| read(batch, sink)))
}

fn whole(set: Result<ColumnSet<'_>, Problem>) -> Result<RecordBatch, Error> {
    let set = set.map_err(in_batch)?;
    Ok(set.batch(0..set.rows()))
}

fn read(batch: &RecordBatch, sink: &mut Sink<'_, '_>) -> Result<(), Error> {
    let mut appender = BatchAppender::new(batch.schema().fields(), sink).map_err(in_batch)?;
    let arrays = Vec::from_iter(appender.roots().iter().map(|&root| batch.column(root).clone()));
    // It is in memory already, so there is no size to limit.
    appender.push(&arrays, batch.num_rows(), u64::MAX, sink).map_err(in_batch)
}

fn in_batch(problem: Problem) -> Error {
    match problem.in_file(Path::new("the record batch")) {
        error @ Error::File { .. } => Error::Usage { reason: error.to_string() },
        other => other,
    }
}
