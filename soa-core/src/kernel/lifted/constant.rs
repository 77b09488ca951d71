//! Arithmetic on loop counters and other values that are the same for every row.
//!
//! These stay plain Rust, and are evaluated even where no row is live. So they must wrap and
//! report faults as a row's arithmetic does, and never panic.

use super::value::Val;
use crate::kernel::domain::Domain;
use crate::scalar::{BinaryOp, Integer, Number, Primitive};

#[inline]
fn apply<T: Number>(op: BinaryOp, a: T, b: T) -> T {
    T::from_primitive(a.primitive().binary(op, b.primitive()))
}

#[inline]
fn lifted<D: Domain, T: Number>(cx: &D, value: T) -> Val<T, D> {
    Val(cx.literal(value.primitive()))
}

macro_rules! wrapping {
    ($($name:ident: $op:ident),*) => {$(
        #[doc = concat!("`BinaryOp::", stringify!($op), "`.")]
        #[inline]
        pub fn $name<D: Domain, T: Number>(_: &D, a: T, b: T) -> T {
            apply(BinaryOp::$op, a, b)
        }
    )*};
}
wrapping!(add: Add, sub: Sub, mul: Mul);

macro_rules! dividing {
    ($($name:ident: $op:ident),*) => {$(
        #[doc = concat!("`BinaryOp::", stringify!($op), "`.")]
        #[inline]
        pub fn $name<D: Domain, T: Number>(cx: &D, a: T, b: T) -> T {
            super::operators::check_division(cx, lifted(cx, a), lifted(cx, b));
            apply(BinaryOp::$op, a, b)
        }
    )*};
}
dividing!(div: Div, rem: Rem);

macro_rules! shifting {
    ($($name:ident: $op:ident),*) => {$(
        #[doc = concat!("`BinaryOp::", stringify!($op), "`.")]
        #[inline]
        pub fn $name<D: Domain, T: Integer, U: Integer>(_: &D, a: T, count: U) -> T {
            apply(BinaryOp::$op, a, T::from_primitive(count.primitive().cast()))
        }
    )*};
}
shifting!(shl: Shl, shr: Shr);

/// What `Iterator::sum` starts from. For a float that is −0, which keeps the sign of any zero.
#[inline]
pub fn empty_sum<T: Number>() -> T {
    T::from_primitive((-0.0_f32).cast())
}

/// What `Iterator::product` starts from.
#[inline]
pub fn empty_product<T: Number>() -> T {
    T::from_primitive(1_u8.cast())
}

/// `*constant`, whether or not it is still a reference.
pub trait Copied: Copy {
    /// The value itself.
    #[inline(always)]
    fn __soa_copied(&self) -> Self {
        *self
    }
}

impl<T: Copy> Copied for T {}
