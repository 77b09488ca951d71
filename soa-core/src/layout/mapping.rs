//! The one formula behind every layout.

use std::cmp::Reverse;

use super::AnyLayout;
use crate::Error;
use crate::per_type::PerType;
use crate::record::{Leaf, Schema};

/// The numbers of `offset = base + (row / lanes) * block + (row % lanes) * size`.
///
/// AoS has one lane. SoA is a single block whose lanes are the whole capacity. Grouped has one
/// lane, and a block for each group.
#[derive(Clone, Debug)]
pub struct Mapping {
    schema: &'static Schema,
    layout: AnyLayout,
    lanes: usize,
    capacity: usize,
    bytes: usize,
    strides: Box<[Strides]>,
    /// For each leaf, the bytes of a row that are in the groups before its own. Only Grouped has any.
    growth: Box<[usize]>,
}

/// One leaf's numbers in the formula, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Strides {
    /// Where the leaf of row 0 is.
    pub base: usize,
    pub block: usize,
    pub size: usize,
}

impl Mapping {
    /// A table's size is a multiple of this, which suits cache lines and GPU word access.
    pub(crate) const GRANULE: usize = 64;

    /// The mapping with room for at least `rows` rows, or `None` if its size overflows or the
    /// layout fails its [`check`](AnyLayout::check).
    pub(crate) fn new(schema: &'static Schema, layout: AnyLayout, rows: usize) -> Option<Self> {
        let (lanes, (block, strides)) = match &layout {
            AnyLayout::Aos => (1, struct_block(schema)),
            AnyLayout::Soa => {
                let lanes = column_rows(rows)?;
                (lanes, column_block(leaf_sizes(schema), lanes)?)
            }
            AnyLayout::Aosoa(lanes) => {
                (lanes.get(), column_block(leaf_sizes(schema), lanes.get())?)
            }
            AnyLayout::Grouped(grouped) => {
                let groups = grouped.groups(schema).ok()?;
                return Self::grouped(schema, layout, groups, rows);
            }
        };
        let blocks = rows.div_ceil(lanes);
        let capacity = blocks.checked_mul(lanes)?;
        let bytes = blocks.checked_mul(block)?.checked_next_multiple_of(Self::GRANULE)?;
        Some(Self { schema, layout, lanes, capacity, bytes, strides, growth: Box::default() })
    }

    /// As [`new`](Self::new), with the reason for a failure.
    pub(crate) fn checked(
        schema: &'static Schema,
        layout: &AnyLayout,
        rows: usize,
    ) -> Result<Self, Error> {
        layout.check(schema)?;
        Self::new(schema, layout.clone(), rows).ok_or_else(|| Error::OutOfMemory {
            device: "the host".into(),
            reason: format!(
                "{rows} rows of `{}` as {layout} overflow the address space",
                schema.name()
            ),
        })
    }

    /// AoS, for rows in memory that is no table's. Its capacity and size mean nothing.
    pub(crate) fn of_structs(schema: &'static Schema) -> &'static Self {
        static MAPPINGS: PerType<Mapping> = PerType::new();
        MAPPINGS.get(schema.id(), || {
            Self::new(schema, AnyLayout::Aos, 0).expect("no rows overflow nothing")
        })
    }

    /// An array for each of `groups`, whose rows are blocks of one lane.
    fn grouped(
        schema: &'static Schema,
        layout: AnyLayout,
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
        let bytes = if rows == 0 { 0 } else { end.checked_next_multiple_of(Self::GRANULE)? };
        let (strides, growth) = (strides.into(), growth.into());
        Some(Self { schema, layout, lanes: 1, capacity, bytes, strides, growth })
    }

    pub(crate) fn schema(&self) -> &'static Schema {
        self.schema
    }

    pub(crate) fn layout(&self) -> &AnyLayout {
        &self.layout
    }

    /// The rows in a block.
    #[inline(always)]
    pub(crate) fn lanes(&self) -> usize {
        self.lanes
    }

    /// The rows that fit.
    #[inline(always)]
    pub(crate) fn capacity(&self) -> usize {
        self.capacity
    }

    /// The one number that GPU code must be given at run time, in the layouts whose bases grow with
    /// the table. All else in the formula is the same for tables of any length.
    pub(crate) fn scale(&self) -> Option<usize> {
        match self.layout {
            AnyLayout::Aos | AnyLayout::Aosoa(_) => None,
            AnyLayout::Soa => Some(self.lanes),
            AnyLayout::Grouped(_) => Some(self.capacity),
        }
    }

    /// The base of `leaf` as `(growth, fixed)`, where it is `growth * scale + fixed`.
    pub(crate) fn split_base(&self, leaf: usize) -> (usize, usize) {
        let base = self.strides[leaf].base;
        let growth = match self.layout {
            AnyLayout::Aos | AnyLayout::Aosoa(_) => 0,
            AnyLayout::Soa => base / self.lanes,
            AnyLayout::Grouped(_) => self.growth[leaf],
        };
        (growth, base - growth * self.scale().unwrap_or(0))
    }

    /// The size of the table's memory.
    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    /// The numbers of each leaf, in the schema's order.
    #[inline(always)]
    pub(crate) fn strides(&self) -> &[Strides] {
        &self.strides
    }

    /// The block that holds `row`, and its lane there.
    #[inline(always)]
    pub(crate) fn locate(&self, row: usize) -> (usize, usize) {
        locate(row, self.lanes)
    }

    #[inline(always)]
    pub(crate) fn offset(&self, row: usize, leaf: usize) -> usize {
        self.strides[leaf].offset(self.locate(row))
    }
}

impl Strides {
    #[inline(always)]
    pub(crate) fn offset(&self, (block, lane): (usize, usize)) -> usize {
        self.base + block * self.block + lane * self.size
    }
}

/// `(row / lanes, row % lanes)`, without a division in the usual cases.
#[inline(always)]
pub(crate) fn locate(row: usize, lanes: usize) -> (usize, usize) {
    if lanes.is_power_of_two() {
        (row >> lanes.trailing_zeros(), row & (lanes - 1))
    } else if row < lanes {
        (0, row)
    } else {
        // A layout has at least one lane; saying so leaves no panic in a kernel's loop.
        (row / lanes.max(1), row % lanes.max(1))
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

/// One row, as the compiler lays the struct out.
fn struct_block(schema: &Schema) -> (usize, Box<[Strides]>) {
    let block = schema.size();
    let strides = |leaf: &Leaf| Strides { base: leaf.offset(), block, size: leaf.ty().size() };
    (block, schema.leaves().iter().map(strides).collect())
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
