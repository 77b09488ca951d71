//! The `checked_` methods that are more than an overflow. Each gives a number, and whether there is
//! really no result.

use super::basic::rem_euclid;
use super::bits::next_power_of_two;
use super::integers::{div_ceil, div_euclid, least};
use super::overflow::{is_high, is_negative, overflowing_mul};
use super::primitives::{choose, word};
use crate::kernel::whole::Whole;
use crate::kernel_fn;
use crate::scalar::Number;

/// `y`, or 1 and `true` where `x / y` would panic.
#[kernel_fn]
fn divisor<T: Number + Whole>(x: T, y: T) -> (T, bool) {
    let is_minus_one = is_negative(y) & (y == word::<T>(!0));
    let fails = (y == word::<T>(0)) | (is_minus_one & (x == least::<T>()));
    (choose(fails, word::<T>(1), y), fails)
}

#[kernel_fn]
pub(crate) fn checked_div<T: Number + Whole>(x: T, y: T) -> (T, bool) {
    let (y, fails) = divisor(x, y);
    (x / y, fails)
}

#[kernel_fn]
pub(crate) fn checked_rem<T: Number + Whole>(x: T, y: T) -> (T, bool) {
    let (y, fails) = divisor(x, y);
    (x % y, fails)
}

#[kernel_fn]
pub(crate) fn checked_div_euclid<T: Number + Whole>(x: T, y: T) -> (T, bool) {
    let (y, fails) = divisor(x, y);
    (div_euclid(x, y), fails)
}

#[kernel_fn]
pub(crate) fn checked_rem_euclid<T: Number + Whole>(x: T, y: T) -> (T, bool) {
    let (y, fails) = divisor(x, y);
    (rem_euclid(x, y), fails)
}

/// `T` is unsigned.
#[kernel_fn]
pub(crate) fn checked_next_multiple_of<T: Number + Whole>(x: T, y: T) -> (T, bool) {
    let (y, fails) = divisor(x, y);
    let (multiple, overflows) = overflowing_mul(div_ceil(x, y), y);
    (multiple, fails | overflows)
}

/// `T` is unsigned.
#[kernel_fn]
pub(crate) fn checked_next_power_of_two<T: Number + Whole>(x: T) -> (T, bool) {
    let power = next_power_of_two(x);
    (power, power == word::<T>(0))
}

/// `T` is unsigned. The result has the bits of a signed integer.
#[kernel_fn]
pub(crate) fn checked_signed_diff<T: Number + Whole>(x: T, y: T) -> (T, bool) {
    let difference = x.wrapping_sub(y);
    (difference, is_high(difference) ^ (x < y))
}

/// `T` is signed.
#[kernel_fn]
pub(crate) fn checked_abs<T: Number + Whole>(x: T) -> (T, bool) {
    (x.max(word::<T>(0).wrapping_sub(x)), x == least::<T>())
}
