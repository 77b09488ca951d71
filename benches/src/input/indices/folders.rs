//! Trees in the folders of a ROOT file. Each counts as a file, since indices may count within a
//! folder, as they do in ALICE's AO2D.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::Path;

use soa_core::Error;
use soa_core::raw::files::{expand, split_dataset};

use crate::errors::usage;
use crate::input::Sources;
use crate::input::shift::Reference;

impl Sources<'_, '_> {
    /// Replaces each pattern by the trees that it matches, if one table could index another.
    pub(super) fn expand_patterns(&mut self) -> Result<(), Error> {
        if self.groups.len() > 1 {
            for (_, paths) in &mut self.groups {
                let trees: Vec<_> =
                    paths.iter().map(|path| expand(path)).collect::<Result<_, _>>()?;
                *paths = trees.into_iter().flatten().map(Cow::Owned).collect();
            }
        }
        Ok(())
    }

    /// Whether `table` comes from a folder that is only one of those that another table comes from.
    pub(super) fn is_one_of_folders(&self, table: usize) -> bool {
        let own = self.paths(table);
        self.groups.iter().any(|(_, other)| other.len() > own.len() && share_a_folder(own, other))
    }

    /// Refuses an index and its table if they come from the same folders only in part.
    pub(super) fn check_folders(&self, reference: &Reference) -> Result<(), Error> {
        let (holders, tables) = (self.paths(reference.holder), self.paths(reference.table));
        if !share_a_folder(holders, tables) || folders(holders).eq(folders(tables)) {
            return Ok(());
        }
        let reason = format!(
            "`{}` is an index into `{}`, and the two do not come from the same folders in the same \
             order. If it counts within each folder, give both the same ones and --indices \
             per-file; if it counts from the table's first row, give --indices across-files",
            reference.name,
            self.workload.parameters()[reference.table].name
        );
        Err(usage(self.workload, reason))
    }
}

/// For each tree that is in a folder, its file and that folder.
fn folders<'p>(paths: &'p [Cow<'_, Path>]) -> impl Iterator<Item = Option<(&'p Path, &'p str)>> {
    paths.iter().map(|path| {
        let (file, dataset) = split_dataset(path);
        Some((file, dataset?.trim_start_matches('/').rsplit_once('/')?.0))
    })
}

fn share_a_folder(some: &[Cow<'_, Path>], others: &[Cow<'_, Path>]) -> bool {
    let known: HashSet<_> = folders(some).flatten().collect();
    folders(others).flatten().any(|folder| known.contains(&folder))
}
