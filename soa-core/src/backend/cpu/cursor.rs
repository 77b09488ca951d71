//! A kernel's argument as the CPU's inner loop sees it.

use std::mem::MaybeUninit;

use super::indexed::Column;
use crate::compiler::Cached;
use crate::layout::Strides;
use crate::record::{Field, RawValue, Schema};
use crate::scalar::with_bits;
use crate::table::Span;

/// A position in a table, a uniform, or where a thread collects for an accumulator. It borrows nothing,
/// so its maker keeps the memory alive.
#[derive(Clone, Copy)]
pub struct Cursor {
    /// The table's memory, or the uniform.
    pub(super) memory: *mut u8,
    /// The start of the current block.
    pub(super) block_start: *mut u8,
    /// The current row within the block.
    pub(super) lane: usize,
    pub(super) lanes: usize,
    /// The size of a block. Only tables whose leaves all share it are walked in place.
    pub(super) block: usize,
    pub(super) strides: *const Strides,
    /// The span's first row in the table, and its length.
    pub(super) first: usize,
    pub(super) len: usize,
    /// The next bytes to prefetch, and how far that moves on with each register, if at all.
    pub(super) ahead: *const u8,
    pub(super) ahead_step: u32,
    /// Whether the rows are all in one block, and nothing is prefetched.
    pub(super) is_straight: bool,
    /// For a lookup table: whether an index leads to its row by a shift, a mask and one size of block,
    /// in 32 bits. In a single block, the shift leaves no block number.
    pub(super) is_regular: bool,
    pub(super) shift: u8,
    /// For a lookup table: its length if its rows are structs, and else 0.
    pub(super) structs: usize,
    /// For a lookup table: its length if each row is at its index, and 0 if it is cached.
    pub(super) direct: usize,
    /// For a lookup table: its length if each leaf has all rows side by side, and else 0.
    pub(super) in_columns: usize,
    /// For a cached table, which is then neither regular nor structs. Null for any other.
    pub(super) cached: *const Cached<'static>,
    /// In the inner loop, the cursor that this is a copy of. Rare calls get that, so that this one can
    /// stay in registers.
    pub(super) original: *const Cursor,
    /// For what is accumulated to by index, a column for each leaf.
    pub(super) columns: *mut Column,
}

impl Cursor {
    pub(crate) const UNUSED: Self = Self {
        memory: std::ptr::null_mut(),
        block_start: std::ptr::null_mut(),
        lane: 0,
        lanes: 1,
        block: 0,
        strides: std::ptr::null(),
        first: 0,
        len: 0,
        ahead: std::ptr::null(),
        ahead_step: 0,
        is_straight: false,
        is_regular: false,
        structs: 0,
        direct: 0,
        in_columns: 0,
        cached: std::ptr::null(),
        original: std::ptr::null(),
        columns: std::ptr::null_mut(),
        shift: 0,
    };

    /// The first row of `span`.
    #[inline]
    pub(crate) fn table(span: Span<'_>) -> Self {
        let Span { memory, mapping, first, len } = span;
        let (strides, (blocks, lane)) = (mapping.strides(), mapping.locate(first));
        let block = strides.first().map_or(0, |leaf| leaf.block);
        let block_start = memory.wrapping_add(blocks * block);
        Self {
            memory,
            block_start,
            lane,
            // The rows of AoS never end a block, which lets lanes walk a record of one leaf.
            lanes: if mapping.lanes() == 1 { usize::MAX } else { mapping.lanes() },
            is_straight: mapping.lanes() == 1 || lane + len <= mapping.lanes(),
            block,
            strides: strides.as_ptr(),
            first,
            len,
            ..Self::UNUSED
        }
    }

    /// For a table that is read by index.
    #[inline]
    pub(crate) fn lookup(span: Span<'_>) -> Self {
        let (properties, lanes) = (span.mapping.properties(), span.mapping.lanes());
        let shift = if properties.is_single_block {
            Some(31)
        } else {
            let is_shifted = properties.is_array_of_blocks && lanes.is_power_of_two();
            is_shifted.then_some(lanes.trailing_zeros() as u8)
        };
        let fits = span.len > 0 && span.mapping.bytes().max(span.mapping.capacity()) < 1 << 31;
        // A view of a slice has a mapping with no size.
        let fits = fits && span.len.saturating_mul(span.mapping.schema().size()) < 1 << 31;
        Self {
            is_regular: fits && shift.is_some(),
            structs: if properties.rows_are_structs { span.len } else { 0 },
            direct: span.len,
            in_columns: if properties.is_single_block { span.len } else { 0 },
            shift: shift.unwrap_or(0),
            lanes,
            ..Self::table(span)
        }
    }

