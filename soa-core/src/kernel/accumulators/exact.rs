//! Exact sums of floats, which are the same in any order of their terms.
//!
//! Every finite float is a whole multiple of the least positive one. So a sum is a long integer in
//! that unit, in two's complement: 32-bit *limbs*, from the lowest up. They have room for over 2⁴¹ of
//! the largest terms. One more word has a bit for each infinity among the terms, and a NaN sets both.

use crate::scalar::{Primitive, PrimitiveType};
use crate::{Record, Rows, kernel_fn};

pub(crate) const PLUS_INFINITY: u32 = 1;
pub(crate) const MINUS_INFINITY: u32 = 2;
pub(crate) const NAN: u32 = PLUS_INFINITY | MINUS_INFINITY;

/// The numbers of `f32` or of `f64`.
#[derive(Clone, Copy)]
pub(crate) struct Format {
    pub fraction_bits: u32,
    /// The stored exponent of the infinities.
    pub top_exponent: u32,
    /// The bit of a sum that stands for 1.
    pub one: u32,
    pub limbs: u32,
}

impl Format {
    pub(crate) const F32: Self = Self { fraction_bits: 23, top_exponent: 255, one: 149, limbs: 10 };
    pub(crate) const F64: Self =
        Self { fraction_bits: 52, top_exponent: 2047, one: 1074, limbs: 67 };

    pub(crate) const fn of(ty: PrimitiveType) -> Self {
        if ty.size() == 4 { Self::F32 } else { Self::F64 }
    }

    /// The words of one sum.
    pub(crate) const fn words(self) -> u32 {
        self.limbs + 1
    }
}

/// A float as an integer and the bit of a sum at which that starts, or else its special bits.
#[inline]
pub(crate) fn split<P: Primitive>(term: P) -> Result<(i64, u32), u32> {
    let (Format { fraction_bits, top_exponent, .. }, bits) =
        (Format::of(P::TYPE), term.to_bits64());
    let fraction = (bits & ((1 << fraction_bits) - 1)) as i64;
    let exponent = (bits >> fraction_bits) as u32 & top_exponent;
    let is_negative = bits >> (8 * size_of::<P>() - 1) == 1;
    if exponent == top_exponent {
        let infinity = if is_negative { MINUS_INFINITY } else { PLUS_INFINITY };
        return Err(if fraction == 0 { infinity } else { NAN });
    }
    let magnitude = fraction | i64::from(exponent > 0) << fraction_bits;
    Ok((if is_negative { -magnitude } else { magnitude }, exponent.saturating_sub(1)))
}

/// The words of one sum in the host's memory.
pub(crate) struct ExactSum<'a>(pub &'a mut [u32]);

impl ExactSum<'_> {
    #[inline]
    pub(crate) fn add<P: Primitive>(&mut self, term: P) {
        match split(term) {
            Ok((integer, position)) => self.add_short(integer.into(), position),
            Err(specials) => self.add_specials(specials),
        }
    }

    /// Adds `integer` × 2^`position`.
    #[inline]
    pub(crate) fn add_integer(&mut self, integer: i128, position: u32) {
        let low = i128::from(integer as i64);
        self.add_short(low, position);
        self.add_short((integer >> 64) + i128::from(low < 0), position + 64);
    }

    /// The same for an integer of up to 64 bits.
    #[inline]
    fn add_short(&mut self, integer: i128, position: u32) {
        let (mut carry, limbs) = (integer << (position % 32), self.0.len() - 1);
        for limb in self.0[..limbs].iter_mut().skip(position as usize / 32) {
            if carry == 0 {
                break;
            }
            carry += i128::from(*limb);
            (*limb, carry) = (carry as u32, carry >> 32);
        }
    }

    #[inline]
    pub(crate) fn add_specials(&mut self, specials: u32) {
        self.0[self.0.len() - 1] |= specials;
    }

    /// Adds the words of another sum of the same type.
    pub(crate) fn add_sum(&mut self, other: &[u32]) {
        let (limbs, mut carry) = (other.len() - 1, 0);
        for (limb, &term) in self.0.iter_mut().zip(&other[..limbs]) {
            carry += u64::from(*limb) + u64::from(term);
            (*limb, carry) = (carry as u32, carry >> 32);
        }
        self.add_specials(other[limbs]);
    }
}

