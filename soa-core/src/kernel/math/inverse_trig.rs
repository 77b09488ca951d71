//! The inverse trigonometric functions.

use crate::{Real, kernel_fn};

/// `(asin(√z) / √z − 1) / z` on `0 ≤ z ≤ ¼`, as Chebyshev fits with the highest power first.
/// They are off by at most 4.2e-9 and 1.5e-17.
const ASIN_F32: [f64; 6] = [
    0.03369084720283012,
    0.017149238357677253,
    0.03110066273549457,
    0.04459940152851218,
    0.07500094543497424,
    0.16666666337430908,
];
const ASIN_F64: [f64; 13] = [
    0.028757851367421566,
    -0.014851887071247204,
    0.01740087944269402,
    0.005457506718640358,
    0.01032281435018578,
    0.011479177415184906,
    0.013971212973552933,
    0.017352392720869973,
    0.02237217294214989,
    0.030381944138531247,
    0.04464285714635543,
    0.07499999999998433,
    0.16666666666666669,
];

#[kernel_fn]
fn polynomial<R: Real, const N: usize>(z: R, coefficients: [f64; N]) -> R {
    let mut sum = R::lit(coefficients[0]);
    for i in 1..N {
        sum = sum * z + R::lit(coefficients[i]);
    }
    sum
}

/// `asin(s) − s`, for `s ≤ ½` and `z = s²`.
#[kernel_fn]
fn asin_excess<R: Real>(s: R, z: R) -> R {
    s * z * if size_of::<R>() == 4 { polynomial(z, ASIN_F32) } else { polynomial(z, ASIN_F64) }
}

#[kernel_fn]
pub(crate) fn asin<R: Real>(x: R) -> R {
    // What π/2 loses when it is rounded to `R`.
    let tail =
        R::lit(if size_of::<R>() == 4 { -4.3711390001862426e-8 } else { 6.123233995736766e-17 });
    let size = x.abs();
    // Towards 1 the series converges too slowly; there, asin x = π/2 − 2 asin √((1 − x)/2).
    let reflect = size > R::lit(0.5);
    let (mut s, mut z) = (size, size * size);
    if reflect {
        z = (R::ONE - size) * R::lit(0.5);
        s = z.sqrt();
    }
    let excess = asin_excess(s, z);
    let angle = if reflect {
        (R::PI * R::lit(0.5) - (s + s)) - ((excess + excess) - tail)
    } else {
        s + excess
    };
    angle.copysign(x)
}
