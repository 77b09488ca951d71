//! The order of the columns in a block, known while a record's code is compiled.

use crate::record::{Field, Shape};

/// Follows a walk over a record's leaves, in a block whose widest columns come first and have no
/// gaps between them. It folds to constants.
pub(crate) struct Columns([usize; 4]);

impl Columns {
    #[inline(always)]
    pub(crate) fn of<T: Field>() -> Self {
        const { Self::of_shape(T::SHAPE) }
    }

    pub(super) const fn of_shape(shape: &Shape) -> Self {
        Self([shape.bytes_wider_than(1), shape.bytes_wider_than(2), shape.bytes_wider_than(4), 0])
    }

    /// The bytes that one row has in the columns before that of the next leaf, which is an `S`.
    #[inline(always)]
    pub(crate) fn before_next<S>(&mut self) -> usize {
        let before = &mut self.0[const { size_of::<S>().ilog2() as usize }];
        std::mem::replace(before, *before + size_of::<S>())
    }

    /// As [`before_next`](Self::before_next), for a leaf of `size` bytes.
    pub(super) fn before(&mut self, size: usize) -> usize {
        let before = &mut self.0[size.ilog2() as usize];
        std::mem::replace(before, *before + size)
    }
}