    /// For a table that is read by index, of which `slots` has only the runs of `cached`.
    pub(crate) fn cached_lookup(slots: Span<'_>, cached: &Cached<'_>) -> Self {
        Self {
            len: cached.rows,
            cached: std::ptr::from_ref(cached).cast(),
            lanes: slots.mapping.lanes(),
            ..Self::table(slots)
        }
    }

    /// # Safety
    ///
    /// What the cursor was made of is still alive.
    #[inline(always)]
    pub(super) unsafe fn cached(&self) -> Option<Cached<'_>> {
        // SAFETY: the caller's promise.
        unsafe { self.cached.as_ref().copied() }
    }

    /// Has each register of `lanes` rows prefetch its share of `table`, an array of blocks. That
    /// starts `rows` rows and `bytes` bytes past the first row.
    pub(crate) fn prefetch(&mut self, table: Span<'_>, rows: usize, bytes: usize, lanes: usize) {
        let (block, in_block) = (table.mapping.strides()[0].block, table.mapping.lanes());
        let row = block / in_block;
        let (blocks, lane) = table.mapping.locate(table.first + rows);
        self.ahead = table.memory.wrapping_add(blocks * block + lane * row + bytes);
        self.ahead_step = (lanes * row) as u32;
        self.is_straight = false;
    }

    #[inline]
    pub(crate) fn uniform(value: RawValue<'_>) -> Self {
        Self { memory: value.start().cast_mut(), ..Self::UNUSED }
    }

    /// For a task's `part` of an accumulator that has `len` rows.
    pub(super) fn accumulator<T>(part: &mut T, len: usize) -> Self {
        Self { memory: std::ptr::from_mut(part).cast(), len, ..Self::UNUSED }
    }

    /// For a histogram.
    pub(crate) fn counts(counts: &mut [u64]) -> Self {
        Self { memory: counts.as_mut_ptr().cast(), len: counts.len(), ..Self::UNUSED }
    }

    /// # Safety
    ///
    /// The cursor is a table's, which has this leaf and is still alive.
    #[inline(always)]
    pub(super) unsafe fn strides(&self, leaf: usize) -> Strides {
        // SAFETY: the caller's promise.
        unsafe { self.strides.add(leaf).read() }
    }

    /// # Safety
    ///
    /// As for [`strides`](Self::strides). The leaf is a `P`, and the block and the lane are a row's.
    #[inline(always)]
    pub(super) unsafe fn read<P>(&self, (block, lane): (usize, usize), leaf: usize) -> P {
        // SAFETY: the caller's promise.
        unsafe {
            let strides = self.strides(leaf);
            self.memory.add(strides.base + block * strides.block).cast::<P>().add(lane).read()
        }
    }

    /// Puts the row `index` together in `spare`, or zeros if there is none. Gives its address, and
    /// whether the row is missing.
    ///
    /// # Safety
    ///
    /// The cursor is that of a table of `T`s, which is still alive.
    #[cold]
    #[inline(never)]
    pub(super) unsafe fn rare_struct<T: Field>(
        &self,
        index: u32,
        spare: &mut MaybeUninit<T>,
    ) -> (*mut u8, bool) {
        *spare = MaybeUninit::zeroed();
        // SAFETY: the caller's promise.
        let row = match unsafe { self.cached() } {
            Some(cached) => cached.slot(index),
            None => ((index as usize) < self.len).then_some(index),
        };
        let start = spare.as_mut_ptr().cast::<u8>();
        if let Some(place) = row.map(|row| self.locate(row)) {
            for (nth, leaf) in Schema::of::<T>().leaves().iter().enumerate() {
                // SAFETY: a leaf of a row of the table, and the same leaf of the struct.
                with_bits!(leaf.ty().size(), P => unsafe {
                    start.add(leaf.offset()).cast::<P>().write_unaligned(self.read::<P>(place, nth));
                });
            }
        }
        (start, row.is_none())
    }

    /// The block and the lane of the span's row `index`.
    #[inline(always)]
    pub(super) fn locate(&self, index: u32) -> (usize, usize) {
        crate::layout::locate(self.first + index as usize, self.lanes)
    }
}
