//! The order of the columns in a block, known while a record's code is compiled.

use crate::record::Field;

/// Follows a walk over a record's leaves. It agrees with the strides of `Soa` and `Aosoa`, where the
/// widest leaves come first, and folds to constants.
pub(crate) struct Columns([usize; 4]);

impl Columns {
    #[inline(always)]
    pub(crate) fn of<T: Field>() -> Self {
        const {
            let shape = T::SHAPE;
            Self([
                shape.bytes_wider_than(1),
                shape.bytes_wider_than(2),
                shape.bytes_wider_than(4),
                0,
            ])
        }
    }

    /// The bytes that one row has in the columns before that of the next leaf, which is an `S`.
    #[inline(always)]
    pub(crate) fn before_next<S>(&mut self) -> usize {
        let before = &mut self.0[const { size_of::<S>().ilog2() as usize }];
        std::mem::replace(before, *before + size_of::<S>())
    }
}
