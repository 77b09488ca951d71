//! What a plan must know of a launch and its arguments.

use super::value::Operand;
use crate::compiler::ir::Style;
use crate::compiler::{Kernel, LaunchShape};

/// All that the steps of a launch depend on.
#[derive(PartialEq)]
pub(crate) struct Call {
    pub kernel: &'static Kernel,
    pub style: Style,
    pub shape: LaunchShape,
    /// With lists, the most that there can be.
    pub rows: usize,
    /// What the `RowIndex` counts from.
    pub first_row: u32,
    /// One for each parameter.
    pub given: Vec<Given>,
}

/// What a kernel is given for one parameter.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Given {
    pub operand: Operand,
    /// The rows of a table, or the capacity of a list.
    pub len: usize,
    /// Whether it is a list whose rows may arrive in any order.
    pub is_unordered: bool,
    /// For the slots of a row cache, the rows of the whole table.
    pub cached_rows: Option<u32>,
    /// For a list, what holds its length. Lists that are known to have one length have the same.
    pub counter: Option<Operand>,
    /// For a view, the row of its memory at which it starts.
    pub first: u32,
    /// Whether it is a list that also gets each row's offsets.
    pub is_jagged: bool,
    /// A power of two that divides the rows of each of its segments but the last. For a jagged list,
    /// that is of its offsets.
    pub alignment: u32,
}

impl Given {
    /// The `alignment` of a table that is not cut.
    pub(crate) const ONE_SEGMENT: u32 = 1 << 31;

    /// A uniform, a plain table or an ordered list.
    pub(crate) fn plain(operand: Operand, len: usize) -> Self {
        Self {
            operand,
            len,
            is_unordered: false,
            cached_rows: None,
            counter: None,
            first: 0,
            is_jagged: false,
            alignment: Self::ONE_SEGMENT,
        }
    }
}
