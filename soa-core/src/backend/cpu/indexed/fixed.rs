//! Exact sums of floats at the speed of integers.
//!
//! Most terms of one leaf are of similar size. So each slot is a fixed-point number, which covers a
//! *window* of the bits of an [exact sum](crate::kernel::accumulators::exact). A term that has a bit
//! outside the window, or a sum that overflows, is [spilled](Spill). Nothing is ever rounded before
//! the end, so where the window lies decides only the speed.

use std::ops::{Shl, Shr};

use super::spill::Spill;
use crate::kernel::accumulators::exact::{ExactSum, Format, nearest, split};
use crate::scalar::{BinaryOp, Primitive};

/// The bits of an integer that adding a [`Window::rounder`] leaves in an `f64`.
pub(super) const PART_BITS: u32 = 50;

/// `f32` or `f64`.
pub(super) trait Term: Primitive {
    type Fixed: Copy
        + PartialEq
        + From<i64>
        + Into<i128>
        + Shl<u32, Output = Self::Fixed>
        + Shr<u32, Output = Self::Fixed>;
    const FORMAT: Format = Format::of(Self::TYPE);
    /// The bits of a window.
    const WIDTH: u32;
    /// How many of them a new window leaves above the largest term so far.
    const HEADROOM: u32;

    fn overflowing_add(a: Self::Fixed, b: Self::Fixed) -> (Self::Fixed, bool);
    /// From its low word, and its high one if it has two.
    fn of_words(words: [i64; 2]) -> Self::Fixed;
    fn nearest(fixed: Self::Fixed) -> Self;
}

pub(super) type Fixed<P> = <P as Term>::Fixed;

impl Term for f32 {
    type Fixed = i64;
    const WIDTH: u32 = PART_BITS;
    const HEADROOM: u32 = 4;

    #[inline(always)]
    fn overflowing_add(a: i64, b: i64) -> (i64, bool) {
        a.overflowing_add(b)
    }

    #[inline(always)]
    fn of_words([low, _]: [i64; 2]) -> i64 {
        low
    }

    #[inline(always)]
    fn nearest(fixed: i64) -> Self {
        fixed as Self
    }
}

impl Term for f64 {
    type Fixed = i128;
    const WIDTH: u32 = 2 * PART_BITS;
    const HEADROOM: u32 = 12;

    #[inline(always)]
    fn overflowing_add(a: i128, b: i128) -> (i128, bool) {
        a.overflowing_add(b)
    }

    #[inline(always)]
    fn of_words([low, high]: [i64; 2]) -> i128 {
        i128::from(high) << 64 | i128::from(low as u64)
    }

