//! Functions that are exact, and that GPUs define otherwise than Rust does.

use super::primitives::{bits_of, word};
use crate::kernel::whole::Operators;
use crate::scalar::Number;
use crate::{Real, kernel_fn};

/// A NaN stays a NaN, which `max` followed by `min` would not give.
#[kernel_fn]
pub(crate) fn clamp<T: Number>(x: T, low: T, high: T) -> T {
    let x = if x < low { low } else { x };
    if x > high { high } else { x }
}

/// Halves go away from zero. Adding one half first would round 0.49999997 up.
#[kernel_fn]
pub(crate) fn round<R: Real>(x: R) -> R {
    let whole = x.trunc();
    if (x - whole).abs() >= R::lit(0.5) { whole + R::ONE.copysign(x) } else { whole }
}

#[kernel_fn]
pub(crate) fn fract<R: Real>(x: R) -> R {
    x - x.trunc()
}

#[kernel_fn]
pub(crate) fn recip<R: Real>(x: R) -> R {
    R::ONE / x
}

#[kernel_fn]
pub(crate) fn rem_euclid<T: Number + Operators>(x: T, y: T) -> T {
    let (zero, rest) = (word::<T>(0), x % y);
    if rest < zero { if y < zero { rest - y } else { rest + y } } else { rest }
}

#[kernel_fn]
pub(crate) fn to_radians<R: Real>(x: R) -> R {
    x * R::ONE.to_radians()
}

#[kernel_fn]
pub(crate) fn to_degrees<R: Real>(x: R) -> R {
    x * R::ONE.to_degrees()
}

#[kernel_fn]
pub(crate) fn is_sign_negative<R: Real>(x: R) -> bool {
    bits_of(x) >= bits_of(-R::ZERO)
}

#[kernel_fn]
pub(crate) fn is_finite<R: Real>(x: R) -> bool {
    x.abs() <= R::MAX
}

#[kernel_fn]
pub(crate) fn is_infinite<R: Real>(x: R) -> bool {
    x.abs() > R::MAX
}
