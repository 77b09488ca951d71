//! The operations on `usize` and `isize`, in the domains that keep them in [`halves`].

use super::value::Val;
use crate::kernel::domain::{Domain, step};
use crate::kernel::math::halves;
use crate::scalar::BinaryOp::{Add, And, Max, Min, Mul, Or, Shl, Shr, Sub, Xor};
use crate::scalar::{BinaryOp, CompareOp, Primitive, PrimitiveType, Scalar, UnaryOp};

type Halves<D> = (Val<u32, D>, Val<u32, D>);

/// Whether a `T` needs these functions.
pub(super) const fn is_split<T: Scalar, D: Domain>() -> bool {
    T::Primitive::IS_SIZE && D::SPLITS_SIZES
}

#[inline(always)]
fn split<D: Domain, T: Scalar>(cx: &D, a: Val<T, D>) -> Halves<D> {
    let [low, high] = cx.halves::<T::Primitive>(a.0);
    (Val(low), Val(high))
}

#[inline(always)]
fn join<D: Domain, T: Scalar>(cx: &D, (low, high): Halves<D>) -> Val<T, D> {
    Val(cx.joined::<T::Primitive>([low.0, high.0]))
}

/// An operation on values that are not in halves.
#[inline(always)]
fn plain<D: Domain, T: Scalar>(cx: &D, op: BinaryOp, a: Val<T, D>, b: Val<T, D>) -> Val<T, D> {
    Val(cx.binary::<T::Primitive>(op, a.0, b.0))
}

#[inline(always)]
fn not<D: Domain, T: Scalar>(cx: &D, a: Val<T, D>) -> Val<T, D> {
    Val(cx.unary::<T::Primitive>(UnaryOp::Not, a.0))
}

/// Calls a lifted function whose first const parameter says whether `$ty` is signed.
macro_rules! by_sign {
    ($ty:ident, $function:ident $(::<$more:tt>)? ($($argument:expr),*)) => {
        if const { $ty::Primitive::TYPE.is_signed_integer() } {
            halves::$function::__soa_lifted::<true, $($more,)? D>($($argument),*)
        } else {
            halves::$function::__soa_lifted::<false, $($more,)? D>($($argument),*)
        }
    };
}

#[inline(always)]
pub(super) fn unary<D: Domain, T: Scalar>(cx: &D, op: UnaryOp, a: Val<T, D>) -> Val<T, D> {
    let a = split(cx, a);
    let sign = match op {
        UnaryOp::Not => return join(cx, (not(cx, a.0), not(cx, a.1))),
        UnaryOp::Neg => Val(cx.literal(u32::MAX)),
        _ => halves::sign::__soa_lifted::<true, D>(cx, a.1),
    };
    join(cx, halves::with_sign::__soa_lifted(cx, a, sign))
}

/// Any but a division, which is too long to be copied for every `op` before it is optimised.
#[inline(always)]
pub(super) fn binary<D: Domain, T: Scalar>(
    cx: &D,
    op: BinaryOp,
    a: Val<T, D>,
    b: Val<T, D>,
) -> Val<T, D> {
    let (a, b) = (split(cx, a), split(cx, b));
    let result = match op {
        Add => halves::add::__soa_lifted(cx, a, b),
        Sub => halves::sub::__soa_lifted(cx, a, b),
        Mul => halves::mul::__soa_lifted(cx, a, b),
        And => (plain(cx, And, a.0, b.0), plain(cx, And, a.1, b.1)),
        Or => (plain(cx, Or, a.0, b.0), plain(cx, Or, a.1, b.1)),
        Xor => (plain(cx, Xor, a.0, b.0), plain(cx, Xor, a.1, b.1)),
        Shl => halves::shl::__soa_lifted(cx, a, b.0),
        Shr => by_sign!(T, shr(cx, a, b.0)),
        Min => by_sign!(T, min(cx, a, b)),
        Max => by_sign!(T, max(cx, a, b)),
        BinaryOp::Div | BinaryOp::Rem | BinaryOp::Copysign => unreachable!("see `divide`"),
    };
    join(cx, result)
}

