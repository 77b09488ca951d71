//! The bytes of a row that lie side by side, and the loops that move them for many rows.

use std::cell::Cell;

use super::quads::Quad;
use crate::counting::take_places;
use crate::layout::locate;
use crate::table::prefetch;

/// `size` bytes of each row: one or four leaves of a table of columns, a whole struct, or a group's part of one.
#[derive(Clone, Copy)]
pub(super) struct Strip {
    pub start: *mut u8,
    pub size: usize,
    /// The bytes from one block to the next.
    pub block: usize,
    pub lanes: usize,
    /// The lane of row 0.
    pub lane: usize,
    /// If it is a [`Quad`] of columns, the bytes from one to the next. Its blocks then have 4 bytes.
    pub columns: Option<usize>,
}

// SAFETY: every access through a strip is `unsafe`.
unsafe impl Send for Strip {}
// SAFETY: as above.
unsafe impl Sync for Strip {}

impl Strip {
    /// Rows without gaps.
    pub(super) fn dense(start: *mut u8, size: usize) -> Self {
        Self { start, size, block: size, lanes: 1, lane: 0, columns: None }
    }

    pub(super) fn is_dense(self) -> bool {
        self.lanes == 1 && self.block == self.size
    }

    /// The rows from `first` on.
    pub(super) fn skip(self, first: usize) -> Self {
        let (block, lane) = locate(self.lane + first, self.lanes);
        Self { start: self.start.wrapping_add(block * self.block), lane, ..self }
    }

    /// `size` of each row's bytes, from `offset` on. They are all of them unless there is one lane.
    pub(super) fn within(self, offset: usize, size: usize) -> Self {
        debug_assert!(self.lanes == 1 || size == self.size);
        let offset = self.columns.map_or(offset, |step| offset / 4 * step);
        Self { start: self.start.wrapping_add(offset), size, columns: None, ..self }
    }

    /// The two as they are, or a column at a time if either is a quad.
    fn plain_pairs(self, to: Self) -> impl Iterator<Item = (Self, Self)> {
        let size = if self.columns.or(to.columns).is_some() { 4 } else { self.size };
        (0..self.size).step_by(size).map(move |at| (self.within(at, size), to.within(at, size)))
    }

    /// As a quad, if it is one and `other` has dense rows for it.
    fn quad_for(self, other: Self) -> Option<Quad> {
        self.columns.filter(|_| other.is_dense()).map(|step| Quad(self.start, step))
    }

    #[inline(always)]
    pub(super) fn address(self, row: usize) -> *mut u8 {
        let (block, lane) = locate(self.lane + row, self.lanes);
        self.start.wrapping_add(block * self.block + lane * self.size)
    }

    /// Calls `visit` with each of the first `len` rows and its address, in a strip of one `T`. Eight
    /// rows of a block are found at once.
    #[inline(always)]
    pub(super) fn each_row<T>(self, len: usize, mut visit: impl FnMut(usize, *mut T)) {
        const RUN: usize = 8;
        let mut row = 0;
        while row < len {
            let first = self.address(row).cast::<T>();
            if (self.lanes | (self.lane + row)).is_multiple_of(RUN) && row + RUN <= len {
                for nth in 0..RUN {
                    visit(row + nth, first.wrapping_add(nth));
                }
                row += RUN;
            } else {
                visit(row, first);
                row += 1;
            }
        }
    }

