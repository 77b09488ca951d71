//! The passes of a radix sort that orders indices by numbers of up to 32 bits.

use crate::algorithms::sort::key::ones;

const MOST_DIGIT_BITS: u32 = 11;
pub(super) const MOST_DIGITS: usize = 1 << MOST_DIGIT_BITS;

pub(super) type Counts = [u32; MOST_DIGITS];

/// The one or two digits at the top of some numbers.
#[derive(Clone, Copy)]
pub(super) struct Digits {
    /// The bits below both.
    pub rest: u32,
    low_bits: u32,
    pub high_bits: u32,
}

impl Digits {
    /// For sorting `rows` of `all` rows, whose numbers differ in their lowest `bits`.
    pub(super) fn new(bits: u32, rows: usize, all: usize) -> Self {
        let widest = (rows.ilog2() - 1).min(MOST_DIGIT_BITS);
        // Between the passes, the high digit shares a word with the index.
        let room = (all as u32 - 1).leading_zeros().min(widest);
        let high_bits = if bits <= widest { 0 } else { room.min(bits / 2) };
        let low_bits = widest.min(bits - high_bits);
        Self { rest: bits - high_bits - low_bits, low_bits, high_bits }
    }

    /// The one digit below these.
    pub(super) fn next(self) -> Self {
        let low_bits = self.low_bits.min(self.rest);
        Self { rest: self.rest - low_bits, low_bits, high_bits: 0 }
    }

    /// The low and the high digit.
    #[inline(always)]
    pub(super) fn of(self, number: u32) -> [u16; 2] {
        let digit = |shift, bits| (number.wrapping_shr(shift) & ones(bits)) as u16;
        [digit(self.rest, self.low_bits), digit(self.rest + self.low_bits, self.high_bits)]
    }

    /// Finds where each digit starts among `len` rows. Gives about how many pairs of them agree in
    /// both digits, if the low one is spread evenly.
    ///
    /// # Safety
    ///
    /// `digits` gives what [`of`](Self::of) does for some number.
    #[inline(always)]
    pub(super) unsafe fn count(
        self,
        len: usize,
        digits: impl Fn(usize) -> [u16; 2],
        counts: &mut [Counts; 2],
    ) -> u64 {
        let [lows, highs] = counts;
        let (lows, highs) = (&mut lows[..1 << self.low_bits], &mut highs[..1 << self.high_bits]);
        lows.fill(0);
        highs.fill(0);
        // SAFETY: the caller's promise.
        let add = |counts: &mut [u32], digit: u16| unsafe {
            *counts.get_unchecked_mut(usize::from(digit)) += 1
        };
        if self.high_bits == 0 {
            unrolled(len, |nth| add(lows, digits(nth)[0]));
            highs[0] = len as u32;
        } else {
            unrolled(len, |nth| {
                let [low, high] = digits(nth);
                add(lows, low);
                add(highs, high);
            });
        }
        let squares: u64 = highs.iter().map(|&count| u64::from(count).pow(2)).sum();
        for counts in [lows, highs] {
            let mut total = 0;
            counts.iter_mut().for_each(|count| total += std::mem::replace(count, total));
        }
        squares >> (self.low_bits + 1)
    }

    /// Orders the rows by the low digit. `row` gives each one's digits and index, and `to` gets the
    /// index above the high digit.
    ///
    /// # Safety
    ///
    /// `starts` are the first counts of these rows, in any order, and `to` is as long as they are.
    #[inline(always)]
    pub(super) unsafe fn first_pass(
        self,
        row: impl Fn(usize) -> ([u16; 2], u32),
        to: &mut [u32],
        starts: &mut Counts,
    ) {
        unrolled(to.len(), |nth| {
            let ([low, high], index) = row(nth);
            // SAFETY: the caller's promise.
            unsafe { put(low.into(), index << self.high_bits | u32::from(high), to, starts) };
        });
    }

    /// Orders the result of the first pass by the high digit, and leaves the indices.
    ///
    /// # Safety
    ///
    /// `starts` are the second counts of those rows, and `to` is as long as they are.
    #[inline(always)]
    pub(super) unsafe fn second_pass(self, from: &[u32], to: &mut [u32], starts: &mut Counts) {
        let mask = ones(self.high_bits);
        // SAFETY: the caller's promise.
        unrolled(from.len(), |nth| unsafe {
            let entry = *from.get_unchecked(nth);
            put((entry & mask) as usize, entry >> self.high_bits, to, starts);
        });
    }
}

/// # Safety
///
/// `starts` has a place in `to` for one more of this digit.
#[inline(always)]
unsafe fn put(digit: usize, value: u32, to: &mut [u32], starts: &mut Counts) {
    // SAFETY: the caller's promise.
    unsafe {
        let next = starts.get_unchecked_mut(digit);
        *to.get_unchecked_mut(std::mem::replace(next, *next + 1) as usize) = value;
    }
}

/// Calls `body` on each of `0..len`. These loops are so short that their own counting matters.
#[inline(always)]
fn unrolled(len: usize, mut body: impl FnMut(usize)) {
    for first in (0..len / 4).map(|nth| 4 * nth) {
        body(first);
        body(first + 1);
        body(first + 2);
        body(first + 3);
    }
    (len / 4 * 4..len).for_each(body);
}
