//! The bytes that a GPU moves for a table, from where its layout puts them.

use soa_core::__private::{LeafUse, TableUse, Walk};
use soa_core::{AnyLayout, Error};

/// A GPU's caches and memory move this many bytes at a time.
const SECTOR: usize = 32;
const WARP: usize = 32;

/// The figures are means over these rows: whole warps, and whole blocks of most layouts.
const ROWS: usize = WARP * 3 * 5 * 7;

/// For one row of a table, or for one use of an index.
pub(crate) struct Traffic {
    /// The fields that the kernel reads, plus those that it writes.
    pub useful_bytes: f64,
    /// The sectors that are loaded from, plus those that are stored to, each once.
    pub moved_bytes: f64,
    /// The sectors that a warp asks for, if it loads and stores field by field.
    pub sectors_per_warp: f64,
    /// The loads and stores of a row.
    pub requests: usize,
}

impl Traffic {
    /// Rows that are reached by an index are taken to be far apart, and so to share no sector.
    pub(crate) fn of(table: &TableUse, layout: &AnyLayout) -> Result<Self, Error> {
        let offset = table.offsets(layout, ROWS)?;
        let leaves = |is: fn(&LeafUse) -> bool| -> Vec<usize> {
            (0..table.leaves.len()).filter(|&leaf| is(&table.leaves[leaf])).collect()
        };
        // The sectors that `leaves` are in, when each `together` rows share theirs. A leaf is
        // aligned to its size, so it is in one.
        let sectors = |leaves: &[usize], together: usize| {
            let together = if table.walk == Walk::Indexed { 1 } else { together };
            let groups = (0..ROWS).step_by(together).map(|first| {
                let rows = first..first + together;
                let places = rows.flat_map(|row| leaves.iter().map(move |&leaf| (row, leaf)));
                let mut all: Vec<_> =
                    places.map(|(row, leaf)| offset(row, leaf) / SECTOR).collect();
                all.sort_unstable();
                all.dedup();
                all.len()
            });
            groups.sum::<usize>() as f64 / ROWS as f64
        };
        let (loaded, written) = (leaves(|leaf| leaf.loaded), leaves(|leaf| leaf.written));
        let requests = loaded.iter().chain(&written);
        let useful = table.leaves.iter().map(|LeafUse { leaf, read, written, .. }| {
            leaf.ty().size() * (usize::from(*read) + usize::from(*written))
        });
        Ok(Self {
            useful_bytes: useful.sum::<usize>() as f64,
            moved_bytes: SECTOR as f64 * (sectors(&loaded, ROWS) + sectors(&written, ROWS)),
            sectors_per_warp: WARP as f64
                * requests.clone().map(|&leaf| sectors(&[leaf], WARP)).sum::<f64>(),
            requests: requests.count(),
        })
    }
}
