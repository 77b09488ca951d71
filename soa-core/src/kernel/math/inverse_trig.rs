//! The inverse trigonometric functions.

use super::basic::is_sign_negative;
use super::parts::times_sign;
use super::primitives::{choose, pick};
use super::series::{asin_series, atan_series};
use crate::{Real, kernel_fn};

/// What π/2 loses when it is rounded.
const QUARTER_TURN_TAIL: [f64; 2] = [-4.371139e-8, 6.123233995736766e-17];

/// π/4 with two bits to spare, so that its triple is exact, and the rest.
const EIGHTH_TURN_HEAD: [f64; 2] = [0.785398006439209, std::f64::consts::FRAC_PI_4];
const EIGHTH_TURN_TAIL: [f64; 2] = [1.5695824e-7, 3.061616997868383e-17];

/// Sides between this and its inverse can be added and subtracted without leaving the normal numbers.
const LEAST_SIDE: f64 = 1.0 / (1u128 << 90) as f64;

/// `(reflected, s, asin s − s)`. Towards 1 the series converges too slowly; there `s` is not `size`,
/// and `asin size = π/2 − 2 asin s`.
#[kernel_fn]
fn arcsine_parts<R: Real>(size: R) -> (bool, R, R) {
    let reflected = size > R::lit(0.5);
    let (mut s, mut z) = (size, size * size);
    if reflected {
        z = (R::ONE - size) * R::lit(0.5);
        s = z.sqrt();
    }
    (reflected, s, s * z * asin_series(z))
}

#[kernel_fn]
pub(crate) fn asin<R: Real>(x: R) -> R {
    let (reflected, s, excess) = arcsine_parts(x.abs());
    // Half of π/2 comes last, or the partial sum would be rounded above 1 for a result below 1.
    let eighth = R::FRAC_PI_2 * R::lit(0.5);
    let steep = eighth + ((eighth - (s + s)) - ((excess + excess) - pick::<R>(QUARTER_TURN_TAIL)));
    times_sign(choose(reflected, steep, s + excess), x)
}

#[kernel_fn]
pub(crate) fn acos<R: Real>(x: R) -> R {
    let (reflected, s, excess) = arcsine_parts(x.abs());
    let quarters = choose(reflected, choose(x < R::ZERO, R::lit(2.0), R::ZERO), R::ONE);
    let factor = times_sign(choose(reflected, R::lit(2.0), -R::ONE), x);
    quarters * R::FRAC_PI_2
        + (factor * s + (factor * excess + quarters * pick::<R>(QUARTER_TURN_TAIL)))
}

/// `(k, t)` with `atan(short / long) = k π/4 + atan t`.
#[kernel_fn]
fn reduce<R: Real>(short: R, long: R) -> (R, R) {
    // From here on the difference is exact, and the angle is over ½, where an ULP is twice as wide.
    let k = choose(short > long * R::lit(0.55), R::ONE, R::ZERO);
    (k, (short - k * long) / (long + k * short))
}

/// `(k, t)` for `eighths · π/4` less the angle that they stand for, if `test` holds.
#[kernel_fn]
fn mirrored<R: Real>(test: bool, eighths: R, k: R, t: R) -> (R, R) {
    (choose(test, eighths - k, k), choose(test, -t, t))
}

/// `k π/4 + atan t`.
#[kernel_fn]
fn angle<R: Real>(k: R, t: R) -> R {
    let z = t * t;
    let small = t * z * atan_series(z) + k * pick::<R>(EIGHTH_TURN_TAIL);
    k * pick::<R>(EIGHTH_TURN_HEAD) + (t + small)
}

#[kernel_fn]
pub(crate) fn atan<R: Real>(x: R) -> R {
    // The angle no longer changes up there, and an infinite side would give a NaN.
    let size = choose(x.abs() > R::lit(1.0 / LEAST_SIDE), R::lit(1.0 / LEAST_SIDE), x.abs());
    let steep = size > R::ONE;
    let (k, t) = reduce(choose(steep, R::ONE, size), choose(steep, size, R::ONE));
    let (k, t) = mirrored(steep, R::lit(2.0), k, t);
    times_sign(angle(k, t), x)
}

#[kernel_fn]
pub(crate) fn atan2<R: Real>(y: R, x: R) -> R {
    let (rise, run) = (y.abs(), x.abs());
    let steep = rise > run;
    let (mut short, mut long) = (choose(steep, run, rise), choose(steep, rise, run));
    if (long < R::lit(LEAST_SIDE)) | (long > R::lit(1.0 / LEAST_SIDE)) {
        let infinite = long > R::MAX;
        let shrink = choose(infinite, R::ZERO, R::lit(0.0625));
        let scale = choose(long > R::ONE, shrink, R::lit(1.0 / LEAST_SIDE));
        short = choose(short > R::MAX, R::ONE, short * scale);
        long = choose(infinite | (long == R::ZERO), R::ONE, long * scale);
    }
    let (k, t) = reduce(short, long);
    let (k, t) = mirrored(steep, R::lit(2.0), k, t);
    let (k, t) = mirrored(is_sign_negative(x), R::lit(4.0), k, t);
    times_sign(angle(k, t), y)
}
