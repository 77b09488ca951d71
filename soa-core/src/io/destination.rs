//! A table that a read fills, and what it needs of the file.

use crate::table::RawTable;

/// Whether a leaf is read from a file. One that is not keeps its `#[soa(default)]`, or is blank.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Need {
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
pub(crate) struct Destination<'a> {
    /// The kernel parameter, which qualifies clashing names.
    pub name: &'a str,
    pub table: &'a mut RawTable,
    /// One for each leaf.
    pub needs: Vec<Need>,
    /// For each leaf that is mapped to the start or end of lists, the items that those have had.
    pub(super) items_read: Vec<usize>,
    /// Whether it has rows from an earlier read, whose items `items_read` lacks.
    pub(super) had_rows: bool,
    /// The rows that all files so far have given it, or that have been passed over.
    pub rows_seen: u64,
}

impl<'a> Destination<'a> {
    pub(crate) fn new(name: &'a str, table: &'a mut RawTable, needs: Vec<Need>) -> Self {
        assert_eq!(needs.len(), table.schema().leaves().len());
        let (items_read, had_rows) = (vec![0; needs.len()], !table.is_empty());
        Self { name, table, needs, items_read, had_rows, rows_seen: 0 }
    }

    /// Whether the leaf has been read as the start or end of lists, which count on through all files.
    pub(crate) fn counts_on(&self, leaf: usize) -> bool {
        self.items_read[leaf] > 0
    }
}