/// `a / b`, or else `a % b`.
#[inline(always)]
pub(super) fn divide<const QUOTIENT: bool, D: Domain, T: Scalar>(
    cx: &D,
    a: Val<T, D>,
    b: Val<T, D>,
) -> Val<T, D> {
    let (a, b) = (split(cx, a), split(cx, b));
    join(cx, by_sign!(T, divide::<QUOTIENT>(cx, a, b)))
}

#[inline(always)]
pub(super) fn compare<D: Domain, T: Scalar>(
    cx: &D,
    op: CompareOp,
    a: Val<T, D>,
    b: Val<T, D>,
) -> Val<bool, D> {
    let (a, b) = (split(cx, a), split(cx, b));
    let (a, b) = if matches!(op, CompareOp::Gt | CompareOp::Le) { (b, a) } else { (a, b) };
    let holds = match op {
        CompareOp::Eq | CompareOp::Ne => halves::equal::__soa_lifted(cx, a, b),
        _ => by_sign!(T, less(cx, a, b)),
    };
    if matches!(op, CompareOp::Ne | CompareOp::Le | CompareOp::Ge) { not(cx, holds) } else { holds }
}

/// `a as U`, where `a` is in halves.
#[inline(always)]
pub(super) fn cast_from<U: Scalar, T: Scalar, D: Domain>(cx: &D, a: Val<T, D>) -> Val<U, D> {
    let a = split(cx, a);
    if const { U::Primitive::IS_SIZE } {
        join(cx, a)
    } else if const { matches!(U::Primitive::TYPE, PrimitiveType::F32) } {
        convert(cx, by_sign!(T, to_f32(cx, a)))
    } else if const { matches!(U::Primitive::TYPE, PrimitiveType::F64) } {
        convert(cx, by_sign!(T, to_f64(cx, a)))
    } else if const { size_of::<U::Primitive>() == 8 } {
        let high = step!(cx, plain::<D, u64>(cx, Shl, convert(cx, a.1), Val(cx.literal(32))));
        convert(cx, step!(cx, plain(cx, Or, high, convert(cx, a.0))))
    } else {
        convert(cx, a.0)
    }
}

/// `a as U`, where only the result is in halves.
#[inline(always)]
pub(super) fn cast_to<U: Scalar, T: Scalar, D: Domain>(cx: &D, a: Val<T, D>) -> Val<U, D> {
    let halves = if const { matches!(T::Primitive::TYPE, PrimitiveType::F32) } {
        by_sign!(U, from_f32(cx, convert(cx, a)))
    } else if const { matches!(T::Primitive::TYPE, PrimitiveType::F64) } {
        by_sign!(U, from_f64(cx, convert(cx, a)))
    } else if const { size_of::<T::Primitive>() == 8 } {
        let low = convert(cx, a);
        (low, convert(cx, step!(cx, plain::<D, u64>(cx, Shr, convert(cx, a), Val(cx.literal(32))))))
    } else {
        let low = convert(cx, a);
        (low, by_sign!(T, sign(cx, low)))
    };
    join(cx, halves)
}

/// `a as U`, where neither is in halves.
#[inline(always)]
fn convert<U: Scalar, T: Scalar, D: Domain>(cx: &D, a: Val<T, D>) -> Val<U, D> {
    Val(cx.cast::<T::Primitive, U::Primitive>(a.0))
}

/// `value`, which is at most `end - start` above `least`.
///
/// That changes nothing. But if neither end has a high half, the compilers then know that a loop's
/// counter has none, and do not count it.
#[inline(always)]
pub(super) fn bounded<D: Domain, T: Scalar>(
    cx: &D,
    value: Val<T, D>,
    least: Val<T, D>,
    (start, end): (Val<T, D>, Val<T, D>),
) -> Val<T, D> {
    if const { !is_split::<T, D>() } {
        return value;
    }
    let ((low, high), least) = (split(cx, value), split(cx, least).1);
    let high = step!(cx, {
        let span = plain(cx, Sub, split(cx, end).1, split(cx, start).1);
        plain(cx, Add, least, plain(cx, Min, plain(cx, Sub, high, least), span))
    });
    join(cx, (low, high))
}
