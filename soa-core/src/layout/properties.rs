//! What code may assume about a table's memory, worked out from its layout's numbers.

use super::Columns;
use super::formula::{Formula, Growth, Strides};
use crate::record::Schema;

/// Each property allows a faster way to the rows. A table that has none is reached through the
/// formula alone, which is always right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Properties {
    /// The memory is an array of whole rows. For a plain record, that is a slice of its structs.
    pub rows_are_structs: bool,
    /// There is one block at any length, so each leaf has one column with all rows side by side.
    pub is_single_block: bool,
    /// The memory is an array of blocks of one size, which are the same at any length. Each holds
    /// all leaves of its rows and nothing else.
    pub is_array_of_blocks: bool,
    /// One of the last two holds, and the columns of a block are where [`Columns`] has them.
    pub has_ordered_columns: bool,
}

impl Properties {
    pub(super) fn of(formula: &Formula, schema: &Schema) -> Self {
        let Formula { lanes, capacity, ref strides, ref growth, .. } = *formula;
        let block = strides.first().map_or(0, |first| first.block);
        let is_inside =
            |leaf: &Strides| leaf.block == block && leaf.base + lanes * leaf.size <= block;
        let shares_blocks = strides.iter().all(is_inside);
        let is_single_block = shares_blocks && matches!(growth, Growth::Lanes) && capacity <= lanes;
        let is_array_of_blocks =
            shares_blocks && matches!(growth, Growth::Structs | Growth::Blocks);

        let leaves = || schema.leaves().iter().zip(strides);
        let mut columns = Columns::of_shape(schema.shape());
        Self {
            rows_are_structs: matches!(growth, Growth::Structs)
                && lanes == 1
                && leaves()
                    .all(|(leaf, own)| (own.base, own.block) == (leaf.offset(), schema.size())),
            is_single_block,
            is_array_of_blocks,
            has_ordered_columns: (is_single_block || is_array_of_blocks)
                && strides.iter().all(|leaf| leaf.base == lanes * columns.before(leaf.size)),
        }
    }
}
