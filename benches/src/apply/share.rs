//! Which rank has which rows of the input.

/// Blocks of rows are dealt to the ranks in turn. That depends on neither the memory nor the device,
/// which may differ between ranks and between restarts.
#[derive(Clone, Copy)]
pub(super) struct Share {
    pub rank: u64,
    pub ranks: u64,
}

impl Share {
    pub(super) const BLOCK: u64 = 256;

    /// The rank that has `row`, and how many rows from there on are surely its own.
    pub(super) fn owner(self, row: u64) -> (u64, u64) {
        (
            row / Self::BLOCK % self.ranks,
            if self.ranks == 1 { u64::MAX } else { Self::BLOCK - row % Self::BLOCK },
        )
    }

    /// The row of the input that is this rank's `nth`.
    pub(super) fn row(self, nth: u64) -> u64 {
        (nth / Self::BLOCK * self.ranks + self.rank) * Self::BLOCK + nth % Self::BLOCK
    }

    /// The rows of the input in a batch of which a rank has at most `own`, or one block. Since that
    /// is a power of two, ranks with different memories still have steps in common.
    pub(super) fn batch_rows(self, own: u64) -> u64 {
        (1 << own.clamp(Self::BLOCK, 1 << 22).ilog2()) * self.ranks
    }
}
