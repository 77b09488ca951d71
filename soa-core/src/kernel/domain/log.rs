//! What the rows of one thread scatter or append, kept until all rows have run.

use std::ptr;

use crate::AnyLayout;
use crate::scalar::isa::MOST_LANES;
use crate::table::Span;

/// The row and the index that stand before each record.
const HEAD: usize = 8;

/// Entries in the order in which they were made. In a loop, the rows of a register take turns.
pub(crate) struct Log {
    /// Zeroed room for entries, each a head and then a record as the compiler lays it out.
    bytes: Vec<u8>,
    used: usize,
    stride: usize,
    /// The row of the last entry, or `None` once an entry has come after one of a later row.
    last_row: Option<u32>,
}

/// The records of the entries that the lanes of one register have just made.
#[derive(Clone, Copy)]
pub struct Entries {
    pub(super) lanes: u64,
    pub(super) first: *mut u8,
    pub(super) stride: usize,
}

impl Log {
    /// For records of `size` bytes.
    pub(crate) fn new(size: usize) -> Self {
        Self { bytes: Vec::new(), used: 0, stride: HEAD + size, last_row: Some(0) }
    }

    pub(crate) fn len(&self) -> usize {
        self.used / self.stride
    }

    /// Adds an entry for each of `lanes`, of which lane 0 is `row`. Their records are still to be written.
    #[inline(always)]
    pub(super) fn add(&mut self, lanes: u64, row: u32, indices: &[u32; MOST_LANES]) -> Entries {
        if self.bytes.len() - self.used < MOST_LANES * self.stride {
            self.rare_growth();
        }
        let (start, stride) = (self.bytes.as_mut_ptr(), self.stride);
        let first = start.wrapping_add(self.used + HEAD);
        let (lowest, highest) =
            (lanes.trailing_zeros(), 63_u32.wrapping_sub(lanes.leading_zeros()));
        self.last_row = match self.last_row {
            Some(last) if last <= row.wrapping_add(lowest) => Some(row.wrapping_add(highest)),
            _ => None,
        };
        let mut used = self.used;
        for_each_lane(
            lanes,
            #[inline(always)]
            |lane| {
                let head = [row.wrapping_add(lane as u32), indices[lane]];
                // SAFETY: there is room for an entry from every lane.
                unsafe { start.add(used).cast::<[u32; 2]>().write_unaligned(head) };
                used += stride;
            },
        );
        self.used = used;
        Entries { lanes, first, stride }
    }

    #[cold]
    #[inline(never)]
    fn rare_growth(&mut self) {
        self.bytes.resize(2 * self.bytes.len().max(MOST_LANES * self.stride), 0);
    }

    /// Each entry's row, index and record, as a plain loop over the rows would have made them.
    #[inline]
    pub(crate) fn in_order(&self) -> impl Iterator<Item = (u32, u32, &[u8])> {
        let entry = |position: usize| {
            let (head, record) = self.bytes[position * self.stride..][..self.stride].split_at(HEAD);
            let [row, index]: [u32; 2] = bytemuck::pod_read_unaligned(head);
            (row, index, record)
        };
        let mut order = Vec::new();
        if self.last_row.is_none() {
            order.extend(0..self.len());
            order.sort_by_key(|&position| entry(position).0);
        }
        (0..self.len()).map(move |nth| entry(order.get(nth).copied().unwrap_or(nth)))
    }

    /// Writes the records in order. `place` gives each one's row, from its position and its index.
    ///
    /// # Safety
    ///
    /// The records are whole and of `table`'s type. Each place is within its capacity, and nothing
    /// else is using it.
    pub(crate) unsafe fn write(&self, table: Span<'_>, place: impl Fn(usize, u32) -> usize) {
        let (leaves, slots) = (table.mapping.schema().leaves(), table.mapping.slots());
        let size = self.stride - HEAD;
        let is_dense = slots.iter().map(|slot| slot.size).sum::<usize>() == size;
        if is_dense && *table.mapping.layout() == AnyLayout::Aos {
            for (nth, (_, index, record)) in self.in_order().enumerate() {
                let to = table.memory.wrapping_add((table.first + place(nth, index)) * size);
                // SAFETY: the caller's promise; the rows are whole structs, with no padding.
                unsafe { copy(record.as_ptr(), to, size) };
            }
            return;
        }
        for (nth, (_, index, record)) in self.in_order().enumerate() {
            let row = table.mapping.locate(table.first + place(nth, index));
            for (leaf, slot) in leaves.iter().zip(slots) {
                let (from, to) = (record[leaf.offset()..].as_ptr(), slot.offset(row));
                // SAFETY: the caller's promise.
                unsafe { copy(from, table.memory.add(to), slot.size) };
            }
        }
    }
}

/// `ptr::copy_nonoverlapping`, which is one instruction where the size is a constant.
#[inline(always)]
unsafe fn copy(from: *const u8, to: *mut u8, size: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        match size {
            4 => ptr::copy_nonoverlapping(from, to, 4),
            8 => ptr::copy_nonoverlapping(from, to, 8),
            2 => ptr::copy_nonoverlapping(from, to, 2),
            1 => ptr::copy_nonoverlapping(from, to, 1),
            _ => ptr::copy_nonoverlapping(from, to, size),
        }
    }
}

/// Calls `visit` with each lane whose bit is set, from the lowest.
#[inline(always)]
pub(super) fn for_each_lane(mut lanes: u64, mut visit: impl FnMut(usize)) {
    while lanes != 0 {
        // The remainder changes nothing, but spares a bounds check.
        visit(lanes.trailing_zeros() as usize % MOST_LANES);
        lanes &= lanes - 1;
    }
}
