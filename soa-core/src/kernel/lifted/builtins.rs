//! The methods of numbers and arrays that kernels can call.

use super::arrays::Elements;
use super::methods::{TakesMut, TakesRef, method_id};
use super::operators::{add, binary, cast, integer, mul, ne, not, sub, unary};
use super::value::{Val, Value, ValueIn, select};
use crate::kernel::Real;
use crate::kernel::domain::{Domain, step};
use crate::kernel::math::{self, Operators, Whole};
use crate::scalar::{
    BinaryOp, Elementary, Float, Integer, Number, Primitive, Scalar, Signed, UnaryOp,
};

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

            #[inline(always)]
            fn __soa_sin_cos<D: Domain>(self, cx: &D, &x: &Val<Self, D>) -> (Val<Self, D>, Val<Self, D>)
            where
                Self: Real,
            {
                let [sin, cos] = elementary::<D, Self::Primitive, 2>(cx, [Elementary::Sin, Elementary::Cos], &[x.0], #[inline(always)] || {
                    let (sin, cos) = math::sin_cos::__soa_lifted(cx, x);
                    [sin.0, cos.0]
                });
                (Val(sin), Val(cos))
            }

            #[inline(always)]
            fn __soa_powi<D: Domain>(self, cx: &D, &x: &Val<Self, D>, n: Val<i32, D>) -> Val<Self, D>
            where
                Self: Real,
            {
                compiled_once::<D, _>(#[inline(always)] || math::powi::__soa_lifted(cx, x, n))
            }

            #[inline(always)]
            fn __soa_pow<D: Domain>(self, cx: &D, &x: &Val<Self, D>, n: Val<u32, D>) -> Val<Self, D>
            where
                Self: Whole,
            {
                math::pow::__soa_lifted(cx, x, n)
            }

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

/// A function of the maths library that a GPU may have too.
macro_rules! elementary {
    ($cx:ident, $function:ident, $own:ident($($argument:ident),*)) => {{
        let [result] = elementary::<D, Self::Primitive, 1>(
            $cx,
            [Elementary::$function],
            &[$($argument.0),*],
            #[inline(always)]
            || [math::$own::__soa_lifted($cx, $($argument),*).0],
        );
        Val(result)
    }};
}

scalar_methods! {
    cx, x;
    Number {
        __soa_min(y) -> Self = step!(cx, binary(cx, BinaryOp::Min, x, y));
        __soa_max(y) -> Self = step!(cx, binary(cx, BinaryOp::Max, x, y));
        __soa_clamp(low, high) -> Self = math::clamp::__soa_lifted(cx, x, low, high);
    }
    Operators {
        __soa_rem_euclid(y) -> Self = math::rem_euclid::__soa_lifted(cx, x, y);
    }
    Signed {
        __soa_abs() -> Self = step!(cx, unary(cx, UnaryOp::Abs, x));
        __soa_signum() -> Self = step!(cx, signum(cx, x));
    }
    Integer {
        __soa_wrapping_add(y) -> Self = add(cx, x, y);
        __soa_wrapping_sub(y) -> Self = sub(cx, x, y);
        __soa_wrapping_mul(y) -> Self = mul(cx, x, y);
    }
    Whole {
        __soa_saturating_add(y) -> Self = math::saturating_add::__soa_lifted(cx, x, y);
        __soa_saturating_sub(y) -> Self = math::saturating_sub::__soa_lifted(cx, x, y);
        __soa_div_euclid(y) -> Self = math::div_euclid::__soa_lifted(cx, x, y);
        __soa_div_ceil(y) -> Self = math::div_ceil::__soa_lifted(cx, x, y);
        __soa_is_multiple_of(y) -> bool = math::is_multiple_of::__soa_lifted(cx, x, y);
        __soa_abs_diff(y) -> <Self as Whole>::Unsigned = cast(cx, math::abs_diff::__soa_lifted(cx, x, y));
        __soa_unsigned_abs() -> <Self as Whole>::Unsigned =
            cast(cx, math::abs_diff::__soa_lifted(cx, x, integer(cx, 0)));
        __soa_count_ones() -> u32 = cast(cx, math::count_ones::__soa_lifted(cx, x));
        __soa_leading_zeros() -> u32 = cast(cx, math::leading_zeros::__soa_lifted(cx, x));
        __soa_trailing_zeros() -> u32 = cast(cx, math::trailing_zeros::__soa_lifted(cx, x));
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
        __soa_to_radians() -> Self = math::to_radians::__soa_lifted(cx, x);
        __soa_to_degrees() -> Self = math::to_degrees::__soa_lifted(cx, x);
        __soa_copysign(sign) -> Self = step!(cx, binary(cx, BinaryOp::Copysign, x, sign));
        __soa_sin() -> Self = elementary!(cx, Sin, sin(x));
        __soa_cos() -> Self = elementary!(cx, Cos, cos(x));
        __soa_tan() -> Self = elementary!(cx, Tan, tan(x));
        __soa_asin() -> Self = elementary!(cx, Asin, asin(x));
        __soa_acos() -> Self = elementary!(cx, Acos, acos(x));
        __soa_atan() -> Self = elementary!(cx, Atan, atan(x));
        __soa_atan2(y) -> Self = elementary!(cx, Atan2, atan2(x, y));
        __soa_exp() -> Self = elementary!(cx, Exp, exp(x));
        __soa_exp2() -> Self = elementary!(cx, Exp2, exp2(x));
        __soa_ln() -> Self = elementary!(cx, Ln, ln(x));
        __soa_log2() -> Self = elementary!(cx, Log2, log2(x));
        __soa_log10() -> Self = elementary!(cx, Log10, log10(x));
        __soa_powf(y) -> Self = elementary!(cx, Powf, powf(x, y));
        __soa_sinh() -> Self = elementary!(cx, Sinh, sinh(x));
        __soa_cosh() -> Self = elementary!(cx, Cosh, cosh(x));
        __soa_tanh() -> Self = elementary!(cx, Tanh, tanh(x));
        __soa_asinh() -> Self = elementary!(cx, Asinh, asinh(x));
        __soa_atanh() -> Self = elementary!(cx, Atanh, atanh(x));
        __soa_hypot(y) -> Self = elementary!(cx, Hypot, hypot(x, y));
        __soa_is_nan() -> bool = ne(cx, x, x);
        __soa_is_finite() -> bool = math::is_finite::__soa_lifted(cx, x);
        __soa_is_infinite() -> bool = math::is_infinite::__soa_lifted(cx, x);
        __soa_is_sign_negative() -> bool = math::is_sign_negative::__soa_lifted(cx, x);
        __soa_is_sign_positive() -> bool = not(cx, math::is_sign_negative::__soa_lifted(cx, x));
        __soa_to_f64() -> f64 = cast(cx, x);
        __soa_to_bits() -> <Self as Float>::Bits =
            Val(cx.bitcast::<Self::Primitive, <<Self as Float>::Bits as Scalar>::Primitive>(x.0));
    }
}

impl<T: Scalar> ScalarMethods for T {}

impl<T: Number> TakesRef<{ method_id("__soa_into") }> for T {}
impl TakesRef<{ method_id("__soa_into") }> for bool {}
impl<T: Real> TakesRef<{ method_id("__soa_sin_cos") }> for T {}
impl<T: Real> TakesRef<{ method_id("__soa_powi") }> for T {}
impl<T: Whole> TakesRef<{ method_id("__soa_pow") }> for T {}

#[inline(always)]
fn signum<D: Domain, T: Signed>(cx: &D, x: Val<T, D>) -> Val<T, D> {
    let one = Val(cx.literal::<T::Primitive>(1u8.cast()));
    if const { T::Primitive::TYPE.is_integer() } {
        binary(cx, BinaryOp::Max, binary(cx, BinaryOp::Min, x, one), integer(cx, -1))
    } else {
        select(cx, ne(cx, x, x), x, binary(cx, BinaryOp::Copysign, one, x))
    }
}

#[inline(always)]
fn elementary<D: Domain, P: Primitive, const N: usize>(
    cx: &D,
    functions: [Elementary; N],
    arguments: &[D::Reg<P>],
    own: impl FnOnce() -> [D::Reg<P>; N],
) -> [D::Reg<P>; N] {
    compiled_once::<D, _>(
        #[inline(always)]
        || cx.elementary::<P, N>(functions, arguments, own),
    )
}

/// Recording gains nothing from a copy of a long function at each call, and it costs build time.
#[inline(always)]
fn compiled_once<D: Domain, T>(function: impl FnOnce() -> T) -> T {
    #[inline(never)]
    fn out_of_line<T>(function: impl FnOnce() -> T) -> T {
        function()
    }
    if const { D::RECORDS } { out_of_line(function) } else { function() }
}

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
