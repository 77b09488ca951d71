//! The methods of integers that kernels can call.

use super::method_table::lifted_methods;
use super::methods::{TakesRef, method_id};
use super::operators::{add, cast, gt, integer, le, lt, mul, not, shl, shr, sub, unary};
use super::value::Val;
use crate::Fault;
use crate::kernel::domain::{Domain, step};
use crate::kernel::math;
use crate::kernel::whole::{Natural, SignedWhole, Whole};
use crate::scalar::{Integer, Scalar, UnaryOp};

pub(super) type Unsigned<T, D> = Val<<T as Whole>::Unsigned, D>;
pub(super) type Signed<T, D> = Val<<T as Whole>::Signed, D>;
/// A result, and whether it has overflowed.
pub(super) type Flagged<T, D> = (Val<T, D>, Val<bool, D>);

lifted_methods! {
    /// The lifted methods of integers.
    trait IntegerMethods for [] {}
    cx, x;
    Integer {
        wrapping_add(y: Val<Self, D>) -> Val<Self, D> = add(cx, x, y);
        wrapping_sub(y: Val<Self, D>) -> Val<Self, D> = sub(cx, x, y);
        wrapping_mul(y: Val<Self, D>) -> Val<Self, D> = mul(cx, x, y);
        wrapping_neg() -> Val<Self, D> = sub(cx, integer(cx, 0), x);
        wrapping_shl(n: Val<u32, D>) -> Val<Self, D> = shl(cx, x, n);
        wrapping_shr(n: Val<u32, D>) -> Val<Self, D> = shr(cx, x, n);
    }
    Whole {
        pow(n: Val<u32, D>) -> Val<Self, D> = math::pow::__soa_lifted(cx, x, n);
        wrapping_pow(n: Val<u32, D>) -> Val<Self, D> = math::pow::__soa_lifted(cx, x, n);
        div_euclid(y: Val<Self, D>) -> Val<Self, D> = math::div_euclid::__soa_lifted(cx, x, y);
        abs_diff(y: Val<Self, D>) -> Unsigned<Self, D> =
            cast(cx, math::abs_diff::__soa_lifted(cx, x, y));
        unsigned_abs() -> Unsigned<Self, D> =
            cast(cx, math::abs_diff::__soa_lifted(cx, x, integer(cx, 0)));

        saturating_add(y: Val<Self, D>) -> Val<Self, D> = math::saturating_add::__soa_lifted(cx, x, y);
        saturating_sub(y: Val<Self, D>) -> Val<Self, D> = math::saturating_sub::__soa_lifted(cx, x, y);
        saturating_mul(y: Val<Self, D>) -> Val<Self, D> = math::saturating_mul::__soa_lifted(cx, x, y);
        saturating_pow(n: Val<u32, D>) -> Val<Self, D> = math::saturating_pow::__soa_lifted(cx, x, n);

        overflowing_add(y: Val<Self, D>) -> Flagged<Self, D> = math::overflowing_add::__soa_lifted(cx, x, y);
        overflowing_sub(y: Val<Self, D>) -> Flagged<Self, D> = math::overflowing_sub::__soa_lifted(cx, x, y);
        overflowing_mul(y: Val<Self, D>) -> Flagged<Self, D> = math::overflowing_mul::__soa_lifted(cx, x, y);
        overflowing_pow(n: Val<u32, D>) -> Flagged<Self, D> = math::overflowing_pow::__soa_lifted(cx, x, n);
        overflowing_neg() -> Flagged<Self, D> =
            math::overflowing_sub::__soa_lifted(cx, integer(cx, 0), x);

        count_ones() -> Val<u32, D> = cast(cx, math::count_ones::__soa_lifted(cx, x));
        count_zeros() -> Val<u32, D> = cast(cx, math::count_zeros::__soa_lifted(cx, x));
        leading_zeros() -> Val<u32, D> = cast(cx, math::leading_zeros::__soa_lifted(cx, x));
        trailing_zeros() -> Val<u32, D> = cast(cx, math::trailing_zeros::__soa_lifted(cx, x));
        leading_ones() -> Val<u32, D> = cast(cx, math::leading_zeros::__soa_lifted(cx, not(cx, x)));
        trailing_ones() -> Val<u32, D> = cast(cx, math::trailing_zeros::__soa_lifted(cx, not(cx, x)));
        rotate_left(n: Val<u32, D>) -> Val<Self, D> = rotate_left(cx, x, n);
        rotate_right(n: Val<u32, D>) -> Val<Self, D> = rotate_left(cx, x, sub(cx, integer(cx, 0), n));
        swap_bytes() -> Val<Self, D> = math::swap_bytes::__soa_lifted(cx, x);
        reverse_bits() -> Val<Self, D> = math::reverse_bits::__soa_lifted(cx, x);

        ilog2() -> Val<u32, D> = cast(cx, math::ilog2::__soa_lifted(cx, above(cx, x, 0)));
        ilog10() -> Val<u32, D> = cast(cx, math::ilog10::__soa_lifted(cx, above(cx, x, 0)));
        ilog(base: Val<Self, D>) -> Val<u32, D> =
            math::ilog::__soa_lifted(cx, above(cx, x, 0), above(cx, base, 1));
        isqrt() -> Val<Self, D> = {
            cx.trap(lt(cx, x, integer(cx, 0)).0, Fault::Panic);
            math::isqrt::__soa_lifted(cx, x)
        };
    }
    Natural {
        div_ceil(y: Val<Self, D>) -> Val<Self, D> = math::div_ceil::__soa_lifted(cx, x, y);
        is_multiple_of(y: Val<Self, D>) -> Val<bool, D> = math::is_multiple_of::__soa_lifted(cx, x, y);
        next_multiple_of(y: Val<Self, D>) -> Val<Self, D> =
            mul(cx, math::div_ceil::__soa_lifted(cx, x, y), y);
        is_power_of_two() -> Val<bool, D> = math::is_power_of_two::__soa_lifted(cx, x);
        next_power_of_two() -> Val<Self, D> = math::next_power_of_two::__soa_lifted(cx, x);
        wrapping_add_signed(y: Signed<Self, D>) -> Val<Self, D> = add(cx, x, cast(cx, y));
        saturating_add_signed(y: Signed<Self, D>) -> Val<Self, D> =
            math::saturating_add_signed::__soa_lifted(cx, x, cast(cx, y));
        cast_signed() -> Signed<Self, D> = cast(cx, x);
    }
    SignedWhole {
        wrapping_abs() -> Val<Self, D> = step!(cx, unary(cx, UnaryOp::Abs, x));
        is_negative() -> Val<bool, D> = lt(cx, x, integer(cx, 0));
        is_positive() -> Val<bool, D> = gt(cx, x, integer(cx, 0));
        cast_unsigned() -> Unsigned<Self, D> = cast(cx, x);
    }
}

impl<T: Scalar> IntegerMethods for T {}

/// `x`. The rows fault in which it is not above `bound`.
#[inline(always)]
fn above<D: Domain, T: Whole>(cx: &D, x: Val<T, D>, bound: i64) -> Val<T, D> {
    cx.trap(le(cx, x, integer(cx, bound)).0, Fault::Panic);
    x
}

#[inline(always)]
fn rotate_left<D: Domain, T: Whole>(cx: &D, x: Val<T, D>, n: Val<u32, D>) -> Val<T, D> {
    cast(cx, math::rotate_left::__soa_lifted::<T::Unsigned, D>(cx, cast(cx, x), cast(cx, n)))
}
