//! What the CPU's domain sends to accumulators, a register at a time.

use std::mem::offset_of;
use std::slice;

use super::cursor::Cursor;
use super::lanes::{Lanes, for_each_lane};
use super::log::{Log, Window};
use super::masked::Masked;
use super::sums::{GROUP, SPAN, Tree};
use crate::kernel::accumulators::Reduction;
use crate::kernel::domain::{ArgumentAccess, OneLane, step};
use crate::layout::Strides;
use crate::record::{At, Field};
use crate::scalar::isa::MOST_LANES;
use crate::scalar::vector::NEIGHBOURS;
use crate::scalar::{CompareOp, Primitive};
use crate::unroll::unroll;

/// A task's best offer so far for a minimum or a maximum.
pub(super) struct Best {
    bits: u64,
    row: u32,
}

impl Best {
    #[inline(always)]
    pub(super) fn new<P: Primitive>(value: P, row: u32) -> Self {
        Self { bits: value.to_bits64(), row }
    }

    #[inline(always)]
    pub(super) fn get<P: Primitive>(&self) -> (P, u32) {
        (P::from_bits64(self.bits), self.row)
    }
}

/// The entries that the `lanes` of one register have just made, which start at `first`.
#[derive(Clone, Copy)]
pub struct Entries<M> {
    lanes: M,
    memory: *mut u8,
    strides: *const Strides,
    first_column: *mut u8,
    first: usize,
}

/// A register on the stack. A load of one lane need not wait for it if it is in one cache line.
#[repr(align(64))]
struct Spilled<P>([P; MOST_LANES]);

impl<L: Lanes> Masked<L> {
    /// Hands over each row's term of a sum. The end of the task replaces those of padding lanes.
    ///
    /// # Safety
    ///
    /// The cursor is at the [`Tree`] of a sum of `P`s.
    #[inline(always)]
    pub(super) unsafe fn add_terms<P: Primitive>(&self, cursor: Cursor, terms: L::Reg<P>) {
        let (row, group) = (self.row as usize, NEIGHBOURS * L::WIDTH);
        let values = self.lanes.to_array::<P>(terms);
        // SAFETY: the caller's promise; each array holds a whole number of groups.
        unsafe {
            let terms = cursor.memory.add(offset_of!(Tree, terms)).cast::<P>();
            terms.add(row % GROUP).copy_from_nonoverlapping(values.as_ptr(), L::WIDTH);
            if (row + L::WIDTH).is_multiple_of(group) {
                std::hint::cold_path();
                let (first, sums) =
                    (row + L::WIDTH - group, cursor.memory.add(offset_of!(Tree, sums)));
                let sums = sums.cast::<P>().add(first % SPAN / NEIGHBOURS);
                self.lanes.add_neighbours(
                    slice::from_raw_parts(terms.add(first % GROUP), group),
                    slice::from_raw_parts_mut(sums, L::WIDTH),
                );
            }
        }
    }

    /// Hands over each row's best offer. Few registers beat all before them, so most take one test.
    /// A padding lane repeats an offer, which changes nothing.
    ///
    /// # Safety
    ///
    /// The cursor is at a [`Best`] of `P`s.
    #[inline(always)]
    pub(super) unsafe fn offer<P: Primitive>(
        &self,
        cursor: Cursor,
        reduction: Reduction,
        offer: (L::Reg<P>, L::Reg<u32>),
    ) {
        // SAFETY: the caller's promise.
        let kept = unsafe { &mut *cursor.memory.cast::<Best>() };
        let (lanes, mut best) = (self.lanes, kept.get::<P>());
        let wins =
            reduction.beats::<P, L>(&lanes, offer, (lanes.literal(best.0), lanes.literal(best.1)));
        if !lanes.any(wins) {
            return;
        }
        std::hint::cold_path();
        // In sorted data every lane wins, so only those with the best value are visited.
        let (values, rows) =
            (Spilled(lanes.to_array::<P>(offer.0)), Spilled(lanes.to_array::<u32>(offer.1)));
        let order = if reduction == Reduction::Min { CompareOp::Lt } else { CompareOp::Gt };
        let mut winners = values.0;
        unroll::<4>(
            #[inline(always)]
            |round| {
                let half = L::WIDTH >> (round + 1);
                for lane in 0..half {
                    let (own, other) = (winners[lane], winners[lane + half]);
                    winners[lane] = if other.compare(order, own) { other } else { own };
                }
            },
        );
        for_each_lane(
            lanes.to_bits(lanes.compare::<P>(CompareOp::Eq, offer.0, lanes.literal(winners[0]))),
            #[inline(always)]
            |lane| best = reduction.merge::<P, _>(&OneLane, best, (values.0[lane], rows.0[lane])),
        );
        *kept = Best::new(best.0, best.1);
    }

