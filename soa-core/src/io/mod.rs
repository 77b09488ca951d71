//! Tables in files, by column name.
//!
//! A format's folder only turns bytes into named columns and back. What a name means, which
//! columns are wanted, how rows reach the tables and how a file is replaced is common to all.

mod atomic;
mod csv;
mod format;
mod names;
mod problem;
mod select;
mod sink;
mod table;
#[cfg(test)]
mod tests;
mod value;

use std::path::Path;

use crate::Error;
use crate::record::{Leaf, Schema};
use crate::table::RawTable;
use format::Format;
use names::Names;
use sink::Sink;

/// Whether a leaf is read from a file. One that is not keeps its `#[soa(default)]`, or is blank.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    /// The file must have a column for it.
    Required,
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
pub(crate) fn read(path: &Path, targets: &mut [Target<'_>]) -> Result<usize, Error> {
    let mut sink = Sink::new(targets);
    let outcome = format::open(path).and_then(|input| match input.format {
        Format::Csv | Format::Tsv => csv::read(input, &mut sink),
        Format::Other(what) => Err(format::cannot_read(what)),
    });
    outcome.map(|()| sink.commit()).map_err(|problem| problem.in_file(path))
}

/// Writes tables of one length side by side. After an error an existing file is as it was.
pub(crate) fn write(path: &Path, tables: &[(&str, &RawTable)]) -> Result<(), Error> {
    let outcome = select::all_columns(tables).and_then(|columns| match Format::named(path) {
        Format::Csv => atomic::replace(path, |file| csv::write(file, &columns, b',')),
        Format::Tsv => atomic::replace(path, |file| csv::write(file, &columns, b'\t')),
        Format::Other(what) => Err(format::cannot_write(what)),
    });
    outcome.map_err(|problem| problem.in_file(path))
}

/// The bits that `text` gives `leaf`, or why it gives none.
pub(crate) fn parse_leaf(text: &str, leaf: &Leaf) -> Result<u64, String> {
    value::parse(text, leaf).map_err(|refusal| refusal.explain(text, leaf))
}

/// Each (table, leaf) that a column called `name` would fill. None if it is unknown or ambiguous.
pub(crate) fn find_leaves(name: &str, tables: &[(&str, &Schema)]) -> Vec<(usize, usize)> {
    Names::new(tables).find(name).iter().map(|found| (found.table, found.leaf)).collect()
}
