//! What is kept of an open tree: the baskets and the layout of each column.

use std::collections::HashMap;
use std::sync::Arc;

use super::branch::Branch;
use super::layout::Layout;
use super::record::Pointer;
use crate::error::{Error, Result};
use crate::source::Source;

pub(super) enum Stored {
    Readable(Arc<Branch>, Layout),
    Unread,
    /// The branch's list of baskets is, which leaves the other branches readable.
    Damaged(String),
}

pub(super) struct Tree {
    pub(super) source: Arc<Source>,
    pub(super) columns: Vec<Stored>,
    /// The column of each leaf and branch, by which others name their counters.
    pub(super) indices: HashMap<Pointer, usize>,
}

impl Tree {
    pub(super) fn column(&self, index: usize) -> Result<(&Arc<Branch>, &Layout)> {
        match &self.columns[index] {
            Stored::Readable(branch, layout) => Ok((branch, layout)),
            Stored::Unread => Err(Error::unsupported("a branch that it needs is not read")),
            Stored::Damaged(cause) => Err(Error::damaged(cause)),
        }
    }

    pub(super) fn column_at(&self, pointer: Pointer) -> Option<usize> {
        self.indices.get(&pointer).copied()
    }

    /// The entries at which every readable branch starts a basket.
    pub(super) fn common_starts(&self) -> Vec<u64> {
        let mut branches: Vec<_> =
            (0..self.columns.len()).filter_map(|index| Some(self.column(index).ok()?.0)).collect();
        branches.dedup_by(|a, b| Arc::ptr_eq(a, b));
        let mut starts = branches.first().map_or(Vec::new(), |branch| branch.firsts.clone());
        for branch in branches {
            if starts != branch.firsts {
                starts.retain(|start| branch.firsts.binary_search(start).is_ok());
            }
        }
        starts
    }
}
