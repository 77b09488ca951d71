//! What the library's own programs have beyond a kernel's: blocks, shared memory, warps and atomics.

use super::leaf::LeafId;
use crate::Fault;
use crate::scalar::PrimitiveType;

/// What a GPU offers to a block program. The default is what every GPU has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Target {
    /// The threads in a warp, a power of two from 4 to 64, if there are warp operations.
    pub warp: Option<u32>,
    /// Whether a block that has started keeps running while others spin, and there are 64-bit
    /// atomic loads and stores. Decoupled look-back needs both.
    pub blocks_may_wait: bool,
    /// The shared memory that a block may have.
    pub shared_bytes: u32,
    /// The size of a table's largest segment.
    pub segment_bytes: usize,
}

impl Default for Target {
    fn default() -> Self {
        Self {
            warp: None,
            blocks_may_wait: false,
            shared_bytes: 16 << 10,
            segment_bytes: 128 << 20,
        }
    }
}

impl Target {
    /// NVIDIA's GPUs under CUDA.
    pub(crate) const CUDA: Self = Self {
        warp: Some(32),
        blocks_may_wait: true,
        shared_bytes: 48 << 10,
        segment_bytes: usize::MAX,
    };
}

/// The shape of a program whose body runs once in each thread of a block, and not once for each row.
#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub threads: u32,
    /// A step gets one block for each so many of its rows, and one for the rest.
    pub rows: u32,
    pub shared: Vec<SharedArray>,
    /// The width of a warp, if the program has warp operations.
    pub warp: Option<u32>,
}

impl Block {
    /// A narrow element counts as the 32 bits that it has in WGSL.
    pub(crate) fn shared_bytes(&self) -> usize {
        self.shared.iter().map(|array| array.len as usize * array.ty.size().max(4)).sum()
    }
}

/// Memory that the threads of a block share. It starts with any content.
#[derive(Clone, Debug)]
pub(crate) struct SharedArray {
    pub name: &'static str,
    pub ty: PrimitiveType,
    pub len: u32,
    /// Whether any atomic operation is applied to it.
    pub is_atomic: bool,
}

/// A `u32` that tells a thread where it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Position {
    /// Its number in its block.
    Thread,
    /// The number of its block in the step.
    Block,
    /// The rows of the whole step.
    Rows,
}

/// A count of the bits of a `u32`. 0 has 32 trailing zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BitCount {
    Ones,
    TrailingZeros,
}

/// A change of a `u32` in one step, which orders no other access. Each gives the old value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AtomicOp {
    Add,
    Min,
    Max,
    And,
    Or,
}

/// What a [`Stmt::Effect`](super::Stmt::Effect) does. No pass drops one, or moves anything past it.
///
/// A `usize` is an index into [`Block::shared`]. No index or row is checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// All threads of the block meet, and then see each other's stores to shared memory.
    Barrier,
    /// As `Barrier`, for the threads of a warp.
    WarpBarrier,
    /// Of a `u32` and a lane: gives that lane's `u32`.
    Shuffle,
    /// Of a `bool`: gives a bit for each lane, in the `u32` with this index.
    Ballot(u32),
    /// Of an index and a value.
    StoreShared(usize),
    /// Of an index and a value.
    SharedAtomic(AtomicOp, usize),
    /// Of a row: gives the leaf as it is now, and not as some cache has it.
    AtomicLoad(LeafId),
    /// Of a row and a value.
    AtomicStore(LeafId),
    /// Of a row, and the low and the high `u32` of a 64-bit leaf.
    StoreHalves(LeafId),
    /// Of a row, which is reported with this fault. The thread goes on.
    Report(Fault),
}

impl Effect {
    /// Whether all threads of a block or of a warp must get to it.
    pub(crate) fn meets_others(self) -> bool {
        use Effect::{Ballot, Barrier, Shuffle, WarpBarrier};
        matches!(self, Barrier | WarpBarrier | Shuffle | Ballot(_))
    }

    /// The leaf of a table that it touches, and whether it does so atomically.
    pub(crate) fn leaf(self) -> Option<(LeafId, bool)> {
        match self {
            Self::AtomicLoad(leaf) | Self::AtomicStore(leaf) => Some((leaf, true)),
            Self::StoreHalves(leaf) => Some((leaf, false)),
            _ => None,
        }
    }
}
