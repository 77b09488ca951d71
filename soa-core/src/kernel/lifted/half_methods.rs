//! The methods of `f16` and `bf16` that kernels can call.

use std::cmp::Ordering;

use super::half_floats::{infinity, narrow, recast, widen};
use super::method_table::lifted_methods;
#[cfg(feature = "half")]
use super::methods::{TakesRef, method_id};
use super::operators::{bit_and, bit_or, cast, eq, ge, gt, integer, le, lt, ne, not};
use super::options::{LiftedOption, some_if};
use super::value::{Val, select};
use crate::Fault;
use crate::kernel::domain::Domain;
use crate::kernel::math;
use crate::scalar::{Number, Scalar};

/// `f16` or `bf16`.
pub trait Half: Scalar {}

/// Nothing implements this.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot call `from_f64`, whose rounding differs between processors",
    label = "write `from_f32(x as f32)`"
)]
pub trait FromF64 {}

lifted_methods! {
    /// The lifted methods of 16-bit floats.
    trait HalfMethods for [#[cfg(feature = "half")] half::f16, #[cfg(feature = "half")] half::bf16] {
        #[inline(always)]
        fn __soa_fn_from_f32<D: Domain>(cx: &D, x: Val<f32, D>) -> Val<Self, D> {
            narrow(cx, x)
        }

        fn __soa_fn_from_f64<D: Domain>(_: &D, _: Val<f64, D>) -> Val<Self, D>
        where
            Self: FromF64,
        {
            unreachable!("no type has it")
        }

        #[inline(always)]
        fn __soa_fn_from_bits<D: Domain>(cx: &D, bits: Val<u16, D>) -> Val<Self, D> {
            recast(cx, bits)
        }

        #[inline(always)]
        fn __soa_fn_from<D: Domain, T: Number>(cx: &D, x: Val<T, D>) -> Val<Self, D>
        where
            Self: From<T>,
        {
            narrow(cx, cast(cx, x))
        }

        #[inline(always)]
        fn __soa_into<D: Domain, U: Number + From<Self>>(self, cx: &D, x: &Val<Self, D>) -> Val<U, D> {
            widen(cx, *x)
        }

        #[inline(always)]
        fn __soa_total_cmp<D: Domain>(self, cx: &D, x: &Val<Self, D>, y: &Val<Self, D>) -> Val<Ordering, D> {
            Self::__soa_fn_total_cmp(cx, x, y)
        }

        #[inline(always)]
        fn __soa_fn_total_cmp<D: Domain>(cx: &D, x: &Val<Self, D>, y: &Val<Self, D>) -> Val<Ordering, D> {
            let x = math::rank::__soa_lifted(cx, bits(cx, *x));
            math::compare::__soa_lifted(cx, x, math::rank::__soa_lifted(cx, bits(cx, *y)))
        }
    }
    cx, x;
    Half {
        to_f32() -> Val<f32, D> = widen(cx, x);
        to_f64() -> Val<f64, D> = widen(cx, x);
        to_bits() -> Val<u16, D> = bits(cx, x);
        is_nan() -> Val<bool, D> = ne(cx, x, x);
        is_finite() -> Val<bool, D> = lt(cx, size(cx, x), infinity::<Self, D>(cx));
        is_infinite() -> Val<bool, D> = eq(cx, size(cx, x), infinity::<Self, D>(cx));
        is_sign_negative() -> Val<bool, D> = ge(cx, bits(cx, x), integer(cx, 0x8000));
        is_sign_positive() -> Val<bool, D> = lt(cx, bits(cx, x), integer(cx, 0x8000));
        partial_cmp(y: &Val<Self, D>) -> LiftedOption<Ordering, D> = {
            let [a, b] = [signed_size(cx, x), signed_size(cx, *y)];
            some_if(cx, bit_and(cx, eq(cx, x, x), eq(cx, *y, *y)), math::compare::__soa_lifted(cx, a, b))
        };
        copysign(sign: Val<Self, D>) -> Val<Self, D> =
            recast(cx, math::half_floats::copysign::__soa_lifted(cx, bits(cx, x), bits(cx, sign)));
        min(y: Val<Self, D>) -> Val<Self, D> = select(cx, bit_or(cx, ne(cx, x, x), lt(cx, y, x)), y, x);
        max(y: Val<Self, D>) -> Val<Self, D> = select(cx, bit_or(cx, ne(cx, x, x), gt(cx, y, x)), y, x);
        clamp(low: Val<Self, D>, high: Val<Self, D>) -> Val<Self, D> = {
            cx.trap(not(cx, le(cx, low, high)).0, Fault::Panic);
            select(cx, lt(cx, x, low), low, select(cx, gt(cx, x, high), high, x))
        };
    }
}

#[cfg(feature = "half")]
macro_rules! half_floats {
    ($($ty:ty),*) => {$(
        impl Half for $ty {}
        impl HalfMethods for $ty {}
        impl TakesRef<{ method_id!(into) }> for $ty {}
        impl TakesRef<{ method_id!(total_cmp) }> for $ty {}
    )*};
}
#[cfg(feature = "half")]
half_floats!(half::f16, half::bf16);

#[inline(always)]
fn bits<D: Domain, T: Scalar>(cx: &D, x: Val<T, D>) -> Val<u16, D> {
    recast(cx, x)
}

#[inline(always)]
fn signed_size<D: Domain, T: Scalar>(cx: &D, x: Val<T, D>) -> Val<i32, D> {
    math::half_floats::signed_size::__soa_lifted(cx, bits(cx, x))
}

/// The bits without the sign.
#[inline(always)]
fn size<D: Domain, T: Scalar>(cx: &D, x: Val<T, D>) -> Val<u16, D> {
    bit_and(cx, bits(cx, x), integer(cx, 0x7fff))
}
