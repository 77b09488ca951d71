//! What the steps of the radix sort agree on: entries, digits, tiles, and the table of counts.

use crate::compiler::builder::{Builder, Val};
use crate::compiler::ir::Target;

/// What the sort moves: 32 bits of a row's key, and above them the row's index. As one leaf, they take
/// one load and one store on CUDA.
pub(super) type Entry = u64;

/// The words of an [`Entry`].
pub(super) const KEY: usize = 0;
pub(super) const ROW: usize = 1;

pub(super) const DIGIT_BITS: u32 = 8;
pub(super) const DIGITS: u32 = 1 << DIGIT_BITS;
/// In a block. Each also looks after one digit.
pub(super) const THREADS: u32 = DIGITS;

/// The counts start with [`DIGITS`] for each tile. Then each pass has this many: the total of each
/// digit, and at [`DIGITS`] the number of tiles that have started.
pub(super) const PASS_COUNTS: u32 = DIGITS + 32;

/// The bits of a tile's count that hold the number, under look-back. The others say what it means.
pub(super) const COUNT_BITS: u32 = 30;

/// How a tile learns how many entries of each digit come before it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Method {
    /// It looks back at the earlier tiles while they run, as in Onesweep. A pass is one step.
    LookBack,
    /// One step counts the digits of each tile, and another adds those up.
    Scan,
}

impl Method {
    pub(super) fn of(target: Target, rows: usize) -> Self {
        if target.blocks_may_wait && rows < 1 << COUNT_BITS { Self::LookBack } else { Self::Scan }
    }
}

/// The entries of one block. They pass through shared memory, of which wgpu promises only 16 KiB.
pub(super) fn tile_rows(target: Target) -> u32 {
    THREADS * if target.blocks_may_wait { 16 } else { 8 }
}

pub(super) fn digit<'a>(key: Val<'a>, shift: Val<'a>) -> Val<'a> {
    (key >> shift) & (DIGITS - 1)
}

/// How many of `len` rows are in the tile that starts at `first`.
pub(super) fn live_rows<'a>(b: &'a Builder, first: Val<'a>, len: Val<'a>) -> Val<'a> {
    len.saturating_sub(first).min(tile_rows(b.target)).named("live")
}
