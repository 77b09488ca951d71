//! Comparing and converting `f16` and `bf16`, whose registers hold their bits.

use super::value::Val;
use crate::kernel::domain::Domain;
use crate::kernel::math::half_floats as math;
use crate::scalar::{CompareOp, HalfFormat, Scalar, ScalarType};

/// Whether a `T` needs these functions.
pub(super) const fn is_half<T: Scalar>() -> bool {
    T::STORED.half_format().is_some()
}

/// `a as U` of the primitives.
#[inline(always)]
pub(super) fn recast<U: Scalar, T: Scalar, D: Domain>(cx: &D, a: Val<T, D>) -> Val<U, D> {
    Val(cx.cast::<T::Primitive, U::Primitive>(a.0))
}

/// The bits of +∞.
#[inline(always)]
pub(super) fn infinity<T: Scalar, D: Domain>(cx: &D) -> Val<u16, D> {
    Val(cx.literal(T::STORED.half_format().map_or(0, HalfFormat::infinity)))
}

#[inline(always)]
pub(super) fn compare<D: Domain, T: Scalar>(
    cx: &D,
    op: CompareOp,
    a: Val<T, D>,
    b: Val<T, D>,
) -> Val<bool, D> {
    let (a, b) = (recast(cx, a), recast(cx, b));
    let are_ordered = math::are_ordered::__soa_lifted(cx, a, b, infinity::<T, D>(cx));
    let (a, b) = (math::signed_size::__soa_lifted(cx, a), math::signed_size::__soa_lifted(cx, b));
    let with_nan = cx.literal(op == CompareOp::Ne);
    Val(cx.select::<bool>(are_ordered.0, cx.compare::<i32>(op, a.0, b.0), with_nan))
}

/// The same number as a `U`, which is `f32` or `f64`.
#[inline(always)]
pub(super) fn widen<U: Scalar, T: Scalar, D: Domain>(cx: &D, a: Val<T, D>) -> Val<U, D> {
    let bits = recast::<u16, T, D>(cx, a);
    if const { matches!((T::STORED, U::STORED), (ScalarType::Bf16, ScalarType::F64)) } {
        recast(cx, math::bf16_to_f64::__soa_lifted(cx, bits))
    } else if const { matches!(T::STORED, ScalarType::Bf16) } {
        recast(cx, math::widen_bf16::__soa_lifted(cx, bits))
    } else if const { D::CONVERTS_F16 } {
        recast::<U, f32, D>(cx, Val(cx.widen_f16(bits.0)))
    } else {
        recast(cx, math::widen_f16::__soa_lifted(cx, bits))
    }
}

/// The nearest `T`.
#[inline(always)]
pub(super) fn narrow<T: Scalar, D: Domain>(cx: &D, x: Val<f32, D>) -> Val<T, D> {
    if const { matches!(T::STORED, ScalarType::Bf16) } {
        recast(cx, math::narrow_bf16::__soa_lifted(cx, x))
    } else if const { D::CONVERTS_F16 } {
        recast::<T, u16, D>(cx, Val(cx.narrow_f16(x.0)))
    } else {
        recast(cx, math::narrow_f16::__soa_lifted(cx, x))
    }
}
