//! Hooks for tests that check a kernel on the rows of a file. The crate's stability promise does not cover them.

use std::path::{Path, PathBuf};

use soa_core::raw::{Input, Output};
use soa_core::workload::Workload;
use soa_core::{Error, ReadOptions};

use crate::apply::ColumnSet;
use crate::input::Sources;

/// What `--input` and `--set` make of `files` and `values`.
pub fn read_input<'a>(
    workload: &'a Workload,
    files: &[(Option<&str>, &Path)],
    values: &[(&str, &str)],
) -> Result<Input<'a>, Error> {
    Sources::new(workload, files, values, ReadOptions::new())?.input()
}

/// Writes the files that `apply` would, and returns them.
pub fn write_output(
    workload: &Workload,
    output: &Output<'_>,
    path: &Path,
) -> Result<Vec<PathBuf>, Error> {
    let tables = Vec::from_iter(output.arguments().map(|(.., after)| after));
    let sets = ColumnSet::all(workload, path, |index| tables[index].len())?;
    sets.into_iter().map(|set| set.write(&tables).map(|()| set.path)).collect()
}