/// All of a sum that its rounding depends on.
#[derive(Clone, Copy, Record)]
pub(crate) struct Leading {
    /// The highest limb of the magnitude that is not 0, and the two below it.
    pub limbs: [u32; 3],
    /// Not 0 if any lower limb is not.
    pub rest: u32,
    /// The bit of the sum at which the highest limb ends.
    pub end: u32,
    pub is_negative: bool,
    pub specials: u32,
}

/// The sum of `limbs` limbs whose words are `stride` apart, from `first` on.
#[kernel_fn]
pub(crate) fn leading(words: Rows<u32>, first: u32, stride: u32, limbs: u32) -> Leading {
    let is_negative = words.get(first + (limbs - 1) * stride) >> 31 == 1;
    let specials = words.get(first + limbs * stride);
    let mut found = Leading { limbs: [0; 3], rest: 0, end: 32, is_negative, specials };
    let (flip, mut carry) = (if is_negative { u32::MAX } else { 0 }, is_negative as u32);
    let (mut latest, mut rest) = ([0_u32; 3], 0_u32);
    for nth in 0..limbs {
        let limb = (words.get(first + nth * stride) ^ flip).wrapping_add(carry);
        rest |= latest[2];
        latest = [limb, latest[0], latest[1]];
        if limb != 0 {
            (found.limbs, found.rest, found.end) = (latest, rest, 32 * nth + 32);
            carry = 0;
        }
    }
    found
}

#[kernel_fn]
impl Leading {
    /// The first 64 bits, of which the last is set if any later one is, and the number of all bits.
    fn normalised(self) -> (u32, u32, u32) {
        let [first, second, third] = self.limbs;
        let zeros = (first | 1).leading_zeros();
        let high = first << zeros | second >> 1 >> (31 - zeros);
        let low = second << zeros | third >> 1 >> (31 - zeros);
        (high, low | (third << zeros | self.rest != 0) as u32, self.end - zeros)
    }

    /// The nearest `f32`, or the even one of two, if the sum's unit is the least `f32`.
    pub(crate) fn nearest_f32(self) -> f32 {
        const INFINITY: u32 = 0x7f80_0000;
        let (high, low, length) = self.normalised();
        let kept = length.min(24);
        let mantissa = high >> (32 - kept);
        let rounds_up = high << kept | (low != 0) as u32 | mantissa & 1 > 1 << 31;
        let finite = ((length - kept).min(255) << 23) + mantissa + rounds_up as u32;
        let finite = if high == 0 { 0 } else { finite.min(INFINITY) };
        f32::from_bits(match self.specials {
            0 => finite | (self.is_negative as u32) << 31,
            PLUS_INFINITY => INFINITY,
            MINUS_INFINITY => INFINITY | 1 << 31,
            _ => INFINITY | 1 << 22,
        })
    }

    /// Likewise, if the unit is the least `f64`.
    pub(crate) fn nearest_f64(self) -> f64 {
        const INFINITY: u64 = 0x7ff << 52;
        let (high, low, length) = self.normalised();
        let (bits, kept) = ((high as u64) << 32 | low as u64, length.min(53));
        let mantissa = bits >> (64 - kept);
        let rounds_up = bits << kept | mantissa & 1 > 1 << 63;
        let finite = (((length - kept).min(2047) as u64) << 52) + mantissa + rounds_up as u64;
        let finite = if high == 0 { 0 } else { finite.min(INFINITY) };
        f64::from_bits(match self.specials {
            0 => finite | (self.is_negative as u64) << 63,
            PLUS_INFINITY => INFINITY,
            MINUS_INFINITY => INFINITY | 1 << 63,
            _ => INFINITY | 1 << 51,
        })
    }
}

/// The sum in `words`, which are those of a sum of `P`s, as the nearest `P`.
pub(crate) fn nearest<P: Primitive>(words: &[u32]) -> P {
    let sum = leading(words.into(), 0, 1, Format::of(P::TYPE).limbs);
    if size_of::<P>() == 4 { sum.nearest_f32().cast() } else { sum.nearest_f64().cast() }
}
