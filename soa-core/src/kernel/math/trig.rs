//! `sin`, `cos` and `tan`.

use std::f64::consts::FRAC_2_PI;

use super::large_angles::reduce_rarely;
use super::parts::{NEGLIGIBLE, ROUNDER, head, ordered_sum, times_sign};
use super::primitives::{bits_of, choose, pick, width, with_bits, word};
use super::series::{cos_series, sin_series};
use crate::{Real, kernel_fn};

/// Below this, an angle has fewer than 2^12 or 2^22 quarter turns.
const LARGE: [f64; 2] = [6400.0, 6.5e6];

/// π/2 as a sum. That many times each of the first three is exact, and the first two end where the
/// bits of a number near 1 do, so that subtracting them is exact too.
const QUARTER_TURN: [[f64; 2]; 4] = [
    [1.57080078125, 1.570796325802803],
    [-4.470348358154297e-6, 9.92093629470503e-10],
    [1.5890691429376602e-8, -4.978996252159425e-17],
    [2.563344151594519e-12, 1.6446256936324258e-26],
];

/// `(turns, r, tail)` with `size = k π/2 + r + tail` and `|r| ≤ π/4`. The low two bits of `turns`
/// are those of `k`.
#[kernel_fn]
fn reduce<R: Real>(size: R) -> (R, R, R) {
    let mut turns = size * R::lit(FRAC_2_PI) + pick::<R>(ROUNDER);
    let k = turns - pick::<R>(ROUNDER);
    let exact = (size - k * pick::<R>(QUARTER_TURN[0])) - k * pick::<R>(QUARTER_TURN[1]);
    let (most, lost) = ordered_sum(exact, k * -pick::<R>(QUARTER_TURN[2]));
    let (mut r, mut tail) = ordered_sum(most, lost - k * pick::<R>(QUARTER_TURN[3]));
    if size >= pick::<R>(LARGE) {
        let reduced = reduce_rarely(size);
        turns = reduced[0];
        r = reduced[1];
        tail = reduced[2];
    }
    (turns, r, tail)
}

/// `sin x − r`, `cos x − 1 + r²/2` and `r²/2`, for `x = r + tail`.
#[kernel_fn]
fn small_terms<R: Real>(r: R, tail: R) -> (R, R, R) {
    let z = r * r;
    (r * z * sin_series(z) + tail, z * z * cos_series(z) - r * tail, z * R::lit(0.5))
}

#[kernel_fn]
fn is_odd<R: Real>(turns: R) -> bool {
    bits_of(turns) & word::<R::Bits>(1) == word::<R::Bits>(1)
}

/// `x`, negated if `turns` has the bit of a half turn.
#[kernel_fn]
fn after_half_turn<R: Real>(x: R, turns: R) -> R {
    times_sign(x, with_bits::<R>(bits_of(turns) << word::<R::Bits>(width::<R>() - 2)))
}

#[kernel_fn]
pub(crate) fn sin_cos<R: Real>(x: R) -> (R, R) {
    let (turns, r, tail) = reduce(x.abs());
    let (sin_rest, cos_rest, half_square) = small_terms(r, tail);
    let (sine, cosine) = (r + sin_rest, R::ONE + (cos_rest - half_square));
    let odd = is_odd(turns);
    (
        times_sign(after_half_turn(choose(odd, cosine, sine), turns), x),
        after_half_turn(choose(odd, -sine, cosine), turns),
    )
}

#[kernel_fn]
pub(crate) fn sin<R: Real>(x: R) -> R {
    sin_cos(x).0
}

#[kernel_fn]
pub(crate) fn cos<R: Real>(x: R) -> R {
    sin_cos(x).1
}

/// `(above + above_rest) / (below + below_rest)`, with one rounding that counts.
#[kernel_fn]
fn quotient<R: Real>(above: R, above_rest: R, below: R, below_rest: R) -> R {
    let divisor = below + below_rest;
    let inverse = R::ONE / divisor;
    let (rough, divisor_head) = (head((above + above_rest) * inverse), head(divisor));
    let divisor_tail = (below - divisor_head) + below_rest;
    rough + (((above - rough * divisor_head) + above_rest) - rough * divisor_tail) * inverse
}

#[kernel_fn]
pub(crate) fn tan<R: Real>(x: R) -> R {
    let size = x.abs();
    let (turns, r, tail) = reduce(size);
    let (sin_rest, cos_rest, half_square) = small_terms(r, tail);
    let (cos_most, lost) = ordered_sum(R::ONE, -half_square);
    let (odd, cos_rest) = (is_odd(turns), cos_rest + lost);
    let value = quotient(
        choose(odd, -cos_most, r),
        choose(odd, -cos_rest, sin_rest),
        choose(odd, r, cos_most),
        choose(odd, sin_rest, cos_rest),
    );
    // The quotient's correction would be subnormal, which some GPUs take as zero.
    choose(size < pick::<R>(NEGLIGIBLE), x, times_sign(value, x))
}