    /// A cast is a slow call. Most sums are two parts that are exact as floats, so adding those rounds once.
    #[inline(always)]
    fn nearest(fixed: i128) -> Self {
        const BITS: u32 = f64::MANTISSA_DIGITS;
        let (high, low) = (fixed >> BITS, fixed as i64 & ((1 << BITS) - 1));
        if !(-1 << BITS..1 << BITS).contains(&high) {
            std::hint::cold_path();
            return fixed as Self;
        }
        high as i64 as Self * (1_i64 << BITS) as Self + low as Self
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Window {
    /// The bit of an exact sum at which it starts.
    position: u32,
    /// The value of that bit.
    unit: f64,
    /// A term is inside if its magnitude is at least the first and below the second. Each is the bits of a term.
    pub bounds: [u64; 2],
    /// Adding it to a multiple of the unit leaves that multiple in the low bits.
    pub rounder: f64,
}

impl Window {
    /// The window for terms whose bits end at `end` or before.
    fn below<P: Term>(end: u32) -> Self {
        let Format { fraction_bits, top_exponent, one, .. } = P::FORMAT;
        // Any higher, a rounder would be infinite.
        let highest = top_exponent + fraction_bits - 5 - P::WIDTH;
        let position = (end + P::HEADROOM).saturating_sub(P::WIDTH).min(highest);
        let power = |bit: u32| match (position + bit + Format::F64.one - one).checked_sub(52) {
            Some(exponent) => f64::from_bits(u64::from(exponent + 1) << 52),
            None => f64::from_bits(1 << (position + bit)),
        };
        let bounds = [fraction_bits, P::WIDTH].map(|bit| power(bit).cast::<P>().to_bits64());
        Self { position, unit: power(0), bounds, rounder: 1.5 * power(52) }
    }
}

/// The terms that were outside the window since a row.
struct Misses {
    since: usize,
    all: usize,
    above: usize,
    /// Where the bits of the largest end.
    end: u32,
}

/// Where the values of a column are.
#[derive(Clone, Copy)]
pub(super) struct Rows {
    pub start: *mut u8,
    pub step: u32,
    /// 0 if each offset fits a `u32`, and else all ones.
    pub far: u64,
}

/// One leaf of each slot, or of each row of a table.
pub(in crate::backend::cpu) struct Column {
    pub(super) rows: Rows,
    len: usize,
    /// The rest is for a sum of floats. At first no term is inside the window.
    pub(super) window: Window,
    spill: Spill,
    misses: Misses,
    /// The misses after which the window may move.
    patience: usize,
}

impl Column {
    pub(super) fn new(start: *mut u8, step: usize, len: usize, first_row: usize) -> Self {
        let far = if u32::try_from(step.saturating_mul(len)).is_ok() { 0 } else { u64::MAX };
        let rows = Rows { start, step: step.try_into().expect("a row is under 4 GiB"), far };
        let (window, spill) = Default::default();
        let misses = Misses { since: first_row, all: 0, above: 0, end: 0 };
        Self { rows, len, window, spill, misses, patience: 64 + len / 8 }
    }

    /// It may be unaligned.
    #[inline(always)]
    pub(super) fn at<T>(&self, slot: usize) -> *mut T {
        self.rows.start.wrapping_add(slot * self.rows.step as usize).cast()
    }
}

// Each of these is only for a column of `Fixed<P>`s that is alive, and for slots that it has.
impl Column {
    /// Adds the `terms` of the `lanes` whose bits are set, some of which are outside the window.
    #[cold]
    #[inline(never)]
    pub(super) unsafe fn rare_add<P: Term>(
        &mut self,
        (slots, terms): (&[u32], &[P]),
        lanes: u64,
        row: usize,
    ) {
        let all = (slots.iter().zip(terms).enumerate()).filter(|(lane, _)| lanes >> lane & 1 == 1);
        let all = all.map(|(_, (&slot, &term))| (slot as usize, split(term)));
        let finite = all.clone().filter_map(|(_, term)| term.ok().filter(|term| term.0 != 0));
        for (integer, position) in finite {
            let end = position + 64 - integer.unsigned_abs().leading_zeros();
            self.misses.all += 1;
            self.misses.above += usize::from(end > self.window.position + P::WIDTH);
            self.misses.end = self.misses.end.max(end);
        }
        // SAFETY: the caller's promise.
        unsafe {
            if self.misses.all >= self.patience || self.window.unit == 0.0 && self.misses.all > 0 {
                self.review::<P>(row);
            }
            for (slot, term) in all {
                match term {
                    Ok((integer, position)) => self.add::<P>(slot, integer.into(), position),
                    Err(specials) => self.spill.sum::<P>(slot, self.len).add_specials(specials),
                }
            }
        }
    }

    /// Moves the window to the latest misses if some were above it, or many below.
    unsafe fn review<P: Term>(&mut self, row: usize) {
        let fresh = Misses { since: row, all: 0, above: 0, end: 0 };
        let Misses { since, all, above, end } = std::mem::replace(&mut self.misses, fresh);
        let (old, rows) = (self.window, row.saturating_sub(since));
        if old.unit == 0.0 {
            self.window = Window::below::<P>(end);
        } else if 256 * above > rows || 4 * all > rows {
            (self.window, self.patience) = (Window::below::<P>(end), 2 * self.patience);
            for slot in 0..self.len {
                // SAFETY: the caller's promise.
                unsafe {
                    let fixed = self.take::<P>(slot);
                    self.add::<P>(slot, fixed, old.position);
                }
            }
        }
    }

    #[inline(always)]
    unsafe fn take<P: Term>(&mut self, slot: usize) -> Fixed<P> {
        let place = self.at::<Fixed<P>>(slot);
        // SAFETY: the caller's promise.
        unsafe {
            let fixed = place.read_unaligned();
            place.write_unaligned(0.into());
            fixed
        }
    }

    /// Adds `integer` × 2^`position`.
    #[inline(always)]
    unsafe fn add<P: Term>(&mut self, slot: usize, integer: Fixed<P>, position: u32) {
        let own = self.window.position;
        let shift = position.abs_diff(own).min(8 * size_of::<Fixed<P>>() as u32 - 1);
        let moved = if position < own { integer >> shift } else { integer << shift };
        let back = if position < own { moved << shift } else { moved >> shift };
        if back == integer && shift == position.abs_diff(own) && self.window.unit != 0.0 {
            // SAFETY: the caller's promise.
            unsafe { Self::add_at::<P>(self, self.at(slot), moved) };
        } else if integer != 0.into() {
            self.spill.sum::<P>(slot, self.len).add_integer(integer.into(), position);
        }
    }

    /// Adds to the slot at `place`.
    #[inline(always)]
    pub(super) unsafe fn add_at<P: Term>(&mut self, place: *mut Fixed<P>, term: Fixed<P>) {
        // SAFETY: the caller's promise.
        unsafe {
            let (sum, overflows) = P::overflowing_add(place.read_unaligned(), term);
            place.write_unaligned(sum);
            if overflows {
                self.rare_carry::<P>(place);
            }
        }
    }

    /// Makes up for a slot that has just wrapped around, and so has the wrong sign.
    #[cold]
    #[inline(never)]
    unsafe fn rare_carry<P: Term>(&mut self, place: *mut Fixed<P>) {
        // SAFETY: the caller's promise.
        let lost = if unsafe { place.read_unaligned() }.into() < 0 { 1 } else { -1 };
        let slot = (place.addr() - self.rows.start.addr()) / self.rows.step as usize;
        let position = self.window.position + 8 * size_of::<Fixed<P>>() as u32;
        self.spill.sum::<P>(slot, self.len).add_integer(lost, position);
    }

    /// Adds the same leaf of another task.
    pub(super) unsafe fn absorb<P: Term>(&mut self, other: &mut Self) {
        if self.window.unit == 0.0 {
            self.window = other.window;
        }
        for slot in 0..self.len {
            // SAFETY: the caller's promise.
            unsafe {
                let fixed = other.at::<Fixed<P>>(slot).read_unaligned();
                // Where the rows are in the order of their slots, a task has left most alone.
                if fixed != 0.into() {
                    self.add::<P>(slot, fixed, other.window.position);
                }
            }
        }
        for (slot, words) in other.spill.sums::<P>() {
            self.spill.sum::<P>(slot, self.len).add_sum(words);
        }
    }

    /// Adds each slot to the exact sum that `total` gives for it.
    pub(super) unsafe fn add_exactly<'a, P: Term>(
        &mut self,
        total: impl Fn(usize) -> ExactSum<'a>,
    ) {
        for slot in 0..self.len {
            // SAFETY: the caller's promise.
            let fixed = unsafe { self.at::<Fixed<P>>(slot).read_unaligned() };
            total(slot).add_integer(fixed.into(), self.window.position);
        }
        self.spill.sums::<P>().for_each(|(slot, words)| total(slot).add_sum(words));
    }

    /// Rounds each slot that has spilled, adds it to the float that `total` gives for it, and empties it.
    pub(super) unsafe fn round_spilled<P: Term>(&mut self, total: impl Fn(usize) -> *mut P) {
        for (slot, words) in std::mem::take(&mut self.spill).sums::<P>() {
            // SAFETY: the caller's promise.
            let (fixed, total) = unsafe { (self.take::<P>(slot), &mut *total(slot)) };
            ExactSum(words).add_integer(fixed.into(), self.window.position);
            *total = plus(*total, nearest::<P>(words));
        }
    }

    /// `total` plus a slot that has not spilled. The product is exact, or else the sum is out of range:
    /// a sum so small that it is subnormal has no bits to lose.
    #[inline(always)]
    pub(super) unsafe fn add_rounded<P: Term>(&self, slot: usize, total: P) -> P {
        // SAFETY: the caller's promise.
        let fixed = unsafe { self.at::<Fixed<P>>(slot).read_unaligned() };
        plus(total, P::nearest(fixed).binary(BinaryOp::Mul, self.window.unit.cast()))
    }
}

/// A sum of 0 changes nothing, not even a −0.
#[inline(always)]
fn plus<P: Term>(total: P, sum: P) -> P {
    total.binary(BinaryOp::Sub, P::BLANK.binary(BinaryOp::Sub, sum))
}
