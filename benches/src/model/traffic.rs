//! The bytes that a device moves for a table, from where its layout puts them.

use soa_core::raw::Spread;
use soa_core::{AnyLayout, Error};

use super::Gpu;
use crate::tables::{LeafUse, TableUse};

/// The figures are means over these rows: whole warps and waves, and whole blocks of most layouts.
const ROWS: usize = 64 * 3 * 5 * 7;

/// The aligned pieces in which a device moves bytes. `docs/inspection.md` has the sources.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Granularity {
    /// What a load that misses the last cache brings from memory.
    pub fetch: usize,
    /// What a warp asks the caches for, and what a store sends back to memory.
    pub sector: usize,
}

impl Granularity {
    /// NVIDIA's lines of 128 bytes have four sectors, and are fetched by halves.
    pub(crate) const NVIDIA: Self = Self { fetch: 64, sector: 32 };
    /// Whole cache lines, as on x86-64 and AMD's GCN.
    pub(crate) const LINES: Self = Self { fetch: 64, sector: 64 };
    /// AMD's later GPUs have lines of 128 bytes in L2, and write them back by halves.
    pub(crate) const LONG_LINES: Self = Self { fetch: 128, sector: 64 };
    pub(crate) const ALL: [Self; 3] = [Self::NVIDIA, Self::LINES, Self::LONG_LINES];

    /// That of an AMD processor such as `gfx90a`.
    pub(crate) fn of_gfx(gfx: &str) -> Self {
        let is_long = ["gfx90a", "gfx94", "gfx95", "gfx1"].iter().any(|new| gfx.starts_with(new));
        if is_long { Self::LONG_LINES } else { Self::LINES }
    }

    /// For each row, the bytes that are loaded plus those that are stored, each piece once. A
    /// scattered row is taken to be far from all others, and so to share no piece with them.
    pub(crate) fn moved(
        self,
        table: &TableUse,
        layout: &AnyLayout,
        is_scattered: bool,
    ) -> Result<f64, Error> {
        let offset = table.offsets(layout, ROWS)?;
        let together = if is_scattered { 1 } else { ROWS };
        let bytes = |is, size| size as f64 * pieces(&offset, &leaves(table, is), size, together);
        Ok(bytes(|leaf| leaf.loaded, self.fetch) + bytes(|leaf| leaf.written, self.sector))
    }
}

/// For one row of a table, or for one use of an index.
pub(crate) struct Traffic {
    /// The fields that the kernel reads, plus those that it writes.
    pub useful_bytes: f64,
    /// [`Granularity::moved`]. What a warp shares is divided among its rows.
    pub moved_bytes: f64,
    /// The part of the moved bytes that some row uses.
    pub useful_share: f64,
    /// The sectors that a warp asks for, if it loads and stores field by field.
    pub sectors_per_warp: f64,
    /// The loads and stores of a row.
    pub requests: usize,
}

impl Traffic {
    pub(crate) fn of(table: &TableUse, layout: &AnyLayout, gpu: &Gpu) -> Result<Self, Error> {
        let (granularity, warp) = (gpu.granularity(), gpu.warp as usize);
        // The rows of the table that a warp reaches, and how many of them are neighbours.
        let (reached, together) = match table.spread {
            Spread::Shared => (1, 1),
            Spread::Consecutive => (warp, warp),
            Spread::Scattered => (warp, 1),
        };
        let moved = granularity.moved(table, layout, together == 1)?;
        let useful = table.leaves.iter().map(|LeafUse { leaf, read, written, .. }| {
            leaf.ty().size() * (usize::from(*read) + usize::from(*written))
        });
        let useful_bytes = useful.sum::<usize>() as f64;
        let offset = table.offsets(layout, ROWS)?;
        let requests =
            [leaves(table, |leaf| leaf.loaded), leaves(table, |leaf| leaf.written)].concat();
        let sectors =
            requests.iter().map(|&leaf| pieces(&offset, &[leaf], granularity.sector, together));
        Ok(Self {
            useful_bytes,
            moved_bytes: moved * reached as f64 / warp as f64,
            useful_share: useful_bytes / moved,
            sectors_per_warp: reached as f64 * sectors.sum::<f64>(),
            requests: requests.len(),
        })
    }
}

fn leaves(table: &TableUse, is: fn(&LeafUse) -> bool) -> Vec<usize> {
    (0..table.leaves.len()).filter(|&leaf| is(&table.leaves[leaf])).collect()
}

/// For each row, the pieces of `size` bytes that `leaves` are in, when each `together` rows share
/// theirs. A leaf is aligned to its size, so it is in one.
fn pieces(
    offset: &impl Fn(usize, usize) -> usize,
    leaves: &[usize],
    size: usize,
    together: usize,
) -> f64 {
    let groups = (0..ROWS).step_by(together).map(|first| {
        // Only a leaf's first row in each piece is kept, so that few are left to sort.
        let mut all = Vec::new();
        for &leaf in leaves {
            for row in first..first + together {
                let piece = offset(row, leaf) / size;
                if all.last() != Some(&piece) {
                    all.push(piece);
                }
            }
        }
        all.sort();
        all.dedup();
        all.len()
    });
    groups.sum::<usize>() as f64 / ROWS as f64
}
