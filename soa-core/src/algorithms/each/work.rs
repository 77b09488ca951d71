//! One call, with its types erased.

use crate::algorithms::fields::NumberField;
use crate::kernel::accumulators::Reduction;

/// It takes the offsets, a `Soa` table with a result for each of them, and the items.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ReduceEach {
    pub field: NumberField,
    pub reduction: Reduction,
    /// Whether the result is the row of the least or greatest value, and not that value.
    pub gives_row: bool,
}

/// It takes the offsets, and a `Soa` table with a `u32` for each of them.
pub(super) struct CountEach;
