//! One call on a device, with its types erased.

use super::key::{BinKey, Key};
use crate::Schema;

/// What is done with a table of `schema`.
pub(super) struct Work {
    pub name: &'static str,
    pub schema: &'static Schema,
    pub kind: Kind,
}

/// Each says which tables it takes.
pub(super) enum Kind {
    /// The rows.
    Sort(Key),
    /// The rows, and as many for the result.
    SortCopy(Key),
    /// The rows, and as many `u32` for the result.
    Argsort(Key),
    /// The items, and their offsets.
    SortEach(Key),
    /// The rows, the indices, and a row of the result for each of those.
    Gather,
    /// The rows, and the indices.
    Permute,
    /// The rows, as many for the result, and the offsets of each bin.
    Bin(BinKey),
}
