//! How the CPU's domain keeps to the items of its rows' own lists, which other threads leave alone.

use super::cursor::Cursor;
use super::lanes::{Lanes, for_each_lane};
use super::masked::Masked;
use crate::kernel::domain::{ArgumentAccess, Arithmetic};
use crate::record::At;
use crate::scalar::isa::MOST_LANES;
use crate::scalar::{BinaryOp, Primitive};

impl Cursor {
    /// As [`locate`](Self::locate), in the items of lists, which start with their table. It has no
    /// branch, and its division leaves the loop.
    #[inline(always)]
    pub(super) fn locate_item(&self, row: u32) -> (usize, usize) {
        let reciprocal = u64::MAX / (self.lanes as u64).max(1);
        // The product falls short of `(row + 1) / lanes` by less than `1 / lanes`.
        let block = ((u128::from(u64::from(row) + 1) * u128::from(reciprocal)) >> 64) as usize;
        (block, row as usize - block * self.lanes)
    }
}

impl<L: Lanes> Masked<L> {
    /// `rows`, in which each lane that is not sound has the row of the first that is. Its own
    /// may be in another list, which another thread is writing.
    #[inline(always)]
    pub(super) fn sound_rows(&self, rows: L::Reg<u32>) -> L::Reg<u32> {
        if const { L::WIDTH == 1 } {
            return rows;
        }
        let first = self.lanes.to_bits(self.sound()).trailing_zeros() as usize % MOST_LANES;
        let spare = self.literal(self.lanes.to_array::<u32>(rows)[first]);
        self.select::<u32>(self.sound(), rows, spare)
    }

    /// Writes a leaf of the item `rows`, in the lanes that are acting. A padding lane reads what the
    /// row that it repeats has written, so the two stay alike.
    ///
    /// # Safety
    ///
    /// The cursor is that of a live table with this leaf. In each sound lane, the row is an item of
    /// that lane's list, which the kernel may change, and `value` is valid for the leaf.
    #[inline(always)]
    pub(super) unsafe fn scatter<P: Primitive>(
        &self,
        cursor: Cursor,
        rows: L::Reg<u32>,
        at: At,
        value: L::Reg<P>,
    ) {
        let (acting, values) = (self.acting(), self.lanes.to_array::<P>(value));
        // SAFETY: the caller's promise.
        let strides = unsafe { cursor.strides(at.leaf) };
        if const { L::WIDTH > 1 }
            && let Some([block, lane]) = self.find_quickly(cursor, rows)
        {
            let within = self.with(BinaryOp::Mul, lane, size_of::<P>());
            let offsets =
                self.lanes.to_array::<u32>(self.binary::<u32>(BinaryOp::Add, block, within));
            let column = cursor.block_start.wrapping_add(strides.base);
            return for_each_lane(
                acting,
                // SAFETY: the caller's promise.
                #[inline(always)]
                |lane| unsafe {
                    column.add(offsets[lane] as usize).cast::<P>().write(values[lane])
                },
            );
        }
        let rows = self.lanes.to_array::<u32>(rows);
        for_each_lane(
            acting,
            #[inline(always)]
            |lane| {
                let (block, within) = cursor.locate_item(rows[lane]);
                // SAFETY: the caller's promise.
                unsafe {
                    let block = cursor.memory.add(strides.base + block * strides.block);
                    block.cast::<P>().add(within).write(values[lane]);
                }
            },
        );
    }
}

#[test]
fn an_item_is_located_as_by_division() {
    for lanes in [1, 2, 3, 7, 8, 1000, 65_537, 1 << 31, u32::MAX - 1, u32::MAX] {
        let cursor = Cursor { lanes: lanes as usize, ..Cursor::UNUSED };
        let last_block = u32::MAX - u32::MAX % lanes;
        for row in [0, 1, lanes - 1, lanes, last_block - 1, last_block, u32::MAX] {
            assert_eq!(cursor.locate_item(row), ((row / lanes) as usize, (row % lanes) as usize));
        }
    }
}
