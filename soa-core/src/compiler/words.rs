//! The records of the scratch tables that serve accumulators on a GPU.

use crate::Record;

/// A count, an offset or an owner.
#[derive(Clone, Copy, Record)]
pub(crate) struct Word(pub u32);

/// A `u64` for GPUs that have no 64-bit atomics, or no 64-bit integers at all.
#[derive(Clone, Copy, Record)]
#[repr(C)]
pub(crate) struct BinCount {
    pub low: u32,
    pub high: u32,
}
