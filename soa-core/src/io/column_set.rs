//! Tables as named columns, on their way to a file.

use std::io;
use std::ops::Range;

use super::names::Names;
use super::optional::implied_flags;
use super::problem::Problem;
use crate::table::RawTable;
use crate::{Error, Offsets, Schema, Table};

/// There is at least one column, and all are of one length.
pub(super) struct ColumnSet<'a> {
    pub columns: Vec<Column<'a>>,
    /// Present if a row of the file has a list of the columns' rows.
    pub lists: Option<&'a Table<Offsets>>,
}

impl<'a> ColumnSet<'a> {
    pub(super) fn of(tables: &[(&str, &'a RawTable)]) -> Result<Self, Problem> {
        Ok(Self { columns: all_columns(tables)?, lists: None })
    }

    /// A list column for each leaf of `items`, whose name starts with `collection`.
    pub(super) fn of_lists(
        collection: &str,
        offsets: &'a Table<Offsets>,
        items: &'a RawTable,
    ) -> Result<Self, Problem> {
        let mut columns = all_columns(&[(items.schema().table_name(), items)])?;
        for column in columns.iter_mut().filter(|_| !collection.is_empty()) {
            column.name = match column.name.strip_prefix(Schema::NAMELESS) {
                Some(index) if items.schema().is_nameless() => format!("{collection}{index}"),
                _ => format!("{collection}_{}", column.name),
            };
        }
        Ok(Self { columns, lists: Some(offsets) })
    }

    /// The rows of the file.
    pub(super) fn rows(&self) -> usize {
        self.lists.map_or(self.columns[0].table.len(), |lists| lists.len())
    }

    /// The rows of the columns that these `rows` of the file have. If they are lists, also the
    /// boundaries of those, from 0.
    pub(super) fn items(&self, rows: Range<usize>) -> (Range<usize>, Option<Vec<u64>>) {
        let Some(lists) = self.lists else { return (rows, None) };
        let start = rows.clone().next().map_or(0, |first| lists.read(first).start);
        let ends = rows.map(|row| u64::from(lists.read(row).end - start));
        let offsets = Vec::from_iter([0].into_iter().chain(ends));
        (start as usize..start as usize + offsets[offsets.len() - 1] as usize, Some(offsets))
    }
}

/// Gives the next so many rows of each table, or all that are left.
pub(crate) type NextRows<'a> = &'a mut dyn FnMut(usize) -> Result<Vec<RawTable>, Error>;

/// The rows of a file, a page at a time. A page is as long whether or not all rows are there at
/// once, so that makes no difference to the file's bytes.
pub(super) struct Pages<'a, 'm> {
    /// It has the columns, and all rows unless there are `more`.
    pub set: ColumnSet<'a>,
    /// The names of the tables, and their rows.
    pub more: Option<(Vec<&'a str>, NextRows<'m>)>,
}

impl Pages<'_, '_> {
    /// About this many values make a page.
    pub(super) const VALUES: usize = 1 << 19;

    /// An error of [`NextRows`] comes back inside an `io::Error`.
    pub(super) fn for_each(
        &mut self,
        mut write: impl FnMut(&ColumnSet<'_>, Range<usize>) -> io::Result<()>,
    ) -> io::Result<()> {
        let (rows, columns) = (self.set.rows(), &self.set.columns);
        let items = columns[0].table.len().div_ceil(rows.max(1)).max(1);
        let step = Self::VALUES.div_ceil(columns.len() * items);
        let Some((names, more)) = &mut self.more else {
            let mut pages = (0..rows).step_by(step).map(|first| first..rows.min(first + step));
            return pages.try_for_each(|page| write(&self.set, page));
        };
        loop {
            let tables = more(step).map_err(io::Error::other)?;
            let set = ColumnSet::of(&Vec::from_iter(names.iter().copied().zip(&tables)));
            match set.expect("it is like the first") {
                set if set.rows() == 0 => return Ok(()),
                set => write(&set, 0..set.rows())?,
            }
        }
    }
}

/// A leaf of a table, and the name that it is written under.
pub(super) struct Column<'a> {
    pub name: String,
    pub table: &'a RawTable,
    pub leaf: usize,
    /// Whether the leaf can be absent.
    pub is_nullable: bool,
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
        let is_implied = implied_flags(table.schema());
        for leaf in (0..is_implied.len()).filter(|&leaf| !is_implied[leaf]) {
            let clash =
                || Problem::new(format!("the columns of `{name}` have no names of their own"));
            columns.push(Column {
                name: names.column_name(index, leaf).ok_or_else(clash)?,
                table,
                leaf,
                is_nullable: table.schema().leaves()[leaf].present_if.is_some(),
            });
        }
    }
    if columns.is_empty() {
        return Err(Problem::new("there are no fields to write"));
    }
    Ok(columns)
}