    /// Adds to a bin of a histogram, in the lanes that are acting.
    ///
    /// # Safety
    ///
    /// The cursor is at the counts, and each of those lanes has one of their bins.
    #[inline(always)]
    pub(super) unsafe fn add_counts(&self, cursor: Cursor, bin: L::Reg<u32>, weight: L::Reg<u32>) {
        let bins = Spilled(self.lanes.to_array::<u32>(bin));
        let weights = Spilled(self.lanes.to_array::<u32>(weight));
        // SAFETY: the caller's promise.
        let add = |bin: u32, lane: usize| unsafe {
            let count = &mut *cursor.memory.cast::<u64>().add(bin as usize);
            *count = count.wrapping_add(weights.0[lane].into());
        };
        let acting = self.acting();
        if const { L::WIDTH == 1 } || acting != (1 << L::WIDTH) - 1 {
            return for_each_lane(
                acting,
                #[inline(always)]
                |lane| add(bins.0[lane], lane),
            );
        }
        // Loads are cheaper than taking lanes from a register, if they come before the stores.
        let mut pairs = [0; MOST_LANES / 2];
        #[expect(clippy::needless_range_loop, reason = "iterator adapters are not always inlined")]
        for pair in 0..L::WIDTH / 2 {
            // SAFETY: two of the bins, which are aligned.
            pairs[pair] = unsafe { bins.0.as_ptr().cast::<u64>().add(pair).read_volatile() };
        }
        for lane in 0..L::WIDTH {
            let is_high = (lane % 2 == 1) == cfg!(target_endian = "little");
            add((pairs[lane / 2] >> (32 * u32::from(is_high))) as u32, lane);
        }
    }

    /// Makes an entry for each lane that is acting, whose record is still to be [written](Self::put_leaf).
    ///
    /// # Safety
    ///
    /// The cursor is at the inner loop's copy of the [`Window`] of a log of `T`s, and its original
    /// at that log.
    #[inline(always)]
    pub(super) unsafe fn add_entries<T: Field>(
        &self,
        cursor: Cursor,
        index: Option<L::Reg<u32>>,
    ) -> Option<Entries<L::Reg<bool>>> {
        /// Writing so many leaves for no row costs less than a mispredicted test.
        const FEW_LEAVES: usize = 2;
        // Padding lanes are the last, so their values land past the entries.
        let lanes = step!(self, self.sound());
        let count = step!(self, self.acting().count_ones() as usize);
        if const { L::WIDTH == 1 || T::LEAVES > FEW_LEAVES } && count == 0 {
            return None;
        }
        // SAFETY: the caller's promise. Below its limit, a window has room for any register.
        unsafe {
            let window = &mut *cursor.memory.cast::<Window>();
            if window.len >= window.plain_limit {
                std::hint::cold_path();
                if window.len >= window.limit {
                    let log = &mut *(*cursor.original).memory.cast::<Log>();
                    log.rare_room(window.len);
                    *window = log.window;
                }
                if !window.rows.is_null() {
                    self.compress::<u32>(lanes, self.row(), window.rows.add(window.len));
                }
            }
            let Window { memory, strides, first_column, indices, len: first, .. } = *window;
            if let Some(index) = index {
                self.compress::<u32>(lanes, index, indices.add(first));
            }
            window.len += count;
            Some(Entries { lanes, memory, strides, first_column, first })
        }
    }

    /// # Safety
    ///
    /// The entries are the latest of a log whose record has this leaf, which is a `P`.
    #[inline(always)]
    pub(super) unsafe fn put_leaf<P: Primitive>(
        &self,
        Entries { lanes, memory, strides, first_column, first }: Entries<L::Reg<bool>>,
        at: At,
        value: L::Reg<P>,
    ) {
        // SAFETY: the caller's promise; the window had room for a register.
        unsafe {
            let column = match at.leaf {
                0 => first_column,
                leaf => memory.add((*strides.add(leaf)).base),
            };
            self.compress::<P>(lanes, value, column.cast::<P>().add(first));
        }
    }

    /// # Safety
    ///
    /// A whole register may be written at `to`.
    #[inline]
    unsafe fn compress<P: Primitive>(&self, lanes: L::Reg<bool>, value: L::Reg<P>, to: *mut P) {
        step!(self, {
            // SAFETY: the caller's promise.
            self.lanes.compress(lanes, value, unsafe { slice::from_raw_parts_mut(to, L::WIDTH) });
        })
    }
}
