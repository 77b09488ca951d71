//! `powf`, `powi` and `hypot`.

use std::f64::consts::LOG2_E;

use super::basic::is_sign_negative;
use super::exponential::{EXP_LIMIT, LN_2_HEAD, LN_2_TAIL, exp_near_zero};
use super::logarithm::split_any;
use super::parts::{head, nearest, scaled, times_sign};
use super::primitives::{choose, pick, to_real};
use super::series::precise_ln_series;
use crate::kernel::domain::Domain;
use crate::kernel::lifted::Val;
use crate::scalar::Elementary;
use crate::{Real, kernel_fn};

/// Below this, a sum of squares may have lost bits to underflow.
const LEAST_SQUARE: [f64; 2] = [1e-30, 1e-289];

/// 2^100 and 2^700, which bring the squares of the least and the greatest numbers into range.
const RESCALE: [f64; 2] = [f64::from_bits((1023 + 100) << 52), f64::from_bits((1023 + 700) << 52)];

/// `ln x` as a [`head`] and a rest, good to 8 or 11 bits more than `R` has: the exponential
/// multiplies its error by as much.
#[kernel_fn]
fn precise_ln<R: Real>(x: R) -> (R, R) {
    let (k, m) = split_any(x);
    let (two, third) = (R::lit(2.0), R::lit(1.0 / 3.0));
    let f = m - R::ONE;
    // ln m = 2 atanh s + 2 atanh d, where s is short enough for exact products, and d³ is nothing.
    let s = head(f / (two + f));
    let f_head = head(f);
    let residual = ((f - (s + s)) - s * f_head) - s * (f - f_head);
    let d = residual / (two + (f - s * f));
    // The term s³/3 needs the extra bits too.
    let z = s * s;
    let z_head = head(z);
    let cube = s * z_head;
    let term = head(cube * third);
    let term_tail = ((cube - R::lit(3.0) * term) + s * (z - z_head)) * third;
    let small = (d + term_tail) + s * z * z * precise_ln_series(z);

    let (whole, rest) = (k * pick::<R>(LN_2_HEAD), two * small + k * pick::<R>(LN_2_TAIL));
    let most = head(whole + two * (s + term) + rest);
    (most, (((whole - most) + (s + s)) + (term + term)) + rest)
}

/// `size^y` for `y = y_head + y_tail`. It is NaN where the logarithm would be `0 · ∞`.
#[kernel_fn]
fn size_to_the<R: Real>(size: R, y: R, y_head: R, y_tail: R) -> R {
    let (log, log_tail) = precise_ln(size);
    let (most, rest) = (y_head * log, y_tail * log + y * log_tail);
    let k = nearest((most + rest) * R::lit(LOG2_E));
    let near_one = exp_near_zero(most - k * pick::<R>(LN_2_HEAD), rest - k * pick::<R>(LN_2_TAIL));
    let rough = y * log;
    if rough.abs() < pick::<R>(EXP_LIMIT) {
        scaled(near_one, k)
    } else {
        choose(rough > R::ZERO, R::INFINITY, choose(rough < R::ZERO, R::ZERO, R::NAN))
    }
}

#[kernel_fn]
pub(crate) fn powf<R: Real>(x: R, y: R) -> R {
    let y_head = head(y);
    let mut power = size_to_the(x.abs(), y, y_head, y - y_head);
    if !((x > R::ZERO) & (power >= R::ZERO)) {
        let (whole, half) = (y.trunc() == y, y * R::lit(0.5));
        let negative = is_sign_negative(x) & whole & (half.trunc() != half);
        let complex = (x < R::ZERO) & (x >= R::MIN) & !whole;
        let one = (y == R::ZERO) | (x == R::ONE) | ((x == -R::ONE) & (y.abs() > R::MAX));
        power = choose(one, R::ONE, choose(complex, R::NAN, choose(negative, -power, power)));
    }
    power
}

#[kernel_fn]
fn size_to_whole<R: Real>(size: R, n: i32) -> R {
    // An `f32` cannot hold every `n`, but it holds these parts.
    let (high, low) = (to_real::<R>(n & !255), to_real::<R>(n & 255));
    let y = high + low;
    let y_head = head(y);
    size_to_the(size, y, y_head, (high - y_head) + low)
}

/// [`size_to_whole()`] as an elementary function. Outside one, fast arithmetic may reorder the sums
/// that it depends on.
fn as_powf<R: Real>(size: R, n: i32) -> R {
    size_to_whole(size, n)
}

#[expect(non_camel_case_types, reason = "named as its function is")]
struct as_powf {}

impl as_powf {
    #[inline(always)]
    fn __soa_lifted<R: Real, D: Domain>(cx: &D, size: Val<R, D>, n: Val<i32, D>) -> Val<R, D> {
        let [power] = cx.elementary::<R::Primitive, 1>(
            [Elementary::Powf],
            &[size.0, to_real::__soa_lifted::<R, D>(cx, n).0],
            #[inline(always)]
            || [size_to_whole::__soa_lifted(cx, size, n).0],
        );
        Val(power)
    }
}

/// Repeated multiplication stays within 2 ULP only up to the fourth power.
#[kernel_fn]
pub(crate) fn powi<R: Real>(x: R, n: i32) -> R {
    if (n >= 0) & (n <= 4) {
        let square = x * x;
        let high = choose(n == 2, square, square * choose(n == 3, x, square));
        choose(n == 0, R::ONE, choose(n == 1, x, high))
    } else if (n == -1) | (n == -2) {
        // The square could overflow where its inverse does not vanish.
        let inverse = R::ONE / x;
        choose(n == -1, inverse, inverse / x)
    } else {
        let power = as_powf(x.abs(), n);
        choose(n & 1 == 1, times_sign(power, x), power)
    }
}

#[kernel_fn]
pub(crate) fn hypot<R: Real>(x: R, y: R) -> R {
    let sum = x * x + y * y;
    let mut length = sum.sqrt();
    if !((sum >= pick::<R>(LEAST_SQUARE)) & (sum <= R::MAX)) {
        let (up, down) = (pick::<R>(RESCALE), R::ONE / pick::<R>(RESCALE));
        let scale = choose(sum > R::ONE, down, up);
        let (a, b) = (x * scale, y * scale);
        let rescaled = (a * a + b * b).sqrt() * choose(sum > R::ONE, up, down);
        // An infinite side wins even over a NaN.
        length = choose((x.abs() > R::MAX) | (y.abs() > R::MAX), R::INFINITY, rescaled);
    }
    length
}
