//! The remainder of a large angle after quarter turns.
//!
//! The angle is a whole number times a power of two. In its product with 2/π, the earlier bits of
//! 2/π give only full turns and the later ones nothing that counts, so three words of it suffice.

use super::parts::{ROUNDER, UNIT_STEPS, bias, fraction_bits, head, ordered_sum};
use super::primitives::{bits_of, choose, is_single, pick, width, with_bits, word};
use crate::kernel::domain::Domain;
use crate::kernel::lifted::Val;
use crate::kernel::whole::Whole;
use crate::scalar::Number;
use crate::{Real, kernel_fn};

/// `⌊2/π · 2^1216⌋`, after a word for the zeros before the binary point.
#[rustfmt::skip]
const TWO_OVER_PI: [u64; 20] = [
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
    0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
    0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
    0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
];

/// π/2 in the length of a [`head`], and the rest.
const QUARTER_TURN_HEAD: [f64; 2] = [1.5703125, 1.5707963109016418];
const QUARTER_TURN_TAIL: [f64; 2] = [0.0004838268, 1.5893254773528196e-8];

/// The same bits in words of the size of `T`, again after one of zeros.
#[inline(always)]
fn table<T: Number>(index: u64) -> T {
    let end = 64 + index * width::<T>() - 1;
    word(TWO_OVER_PI[end as usize / 64] >> (63 - end % 64))
}

/// The word that starts at bit `shift` of `first`.
#[kernel_fn]
fn straddling<T: Number + Whole>(first: T, second: T, shift: T) -> T {
    (first << shift) | (second >> word::<T>(1) >> (word::<T>(width::<T>() - 1) - shift))
}

/// Three words of the table from bit `start` on, which is within its first `WORDS`.
#[kernel_fn]
fn window<T: Number + Whole, const WORDS: usize>(start: T) -> (T, T, T) {
    let index = start >> word::<T>(width::<T>().ilog2() as u64);
    let mut found = [word::<T>(0); 4];
    // An index that differs between rows could fault.
    for i in 0..WORDS {
        let here = index == word::<T>(i as u64);
        for j in 0..4 {
            found[j] = choose(here, table::<T>((i + j) as u64), found[j]);
        }
    }
    let shift = start & word::<T>(width::<T>() - 1);
    (
        straddling(found[0], found[1], shift),
        straddling(found[1], found[2], shift),
        straddling(found[2], found[3], shift),
    )
}

/// The upper word of `a · b`.
#[kernel_fn]
fn upper_product<T: Number + Whole>(a: T, b: T) -> T {
    let (half, mask) = (word::<T>(width::<T>() / 2), word::<T>((1 << (width::<T>() / 2)) - 1));
    let (a_high, a_low, b_high, b_low) = (a >> half, a & mask, b >> half, b & mask);
    let first = a_high * b_low + ((a_low * b_low) >> half);
    let second = a_low * b_high + (first & mask);
    a_high * b_high + (first >> half) + (second >> half)
}

/// The low bits of `bits` that fill a fraction, as a whole number.
#[kernel_fn]
fn low_bits<R: Real>(bits: R::Bits) -> R {
    let fraction = bits & word::<R::Bits>((1 << fraction_bits::<R>()) - 1);
    with_bits::<R>(fraction | bits_of(pick::<R>(UNIT_STEPS))) - pick::<R>(UNIT_STEPS)
}

/// As `trig::reduce`, for a large or infinite angle.
#[kernel_fn]
fn reduce_large<R: Real>(size: R) -> [R; 3] {
    let (bits, point) = (width::<R>(), fraction_bits::<R>());
    let (zero, one) = (word::<R::Bits>(0), word::<R::Bits>(1));
    let leading_one = word::<R::Bits>(1 << fraction_bits::<R>());
    let whole = (bits_of(size) & (leading_one - one)) | leading_one;
    // The window starts at the bit whose product with the last of `whole` is a half turn.
    let exponent = bits_of(size) >> word::<R::Bits>(point);
    let start = exponent - word::<R::Bits>(bias::<R>() + point + 2 - bits);
    let (first, second, third) =
        if const { is_single::<R>() } { window::<_, 5>(start) } else { window::<_, 17>(start) };

    // Quarter turns in two words, with two bits before the point. Half of one is added, to round.
    let partial = whole.wrapping_mul(second);
    let low = partial.wrapping_add(upper_product(whole, third));
    let carry = choose(low < partial, one, zero) + word::<R::Bits>(1 << (bits - 3));
    let high = whole.wrapping_mul(first).wrapping_add(upper_product(whole, second) + carry);
    let turns = with_bits::<R>((high >> word::<R::Bits>(bits - 2)) | bits_of(pick::<R>(ROUNDER)));

    // The bits after the point, a float's worth at a time.
    let (step, spare) = (R::EPSILON, bits - 2 - point);
    let a = low_bits::<R>(high >> word::<R::Bits>(spare)) * step - R::lit(0.5);
    let b = low_bits::<R>(straddling(high, low, word::<R::Bits>(2 * point + 2 - bits)));
    let c = low_bits::<R>(low << word::<R::Bits>(3 * point + 2 - 2 * bits));
    let (fraction, lost) = ordered_sum(a, b * (step * step));
    let leading = head(fraction);
    let rest = (fraction - leading) + (lost + c * (step * step * step));
    let (r, tail) = ordered_sum(
        leading * pick::<R>(QUARTER_TURN_HEAD),
        leading * pick::<R>(QUARTER_TURN_TAIL) + rest * R::FRAC_PI_2,
    );
    [turns, choose(size <= R::MAX, r, R::NAN), tail]
}

/// [`reduce_large()`], of which the CPU has one copy and not one in each kernel.
pub(super) fn reduce_rarely<R: Real>(size: R) -> [R; 3] {
    reduce_large(size)
}

#[expect(non_camel_case_types, reason = "named as its function is")]
pub(super) struct reduce_rarely {}

impl reduce_rarely {
    #[inline(always)]
    pub(super) fn __soa_lifted<R: Real, D: Domain>(cx: &D, size: Val<R, D>) -> [Val<R, D>; 3] {
        if const { D::RECORDS } {
            return reduce_large::__soa_lifted(cx, size);
        }
        let [turns, r, tail] =
            cx.rarely(size.0, |size| reduce_large(R::from_primitive(size)).map(R::primitive));
        [Val(turns), Val(r), Val(tail)]
    }
}
