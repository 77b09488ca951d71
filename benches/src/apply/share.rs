//! Which rank has which rows of the input.

use soa_core::raw::files::Selection;

/// Blocks of rows are dealt to the ranks in turn. That depends on neither the memory nor the device,
/// which may differ between ranks and between restarts.
#[derive(Clone, Copy)]
pub(super) struct Share {
    pub rank: u64,
    pub ranks: u64,
    /// The rows in a block.
    pub block: u64,
}

impl Share {
    /// The block if every rank decodes all rows, and the least otherwise.
    pub(super) const SHORT: u64 = 256;
    /// Many pages and baskets, so few of those are needed by two ranks.
    const LONG: u64 = 1 << 22;

    /// The longest block that gives each of `ranks` as many of `rows`.
    pub(super) fn block_for(rows: u64, ranks: u64) -> u64 {
        let rounds = rows.div_ceil(ranks * Self::LONG).max(1);
        rows.div_ceil(rounds * ranks).max(Self::SHORT)
    }

    /// The rank that has `row`, and how many rows from there on are surely its own.
    pub(super) fn owner(self, row: u64) -> (u64, u64) {
        (
            row / self.block % self.ranks,
            if self.ranks == 1 { u64::MAX } else { self.block - row % self.block },
        )
    }

    /// The row of the input that is this rank's `nth`.
    pub(super) fn row(self, nth: u64) -> u64 {
        (nth / self.block * self.ranks + self.rank) * self.block + nth % self.block
    }

    /// This rank's rows from its `nth` on.
    pub(super) fn rows_from(self, nth: u64) -> Selection {
        Selection::dealt(self.block, self.rank, self.ranks).within(self.row(nth)..u64::MAX)
    }

    /// How many of the first `rows` each rank has. None has more than the first.
    pub(super) fn counts(self, rows: u64) -> impl Iterator<Item = u64> {
        let Self { ranks, block, .. } = self;
        let (rounds, rest) = (rows / (block * ranks), rows % (block * ranks));
        (0..ranks).map(move |rank| rounds * block + rest.saturating_sub(rank * block).min(block))
    }

    /// A rank's rows in a batch that has room for `most`, or for a short block. Since they are a
    /// power of two, ranks with different memories still have steps in common.
    pub(super) fn batch_rows(most: u64) -> u64 {
        1 << most.clamp(Self::SHORT, 1 << 22).ilog2()
    }
}
