//! The one formula behind every layout, and the numbers that each layout puts into it.
//!
//! A layout is a function here and a variant of `AnyLayout`. All other code asks the
//! [`Properties`](super::properties::Properties) that follow from the numbers.

use std::cmp::Reverse;

use crate::record::{Leaf, Schema};

/// The numbers of `offset = base + (row / lanes) * block + (row % lanes) * size`.
#[derive(Clone, Debug)]
pub(super) struct Formula {
    /// The rows in a block.
    pub lanes: usize,
    /// The rows that fit. It is a multiple of the lanes.
    pub capacity: usize,
    /// The bytes up to the end of the last block.
    pub end: usize,
    /// For each leaf.
    pub strides: Box<[Strides]>,
    pub growth: Growth,
}

/// How the numbers change with the size of the table.
#[derive(Clone, Debug)]
pub(super) enum Growth {
    /// They stay the same. More rows are more of the record's own structs.
    Structs,
    /// They stay the same. More rows are more blocks.
    Blocks,
    /// The lanes grow, and each base is a multiple of them.
    Lanes,
    /// The base of each leaf grows by so many bytes for each row of the capacity.
    Capacity(Box<[usize]>),
}

/// One leaf's numbers in the formula, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Strides {
    /// Where the leaf of row 0 is.
    pub base: usize,
    pub block: usize,
    pub size: usize,
}

impl Strides {
    #[inline(always)]
    pub(crate) fn offset(&self, (block, lane): (usize, usize)) -> usize {
        self.base + block * self.block + lane * self.size
    }
}

impl Formula {
    /// One lane, and each block is a row as the compiler lays the struct out.
    pub(super) fn aos(schema: &Schema, rows: usize) -> Option<Self> {
        let block = schema.size();
        let strides = |leaf: &Leaf| Strides { base: leaf.offset(), block, size: leaf.ty().size() };
        let strides = schema.leaves().iter().map(strides).collect();
        Self::of_blocks(rows, 1, (block, strides), Growth::Structs)
    }

    /// A single block, whose lanes are the whole capacity.
    pub(super) fn soa(schema: &Schema, rows: usize) -> Option<Self> {
        let lanes = column_rows(rows)?;
        Self::of_blocks(rows, lanes, column_block(leaf_sizes(schema), lanes)?, Growth::Lanes)
    }

    pub(super) fn aosoa(schema: &Schema, lanes: usize, rows: usize) -> Option<Self> {
        Self::of_blocks(rows, lanes, column_block(leaf_sizes(schema), lanes)?, Growth::Blocks)
    }

    /// An array for each of `groups`, whose rows are blocks of one lane.
    pub(super) fn grouped(
        schema: &Schema,
        mut groups: Vec<Vec<usize>>,
        rows: usize,
    ) -> Option<Self> {
        // Arrays of whole words then span pairs of cache lines, or pages if they are long, so this
        // odd number of lines between them starts neighbours in different cache sets.
        const STAGGER: usize = 9 * 64;
        let capacity = rows.checked_next_multiple_of(if rows > 8192 { 1024 } else { 32 })?;

        let size = |leaf: &usize| schema.leaves()[*leaf].ty().size();
        // With the widest first, GPU code can count `growth` in a leaf's own units.
        groups.sort_by_key(|group| Reverse(group.iter().map(size).max()));
        let mut strides = vec![Strides { base: 0, block: 0, size: 0 }; schema.leaves().len()];
        let mut growth = vec![0; strides.len()];
        let (mut row, mut end) = (0, 0);
        for (index, group) in groups.iter().enumerate() {
            let (block, in_row) = column_block(group.iter().map(size), 1)?;
            let start = capacity.checked_mul(row)?.checked_add(index * STAGGER)?;
            end = capacity.checked_mul(block)?.checked_add(start)?;
            for (&leaf, own) in group.iter().zip(in_row) {
                strides[leaf] = Strides { base: start + own.base, ..own };
                growth[leaf] = row;
            }
            row += block;
        }
        let (end, growth) = (if rows == 0 { 0 } else { end }, Growth::Capacity(growth.into()));
        Some(Self { lanes: 1, capacity, end, strides: strides.into(), growth })
    }

    /// As many blocks of `block` bytes as `rows` rows need, one after the other.
    fn of_blocks(
        rows: usize,
        lanes: usize,
        (block, strides): (usize, Box<[Strides]>),
        growth: Growth,
    ) -> Option<Self> {
        let blocks = rows.div_ceil(lanes);
        let (capacity, end) = (blocks.checked_mul(lanes)?, blocks.checked_mul(block)?);
        Some(Self { lanes, capacity, end, strides, growth })
    }
}

/// The length of a SoA column with room for `rows`, which staggers the columns' starts.
///
/// Columns a power of two apart share cache sets, which makes wide records several times slower.
/// With an odd multiple of 32 rows, 32 columns of `f32` start in 32 different sets, each on the
/// 128-byte boundary that GPUs like. Long columns also keep their neighbours 640 bytes apart
/// within a page, so that a load is not mistaken for the store to the column before it.
fn column_rows(rows: usize) -> Option<usize> {
    let (period, phase) = if rows > 8192 + 32 { (1024, 160) } else { (64, 32) };
    rows.saturating_sub(phase).checked_next_multiple_of(period)?.checked_add(phase)
}

fn leaf_sizes(schema: &Schema) -> impl Iterator<Item = usize> + Clone {
    schema.leaves().iter().map(|leaf| leaf.ty().size())
}

/// A column of `lanes` values for each leaf. The widest come first, which aligns all without gaps.
fn column_block(
    sizes: impl Iterator<Item = usize> + Clone,
    lanes: usize,
) -> Option<(usize, Box<[Strides]>)> {
    let widest = sizes.clone().max().unwrap_or(1);
    let block =
        sizes.clone().sum::<usize>().checked_mul(lanes)?.checked_next_multiple_of(widest)?;
    let mut strides: Box<[Strides]> = sizes.map(|size| Strides { base: 0, block, size }).collect();
    let mut widest_first: Vec<&mut Strides> = strides.iter_mut().collect();
    widest_first.sort_by_key(|strides| Reverse(strides.size));
    let mut base = 0;
    for strides in widest_first {
        strides.base = base;
        base += strides.size * lanes;
    }
    Some((block, strides))
}
