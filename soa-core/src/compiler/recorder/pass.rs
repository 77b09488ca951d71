//! The passes of a kernel over its rows, and the tables that carry results from one to the next.

use super::operand::Operand;
use crate::compiler::ir::LeafId;

/// Which pass over the rows is recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pass {
    Count,
    Write,
    /// The only pass of a kernel whose lists are all unordered, and that does not scatter.
    Unordered,
}

impl Pass {
    /// Whether the kernel's results come from it.
    pub(crate) fn writes(self) -> bool {
        self != Self::Count
    }
}

/// The table that serves an accumulator.
///
/// | accumulator | its helper holds |
/// |---|---|
/// | histogram | its bins, as pairs of words |
/// | scatter | for each index, 1 more than the highest row that sets it |
/// | append, in order | for each row, its count in the count pass, and its first place when it writes |
/// | append, in any order | the list's length |
#[derive(Clone, Copy)]
pub(super) struct Helper {
    pub parameter: usize,
    /// For an append in order, the variable that counts.
    pub next: Option<Operand<u32>>,
    /// How many lists come before its accumulator.
    pub lists_before: usize,
}

impl Helper {
    pub(super) fn leaf(self, leaf: usize) -> LeafId {
        LeafId { parameter: self.parameter, leaf }
    }
}
