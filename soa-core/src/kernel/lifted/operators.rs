//! Operators, as functions of operands of one type, from which rustc infers a literal's type.

use super::half_floats::{self, is_half};
use super::sizes::{self, is_split};
use super::value::Val;
use crate::Fault;
use crate::kernel::domain::{Domain, step};
use crate::scalar::{
    BinaryOp, Bitwise, CompareOp, Integer, Number, Primitive, Scalar, Signed, UnaryOp,
};

#[inline(always)]
pub(super) fn unary<D: Domain, T: Scalar>(cx: &D, op: UnaryOp, a: Val<T, D>) -> Val<T, D> {
    if const { is_split::<T, D>() } {
        return sizes::unary(cx, op, a);
    }
    Val(cx.unary::<T::Primitive>(op, a.0))
}

#[inline(always)]
pub(super) fn binary<D: Domain, T: Scalar>(
    cx: &D,
    op: BinaryOp,
    a: Val<T, D>,
    b: Val<T, D>,
) -> Val<T, D> {
    if const { is_split::<T, D>() } {
        return sizes::binary(cx, op, a, b);
    }
    Val(cx.binary::<T::Primitive>(op, a.0, b.0))
}

/// The integer whose low bits are those of `value`.
#[inline(always)]
pub(super) fn integer<D: Domain, T: Number>(cx: &D, value: i64) -> Val<T, D> {
    Val(cx.literal(T::Primitive::from_bits64(value as u64)))
}

macro_rules! binary_operators {
    ($($name:ident: $bound:ident, $op:ident;)*) => {$(
        #[doc = concat!("`BinaryOp::", stringify!($op), "`.")]
        #[inline]
        pub fn $name<D: Domain, T: $bound>(cx: &D, a: Val<T, D>, b: Val<T, D>) -> Val<T, D> {
            step!(cx, binary(cx, BinaryOp::$op, a, b))
        }
    )*};
}
binary_operators! {
    add: Number, Add; sub: Number, Sub; mul: Number, Mul;
    bit_and: Bitwise, And; bit_or: Bitwise, Or; bit_xor: Bitwise, Xor;
}

macro_rules! comparisons {
    ($($name:ident: $op:ident;)*) => {$(
        #[doc = concat!("`CompareOp::", stringify!($op), "`.")]
        #[inline]
        pub fn $name<D: Domain, T: Scalar>(cx: &D, a: Val<T, D>, b: Val<T, D>) -> Val<bool, D> {
            step!(cx, if const { is_split::<T, D>() } {
                sizes::compare(cx, CompareOp::$op, a, b)
            } else if const { is_half::<T>() } {
                half_floats::compare(cx, CompareOp::$op, a, b)
            } else {
                Val(cx.compare::<T::Primitive>(CompareOp::$op, a.0, b.0))
            })
        }
    )*};
}
comparisons! { eq: Eq; ne: Ne; lt: Lt; le: Le; gt: Gt; ge: Ge; }

/// `-a`.
#[inline]
pub fn neg<D: Domain, T: Signed>(cx: &D, a: Val<T, D>) -> Val<T, D> {
    step!(cx, unary(cx, UnaryOp::Neg, a))
}

/// `!a`.
#[inline]
pub fn not<D: Domain, T: Bitwise>(cx: &D, a: Val<T, D>) -> Val<T, D> {
    step!(cx, unary(cx, UnaryOp::Not, a))
}

macro_rules! divisions {
    ($($name:ident: $op:ident, $is_quotient:literal;)*) => {$(
        #[doc = concat!("`BinaryOp::", stringify!($op), "`.")]
        #[inline(always)]
        pub fn $name<D: Domain, T: Number>(cx: &D, a: Val<T, D>, b: Val<T, D>) -> Val<T, D> {
            #[inline]
            fn whole<D: Domain, T: Number>(cx: &D, a: Val<T, D>, b: Val<T, D>) -> Val<T, D> {
                step!(cx, {
                    check_division(cx, a, b);
                    binary(cx, BinaryOp::$op, a, b)
                })
            }
            if const { is_split::<T, D>() } {
                check_division(cx, a, b);
                sizes::divide::<$is_quotient, D, T>(cx, a, b)
            } else {
                whole(cx, a, b)
            }
        }
    )*};
}
divisions! { div: Div, true; rem: Rem, false; }

#[inline(always)]
fn check_division<D: Domain, T: Number>(cx: &D, a: Val<T, D>, b: Val<T, D>) {
    if const { T::Primitive::TYPE.is_integer() } {
        cx.trap(eq(cx, b, integer(cx, 0)).0, Fault::DivisionByZero);
    }
    if const { T::Primitive::TYPE.is_signed_integer() } {
        let least = integer(cx, 1 << (bits::<T>() - 1));
        let overflows = bit_and(cx, eq(cx, a, least), eq(cx, b, integer(cx, -1)));
        cx.trap(overflows.0, Fault::DivisionOverflow);
    }
}

const fn bits<T: Scalar>() -> i64 {
    8 * size_of::<T::Primitive>() as i64
}

/// `a << count`. The count wraps at the width, as in a release build.
#[inline]
pub fn shl<D: Domain, T: Integer, U: Integer>(cx: &D, a: Val<T, D>, count: Val<U, D>) -> Val<T, D> {
    step!(cx, binary(cx, BinaryOp::Shl, a, shift_count(cx, count)))
}

/// `a >> count`. The count wraps at the width, as in a release build.
#[inline]
pub fn shr<D: Domain, T: Integer, U: Integer>(cx: &D, a: Val<T, D>, count: Val<U, D>) -> Val<T, D> {
    step!(cx, binary(cx, BinaryOp::Shr, a, shift_count(cx, count)))
}

#[inline(always)]
fn shift_count<D: Domain, T: Integer, U: Integer>(cx: &D, count: Val<U, D>) -> Val<T, D> {
    bit_and(cx, cast::<T, U, D>(cx, count), integer(cx, const { bits::<T>() - 1 }))
}

/// `a as U`.
#[inline(always)]
pub fn cast<U: Number, T: Scalar, D: Domain>(cx: &D, a: Val<T, D>) -> Val<U, D> {
    if const { is_split::<T, D>() } {
        sizes::cast_from(cx, a)
    } else if const { is_split::<U, D>() } {
        sizes::cast_to(cx, a)
    } else {
        Val(cx.cast::<T::Primitive, U::Primitive>(a.0))
    }
}

/// Starts an `if`.
#[inline(always)]
pub fn branch<D: Domain>(cx: &D, test: Val<bool, D>) -> D::Branch {
    cx.branch(test.0)
}
