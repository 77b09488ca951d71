//! The logarithms, and the inverse hyperbolic functions.

use std::f64::consts::{LOG2_E, LOG10_E};

use super::exponential::{LN_2_HEAD, LN_2_TAIL};
use super::parts::{NEGLIGIBLE, UNIT_STEPS, fraction_bits, head, ordered_sum, split, times_sign};
use super::primitives::{choose, pick};
use super::series::ln_series;
use crate::{Real, kernel_fn};

/// The length of a [`head`], and the rest.
const LOG2_E_HEAD: [f64; 2] = [1.4423828125, 1.4426950216293335];
const LOG2_E_TAIL: [f64; 2] = [0.0003122284, 1.9259629911266175e-8];
const LOG10_E_HEAD: [f64; 2] = [0.4342041015625, 0.4342944771051407];
const LOG10_E_TAIL: [f64; 2] = [9.038034e-5, 4.798111141615973e-9];

/// As [`LN_2_HEAD`] and its tail. Both are positive, or an infinite exponent would give a NaN.
const LOG10_2_HEAD: [f64; 2] = [0.301025390625, 0.30102999566395283];
const LOG10_2_TAIL: [f64; 2] = [4.605039e-6, 2.8363394551044964e-14];

/// [`split`] for any `x`. Where the logarithm is infinite or NaN, the exponent is that.
#[kernel_fn]
pub(super) fn split_any<R: Real>(x: R) -> (R, R) {
    let (mut k, mut m) = split(x);
    if !((x >= R::MIN_POSITIVE) & (x <= R::MAX)) {
        let (raised, fraction) = split(x * pick::<R>(UNIT_STEPS));
        let if_positive = choose(x > R::ONE, x, raised - R::lit(fraction_bits::<R>() as f64));
        k = choose(x > R::ZERO, if_positive, choose(x == R::ZERO, R::NEG_INFINITY, R::NAN));
        m = fraction;
    }
    (k, m)
}

/// `f − ln(1 + f)`, for `√½ ≤ 1 + f < √2`.
#[kernel_fn]
fn shortfall<R: Real>(f: R) -> R {
    // ln(1 + f) = 2 atanh s, and 2s = f − s f. So the rounding of s touches only a small term.
    let s = f / (R::lit(2.0) + f);
    let z = s * s;
    s * (f - z * ln_series(z))
}

/// `ln(2^k · m) + small`.
#[kernel_fn]
fn ln_of_parts<R: Real>(k: R, m: R, small: R) -> R {
    let f = m - R::ONE;
    k * pick::<R>(LN_2_HEAD) + (f - (shortfall(f) - small))
}

#[kernel_fn]
pub(crate) fn ln<R: Real>(x: R) -> R {
    let (k, m) = split_any(x);
    ln_of_parts(k, m, k * pick::<R>(LN_2_TAIL))
}

/// `factor · ln m`, as an exact product and a small rest.
#[kernel_fn]
fn ln_times<R: Real>(m: R, factor: R, factor_head: R, factor_tail: R) -> (R, R) {
    let f = m - R::ONE;
    let leading = head(f);
    (leading * factor_head, ((f - leading) - shortfall(f)) * factor + leading * factor_tail)
}

#[kernel_fn]
pub(crate) fn log2<R: Real>(x: R) -> R {
    let (k, m) = split_any(x);
    let (most, rest) = ln_times(m, R::lit(LOG2_E), pick::<R>(LOG2_E_HEAD), pick::<R>(LOG2_E_TAIL));
    k + (most + rest)
}

#[kernel_fn]
pub(crate) fn log10<R: Real>(x: R) -> R {
    let (k, m) = split_any(x);
    let (most, rest) =
        ln_times(m, R::lit(LOG10_E), pick::<R>(LOG10_E_HEAD), pick::<R>(LOG10_E_TAIL));
    k * pick::<R>(LOG10_2_HEAD) + (most + (rest + k * pick::<R>(LOG10_2_TAIL)))
}

/// `ln(1 + t + tail) + doublings · ln 2`, for a finite `t ≥ 0`.
#[kernel_fn]
fn ln_of_one_plus<R: Real>(t: R, tail: R, doublings: R) -> R {
    let sum = R::ONE + t;
    let lost = (t - (sum - R::ONE)) + tail;
    let (k, m) = split(sum);
    let k = k + doublings;
    ln_of_parts(k, m, k * pick::<R>(LN_2_TAIL) + lost / sum)
}

#[kernel_fn]
pub(crate) fn ln_1p<R: Real>(x: R) -> R {
    let sum = R::ONE + x;
    let (k, m) = split(sum);
    // Next to zero, `x` has bits that the sum lacks. Elsewhere they are a small correction.
    let f = choose(k == R::ZERO, x, m - R::ONE);
    let lost = choose(k == R::ZERO, R::ZERO, x - (sum - R::ONE));
    let small = k * pick::<R>(LN_2_TAIL) + lost / sum;
    let value = k * pick::<R>(LN_2_HEAD) + (f - (shortfall(f) - small));
    let beyond = choose(x == -R::ONE, R::NEG_INFINITY, choose(x > R::ZERO, x, R::NAN));
    choose((x > -R::ONE) & (x <= R::MAX), value.copysign(x), beyond)
}

#[kernel_fn]
pub(crate) fn acosh<R: Real>(x: R) -> R {
    let t = x - R::ONE;
    // √(x² − 1) as a head and a rest, since next to 1 the result has all of its error.
    let (twice, square) = (t + t, t * t);
    let rough = (twice + square).sqrt();
    let most = head(rough);
    let (root, root_tail) = ordered_sum(most, ((twice - most * most) + square) / (rough + most));
    let (sum, lost) = ordered_sum(root, t);
    // Before the square overflows, the result is ln 2x.
    let huge = x > R::ONE / pick::<R>(NEGLIGIBLE);
    let tail = choose(huge, R::ZERO, lost + root_tail);
    let value = ln_of_one_plus(choose(huge, t, sum), tail, choose(huge, R::ONE, R::ZERO));
    choose((x > R::ONE) & (x <= R::MAX), value, choose(x >= R::ONE, t, R::NAN))
}

#[kernel_fn]
pub(crate) fn asinh<R: Real>(x: R) -> R {
    let size = x.abs();
    let square = size * size;
    // Before the square overflows, the result is ln 2|x|.
    let huge = size > R::ONE / pick::<R>(NEGLIGIBLE);
    let root_less_one = square / (R::ONE + (R::ONE + square).sqrt());
    let (t, tail) = ordered_sum(size, choose(huge, R::ZERO, root_less_one));
    let value = ln_of_one_plus(t, tail, choose(huge, R::ONE, R::ZERO));
    times_sign(choose(size <= R::MAX, value, size), x)
}

#[kernel_fn]
pub(crate) fn atanh<R: Real>(x: R) -> R {
    let size = x.abs();
    // (1 + x) / (1 − x) = 1 + 2x + 2x² / (1 − x)
    let twice = size + size;
    let rest = twice * size / (R::ONE - size);
    let first = twice > rest;
    let (t, tail) = ordered_sum(choose(first, twice, rest), choose(first, rest, twice));
    let value = R::lit(0.5) * ln_of_one_plus(t, tail, R::ZERO);
    times_sign(choose(size < R::ONE, value, choose(size == R::ONE, R::INFINITY, R::NAN)), x)
}
