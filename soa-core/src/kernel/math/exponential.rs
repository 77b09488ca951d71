//! `exp`, `exp2`, `exp_m1` and the hyperbolic functions.

use std::f64::consts::LOG2_E;

use super::parts::{nearest, ordered_sum, power_of_two, scaled, times_sign};
use super::primitives::{choose, pick};
use super::series::{cosh_series, sinh_series, tanh_series};
use crate::{Real, kernel_fn};

/// ln 2 in 16 or 42 bits, so that its product with any exponent is exact, and the rest.
pub(super) const LN_2_HEAD: [f64; 2] = [0.693145751953125, 0.6931471805598903];
pub(super) const LN_2_TAIL: [f64; 2] = [1.4286068e-6, 5.497923018708371e-14];

/// From here on, `e^x` has overflowed and `e^−x` is zero.
pub(super) const EXP_LIMIT: [f64; 2] = [110.0, 760.0];
const EXP2_LIMIT: [f64; 2] = [160.0, 1100.0];

/// A NaN stays.
#[kernel_fn]
fn at_most<R: Real>(x: R, limit: R) -> R {
    choose(x > limit, limit, x)
}

#[kernel_fn]
fn within<R: Real>(x: R, limit: R) -> R {
    at_most(choose(x < -limit, -limit, x), limit)
}

/// `(k, r, tail)` with `x = k ln 2 + r + tail`.
#[kernel_fn]
fn reduce<R: Real>(x: R) -> (R, R, R) {
    let k = nearest(x * R::lit(LOG2_E));
    (k, x - k * pick::<R>(LN_2_HEAD), k * -pick::<R>(LN_2_TAIL))
}

/// `cosh x − 1` and `sinh x − r`, for `x = r + tail` within `½ ln 2` of zero.
#[kernel_fn]
fn even_and_odd<R: Real>(r: R, tail: R) -> (R, R) {
    let x = r + tail;
    let z = x * x;
    (z * cosh_series(z), x * z * sinh_series(z) + tail)
}

/// `e^(r + tail)`, in the same range.
#[kernel_fn]
pub(super) fn exp_near_zero<R: Real>(r: R, tail: R) -> R {
    let (even, odd) = even_and_odd(r, tail);
    R::ONE + (r + (even + odd))
}

#[kernel_fn]
pub(crate) fn exp<R: Real>(x: R) -> R {
    let (k, r, tail) = reduce(within(x, pick::<R>(EXP_LIMIT)));
    scaled(exp_near_zero(r, tail), k)
}

#[kernel_fn]
pub(crate) fn exp2<R: Real>(x: R) -> R {
    let x = within(x, pick::<R>(EXP2_LIMIT));
    let k = nearest(x);
    let rest = x - k;
    scaled(exp_near_zero(rest * pick::<R>(LN_2_HEAD), rest * pick::<R>(LN_2_TAIL)), k)
}

#[kernel_fn]
pub(crate) fn exp_m1<R: Real>(x: R) -> R {
    // By −40, the result is −1.
    let least = R::lit(-40.0);
    let (k, r, tail) = reduce(at_most(choose(x < least, least, x), pick::<R>(EXP_LIMIT)));
    let (even, odd) = even_and_odd(r, tail);
    // e^x − 1 = 2^k ((1 − 2^−k) + r + even + odd)
    let (most, lost) = ordered_sum(R::ONE - power_of_two(-at_most(k, R::lit(64.0))), r);
    scaled(most + (lost + (even + odd)), k).copysign(x)
}

/// `(e^|x| + sign · e^−|x|) / 2`, by the addition theorem, which leaves nothing to cancel near zero.
#[kernel_fn]
fn half_sum<R: Real>(x: R, sign: R) -> R {
    let (k, r, tail) = reduce(at_most(x.abs(), pick::<R>(EXP_LIMIT)));
    let (even, odd) = even_and_odd(r, tail);
    let falling = sign * power_of_two(at_most(k, R::lit(40.0)) * R::lit(-2.0));
    let (of_even, of_odd) = (R::ONE + falling, R::ONE - falling);
    scaled(of_even + (of_odd * r + (of_even * even + of_odd * odd)), k - R::ONE)
}

#[kernel_fn]
pub(crate) fn sinh<R: Real>(x: R) -> R {
    times_sign(half_sum(x, -R::ONE), x)
}

#[kernel_fn]
pub(crate) fn cosh<R: Real>(x: R) -> R {
    half_sum(x, R::ONE)
}

#[kernel_fn]
pub(crate) fn tanh<R: Real>(x: R) -> R {
    let size = x.abs();
    let value = if size < R::lit(0.625) {
        let z = size * size;
        size + size * z * tanh_series(z)
    } else {
        // By 20, the result is 1.
        let (k, r, tail) = reduce(at_most(size + size, R::lit(40.0)));
        R::ONE - R::lit(2.0) / (exp_near_zero(r, tail) * power_of_two(k) + R::ONE)
    };
    times_sign(value, x)
}
