//! `cbrt`.

use super::logarithm::split_any;
use super::parts::{fraction_bits, nearest, power_of_two, times_sign};
use super::primitives::{bits_of, choose, with_bits, word};
use crate::{Real, kernel_fn};

/// The cube roots of ½ and of 2, as far as a first guess needs them.
const ROOT_OF_HALF: f64 = 0.7937005;
const ROOT_OF_TWO: f64 = 1.259921;

/// `∛m` for `√½ ≤ m < √2`, within 3e-5. It meets the root at the five Chebyshev nodes.
#[kernel_fn]
fn first_guess<R: Real>(m: R) -> R {
    let sum = (R::lit(-0.036) * m + R::lit(0.209346)) * m + R::lit(-0.523767);
    (sum * m + R::lit(0.896739)) * m + R::lit(0.453689)
}

/// The leading 8 or 17 bits, whose cube is exact.
#[kernel_fn]
fn leading_third<R: Real>(x: R) -> R {
    let dropped = fraction_bits::<R>() + 1 - (fraction_bits::<R>() + 1) / 3;
    with_bits::<R>(bits_of(x) & word::<R::Bits>(!0 << dropped))
}

#[kernel_fn]
pub(crate) fn cbrt<R: Real>(x: R) -> R {
    let size = x.abs();
    let (k, m) = split_any(size);
    // size = 8^third · y, where y is m / 2, m or 2m.
    let third = nearest(k * R::lit(1.0 / 3.0));
    let rest = k - R::lit(3.0) * third;
    let y = m * power_of_two(rest);
    let upwards = choose(rest > R::ZERO, R::lit(ROOT_OF_TWO), R::ONE);
    let guess = first_guess(m) * choose(rest < R::ZERO, R::lit(ROOT_OF_HALF), upwards);
    let t = leading_third(guess);
    // ∛y = t / ∛(1 − d), by the binomial series.
    let d = (y - t * t * t) / y;
    let later = R::lit(2.0 / 9.0) + d * (R::lit(14.0 / 81.0) + d * R::lit(35.0 / 243.0));
    let root = (t + t * d * (R::lit(1.0 / 3.0) + d * later)) * power_of_two(third);
    choose((size > R::ZERO) & (size <= R::MAX), times_sign(root, x), x)
}
