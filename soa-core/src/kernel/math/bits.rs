//! The methods of integers that move or count bits.

use super::integers::{count_ones, greatest, leading_zeros};
use super::primitives::{choose, width, word};
use crate::kernel::whole::Whole;
use crate::kernel_fn;
use crate::scalar::{Number, Primitive};

/// `T` is unsigned, and `n` may be any number.
#[kernel_fn]
pub(crate) fn rotate_left<T: Number + Whole>(x: T, n: T) -> T {
    let most = word::<T>(width::<T>() - 1);
    (x << (n & most)) | (x >> (word::<T>(0).wrapping_sub(n) & most))
}

/// Exchanges each group of `BITS` bits with its neighbour, if `T` has two such groups.
#[kernel_fn]
fn exchanged<const BITS: u64, T: Number + Whole>(x: T) -> T {
    if const { BITS < width::<T>() } {
        let low_groups = word::<T>(u64::MAX / ((1 << BITS) + 1));
        ((x >> word::<T>(BITS)) & low_groups) | ((x & low_groups) << word::<T>(BITS))
    } else {
        x
    }
}

#[kernel_fn]
pub(crate) fn swap_bytes<T: Number + Whole>(x: T) -> T {
    exchanged::<32, T>(exchanged::<16, T>(exchanged::<8, T>(x)))
}

#[kernel_fn]
pub(crate) fn reverse_bits<T: Number + Whole>(x: T) -> T {
    swap_bytes(exchanged::<4, T>(exchanged::<2, T>(exchanged::<1, T>(x))))
}

#[kernel_fn]
pub(crate) fn count_zeros<T: Number + Whole>(x: T) -> T {
    count_ones(!x)
}

/// `T` is unsigned.
#[kernel_fn]
pub(crate) fn is_power_of_two<T: Number + Whole>(x: T) -> bool {
    (x != word::<T>(0)) & (x & x.wrapping_sub(word::<T>(1)) == word::<T>(0))
}

/// `T` is unsigned. The result is 0 if it does not fit.
#[kernel_fn]
pub(crate) fn next_power_of_two<T: Number + Whole>(x: T) -> T {
    let below = word::<T>(!0) >> leading_zeros(x.wrapping_sub(word::<T>(1)));
    choose(x <= word::<T>(1), word::<T>(0), below).wrapping_add(word::<T>(1))
}

/// For a positive `x`.
#[kernel_fn]
pub(crate) fn ilog2<T: Number + Whole>(x: T) -> T {
    word::<T>(width::<T>() - 1).wrapping_sub(leading_zeros(x))
}

/// The number of decimal digits after the first that a `T` can have.
#[inline(always)]
fn decades<T: Number>() -> u32 {
    greatest::<T>().primitive().to_bits64().ilog10()
}

/// For a positive `x`.
#[kernel_fn]
pub(crate) fn ilog10<T: Number + Whole>(x: T) -> T {
    let mut count = word::<T>(0);
    for decade in 1..20_u32 {
        if decade <= decades::<T>() {
            count = choose(x >= word::<T>(10_u64.pow(decade)), word::<T>(decade as u64), count);
        }
    }
    count
}

/// For a positive `x`. It is 0 for a `base` below 2.
#[kernel_fn]
pub(crate) fn ilog<T: Number + Whole>(x: T, base: T) -> u32 {
    let (mut rest, mut count) = (x, 0_u32);
    while (rest >= base) & (base > word::<T>(1)) {
        rest = rest / base;
        count += 1;
    }
    count
}

/// For an `x` that is not negative. Finds one bit of the root after the other.
#[kernel_fn]
pub(crate) fn isqrt<T: Number + Whole>(x: T) -> T {
    let (mut rest, mut root, mut bit) = (x, word::<T>(0), word::<T>(1 << (width::<T>() - 2)));
    while bit != word::<T>(0) {
        let (trial, half) = (root.wrapping_add(bit), root >> word::<T>(1));
        root = choose(rest >= trial, half.wrapping_add(bit), half);
        rest = choose(rest >= trial, rest.wrapping_sub(trial), rest);
        bit = bit >> word::<T>(2);
    }
    root
}
