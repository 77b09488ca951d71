//! The methods of [`Table`] and [`Lists`] that read and write files.

use std::path::Path;

use super::column_set::{ColumnSet, Pages};
use super::problem::Problem;
use super::sink::{Collection, Sink};
use super::{Destination, Need, ReadOptions};
use crate::record::{Leaf, Schema};
use crate::{Error, Layout, Lists, Record, Table};

impl<T: Record, L: Layout + Default> Table<T, L> {
    /// Reads a file, taking each field from the column of its name.
    ///
    /// | format | feature |
    /// |---|---|
    /// | CSV and TSV, plain or gzipped | `csv` |
    /// | Arrow files and streams | `arrow` |
    /// | Parquet | `parquet` |
    /// | ROOT's TTree and RNTuple: `file.root`, `file.root:folder/tree` or `file.root:DF_*/tree` | `root` |
    ///
    /// The format is found from the content. Other columns are ignored, and a field with
    /// `#[soa(default = ..)]` needs no column. Case does not matter, and `c[3]` may be called `c3`,
    /// `c_3` or `c.3`. If the fields' columns hold lists, each item makes a row; [`Lists::read_file`]
    /// keeps them apart. A null or an empty cell is `None` in an `Option`, and an error elsewhere.
    ///
    /// ```
    /// use soa_core::{Record, Soa, Table};
    ///
    /// #[derive(Clone, Copy, Debug, PartialEq, Record)]
    /// struct Hit { pos: [f32; 2], layer: u8 }
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("hits.csv");
    /// std::fs::write(&path, "Layer,detector,pos_0,pos_1\n3,ITS,0.5,-2\n")?;
    /// let hits = Table::<Hit, Soa>::read_file(&path)?;
    /// assert_eq!(hits.to_vec(), [Hit { pos: [0.5, -2.0], layer: 3 }]);
    ///
    /// hits.write_file(&path)?;
    /// assert_eq!(std::fs::read_to_string(&path)?, "pos0,pos1,layer\n0.5,-2.0,3\n");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::File`] if the file cannot be read, lacks a column, or has a row or a value that does
    /// not fit. [`Error::OutOfMemory`] if there is no room for the rows.
    pub fn read_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        let mut table = Self::try_with_layout(L::default())?;
        table.extend_from_file(path, &ReadOptions::new()).map(|()| table)
    }
}

impl<T: Record, L: Layout> Table<T, L> {
    /// Adds the rows of a file, as [`read_file`](Self::read_file) reads them.
    ///
    /// # Errors
    ///
    /// As [`read_file`](Self::read_file), or [`Error::Usage`] if `options` map a field that the
    /// record lacks. The table then has the rows that it had.
    pub fn extend_from_file(
        &mut self,
        path: impl AsRef<Path>,
        options: &ReadOptions,
    ) -> Result<(), Error> {
        fill(self, None, options, |sink| super::read_into(path.as_ref(), sink)).map(drop)
    }

    /// Writes the rows, with a column for each number in the record. The formats need the same
    /// features as for reading. `None` is written as a null or an empty cell.
    ///
    /// | `path` ends in | format |
    /// |---|---|
    /// | `.parquet` | Parquet |
    /// | `.arrow` or `.feather`; `.arrows` | an Arrow file; an Arrow stream |
    /// | `.root`; `.root:name` | an RNTuple called `Events`; one called `name` |
    /// | `.tsv`, or anything else | text with tabs, or else commas; gzipped if `.gz` follows |
    ///
    /// [`read_file`](Self::read_file) gives back the same bits, apart from a NaN's sign and payload in text.
    ///
    /// # Errors
    ///
    /// [`Error::File`] if the file cannot be written, or its name asks for a format that is not
    /// written, such as `.xlsx`. An existing file is then as it was.
    pub fn write_file(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        super::write(path.as_ref(), &[(Schema::of::<T>().table_name(), self.raw())])
    }
}

impl<T: Record, L: Layout + Default> Lists<T, L> {
    /// Reads a list from each row of a Parquet, Arrow or ROOT file. Needs the feature for that format.
    ///
    /// In the `collection` called `Muon`, the field `pt` comes from the list column `Muon_pt`, or from
    /// the member `pt` of the lists of structs `Muon`. With an empty name, it comes from `pt`.
    /// Lists of numbers come from the column that is called `collection`, such as `Muon_pt`.
    ///
    /// # Errors
    ///
    /// As [`Table::read_file`], or if the lists of one row differ in length.
    pub fn read_file(path: impl AsRef<Path>, collection: &str) -> Result<Self, Error> {
        let mut lists = Self::new();
        lists.extend_from_file(path, collection, &ReadOptions::new()).map(|()| lists)
    }
}

impl<T: Record, L: Layout> Lists<T, L> {
    /// Adds the lists of a file, as [`read_file`](Self::read_file) reads them. A mapping in `options`
    /// has the whole name of its column.
    ///
    /// # Errors
    ///
    /// As [`read_file`](Self::read_file). The lists are then as they were.
    pub fn extend_from_file(
        &mut self,
        path: impl AsRef<Path>,
        collection: &str,
        options: &ReadOptions,
    ) -> Result<(), Error> {
        self.extend_with(|items| {
            fill(items, Some(collection), options, |sink| super::read_into(path.as_ref(), sink))
        })
    }

    /// Writes a row for each list to a Parquet, Arrow or ROOT file, with list columns such as `Muon_pt`.
    ///
    /// # Errors
    ///
    /// As [`Table::write_file`].
    pub fn write_file(&self, path: impl AsRef<Path>, collection: &str) -> Result<(), Error> {
        let pages = self.column_set(collection).map(|set| Pages { set, more: None });
        super::write_pages(path.as_ref(), pages)
    }

    pub(super) fn column_set(&self, collection: &str) -> Result<ColumnSet<'_>, Problem> {
        ColumnSet::of_lists(collection, self.offsets(), self.items().raw())
    }
}

/// Lets `read` append to `table`. For a `collection`, it gives the length of each list.
pub(super) fn fill<T: Record, L: Layout>(
    table: &mut Table<T, L>,
    collection: Option<&str>,
    options: &ReadOptions,
    read: impl FnOnce(&mut Sink<'_, '_>) -> Result<(), Error>,
) -> Result<Vec<usize>, Error> {
    let schema = Schema::of::<T>();
    let needs = needs_of(schema, options)?;
    table.edit_raw(|table| {
        let mut destinations = [Destination::new(schema.table_name(), table, needs)];
        let mut sink = Sink::new(&mut destinations, options);
        sink.lists = collection.map(|name| Collection { name: name.trim(), lengths: Vec::new() });
        read(&mut sink)?;
        let lengths = sink.lists.take().map(|lists| lists.lengths);
        sink.commit();
        Ok(lengths.unwrap_or_default())
    })
}

/// What a table of a record needs of a file.
pub(crate) fn needs_of(schema: &Schema, options: &ReadOptions) -> Result<Vec<Need>, Error> {
    let need = |leaf: &Leaf| match leaf.default.is_some() || leaf.is_absent_by_default {
        true => Need::Optional,
        false => Need::Required,
    };
    let mut needs = Vec::from_iter(schema.leaves().iter().map(need));
    for rename in options.renames(&[(schema.table_name(), schema)])?.into_iter().flatten() {
        needs[rename.leaf] = Need::From(rename.column);
    }
    Ok(needs)
}
