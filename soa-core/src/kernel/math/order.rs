//! Comparisons that give an `Ordering`.

use std::cmp::Ordering;

use super::primitives::{bits_of, choose, width, word};
use crate::kernel::whole::Whole;
use crate::scalar::Number;
use crate::{Real, kernel_fn};

/// It is `Equal` for a NaN.
#[kernel_fn]
pub(crate) fn compare<T: Number>(x: T, y: T) -> Ordering {
    choose(x < y, Ordering::Less, choose(x > y, Ordering::Greater, Ordering::Equal))
}

/// An unsigned integer that sorts as the float with these bits does in IEEE 754's total order.
#[kernel_fn]
pub(crate) fn rank<T: Number + Whole>(bits: T) -> T {
    let sign = word::<T>(1 << (width::<T>() - 1));
    bits ^ choose(bits < sign, sign, word::<T>(!0))
}

#[kernel_fn]
pub(crate) fn total_cmp<R: Real>(x: R, y: R) -> Ordering {
    compare::<R::Bits>(rank::<R::Bits>(bits_of(x)), rank::<R::Bits>(bits_of(y)))
}
