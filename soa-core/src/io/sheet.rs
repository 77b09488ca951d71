//! Tables as named columns, on their way to a file.

use super::names::Names;
use super::problem::Problem;
use crate::table::RawTable;
use crate::{Offsets, Table};

/// There is at least one column, and all are of one length.
pub(super) struct Sheet<'a> {
    pub columns: Vec<Column<'a>>,
    /// Present if a row of the file has a list of the columns' rows.
    pub lists: Option<&'a Table<Offsets>>,
}

impl<'a> Sheet<'a> {
    pub(super) fn of(tables: &[(&str, &'a RawTable)]) -> Result<Self, Problem> {
        Ok(Self { columns: all_columns(tables)?, lists: None })
    }

    /// A list column for each leaf of `items`, whose name starts with `collection`.
    pub(super) fn of_lists(
        collection: &str,
        offsets: &'a Table<Offsets>,
        items: &'a RawTable,
    ) -> Result<Self, Problem> {
        let mut columns = all_columns(&[(items.schema().name(), items)])?;
        for column in columns.iter_mut().filter(|_| !collection.is_empty()) {
            column.name = format!("{collection}_{}", column.name);
        }
        Ok(Self { columns, lists: Some(offsets) })
    }
}

/// A leaf of a table, and the name that it is written under.
pub(super) struct Column<'a> {
    pub name: String,
    pub table: &'a RawTable,
    pub leaf: usize,
}

/// The columns of `tables` side by side.
fn all_columns<'a>(tables: &[(&str, &'a RawTable)]) -> Result<Vec<Column<'a>>, Problem> {
    let schemas: Vec<_> = tables.iter().map(|&(name, table)| (name, table.schema())).collect();
    let (names, mut columns) = (Names::new(&schemas), Vec::new());
    for (index, &(name, table)) in tables.iter().enumerate() {
        let (first, rows) = (tables[0].0, tables[0].1.len());
        if table.len() != rows {
            return Err(Problem::new(format!(
                "`{first}` has {rows} rows and `{name}` has {}, so they cannot share a file",
                table.len()
            )));
        }
        for leaf in 0..table.schema().leaves().len() {
            let clash =
                || Problem::new(format!("the columns of `{name}` have no names of their own"));
            columns.push(Column {
                name: names.column_name(index, leaf).ok_or_else(clash)?,
                table,
                leaf,
            });
        }
    }
    if columns.is_empty() {
        return Err(Problem::new("there are no fields to write"));
    }
    Ok(columns)
}
