//! What the rows of one thread scatter or append, kept until all rows have run.

mod memory;

use memory::{Head, LogMemory};

use crate::layout::Mapping;
use crate::record::Schema;
use crate::scalar::isa::MOST_LANES;
use crate::table::{CopyPlan, Span, Wanted};

/// The rows of a block, whose partial results are collected before they are merged or sorted. A power of two.
pub(crate) const PARTIAL_ROWS: usize = 1024;

/// Entries in the order of their rows, but for those of the block in hand.
pub(crate) struct Log {
    memory: LogMemory,
    len: usize,
    /// The entries of the blocks that have ended.
    settled: usize,
    /// Whether an entry of the block in hand has come after one of a later row.
    is_mixed: bool,
    /// How many of the first entries are wanted. The others may be dropped.
    wanted: usize,
    dropped: u64,
}

/// The records of the entries that the lanes of one register have just made.
#[derive(Clone, Copy)]
pub struct Entries {
    pub(super) lanes: u64,
    pub(super) first: *mut u8,
    pub(super) size: usize,
}

impl Log {
    pub(crate) fn new(schema: &'static Schema, wanted: usize) -> Self {
        Self {
            memory: LogMemory::spare(schema),
            len: 0,
            settled: 0,
            is_mixed: false,
            wanted,
            dropped: 0,
        }
    }

