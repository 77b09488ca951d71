//! Taking floats apart and putting them together.
//!
//! Whole numbers stay floats here, since most instruction sets cannot convert between `f64` and
//! 64-bit integers.

use super::primitives::{bits_of, is_single, pick, width, with_bits, word};
use crate::kernel::whole::Whole;
use crate::{Real, kernel_fn};

/// The bits after the binary point.
#[inline(always)]
pub(super) const fn fraction_bits<R: Real>() -> u64 {
    if is_single::<R>() { 23 } else { 52 }
}

/// The exponent field of 1.
#[inline(always)]
pub(super) const fn bias<R: Real>() -> u64 {
    if is_single::<R>() { 127 } else { 1023 }
}

/// From here up to twice this, the floats are the whole numbers.
pub(super) const UNIT_STEPS: [f64; 2] = [(1u64 << 23) as f64, (1u64 << 52) as f64];

/// Adding this rounds a small number to a whole one, which the low bits of the sum then hold.
pub(super) const ROUNDER: [f64; 2] = [1.5 * UNIT_STEPS[0], 1.5 * UNIT_STEPS[1]];

/// Below this, `x³` is lost next to `x`. Above its inverse, 1 is.
pub(super) const NEGLIGIBLE: [f64; 2] = [1e-9, 1e-18];

/// The whole number nearest to a small `x`.
#[kernel_fn]
pub(super) fn nearest<R: Real>(x: R) -> R {
    (x + pick::<R>(ROUNDER)) - pick::<R>(ROUNDER)
}

/// The leading 12 or 26 bits, so that the product of two heads is exact.
#[kernel_fn]
pub(super) fn head<R: Real>(x: R) -> R {
    with_bits::<R>(bits_of(x) & word::<R::Bits>(!0 << (fraction_bits::<R>() / 2 + 1)))
}

/// `a + b`, and what rounding took from it. `a` is zero or the larger, or the sum is exact.
#[kernel_fn]
pub(super) fn ordered_sum<R: Real>(a: R, b: R) -> (R, R) {
    let sum = a + b;
    (sum, (a - sum) + b)
}

/// `x`, negated if the sign bit of `sign` is set.
#[kernel_fn]
pub(super) fn times_sign<R: Real>(x: R, sign: R) -> R {
    with_bits::<R>(bits_of(x) ^ (bits_of(sign) & word::<R::Bits>(1 << (width::<R>() - 1))))
}

/// `2^k`, for a whole `k` that makes it a normal number.
#[kernel_fn]
pub(super) fn power_of_two<R: Real>(k: R) -> R {
    let biased = k + (pick::<R>(ROUNDER) + R::lit(bias::<R>() as f64));
    with_bits::<R>(bits_of(biased) << word::<R::Bits>(fraction_bits::<R>()))
}

/// `x · 2^k`. In two steps, `k` can reach overflow and the subnormal numbers.
#[kernel_fn]
pub(super) fn scaled<R: Real>(x: R, k: R) -> R {
    let half = nearest(k * R::lit(0.5));
    x * power_of_two(half) * power_of_two(k - half)
}

/// `(k, m)` with `x = 2^k · m` and `√½ ≤ m < √2`, for a positive normal `x`. `m` is always in range.
#[kernel_fn]
pub(super) fn split<R: Real>(x: R) -> (R, R) {
    let least = bits_of(R::lit(std::f64::consts::FRAC_1_SQRT_2));
    // This carries into the exponent from √2 on.
    let moved = bits_of(x).wrapping_add(bits_of(R::ONE) - least);
    let exponent = moved >> word::<R::Bits>(fraction_bits::<R>());
    let fraction = moved & word::<R::Bits>((1 << fraction_bits::<R>()) - 1);
    let k = with_bits::<R>(exponent | bits_of(pick::<R>(UNIT_STEPS)));
    (k - (pick::<R>(UNIT_STEPS) + R::lit(bias::<R>() as f64)), with_bits::<R>(fraction + least))
}
