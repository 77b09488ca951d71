//! Type-erased tables in files, by column name. [`FileReader`] reads them.

pub use crate::io::{
    MemoryLimit, Need, Rename, Selection, SkipLog, Skipped, check_writable, expand, find_leaves,
    parse_field, parse_leaf, split_dataset, write, write_in_pages,
};
pub use crate::stream::reader::{FileReader, Origin, Piece};
pub use crate::stream::survey::Survey;
use crate::{Error, ReadOptions, Schema};

/// For each [`map`](ReadOptions::map) of `options`, the leaves of these named `tables` that it is for.
///
/// # Errors
///
/// [`Error::Usage`] if one is for none.
pub fn renames(
    options: &ReadOptions,
    tables: &[(&str, &Schema)],
) -> Result<Vec<Vec<Rename>>, Error> {
    options.renames(tables)
}