    /// The entries that have been made, dropped or not.
    pub(crate) fn added(&self) -> u64 {
        self.len as u64 + self.dropped
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// The row that made each entry.
    pub(crate) fn rows(&self) -> impl Iterator<Item = usize> {
        self.parts().1.iter().map(|head| head[0] as usize)
    }

    /// The entries' records and heads.
    fn parts(&self) -> (&[u8], &[Head]) {
        self.memory.first(self.len)
    }

    /// Adds an entry for each of `lanes`, of which lane 0 is `row`. Their records are still to be written.
    ///
    /// # Safety
    ///
    /// A record has `size` bytes. `lanes` is not 0, and is within a register of `width` lanes.
    #[inline(always)]
    pub(super) unsafe fn add(
        &mut self,
        size: usize,
        width: usize,
        (lanes, row): (u64, u32),
        indices: &[u32; MOST_LANES],
    ) -> Entries {
        if self.len + width > self.memory.entries {
            self.rare_growth();
        }
        let (records, mut len) = (self.memory.buffer.start(), self.len);
        let heads = records.wrapping_add(self.memory.entries * size).cast::<Head>();
        let first = records.wrapping_add(len * size);
        if width > 1 && len > 0 {
            // SAFETY: the last entry.
            let [last, _] = unsafe { heads.add(len - 1).read() };
            self.is_mixed |= last > row.wrapping_add(lanes.trailing_zeros());
        }
        for_each_lane(
            lanes,
            #[inline(always)]
            |lane| {
                // SAFETY: there is room for an entry from every lane.
                unsafe { heads.add(len).write([row.wrapping_add(lane as u32), indices[lane]]) };
                len += 1;
            },
        );
        self.len = len;
        Entries { lanes, first, size }
    }

    #[cold]
    #[inline(never)]
    fn rare_growth(&mut self) {
        // However much the rows append, the memory stays in proportion to what is wanted.
        if self.len / 2 > self.wanted.max(PARTIAL_ROWS) {
            self.sort_block();
            self.dropped += (self.len - self.wanted) as u64;
            (self.len, self.settled) = (self.wanted, self.settled.min(self.wanted));
            return;
        }
        let mut larger =
            LogMemory::new(self.memory.schema, (2 * self.memory.entries).max(4 * MOST_LANES));
        let ((records, heads), (new_records, new_heads)) =
            (self.parts(), larger.first_mut(self.len));
        new_records.copy_from_slice(records);
        new_heads.copy_from_slice(heads);
        self.memory = larger;
    }

    /// Ends a block of [`PARTIAL_ROWS`].
    pub(crate) fn end_block(&mut self) {
        self.sort_block();
        self.settled = self.len;
    }

    /// Sorts the entries of the block in hand by row, since in a loop a register's rows take turns.
    fn sort_block(&mut self) {
        let first = self.settled;
        if !std::mem::take(&mut self.is_mixed) {
            return;
        }
        let (size, (records, heads)) = (self.memory.schema.size(), self.memory.first_mut(self.len));
        let (records, heads) = (&mut records[first * size..], &mut heads[first..]);
        let mut next = [0; PARTIAL_ROWS];
        heads.iter().for_each(|head| next[head[0] as usize % PARTIAL_ROWS] += 1);
        next.iter_mut().fold(0, |before, count| before + std::mem::replace(count, before));
        let (unsorted, unsorted_heads) = (records.to_vec(), heads.to_vec());
        let start = records.as_mut_ptr();
        let places = unsorted_heads.into_iter().map(|head| {
            let place = &mut next[head[0] as usize % PARTIAL_ROWS];
            heads[*place] = head;
            *place += 1;
            start.wrapping_add((*place - 1) * size)
        });
        // SAFETY: each record goes to the place of one.
        unsafe { spread(unsorted.as_ptr(), size, size, places) };
    }

    /// Writes the first records to the rows of `table`.
    ///
    /// # Safety
    ///
    /// The records are whole and of `table`'s type. There is one for each row, which nothing else is using.
    pub(crate) unsafe fn append_to(&self, table: Span<'_>) {
        let (records, schema) = (self.memory.first(table.len).0, self.memory.schema);
        let from = Span::over(self.memory.buffer.start(), Mapping::of_structs(schema), table.len);
        // SAFETY: the caller's promise.
        unsafe {
            if table.mapping.properties().rows_are_structs {
                let to = table.memory.add(table.first * schema.size());
                to.copy_from_nonoverlapping(records.as_ptr(), records.len());
            } else {
                CopyPlan::new(from.mapping, table.mapping, |_| Wanted::Yes).copy(from, table);
            }
        }
    }

    /// Writes each record to its index in `table`.
    ///
    /// # Safety
    ///
    /// The records are whole and of `table`'s type. It has those rows, which nothing else is using.
    pub(crate) unsafe fn scatter_to(&self, table: Span<'_>) {
        // So many records stay in the first cache while each leaf is visited.
        const BATCH: usize = 256;
        let ((records, heads), size) = (self.parts(), self.memory.schema.size());
        let Span { memory, mapping, first, .. } = table;
        let row = |head: &Head| first + head[1] as usize;
        if mapping.properties().rows_are_structs {
            let places = heads.iter().map(|head| memory.wrapping_add(row(head) * size));
            // SAFETY: the caller's promise.
            return unsafe { spread(records.as_ptr(), size, size, places) };
        }
        let mut rows = [(0, 0); BATCH];
        for (batch, heads) in heads.chunks(BATCH).enumerate() {
            rows.iter_mut().zip(heads).for_each(|(place, head)| *place = mapping.locate(row(head)));
            for (leaf, &strides) in self.memory.schema.leaves().iter().zip(mapping.strides()) {
                let from = records[batch * BATCH * size + leaf.offset()..].as_ptr();
                let places =
                    rows[..heads.len()].iter().map(|&row| memory.wrapping_add(strides.offset(row)));
                // SAFETY: the caller's promise.
                unsafe { spread(from, size, strides.size, places) };
            }
        }
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        let none = LogMemory::new(self.memory.schema, 0);
        std::mem::replace(&mut self.memory, none).keep();
    }
}

/// Copies pieces of `size` bytes, which start `stride` apart, each to its place.
///
/// # Safety
///
/// As for `ptr::copy_nonoverlapping`, for each.
#[inline(always)]
unsafe fn spread(
    from: *const u8,
    stride: usize,
    size: usize,
    places: impl Iterator<Item = *mut u8>,
) {
    // A constant size is a move or two, where any other is a call.
    macro_rules! sizes {
        ($($size:pat => $bytes:expr),*) => {
            match size {$(
                $size => for (nth, to) in places.enumerate() {
                    // SAFETY: the caller's promise.
                    unsafe { from.add(nth * stride).copy_to_nonoverlapping(to, $bytes) }
                },
            )*}
        };
    }
    sizes!(1 => 1, 2 => 2, 4 => 4, 8 => 8, 12 => 12, 16 => 16, _ => size);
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
