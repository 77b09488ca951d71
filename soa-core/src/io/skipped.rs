//! The count of the lines that stand among a file's rows and give none.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use crate::lock::lock;

/// The lines below the header of one file that were skipped, apart from comments in prose.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Skipped {
    /// Those in which all cells are empty.
    pub empty: usize,
    /// Those that would be rows without their `#`.
    pub commented_out: usize,
}

/// Where readers on any thread note what they have skipped. A clone is the same log.
#[derive(Clone, Debug, Default)]
pub struct SkipLog(Arc<Mutex<BTreeMap<PathBuf, Skipped>>>);

impl SkipLog {
    /// A file that is read twice counts once.
    pub(super) fn note(&self, path: &Path, skipped: Skipped) {
        lock(&self.0).insert(path.to_owned(), skipped);
    }

    /// Each file that has been read to its end since the last call.
    pub fn take(&self) -> BTreeMap<PathBuf, Skipped> {
        std::mem::take(&mut lock(&self.0))
    }
}

impl PartialEq for SkipLog {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for SkipLog {}
