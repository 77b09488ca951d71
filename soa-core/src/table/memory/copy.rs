//! Copying rows between layouts, for conversion and for staging a kernel's input.

use fearless_simd::{Level, Simd, dispatch};

use super::Span;
use super::transpose::{self, Piece};
use crate::layout::{Mapping, Slot};

/// How to copy some leaves from tables of one mapping to tables of another.
pub(crate) struct CopyPlan {
    /// Leaves that are copied each by itself.
    singles: Vec<Move>,
    /// Leaves that lie side by side in a struct, and are transposed a [`Piece`] at a time.
    fours: Vec<[Move; 4]>,
    twos: Vec<[Move; 2]>,
}

/// One leaf, in the source and in the target.
#[derive(Clone, Copy)]
struct Move {
    leaf: usize,
    wanted: Wanted,
    from: Slot,
    to: Slot,
}

impl Move {
    fn is_needed(&self) -> bool {
        self.wanted == Wanted::Yes
    }
}

/// Rows are copied in batches that stay in the first-level cache while each leaf is visited.
const BATCH: usize = 128;

/// Whether a plan is to copy a leaf.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wanted {
    Yes,
    /// If that lets it transpose the leaves beside it.
    IfHandy,
    No,
}

impl CopyPlan {
    pub(crate) fn new(from: &Mapping, to: &Mapping, wanted: impl Fn(usize) -> Wanted) -> Self {
        let slots = from.slots().iter().zip(to.slots()).enumerate();
        let moves = slots.map(|(leaf, (&from, &to))| Move { leaf, wanted: wanted(leaf), from, to });
        let mut moves: Vec<_> = moves.filter(|leaf| leaf.wanted != Wanted::No).collect();
        let mut plan = Self { singles: Vec::new(), fours: Vec::new(), twos: Vec::new() };
        let in_struct: fn(&Move) -> Slot = match (from.lanes(), to.lanes()) {
            (1, 2..) => |leaf| leaf.from,
            (2.., 1) => |leaf| leaf.to,
            _ => {
                moves.retain(Move::is_needed);
                return Self { singles: moves, ..plan };
            }
        };
        moves.sort_unstable_by_key(|leaf| in_struct(leaf).base);
        for neighbours in moves.chunk_by(|a, b| {
            let a = in_struct(a);
            in_struct(b) == Slot { base: a.base + a.size, ..a }
        }) {
            match neighbours[0].from.size {
                4 => cover(neighbours, &mut plan.fours, &mut plan.singles),
                8 => cover(neighbours, &mut plan.twos, &mut plan.singles),
                _ => plan.singles.extend(neighbours.iter().filter(|leaf| leaf.is_needed())),
            }
        }
        plan
    }

    /// For the `chosen` leaves and no others.
    pub(crate) fn of_chosen(from: &Mapping, to: &Mapping, chosen: &[bool]) -> Self {
        Self::new(from, to, |leaf| if chosen[leaf] { Wanted::Yes } else { Wanted::No })
    }

    /// The leaves that the plan copies; some may come twice.
    pub(crate) fn leaves(&self) -> impl Iterator<Item = usize> {
        let groups = self.fours.as_flattened().iter().chain(self.twos.as_flattened());
        groups.chain(&self.singles).map(|leaf| leaf.leaf)
    }

    /// Copies the planned leaves of all rows of `from`.
    ///
    /// # Safety
    ///
    /// The spans have the mappings of the plan and one record. `to` has at least the rows of
    /// `from`, they do not overlap, and nothing else uses `to` or writes to `from`.
    pub(crate) unsafe fn copy(&self, from: Span<'_>, to: Span<'_>) {
        // SAFETY: the caller's promise.
        dispatch!(Level::new(), simd => unsafe { self.copy_with(simd, from, to) });
    }

