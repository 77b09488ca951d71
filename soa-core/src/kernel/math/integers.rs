//! The methods of integers. Where Rust's would overflow, these wrap.

use super::primitives::{choose, width, word};
use crate::kernel::whole::Whole;
use crate::kernel_fn;
use crate::scalar::{Number, Primitive};

#[inline(always)]
pub(super) fn least<T: Number>() -> T {
    word(u64::from(T::Primitive::TYPE.is_signed_integer()) << (width::<T>() - 1))
}

#[inline(always)]
pub(super) fn greatest<T: Number>() -> T {
    word(!least::<T>().primitive().to_bits64())
}

/// The bits of the unsigned distance.
#[kernel_fn]
pub(crate) fn abs_diff<T: Number + Whole>(x: T, y: T) -> T {
    x.max(y).wrapping_sub(x.min(y))
}

#[kernel_fn]
pub(crate) fn saturating_add<T: Number + Whole>(x: T, y: T) -> T {
    let (floor, ceiling) = (least::<T>().wrapping_sub(y), greatest::<T>().wrapping_sub(y));
    choose(y < word::<T>(0), x.max(floor), x.min(ceiling)) + y
}

#[kernel_fn]
pub(crate) fn saturating_sub<T: Number + Whole>(x: T, y: T) -> T {
    let (floor, ceiling) = (least::<T>().wrapping_add(y), greatest::<T>().wrapping_add(y));
    choose(y < word::<T>(0), x.min(ceiling), x.max(floor)) - y
}

#[kernel_fn]
pub(crate) fn pow<T: Number + Whole>(x: T, n: u32) -> T {
    // The first three bits are written out, so that a small literal power leaves no loop.
    let square = x.wrapping_mul(x);
    let fourth = square.wrapping_mul(square);
    let odd = choose(n & 1 != 0, x, word::<T>(1));
    let low = choose(n & 2 != 0, odd.wrapping_mul(square), odd);
    let mut power = choose(n & 4 != 0, low.wrapping_mul(fourth), low);
    if n >= 8 {
        let (mut factor, mut left) = (fourth, n >> 3);
        while left != 0 {
            factor = factor.wrapping_mul(factor);
            power = choose(left & 1 != 0, power.wrapping_mul(factor), power);
            left >>= 1;
        }
    }
    power
}

#[kernel_fn]
pub(crate) fn div_euclid<T: Number + Whole>(x: T, y: T) -> T {
    let (zero, quotient) = (word::<T>(0), x / y);
    let towards_y = choose(y < zero, word::<T>(!0), word::<T>(1));
    quotient - choose(x - quotient * y < zero, towards_y, zero)
}

/// Rust has this for unsigned integers only.
#[kernel_fn]
pub(crate) fn div_ceil<T: Number + Whole>(x: T, y: T) -> T {
    let quotient = x / y;
    quotient + choose(quotient * y == x, word::<T>(0), word::<T>(1))
}

/// Likewise. Only zero is a multiple of zero.
#[kernel_fn]
pub(crate) fn is_multiple_of<T: Number + Whole>(x: T, y: T) -> bool {
    choose(y == word::<T>(0), x, x % y.max(word::<T>(1))) == word::<T>(0)
}

/// Adds up neighbouring bits, pairs and nibbles, and then all bytes by a multiplication.
#[kernel_fn]
pub(crate) fn count_ones<T: Number + Whole>(x: T) -> T {
    let pairs = x.wrapping_sub((x >> word::<T>(1)) & word::<T>(u64::MAX / 3));
    let low_pairs = word::<T>(u64::MAX / 5);
    let nibbles = (pairs & low_pairs) + ((pairs >> word::<T>(2)) & low_pairs);
    let bytes = (nibbles + (nibbles >> word::<T>(4))) & word::<T>(u64::MAX / 17);
    bytes.wrapping_mul(word::<T>(u64::MAX / 255)) >> word::<T>(width::<T>() - 8)
}

#[kernel_fn]
pub(crate) fn leading_zeros<T: Number + Whole>(x: T) -> T {
    let mut filled = x;
    for step in 0..6 {
        if 1 << step < width::<T>() {
            filled = filled | (filled >> word::<T>(1 << step));
        }
    }
    count_ones(!filled)
}

#[kernel_fn]
pub(crate) fn trailing_zeros<T: Number + Whole>(x: T) -> T {
    count_ones(!x & x.wrapping_sub(word::<T>(1)))
}