    /// Copies the first `len` rows to `to`.
    ///
    /// # Safety
    ///
    /// Both strips have one size, have the rows, and do not overlap. Nothing else uses the rows that
    /// are written, or writes to those that are read.
    pub(super) unsafe fn copy(self, to: Self, len: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            if let Some(quad) = self.quad_for(to) {
                return quad.pack::<false>(len, |row| to.start.add(16 * row));
            }
            for (from, to) in self.plain_pairs(to) {
                if from.is_dense() && to.is_dense() {
                    from.start.copy_to_nonoverlapping(to.start, len * from.size);
                } else {
                    from.transfer::<false>(to, (0..len).map(|row| (row, row)));
                }
            }
        }
    }

    /// Makes row `i` of `to` the row `indices[i]`.
    ///
    /// # Safety
    ///
    /// As for [`copy`](Self::copy).
    pub(super) unsafe fn gather(self, to: Self, indices: &[u32]) {
        // SAFETY: the caller's promise.
        unsafe {
            if let Some(quad) = to.quad_for(self) {
                return quad.unpack(indices.len(), |row| {
                    self.start.add(16 * *indices.get_unchecked(row) as usize)
                });
            }
            for (from, to) in self.plain_pairs(to) {
                let rows = indices.iter().enumerate().map(|(row, &index)| (index as usize, row));
                match from.size {
                    4 if from.is_dense() && to.is_dense() => gather_dense::<4>(from, to, indices),
                    16 if from.is_dense() && to.is_dense() => gather_dense::<16>(from, to, indices),
                    _ => from.transfer::<false>(to, rows),
                }
            }
        }
    }

    /// Copies row `i` to the row `places[i]` of `to`.
    ///
    /// # Safety
    ///
    /// As for [`copy`](Self::copy).
    pub(super) unsafe fn scatter(self, to: Self, places: &[u32]) {
        // SAFETY: the caller's promise.
        unsafe {
            if let Some(quad) = self.quad_for(to) {
                return quad.pack::<true>(places.len(), |row| {
                    to.start.add(16 * *places.get_unchecked(row) as usize)
                });
            }
            for (from, to) in self.plain_pairs(to) {
                from.transfer::<true>(to, places.iter().map(|&place| place as usize).enumerate());
            }
        }
    }

    /// As [`scatter`](Self::scatter) to dense rows, where row `i` takes the `next` place of `buckets[i]`.
    /// Finding the places then costs no time, since the loop waits for memory.
    ///
    /// # Safety
    ///
    /// As for [`copy`](Self::copy).
    pub(super) unsafe fn deal(self, to: Self, buckets: &[u32], next: &mut [u32]) {
        debug_assert!(to.is_dense());
        if self.is_dense() && self.size == 8 {
            // SAFETY: the caller's promise.
            return take_places(
                buckets,
                next,
                |bucket| bucket as usize,
                |row, _, place| unsafe {
                    let place = to.start.add(8 * place as usize);
                    copy::<8>(self.start.add(8 * row), place);
                    prefetch(place.wrapping_add(64), 1);
                },
            );
        }
        let next = Cell::from_mut(next).as_slice_of_cells();
        let take = |bucket: u32| {
            let next = &next[bucket as usize];
            next.replace(next.get() + 1) as usize
        };
        // SAFETY: the caller's promise. Both loops ask for each row's place once, in order.
        unsafe {
            match self.quad_for(to) {
                Some(quad) => quad.pack::<true>(buckets.len(), |row| {
                    to.start.add(16 * take(*buckets.get_unchecked(row)))
                }),
                None => self
                    .transfer::<true>(to, buckets.iter().map(|&bucket| take(bucket)).enumerate()),
            }
        }
    }

    /// Copies the first of each pair of `rows` to the second. A processor cannot foresee which of many
    /// buckets is written next, so a scatter prefetches the next cache line of each.
    ///
    /// # Safety
    ///
    /// As for [`copy`](Self::copy).
    #[inline(always)]
    unsafe fn transfer<const PREFETCHES: bool>(
        self,
        to: Self,
        rows: impl Iterator<Item = (usize, usize)>,
    ) {
        macro_rules! each {
            ($from:expr, $to:expr, $copy:expr) => {
                for (from, to) in rows {
                    let to = $to(to);
                    $copy($from(from), to);
                    if PREFETCHES {
                        prefetch(to.wrapping_add(self.size + 64), 1);
                    }
                }
            };
        }
        let Self { start, size, block, .. } = self;
        let (from_row, to_row) = (
            |row: usize| start.wrapping_add(row * block),
            |row: usize| to.start.wrapping_add(row * to.block),
        );
        let (from_lane, to_lane) = (|row| self.address(row), |row| to.address(row));
        // SAFETY: the caller's promise. Each copy is of the strip's size.
        unsafe {
            match (size, self.lanes.max(to.lanes)) {
                (1, 1) => each!(from_row, to_row, copy::<1>),
                (2, 1) => each!(from_row, to_row, copy::<2>),
                (4, 1) => each!(from_row, to_row, copy::<4>),
                (8, 1) => each!(from_row, to_row, copy::<8>),
                (16, 1) => each!(from_row, to_row, copy::<16>),
                (4, _) => each!(from_lane, to_lane, copy::<4>),
                (_, 1) => each!(from_row, to_row, |from, to| copy_any(from, to, size)),
                _ => each!(from_lane, to_lane, |from, to| copy_any(from, to, size)),
            }
        }
    }
}

/// The most common gathers, with no multiplication and a few rows in each round.
///
/// # Safety
///
/// As for [`Strip::gather`], of dense strips of this size.
unsafe fn gather_dense<const SIZE: usize>(from: Strip, to: Strip, indices: &[u32]) {
    let (from, to) = (from.start.cast::<[u8; SIZE]>(), to.start.cast::<[u8; SIZE]>());
    let (fours, rest) = indices.as_chunks::<4>();
    // SAFETY: the caller's promise. A strip's bytes are initialised.
    let move_row = |index: u32, row| unsafe { to.add(row).write(from.add(index as usize).read()) };
    for (nth, &[a, b, c, d]) in fours.iter().enumerate() {
        move_row(a, 4 * nth);
        move_row(b, 4 * nth + 1);
        move_row(c, 4 * nth + 2);
        move_row(d, 4 * nth + 3);
    }
    (4 * fours.len()..).zip(rest).for_each(|(row, &index)| move_row(index, row));
}

/// # Safety
///
/// As for `ptr::copy_nonoverlapping`.
#[inline(always)]
unsafe fn copy<const SIZE: usize>(from: *const u8, to: *mut u8) {
    // SAFETY: the caller's promise.
    unsafe { from.copy_to_nonoverlapping(to, SIZE) }
}

/// Copies in pieces of which the last overlaps the one before. For a row, a call would take longer.
///
/// # Safety
///
/// As for `ptr::copy_nonoverlapping`, and `size` is not 0.
#[inline(always)]
unsafe fn copy_any(from: *const u8, to: *mut u8, size: usize) {
    macro_rules! ends {
        ($piece:literal) => {{
            copy::<$piece>(from, to);
            copy::<$piece>(from.add(size - $piece), to.add(size - $piece));
        }};
    }
    // SAFETY: the caller's promise. Each piece is within the bytes.
    unsafe {
        match size {
            65.. => from.copy_to_nonoverlapping(to, size),
            32.. => ends!(32),
            16.. => ends!(16),
            8.. => ends!(8),
            4.. => ends!(4),
            2.. => ends!(2),
            _ => copy::<1>(from, to),
        }
    }
}
