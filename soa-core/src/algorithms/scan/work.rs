//! One call, with its types erased.

use crate::algorithms::fields::NumberField;

/// It takes the rows, and as many numbers as `Soa` for the result.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct PrefixSum {
    pub field: NumberField,
    /// Whether a row's own term counts.
    pub is_inclusive: bool,
}
