//! How to read a file whose names or size are out of the ordinary.

use super::optional::implied_flags;
use super::problem::listed;
use super::{MemoryLimit, Selection, SkipLog, find_leaves};
use crate::{Error, Schema};

/// Settings for reading a file. Needs the feature `csv`.
///
/// ```
/// use soa_core::{ReadOptions, Record, Table};
///
/// #[derive(Clone, Copy, Record)]
/// struct Track { q_over_p: f32 }
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("tracks.csv");
/// std::fs::write(&path, "d0,q/p\n0.1,-2.5\n")?;
/// let mut tracks = Table::<Track>::new();
/// tracks.extend_from_file(&path, &ReadOptions::new().map("q_over_p", "q/p"))?;
/// assert_eq!(tracks.columns().q_over_p, [-2.5]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ReadOptions {
    renames: Vec<(String, String)>,
    pub(super) max_decoded: Option<u64>,
    pub(super) memory_limit: Option<MemoryLimit>,
    pub(crate) skip_log: Option<SkipLog>,
    /// A format may pass over the other rows.
    pub(crate) selection: Selection,
}

/// A leaf that is read from a column of another name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rename {
    /// The index of its table.
    pub table: usize,
    /// Its own index.
    pub leaf: usize,
    /// The name in the file.
    pub column: String,
}

impl ReadOptions {
    /// Each field comes from the column of its name.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes `field` from `column`. It may also be an array or a nested record: with
    /// `map("c", "cov")`, `c[3]` comes from `cov3`.
    #[must_use]
    pub fn map(mut self, field: impl Into<String>, column: impl Into<String>) -> Self {
        self.renames.push((field.into(), column.into()));
        self
    }

    /// Lets a compressed file decode to this many bytes, in place of 256 MiB plus 200 times its size.
    #[must_use]
    pub fn max_decoded(mut self, bytes: u64) -> Self {
        self.max_decoded = Some(bytes);
        self
    }

    /// Refuses a file with [`Error::OutOfMemory`] as soon as it is known to need more than `limit`.
    /// Needs the feature `inspect`.
    #[cfg(feature = "inspect")]
    #[must_use]
    pub fn within(self, limit: MemoryLimit) -> Self {
        Self { memory_limit: Some(limit), ..self }
    }

    /// Has the lines that are skipped counted in `log`. Needs the feature `inspect`.
    #[cfg(feature = "inspect")]
    #[must_use]
    pub fn skip_log(self, log: SkipLog) -> Self {
        Self { skip_log: Some(log), ..self }
    }

    /// For each [`map`](Self::map), the leaves of `tables` that it is for.
    pub(crate) fn renames(&self, tables: &[(&str, &Schema)]) -> Result<Vec<Vec<Rename>>, Error> {
        let paths = tables.iter().enumerate().flat_map(|(table, (name, schema))| {
            schema.leaves().iter().enumerate().map(move |(index, leaf)| {
                (table, index, [leaf.path().to_owned(), leaf.path_from(name)])
            })
        });
        let is_implied = Vec::from_iter(tables.iter().map(|(_, schema)| implied_flags(schema)));
        let resolve = |(field, column): &(String, String)| {
            let whole = find_leaves(field, tables).into_iter();
            let mut found = Vec::from_iter(whole.map(|(table, leaf)| Rename {
                table,
                leaf,
                column: column.clone(),
            }));
            let parts = paths.clone().filter(|&(table, leaf, _)| !is_implied[table][leaf]);
            let parts = parts.filter_map(|(table, leaf, spellings)| {
                let mut rests = spellings.iter().filter_map(|path| path.strip_prefix(field.trim()));
                let rest =
                    rests.find(|rest| rest.starts_with(['.', '[']) && !field.trim().is_empty())?;
                Some(Rename { table, leaf, column: format!("{}{rest}", column.trim()) })
            });
            if found.is_empty() {
                found.extend(parts);
            }
            if found.is_empty() {
                let known = listed(paths.clone().map(|(.., [_, qualified])| qualified), 40);
                let reason = format!(
                    "cannot map `{field}`, which is not the name of one field; use one of {known}"
                );
                return Err(Error::Usage { reason });
            }
            Ok(found)
        };
        self.renames.iter().map(resolve).collect()
    }
}
