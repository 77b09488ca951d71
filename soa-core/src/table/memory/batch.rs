//! Carries out a [`CopyPlan`], a few rows at a time.

use fearless_simd::{Level, Simd};

use super::Span;
use super::caches::{prefetch, prefetch_pages};
use super::copy::{CopyPlan, Group, Move};
use super::transpose::{self, Piece};
use crate::layout::Strides;
use crate::scalar::with_bits;

/// So many structs stay in the first-level cache while each leaf is visited.
const BATCH: usize = 128;

/// The rows that are copied in one step, which is a multiple of every [`Piece::ROWS`].
const STEP: usize = 8;

/// `dispatch!`, without the x86 levels that have nothing more to offer for 32 bytes at a time.
macro_rules! with_shuffles {
    ($simd:ident => $body:expr) => {{
        let level = Level::new();
        #[cfg(target_arch = "x86_64")]
        match (level.as_avx2(), level.as_sse2().expect("every x86-64 has SSE2")) {
            (Some($simd), _) => $simd.vectorize(#[inline(always)] || $body),
            (None, $simd) => $simd.vectorize(#[inline(always)] || $body),
        }
        #[cfg(not(target_arch = "x86_64"))]
        fearless_simd::dispatch!(level, $simd => $body)
    }};
}

impl CopyPlan {
    /// Copies the planned leaves of all rows of `from`.
    ///
    /// # Safety
    ///
    /// The spans have the mappings of the plan and one record. `to` has at least the rows of
    /// `from`, they do not overlap, and nothing else uses `to` or writes to `from`.
    pub(crate) unsafe fn copy(&self, from: Span<'_>, to: Span<'_>) {
        // SAFETY: the caller's promise.
        unsafe { self.copy_and_look_ahead(from, to, from.len > 4 * BATCH) }
    }

    /// As [`copy`](Self::copy). If it `looks_ahead`, it prefetches the rows that follow.
    ///
    /// # Safety
    ///
    /// As there.
    pub(super) unsafe fn copy_and_look_ahead(
        &self,
        from: Span<'_>,
        to: Span<'_>,
        looks_ahead: bool,
    ) {
        let (rows, from, to) = (from.len, Cursor::new(from), Cursor::new(to));
        // SAFETY: the caller's promise.
        unsafe {
            match (from.lanes, to.lanes) {
                (1, 2..) => {
                    with_shuffles!(simd => self.transpose::<_, true>(simd, from, to, rows, looks_ahead))
                }
                (2.., 1) => {
                    with_shuffles!(simd => self.transpose::<_, false>(simd, to, from, rows, looks_ahead))
                }
                _ => self.alike(from, to, rows),
            }
        }
    }

    /// Between columns, or between structs.
    unsafe fn alike(&self, mut from: Cursor, mut to: Cursor, mut left: usize) {
        while left > 0 {
            let rows =
                if from.lanes == 1 { BATCH } else { from.rows_in_block().min(to.rows_in_block()) };
            let rows = rows.min(left);
            // SAFETY: the promise made to `copy`, for rows that both cursors reach.
            unsafe { each_leaf(&self.singles, from, to, rows) };
            from.advance(rows);
            to.advance(rows);
            left -= rows;
        }
    }

    #[inline(always)]
    unsafe fn transpose<S: Simd, const TO_COLUMNS: bool>(
        &self,
        simd: S,
        mut structs: Cursor,
        mut columns: Cursor,
        mut left: usize,
        looks_ahead: bool,
    ) {
        while left > 0 {
            let rows = left.min(BATCH).min(columns.rows_in_block());
            let rows = if rows < STEP { rows } else { rows - rows % STEP };
            // SAFETY: the promise made to `copy`, for rows that both cursors reach.
            unsafe {
                if rows < STEP {
                    let (from, to) =
                        if TO_COLUMNS { (structs, columns) } else { (columns, structs) };
                    each_leaf(&self.grouped, from, to, rows);
                    each_leaf(&self.singles, from, to, rows);
                } else {
                    let batch = Batch::<TO_COLUMNS> { structs, columns, rows };
                    for group in &self.fours {
                        batch.group::<S, u32, 4>(simd, group, looks_ahead);
                    }
                    for group in &self.twos {
                        batch.group::<S, u64, 2>(simd, group, looks_ahead);
                    }
                    for leaf in &self.singles {
                        with_bits!(leaf.from.size, W => batch.single::<W>(leaf));
                    }
                }
            }
            structs.place.0 += rows;
            columns.advance(rows);
            left -= rows;
        }
    }
}

/// A position in a span, from which rows follow at a fixed stride up to the end of a block.
#[derive(Clone, Copy)]
struct Cursor {
    memory: *mut u8,
    lanes: usize,
    place: (usize, usize),
}

impl Cursor {
    #[inline(always)]
    fn new(span: Span<'_>) -> Self {
        Self {
            memory: span.memory,
            lanes: span.mapping.lanes(),
            place: span.mapping.locate(span.first),
        }
    }

    #[inline(always)]
    fn rows_in_block(&self) -> usize {
        self.lanes - self.place.1
    }

    #[inline(always)]
    fn address(&self, strides: Strides) -> *mut u8 {
        self.memory.wrapping_add(strides.offset(self.place))
    }

    #[inline(always)]
    fn stride(&self, strides: Strides) -> usize {
        if self.lanes == 1 { strides.block } else { strides.size }
    }

    #[inline(always)]
    fn advance(&mut self, rows: usize) {
        let (block, lane) = self.place;
        self.place = match self.lanes {
            1 => (block + rows, 0),
            lanes if lane + rows == lanes => (block + 1, 0),
            _ => (block, lane + rows),
        };
    }
}

/// # Safety
///
/// As for [`CopyPlan::copy`], and both cursors reach the rows.
#[inline(never)]
unsafe fn each_leaf(leaves: &[Move], from: Cursor, to: Cursor, rows: usize) {
    #[inline(always)]
    unsafe fn copy<W: Copy>(leaf: &Move, from: Cursor, to: Cursor, rows: usize) {
        let (source, target) =
            (from.address(leaf.from).cast::<W>(), to.address(leaf.to).cast::<W>());
        let (from_stride, to_stride) = (from.stride(leaf.from), to.stride(leaf.to));
        // SAFETY: aligned leaves of the caller's rows.
        unsafe {
            match rows {
                // A fixed size is a move or two, where a run-time size is a call.
                STEP if from_stride == size_of::<W>() && to_stride == size_of::<W>() => {
                    source.copy_to_nonoverlapping(target, STEP);
                }
                STEP.. if from_stride == size_of::<W>() && to_stride == size_of::<W>() => {
                    source.copy_to_nonoverlapping(target, rows);
                }
                _ => (0..rows).for_each(|row| {
                    target
                        .byte_add(row * to_stride)
                        .write(source.byte_add(row * from_stride).read());
                }),
            }
        }
    }
    for leaf in leaves {
        // SAFETY: the caller's promise, and a type of the leaf's size.
        unsafe { with_bits!(leaf.from.size, W => copy::<W>(leaf, from, to, rows)) }
    }
}

/// Whole [`STEP`]s of rows that both cursors reach. Its methods need what [`CopyPlan::copy`] needs.
struct Batch<const TO_COLUMNS: bool> {
    structs: Cursor,
    columns: Cursor,
    rows: usize,
}

impl<const TO_COLUMNS: bool> Batch<TO_COLUMNS> {
    #[inline(always)]
    unsafe fn single<W: Copy>(&self, leaf: &Move) {
        let (in_struct, in_column) =
            if TO_COLUMNS { (leaf.from, leaf.to) } else { (leaf.to, leaf.from) };
        let mut field = self
            .structs
            .memory
            .wrapping_add(in_struct.offset((self.structs.place.0, 0)))
            .cast::<W>();
        let mut column = self.columns.address(in_column).cast::<W>();
        for _ in 0..self.rows / STEP {
            for row in 0..STEP {
                // SAFETY: aligned leaves of a row of the batch.
                unsafe {
                    let (field, value) = (field.byte_add(row * in_struct.block), column.add(row));
                    if TO_COLUMNS { value.write(field.read()) } else { field.write(value.read()) }
                }
            }
            (field, column) =
                (field.wrapping_byte_add(STEP * in_struct.block), column.wrapping_add(STEP));
        }
    }

    /// If it `looks_ahead`, it asks for its share of a later batch's source.
    #[inline(always)]
    unsafe fn group<S: Simd, W: Piece<N>, const N: usize>(
        &self,
        simd: S,
        group: &Group<N>,
        looks_ahead: bool,
    ) {
        let Group { start, stride, block, columns } = *group;
        let (structs, (blocks, lane)) = (self.structs, self.columns.place);
        let structs = (structs.memory.wrapping_add(start + structs.place.0 * stride), stride);
        let first = self.columns.memory.wrapping_add(blocks * block).cast::<W>().wrapping_add(lane);
        let columns = columns.map(|base| first.wrapping_byte_add(base));
        if looks_ahead && !TO_COLUMNS {
            for column in columns {
                prefetch(column.wrapping_add(2 * BATCH).cast(), self.rows * size_of::<W>());
            }
        } else if looks_ahead {
            // The groups of a struct lie 16 bytes apart, so their shares follow each other.
            let later =
                structs.0.wrapping_add(2 * BATCH * stride + start % stride * (self.rows - 1));
            match self.rows {
                BATCH => prefetch_pages(later, 16 * BATCH),
                rows => prefetch(later, 16 * rows),
            }
        }
        // SAFETY: the group's leaves lie side by side in each struct, and in a column each.
        unsafe {
            if TO_COLUMNS {
                transpose::to_columns(simd, structs, columns, self.rows);
            } else {
                transpose::to_structs(simd, structs, columns, self.rows);
            }
        }
    }
}
