//! The methods of [`Table`] that read and write files.

use std::path::Path;

use super::{Need, Target};
use crate::record::{Leaf, Schema};
use crate::table::RawTable;
use crate::{Error, Layout, Record, Table};

impl<T: Record, L: Layout + Default> Table<T, L> {
    /// Reads a CSV file, taking each field from the column of its name. Needs the feature `csv`.
    ///
    /// Other columns are ignored, and a field with `#[soa(default = ..)]` needs no column. Case does
    /// not matter, and `c[3]` may be called `c3`, `c_3` or `c.3`. The separator, the encoding, the
    /// decimal mark and the header's line are found from the file.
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
        let (schema, layout) = (Schema::of::<T>(), L::default());
        let mut table = RawTable::with_capacity(schema, layout.to_any(), 0)?;
        let need = |leaf: &Leaf| leaf.default.map_or(Need::Required, |_| Need::Optional);
        let needs = schema.leaves().iter().map(need).collect();
        super::read(
            path.as_ref(),
            &mut [Target { name: schema.name(), table: &mut table, needs }],
        )?;
        Ok(Self::from_raw(table, layout))
    }
}

impl<T: Record, L: Layout> Table<T, L> {
    /// Writes the rows as CSV, or with tabs if `path` ends in `.tsv`. Needs the feature `csv`.
    ///
    /// [`read_file`](Self::read_file) gives back the same bits, apart from a NaN's sign and payload.
    ///
    /// # Errors
    ///
    /// [`Error::File`] if the file cannot be written, or its name asks for another format, such as
    /// `.parquet`. An existing file is then as it was.
    pub fn write_file(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        super::write(path.as_ref(), &[(Schema::of::<T>().name(), self.raw())])
    }
}
