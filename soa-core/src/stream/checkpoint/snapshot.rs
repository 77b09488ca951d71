//! What one rank saves at one step.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use crate::error::bad_file;
use crate::kernel::accumulators::wanted_rows;
use crate::stream::description::{compare, describe};
use crate::table::RawTable;
use crate::{AnyLayout, Error, Layout, Record, Schema, Table, Total};

/// The kind of what is no [`Total`].
const TABLE: &str = "table";

/// Named tables, totals and positions, for [`Checkpoints`](super::Checkpoints). It holds a copy of each.
#[derive(Clone, Default)]
pub struct Snapshot {
    pub(super) positions: BTreeMap<String, u64>,
    pub(super) tables: BTreeMap<String, Packed>,
    /// The file that it came from.
    pub(super) origin: Option<PathBuf>,
}

#[derive(Clone)]
pub(super) struct Packed {
    /// The rows alone do not tell a minimum from a maximum, or a sum from a histogram of one bin.
    pub kind: String,
    pub description: String,
    pub rows: u64,
    pub bytes: Vec<u8>,
}

impl Snapshot {
    /// An empty one.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds or replaces a number, such as how many batches or rows of a source are done.
    pub fn set_position(&mut self, name: &str, position: u64) -> &mut Self {
        self.positions.insert(name.into(), position);
        self
    }

    /// Adds or replaces a table. Its layout is not kept.
    pub fn set_table<T: Record, L: Layout>(
        &mut self,
        name: &str,
        table: &Table<T, L>,
    ) -> &mut Self {
        self.set_raw(name, table.raw())
    }

    /// Adds or replaces a sum, a minimum, a maximum or a histogram. They share their names with the tables.
    ///
    /// # Panics
    ///
    /// If there is no memory for a copy.
    pub fn set_total<T: Total>(&mut self, name: &str, total: &T) -> &mut Self {
        let rows = RawTable::from_slice(total.rows(), AnyLayout::Aos).expect("a total is small");
        self.pack(name, T::KIND.name(), &rows)
    }

    /// The position of this name.
    ///
    /// # Errors
    ///
    /// If there is none.
    pub fn position(&self, name: &str) -> Result<u64, Error> {
        self.positions
            .get(name)
            .copied()
            .ok_or_else(|| self.lacks("position", name, self.positions.keys()))
    }

    /// The table of this name, in any layout.
    ///
    /// # Errors
    ///
    /// If there is none, if it is a total, or if it was saved with other fields than `T` has, which
    /// are then named.
    pub fn table<T: Record, L: Layout + Default>(&self, name: &str) -> Result<Table<T, L>, Error> {
        self.table_with_layout(name, L::default())
    }

    /// As [`table`](Self::table), for a layout with run-time settings.
    ///
    /// # Errors
    ///
    /// As [`table`](Self::table), or if the layout does not suit the record.
    pub fn table_with_layout<T: Record, L: Layout>(
        &self,
        name: &str,
        layout: L,
    ) -> Result<Table<T, L>, Error> {
        Ok(Table::from_raw(self.raw(name, Schema::of::<T>(), layout.to_any())?, layout))
    }

    /// The total of this name.
    ///
    /// # Errors
    ///
    /// If there is none, or if it was saved as another kind of total, as a table, or with another
    /// type of number.
    pub fn total<T: Total>(&self, name: &str) -> Result<T, Error> {
        let rows = self.unpack(name, T::KIND.name(), Schema::of::<T::Row>(), AnyLayout::Aos)?;
        if let Some(wanted) = wanted_rows(T::KIND, rows.len()) {
            return Err(self.error(format!("`{name}` has {} values, and not {wanted}", rows.len())));
        }
        Ok(T::from_rows(rows.to_vec()))
    }

    pub(crate) fn set_raw(&mut self, name: &str, table: &RawTable) -> &mut Self {
        self.pack(name, TABLE, table)
    }

    pub(crate) fn raw(
        &self,
        name: &str,
        schema: &'static Schema,
        layout: AnyLayout,
    ) -> Result<RawTable, Error> {
        self.unpack(name, TABLE, schema, layout)
    }

    fn pack(&mut self, name: &str, kind: &str, table: &RawTable) -> &mut Self {
        let (description, rows) = (describe(table.schema()), table.len() as u64);
        let mut bytes = Vec::new();
        table.pack(0..table.len(), &mut bytes);
        self.tables.insert(name.into(), Packed { kind: kind.into(), description, rows, bytes });
        self
    }

    fn unpack(
        &self,
        name: &str,
        kind: &str,
        schema: &'static Schema,
        layout: AnyLayout,
    ) -> Result<RawTable, Error> {
        let packed =
            self.tables.get(name).ok_or_else(|| self.lacks(kind, name, self.tables.keys()))?;
        if packed.kind != kind {
            let saved = &packed.kind;
            return Err(self.error(format!(
                "`{name}` was saved as a {saved}, and not as a {kind}; load it as a {saved}"
            )));
        }
        let refuse = |reason: String| self.error(format!("the {kind} `{name}` {reason}"));
        compare(&packed.description, schema).map_err(refuse)?;
        if packed.rows.checked_mul(schema.packed_size() as u64) != Some(packed.bytes.len() as u64) {
            return Err(refuse("is damaged".into()));
        }
        let mut table = RawTable::with_capacity(schema, layout, packed.rows as usize)?;
        table.unpack(packed.rows as usize, &packed.bytes, |reason| {
            refuse(format!("is damaged: {reason}"))
        })?;
        Ok(table)
    }

    fn lacks<'a>(&self, kind: &str, name: &str, known: impl Iterator<Item = &'a String>) -> Error {
        self.error(format!("there is no {kind} `{name}`, only {:?}", Vec::from_iter(known)))
    }

    fn error(&self, reason: String) -> Error {
        match &self.origin {
            Some(path) => bad_file(path, reason),
            None => Error::Usage { reason },
        }
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot")
            .field("positions", &self.positions)
            .field("tables", &self.tables.keys())
            .finish()
    }
}
