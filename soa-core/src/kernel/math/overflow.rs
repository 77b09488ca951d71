//! Arithmetic on integers that tells whether it overflowed. None of it needs a wider type.

use super::integers::{abs_diff, greatest, least};
use super::primitives::{choose, width, word};
use crate::kernel::whole::Whole;
use crate::kernel_fn;
use crate::scalar::Number;

#[kernel_fn]
pub(crate) fn is_negative<T: Number + Whole>(x: T) -> bool {
    x < word::<T>(0)
}

#[kernel_fn]
pub(crate) fn overflowing_add<T: Number + Whole>(x: T, y: T) -> (T, bool) {
    let sum = x.wrapping_add(y);
    (sum, (sum < x) ^ is_negative(y))
}

#[kernel_fn]
pub(crate) fn overflowing_sub<T: Number + Whole>(x: T, y: T) -> (T, bool) {
    let difference = x.wrapping_sub(y);
    (difference, (difference > x) ^ is_negative(y))
}

/// Whether the top bit is set.
#[kernel_fn]
pub(super) fn is_high<T: Number + Whole>(x: T) -> bool {
    x & word::<T>(1 << (width::<T>() - 1)) != word::<T>(0)
}

/// `y` has the bits of an integer of the other signedness. With its top bit set, it differs from
/// that integer by one whole wrap.
#[kernel_fn]
pub(crate) fn overflowing_add_mixed<T: Number + Whole>(x: T, y: T) -> (T, bool) {
    let (sum, overflows) = overflowing_add(x, y);
    (sum, overflows ^ is_high(y))
}

/// Likewise.
#[kernel_fn]
pub(crate) fn overflowing_sub_mixed<T: Number + Whole>(x: T, y: T) -> (T, bool) {
    let (difference, overflows) = overflowing_sub(x, y);
    (difference, overflows ^ is_high(y))
}

/// The low and the high half of the bits.
#[kernel_fn]
fn parts<T: Number + Whole>(x: T) -> (T, T) {
    let low = word::<T>((1 << (width::<T>() / 2)) - 1);
    (x & low, (x >> word::<T>(width::<T>() / 2)) & low)
}

#[kernel_fn]
pub(crate) fn overflowing_mul<T: Number + Whole>(x: T, y: T) -> (T, bool) {
    let (zero, product) = (word::<T>(0), x.wrapping_mul(y));
    let (a, b) = (parts(abs_diff(x, zero)), parts(abs_diff(y, zero)));
    // The product of the sizes, less its low half. It cannot wrap if either size has no high half.
    let across = a.1.wrapping_mul(b.0).wrapping_add(a.0.wrapping_mul(b.1));
    let upper = across.wrapping_add(parts(a.0.wrapping_mul(b.0)).1);
    let is_too_long = ((a.1 != zero) & (b.1 != zero)) | (parts(upper).1 != zero);
    let has_wrong_sign = is_negative(product) ^ is_negative(x) ^ is_negative(y);
    (product, is_too_long | (has_wrong_sign & (product != zero)))
}

#[kernel_fn]
pub(crate) fn overflowing_pow<T: Number + Whole>(x: T, n: u32) -> (T, bool) {
    let (mut power, mut overflows) = (choose(n & 1 != 0, x, word::<T>(1)), false);
    let (mut factor, mut left) = (x, n >> 1);
    while left != 0 {
        let square = overflowing_mul(factor, factor);
        let product = overflowing_mul(power, choose(left & 1 != 0, square.0, word::<T>(1)));
        (factor, power) = (square.0, product.0);
        overflows |= square.1 | product.1;
        left >>= 1;
    }
    (power, overflows)
}

/// The end of the range that a result has gone past.
#[kernel_fn]
fn limit<T: Number + Whole>(is_below: bool) -> T {
    choose(is_below, least::<T>(), greatest::<T>())
}

#[kernel_fn]
pub(crate) fn saturating_mul<T: Number + Whole>(x: T, y: T) -> T {
    let (product, overflows) = overflowing_mul(x, y);
    choose(overflows, limit::<T>(is_negative(x) ^ is_negative(y)), product)
}

#[kernel_fn]
pub(crate) fn saturating_pow<T: Number + Whole>(x: T, n: u32) -> T {
    let (power, overflows) = overflowing_pow(x, n);
    choose(overflows, limit::<T>(is_negative(x) & (n & 1 != 0)), power)
}

/// `T` is unsigned, and `y` has the bits of a signed integer.
#[kernel_fn]
pub(crate) fn saturating_add_signed<T: Number + Whole>(x: T, y: T) -> T {
    let (sum, overflows) = overflowing_add_mixed(x, y);
    choose(overflows, limit::<T>(is_high(y)), sum)
}
