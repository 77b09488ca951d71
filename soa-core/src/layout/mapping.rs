//! The one formula behind every layout.

use std::cmp::Reverse;

use super::AnyLayout;
use crate::record::Schema;

/// The numbers of `offset = base + (row / lanes) * block + (row % lanes) * size`.
///
/// AoS has one lane. SoA is a single block whose lanes are the whole capacity.
#[derive(Clone, Debug)]
pub struct Mapping {
    schema: &'static Schema,
    layout: AnyLayout,
    lanes: usize,
    capacity: usize,
    bytes: usize,
    slots: Box<[Slot]>,
}

/// One leaf's numbers in the formula, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot {
    /// Where the leaf of row 0 is. In SoA this is a whole multiple of `lanes`.
    pub base: usize,
    pub block: usize,
    pub size: usize,
}

impl Mapping {
    /// A table's size is a multiple of this, which suits cache lines and GPU word access.
    pub(crate) const GRANULE: usize = 64;

    /// The mapping with room for at least `rows` rows, or `None` if its size overflows.
    pub(crate) fn new(schema: &'static Schema, layout: AnyLayout, rows: usize) -> Option<Self> {
        let lanes = match layout {
            AnyLayout::Aos => 1,
            AnyLayout::Soa => column_rows(rows)?,
            AnyLayout::Aosoa(lanes) => lanes.get(),
        };
        let (block, slots) = match layout {
            AnyLayout::Aos => struct_block(schema),
            AnyLayout::Soa | AnyLayout::Aosoa(_) => column_block(schema, lanes)?,
        };
        let blocks = rows.div_ceil(lanes);
        let capacity = blocks.checked_mul(lanes)?;
        let bytes = blocks.checked_mul(block)?.checked_next_multiple_of(Self::GRANULE)?;
        Some(Self { schema, layout, lanes, capacity, bytes, slots })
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

    /// The size of the table's memory.
    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    /// The numbers of each leaf, in the schema's order.
    #[inline(always)]
    pub(crate) fn slots(&self) -> &[Slot] {
        &self.slots
    }

    /// The block that holds `row`, and its lane there.
    #[inline(always)]
    pub(crate) fn locate(&self, row: usize) -> (usize, usize) {
        locate(row, self.lanes)
    }

    #[inline(always)]
    pub(crate) fn offset(&self, row: usize, leaf: usize) -> usize {
        self.slots[leaf].offset(self.locate(row))
    }
}

impl Slot {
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
    let (period, phase) = if rows > 8192 { (1024, 160) } else { (64, 32) };
    rows.saturating_sub(phase).checked_next_multiple_of(period)?.checked_add(phase)
}

/// One row, as the compiler lays the struct out.
fn struct_block(schema: &Schema) -> (usize, Box<[Slot]>) {
    let block = schema.size();
    let slots = schema.leaves().iter();
    (block, slots.map(|leaf| Slot { base: leaf.offset(), block, size: leaf.ty().size() }).collect())
}

/// A column of `lanes` values for each leaf. The widest come first, which aligns all without gaps.
fn column_block(schema: &Schema, lanes: usize) -> Option<(usize, Box<[Slot]>)> {
    let sizes = schema.leaves().iter().map(|leaf| leaf.ty().size());
    let widest = sizes.clone().max().unwrap_or(1);
    let block =
        sizes.clone().sum::<usize>().checked_mul(lanes)?.checked_next_multiple_of(widest)?;
    let mut slots: Box<[Slot]> = sizes.map(|size| Slot { base: 0, block, size }).collect();
    let mut widest_first: Vec<&mut Slot> = slots.iter_mut().collect();
    widest_first.sort_by_key(|slot| Reverse(slot.size));
    let mut base = 0;
    for slot in widest_first {
        slot.base = base;
        base += slot.size * lanes;
    }
    Some((block, slots))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    type Mixed = (u8, f64, [i16; 3], bool, [f32; 2]);

    #[test]
    fn leaves_are_aligned_and_never_overlap() {
        for name in ["aos", "soa", "aosoa1", "aosoa3", "aosoa8", "aosoa33"] {
            for rows in [0, 1, 31, 32, 33, 100, 8193] {
                let mapping =
                    Mapping::new(Schema::of::<Mixed>(), name.parse().unwrap(), rows).unwrap();
                assert!(mapping.capacity() >= rows);
                let mut taken = vec![false; mapping.bytes()];
                for row in 0..mapping.capacity() {
                    for (index, leaf) in mapping.schema().leaves().iter().enumerate() {
                        let (offset, size) = (mapping.offset(row, index), leaf.ty().size());
                        assert!(offset.is_multiple_of(size), "{name}, row {row}, {}", leaf.path());
                        assert!(!taken[offset..offset + size].contains(&true), "{name}, row {row}");
                        taken[offset..offset + size].fill(true);
                    }
                }
            }
        }
    }

    #[test]
    fn columns_start_in_different_cache_sets_at_any_length() {
        for rows in [1, 1024, 2000, 4096, 65_536, 1_000_000, 1 << 20] {
            let mapping = Mapping::new(Schema::of::<[f32; 32]>(), AnyLayout::Soa, rows).unwrap();
            let sets: HashSet<_> = mapping.slots().iter().map(|slot| slot.base / 64 % 64).collect();
            assert_eq!(sets.len(), 32, "{rows} rows");
        }
    }

    #[test]
    fn a_size_that_overflows_has_no_mapping() {
        for name in ["aos", "soa", "aosoa8"] {
            assert!(
                Mapping::new(Schema::of::<Mixed>(), name.parse().unwrap(), usize::MAX / 4)
                    .is_none()
            );
        }
    }
}
