//! The `checked_` methods of integers.

use super::integers::{Flagged, Signed, Unsigned};
use super::method_table::lifted_methods;
use super::methods::{TakesRef, method_id};
use super::operators::{bit_and, cast, ge, gt, integer, lt, not, shl, shr};
use super::options::{LiftedOption, some_if};
use super::value::Val;
use crate::kernel::domain::Domain;
use crate::kernel::math;
use crate::kernel::whole::{Natural, SignedWhole, Whole};
use crate::scalar::Scalar;

/// The result of a function of the maths library, unless that says that there is none.
macro_rules! unless {
    ($cx:ident, $function:ident($($argument:expr),*)) => {
        unless($cx, math::$function::__soa_lifted::<Self, D>($cx, $($argument),*))
    };
}

lifted_methods! {
    /// The lifted `checked_` methods.
    trait CheckedMethods for [] {}
    cx, x;
    Whole {
        checked_add(y: Val<Self, D>) -> LiftedOption<Self, D> = unless!(cx, overflowing_add(x, y));
        checked_sub(y: Val<Self, D>) -> LiftedOption<Self, D> = unless!(cx, overflowing_sub(x, y));
        checked_mul(y: Val<Self, D>) -> LiftedOption<Self, D> = unless!(cx, overflowing_mul(x, y));
        checked_pow(n: Val<u32, D>) -> LiftedOption<Self, D> = unless!(cx, overflowing_pow(x, n));
        checked_neg() -> LiftedOption<Self, D> = unless!(cx, overflowing_sub(integer(cx, 0), x));
        checked_div(y: Val<Self, D>) -> LiftedOption<Self, D> = unless!(cx, checked_div(x, y));
        checked_rem(y: Val<Self, D>) -> LiftedOption<Self, D> = unless!(cx, checked_rem(x, y));
        checked_div_euclid(y: Val<Self, D>) -> LiftedOption<Self, D> = unless!(cx, checked_div_euclid(x, y));
        checked_rem_euclid(y: Val<Self, D>) -> LiftedOption<Self, D> = unless!(cx, checked_rem_euclid(x, y));
        checked_shl(n: Val<u32, D>) -> LiftedOption<Self, D> =
            some_if(cx, is_below_width::<Self, D>(cx, n), shl(cx, x, n));
        checked_shr(n: Val<u32, D>) -> LiftedOption<Self, D> =
            some_if(cx, is_below_width::<Self, D>(cx, n), shr(cx, x, n));
        checked_ilog2() -> LiftedOption<u32, D> =
            some_if(cx, gt(cx, x, integer(cx, 0)), cast::<u32, _, _>(cx, math::ilog2::__soa_lifted(cx, x)));
        checked_ilog10() -> LiftedOption<u32, D> =
            some_if(cx, gt(cx, x, integer(cx, 0)), cast::<u32, _, _>(cx, math::ilog10::__soa_lifted(cx, x)));
        checked_ilog(base: Val<Self, D>) -> LiftedOption<u32, D> = {
            let exists = bit_and(cx, gt(cx, x, integer(cx, 0)), gt(cx, base, integer(cx, 1)));
            some_if(cx, exists, math::ilog::__soa_lifted(cx, x, base))
        };
    }
    Natural {
        checked_add_signed(y: Signed<Self, D>) -> LiftedOption<Self, D> =
            unless!(cx, overflowing_add_mixed(x, cast(cx, y)));
        checked_sub_signed(y: Signed<Self, D>) -> LiftedOption<Self, D> =
            unless!(cx, overflowing_sub_mixed(x, cast(cx, y)));
        checked_signed_diff(y: Val<Self, D>) -> LiftedOption<<Self as Whole>::Signed, D> = {
            let (difference, overflows) = math::checked_signed_diff::__soa_lifted(cx, x, y);
            unless(cx, (cast(cx, difference), overflows))
        };
        checked_next_multiple_of(y: Val<Self, D>) -> LiftedOption<Self, D> =
            unless!(cx, checked_next_multiple_of(x, y));
        checked_next_power_of_two() -> LiftedOption<Self, D> = unless!(cx, checked_next_power_of_two(x));
    }
    SignedWhole {
        checked_abs() -> LiftedOption<Self, D> = unless!(cx, checked_abs(x));
        checked_isqrt() -> LiftedOption<Self, D> =
            some_if(cx, ge(cx, x, integer(cx, 0)), math::isqrt::__soa_lifted(cx, x));
        checked_add_unsigned(y: Unsigned<Self, D>) -> LiftedOption<Self, D> =
            unless!(cx, overflowing_add_mixed(x, cast(cx, y)));
        checked_sub_unsigned(y: Unsigned<Self, D>) -> LiftedOption<Self, D> =
            unless!(cx, overflowing_sub_mixed(x, cast(cx, y)));
    }
}

impl<T: Scalar> CheckedMethods for T {}

#[inline(always)]
fn unless<T: Scalar, D: Domain>(cx: &D, (value, fails): Flagged<T, D>) -> LiftedOption<T, D> {
    some_if(cx, not(cx, fails), value)
}

#[inline(always)]
fn is_below_width<T: Scalar, D: Domain>(cx: &D, count: Val<u32, D>) -> Val<bool, D> {
    lt(cx, count, integer(cx, 8 * size_of::<T>() as i64))
}
