//! The methods of numbers and arrays that kernels can call.

use super::arrays::Elements;
use super::methods::{TakesMut, TakesRef, method_id};
use super::operators::{add, binary, cast, integer, mul, ne, sub, unary};
use super::value::{Val, Value, ValueIn};
use crate::kernel::domain::{Domain, step};
use crate::kernel::{Real, math};
use crate::scalar::{BinaryOp, Float, Integer, Number, Scalar, Signed, UnaryOp};

macro_rules! scalar_methods {
    ($cx:ident, $x:ident; $($bound:ident {
        $($name:ident($($argument:ident),*) -> $output:ty = $body:expr;)*
    })*) => {
        /// The lifted methods of numbers, each under its name with `__soa_` in front.
        #[expect(missing_docs, reason = "each is std's method of that name")]
        pub trait ScalarMethods: Scalar {
            $($(
                #[inline(always)]
                fn $name<D: Domain>(
                    self,
                    $cx: &D,
                    &$x: &Val<Self, D>,
                    $($argument: Val<Self, D>),*
                ) -> Val<$output, D>
                where
                    Self: $bound,
                {
                    $body
                }
            )*)*

            /// A user's `From` for an enum is not a cast, so the source must be one that has `into`.
            #[inline(always)]
            fn __soa_fn_from<D: Domain, T>(cx: &D, x: Val<T, D>) -> Val<Self, D>
            where
                Self: Number + From<T>,
                T: Scalar + TakesRef<{ method_id("__soa_into") }>,
            {
                cast(cx, x)
            }

            #[inline(always)]
            fn __soa_fn_lit<D: Domain>(cx: &D, x: Val<f64, D>) -> Val<Self, D>
            where
                Self: Real,
            {
                cast(cx, x)
            }

            #[inline(always)]
            fn __soa_fn_from_bits<D: Domain>(cx: &D, bits: Val<<Self as Float>::Bits, D>) -> Val<Self, D>
            where
                Self: Float,
            {
                Val(cx.bitcast::<<<Self as Float>::Bits as Scalar>::Primitive, Self::Primitive>(bits.0))
            }

            #[inline(always)]
            fn __soa_into<D: Domain, U: Number + From<Self>>(self, cx: &D, x: &Val<Self, D>) -> Val<U, D> {
                cast(cx, *x)
            }
        }

        $($(impl<T: $bound> TakesRef<{ method_id(stringify!($name)) }> for T {})*)*
    };
}

scalar_methods! {
    cx, x;
    Number {
        __soa_min(y) -> Self = step!(cx, binary(cx, BinaryOp::Min, x, y));
        __soa_max(y) -> Self = step!(cx, binary(cx, BinaryOp::Max, x, y));
        __soa_clamp(low, high) -> Self = math::clamp::__soa_lifted(cx, x, low, high);
    }
    Signed {
        __soa_abs() -> Self = step!(cx, unary(cx, UnaryOp::Abs, x));
    }
    Integer {
        __soa_wrapping_add(y) -> Self = add(cx, x, y);
        __soa_wrapping_sub(y) -> Self = sub(cx, x, y);
        __soa_wrapping_mul(y) -> Self = mul(cx, x, y);
    }
    Real {
        __soa_sqrt() -> Self = step!(cx, unary(cx, UnaryOp::Sqrt, x));
        __soa_floor() -> Self = step!(cx, unary(cx, UnaryOp::Floor, x));
        __soa_ceil() -> Self = step!(cx, unary(cx, UnaryOp::Ceil, x));
        __soa_trunc() -> Self = step!(cx, unary(cx, UnaryOp::Trunc, x));
        __soa_round_ties_even() -> Self = step!(cx, unary(cx, UnaryOp::RoundTiesEven, x));
        __soa_round() -> Self = math::round::__soa_lifted(cx, x);
        __soa_fract() -> Self = math::fract::__soa_lifted(cx, x);
        __soa_recip() -> Self = math::recip::__soa_lifted(cx, x);
        __soa_signum() -> Self = math::signum::__soa_lifted(cx, x);
        __soa_copysign(sign) -> Self = step!(cx, binary(cx, BinaryOp::Copysign, x, sign));
        __soa_asin() -> Self = math::asin::__soa_lifted(cx, x);
        __soa_is_nan() -> bool = ne(cx, x, x);
        __soa_is_finite() -> bool = math::is_finite::__soa_lifted(cx, x);
        __soa_is_infinite() -> bool = math::is_infinite::__soa_lifted(cx, x);
        __soa_to_f64() -> f64 = cast(cx, x);
        __soa_to_bits() -> <Self as Float>::Bits =
            Val(cx.bitcast::<Self::Primitive, <<Self as Float>::Bits as Scalar>::Primitive>(x.0));
    }
}

impl<T: Scalar> ScalarMethods for T {}

impl<T: Number> TakesRef<{ method_id("__soa_into") }> for T {}
impl TakesRef<{ method_id("__soa_into") }> for bool {}

/// The lifted methods of an array of `N` elements.
#[expect(missing_docs, reason = "each is std's method of that name")]
pub trait ArrayMethods<const N: usize>: Sized {
    #[inline(always)]
    fn __soa_len<D: Domain, V: Value>(self, cx: &D, _: &[V; N]) -> Val<usize, D> {
        integer(cx, N as i64)
    }

    #[inline(always)]
    fn __soa_swap<D: Domain, V: ValueIn<D>>(
        self,
        cx: &D,
        array: &mut [V; N],
        i: Val<usize, D>,
        j: Val<usize, D>,
    ) {
        let (at_i, at_j) = (array.__soa_element(cx, i), array.__soa_element(cx, j));
        array.__soa_set_element(cx, i, at_j);
        array.__soa_set_element(cx, j, at_i);
    }
}

impl<T, const N: usize> ArrayMethods<N> for [T; N] {}
impl<T, const N: usize> TakesRef<{ method_id("__soa_len") }> for [T; N] {}
impl<T, const N: usize> TakesMut<{ method_id("__soa_swap") }> for [T; N] {}