    /// # Safety
    ///
    /// As for [`copy`](Self::copy).
    #[inline(always)]
    unsafe fn copy_with<S: Simd>(&self, simd: S, from: Span<'_>, to: Span<'_>) {
        let mut left = from.len;
        let (mut from, mut to) = (Cursor::new(from), Cursor::new(to));
        while left > 0 {
            let rows = left.min(BATCH).min(from.rows_in_reach()).min(to.rows_in_reach());
            let batch = Batch { from, to, rows };
            // SAFETY: the batch's rows are in both spans, and within reach of both cursors.
            unsafe {
                for group in &self.fours {
                    batch.transpose::<S, u32, 4>(simd, group);
                }
                for group in &self.twos {
                    batch.transpose::<S, u64, 2>(simd, group);
                }
                for leaf in &self.singles {
                    batch.single(leaf);
                }
            }
            from.advance(rows);
            to.advance(rows);
            left -= rows;
        }
    }
}

/// Covers the needed ones of `leaves`: by a group where that serves two or more, else singly. The
/// last group overlaps the one before, if need be.
fn cover<const N: usize>(leaves: &[Move], groups: &mut Vec<[Move; N]>, singles: &mut Vec<Move>) {
    let mut next = 0;
    while let Some(skipped) = leaves[next..].iter().position(Move::is_needed) {
        let (first, end) = (next + skipped, leaves.len().min(next + skipped + N));
        match leaves[..end].last_chunk() {
            Some(group) if leaves[first + 1..end].iter().any(Move::is_needed) => {
                groups.push(*group);
                next = end;
            }
            _ => {
                singles.push(leaves[first]);
                next = first + 1;
            }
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
    fn rows_in_reach(&self) -> usize {
        if self.lanes == 1 { usize::MAX } else { self.lanes - self.place.1 }
    }

    #[inline(always)]
    fn address(&self, slot: Slot) -> *mut u8 {
        self.memory.wrapping_add(slot.offset(self.place))
    }

    #[inline(always)]
    fn stride(&self, slot: Slot) -> usize {
        if self.lanes == 1 { slot.block } else { slot.size }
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

/// Rows that both cursors reach. Its methods need what [`CopyPlan::copy`] needs, for these rows.
struct Batch {
    from: Cursor,
    to: Cursor,
    rows: usize,
}

impl Batch {
    #[inline(always)]
    unsafe fn single(&self, leaf: &Move) {
        // SAFETY: the caller's promise, and a type of the leaf's size.
        unsafe {
            match leaf.from.size {
                4 => self.single_as::<u32>(leaf, 0),
                8 => self.single_as::<u64>(leaf, 0),
                2 => self.single_as::<u16>(leaf, 0),
                _ => self.single_as::<u8>(leaf, 0),
            }
        }
    }

    /// Copies one leaf of the rows from `row` on.
    #[inline(always)]
    unsafe fn single_as<W: Copy>(&self, leaf: &Move, mut row: usize) {
        let (from, to) =
            (self.from.address(leaf.from).cast::<W>(), self.to.address(leaf.to).cast::<W>());
        let (from_stride, to_stride) = (self.from.stride(leaf.from), self.to.stride(leaf.to));
        // SAFETY: aligned leaves of rows of the batch.
        unsafe {
            if self.from.lanes > 1 && self.to.lanes > 1 {
                // A fixed size is a move or two, where a run-time size is a call.
                while row + 8 <= self.rows {
                    to.add(row).cast::<[W; 8]>().write(from.add(row).cast::<[W; 8]>().read());
                    row += 8;
                }
            }
            while row < self.rows {
                to.byte_add(row * to_stride).write(from.byte_add(row * from_stride).read());
                row += 1;
            }
        }
    }

    #[inline(always)]
    unsafe fn transpose<S: Simd, W: Piece<N>, const N: usize>(&self, simd: S, group: &[Move; N]) {
        let whole = self.rows - self.rows % W::ROWS;
        let mut columns = [std::ptr::null_mut::<W>(); N];
        // SAFETY: the group's leaves lie side by side in each struct, and in a column each.
        unsafe {
            if self.from.lanes == 1 {
                (0..N).for_each(|i| columns[i] = self.to.address(group[i].to).cast());
                let structs = (self.from.address(group[0].from), group[0].from.block);
                transpose::to_columns(simd, structs, columns, whole);
            } else {
                (0..N).for_each(|i| columns[i] = self.from.address(group[i].from).cast());
                let structs = (self.to.address(group[0].to), group[0].to.block);
                transpose::to_structs(simd, structs, columns, whole);
            }
            if whole < self.rows {
                for leaf in group {
                    self.single_as::<W>(leaf, whole);
                }
            }
        }
    }
}
