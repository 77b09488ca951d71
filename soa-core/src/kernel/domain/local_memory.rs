//! How a domain keeps a large array, whose elements it finds by their address and not by selects.

use super::arithmetic::Arithmetic;
use crate::record::Schema;
use crate::scalar::Primitive;

/// The longest array that a run-time index reaches through selects. Up to here they take about as
/// long as a load for each lane, and the array can stay in registers.
pub(crate) const MOST_SELECTED: usize = 32;

/// Run-time indices into arrays of more than [`MOST_SELECTED`] elements.
///
/// A domain that computes has such an array on the stack, and needs only the first method. The
/// others are for one that records. It sees a leaf of an array as *cells*, one for each element.
pub trait LocalMemory: Arithmetic {
    /// Calls `visit` with each index that a live row has, perhaps with others, and perhaps more than
    /// once. Of the live rows, its second argument holds for those that have this index.
    fn each_index(&self, _index: Self::Reg<u32>, _visit: impl FnMut(usize, Self::Reg<bool>)) {}

    /// Whether the `len` cells that start with `cells` are known to be in memory, or all constant.
    fn is_addressable<P: Primitive>(&self, _cells: &[Self::Reg<P>], _len: usize) -> bool {
        false
    }

    /// The cell `index`, which has been checked, of some that are [addressable](Self::is_addressable).
    fn cell<P: Primitive>(&self, cells: &[Self::Reg<P>], _index: Self::Reg<u32>) -> Self::Reg<P> {
        cells[0]
    }

    /// Assigns to such a cell.
    fn set_cell<P: Primitive>(&self, _: &[Self::Reg<P>], _index: Self::Reg<u32>, _: Self::Reg<P>) {}

    /// Starts work that is written out round by round, and may be rolled into a loop again.
    fn begin_rounds(&self) {}

    /// Ends one round.
    fn end_round(&self) {}

    /// Ends the rounds of a loop.
    fn end_loop(&self) {}

    /// Ends rounds that did the same to each leaf of a value.
    fn end_leaves(&self, _value: &'static Schema) {}
}
