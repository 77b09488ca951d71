//! The methods of numbers and arrays that kernels can call.

use super::arrays::Elements;
use super::half_floats::{is_half, widen};
use super::method_table::lifted_methods;
use super::methods::{TakesMut, TakesRef, method_id};
use super::operators::{binary, cast, integer, le, ne, not, unary};
use super::value::{Val, Value, ValueIn, select};
use crate::Fault;
use crate::kernel::Real;
use crate::kernel::domain::{Domain, step};
use crate::kernel::math;
use crate::kernel::whole::Operators;
use crate::scalar::{BinaryOp, Elementary, Float, Number, Primitive, Scalar, Signed, UnaryOp};

/// [`lifted_methods`], for a table in which each type is a plain scalar.
macro_rules! scalar_methods {
    ($cx:ident, $x:ident; $($bound:ident {
        $($name:ident($($argument:ident: $ty:ty),*) -> $($output:ty),+ = $body:expr;)*
    })*) => { lifted_methods! {
        /// The lifted methods of all numbers, and of floats.
        #[allow(unused_parens, reason = "most have one result")]
        trait ScalarMethods for [] {
            #[inline(always)]
            fn __soa_fn_from<D: Domain>(cx: &D, x: impl ScalarSource<Self, D>) -> Val<Self, D> {
                x.converted(cx)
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

        $cx, $x;
        $($bound { $($name($($argument: Val<$ty, D>),*) -> ($(Val<$output, D>),+) = $body;)* })*
    }};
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
        min(y: Self) -> Self = step!(cx, binary(cx, BinaryOp::Min, x, y));
        max(y: Self) -> Self = step!(cx, binary(cx, BinaryOp::Max, x, y));
        clamp(low: Self, high: Self) -> Self = {
            cx.trap(not(cx, le(cx, low, high)).0, Fault::Panic);
            math::clamp::__soa_lifted(cx, x, low, high)
        };
    }
    Operators {
        rem_euclid(y: Self) -> Self = math::rem_euclid::__soa_lifted(cx, x, y);
    }
    Signed {
        abs() -> Self = step!(cx, unary(cx, UnaryOp::Abs, x));
        signum() -> Self = step!(cx, signum(cx, x));
    }
    Real {
        sqrt() -> Self = step!(cx, unary(cx, UnaryOp::Sqrt, x));
        floor() -> Self = step!(cx, unary(cx, UnaryOp::Floor, x));
        ceil() -> Self = step!(cx, unary(cx, UnaryOp::Ceil, x));
        trunc() -> Self = step!(cx, unary(cx, UnaryOp::Trunc, x));
        round_ties_even() -> Self = step!(cx, unary(cx, UnaryOp::RoundTiesEven, x));
        round() -> Self = math::round::__soa_lifted(cx, x);
        fract() -> Self = math::fract::__soa_lifted(cx, x);
        recip() -> Self = math::recip::__soa_lifted(cx, x);
        to_radians() -> Self = math::to_radians::__soa_lifted(cx, x);
        to_degrees() -> Self = math::to_degrees::__soa_lifted(cx, x);
        copysign(sign: Self) -> Self = step!(cx, binary(cx, BinaryOp::Copysign, x, sign));
        mul_add(a: Self, b: Self) -> Self = Val(cx.mul_add::<Self::Primitive>(x.0, a.0, b.0));
        cbrt() -> Self = elementary!(cx, Cbrt, cbrt(x));
        sin() -> Self = elementary!(cx, Sin, sin(x));
        cos() -> Self = elementary!(cx, Cos, cos(x));
        sin_cos() -> Self, Self = sin_cos(cx, x);
        tan() -> Self = elementary!(cx, Tan, tan(x));
        asin() -> Self = elementary!(cx, Asin, asin(x));
        acos() -> Self = elementary!(cx, Acos, acos(x));
        atan() -> Self = elementary!(cx, Atan, atan(x));
        atan2(y: Self) -> Self = elementary!(cx, Atan2, atan2(x, y));
        exp() -> Self = elementary!(cx, Exp, exp(x));
        exp2() -> Self = elementary!(cx, Exp2, exp2(x));
        exp_m1() -> Self = elementary!(cx, ExpM1, exp_m1(x));
        ln_1p() -> Self = elementary!(cx, Ln1p, ln_1p(x));
        ln() -> Self = elementary!(cx, Ln, ln(x));
        log2() -> Self = elementary!(cx, Log2, log2(x));
        log10() -> Self = elementary!(cx, Log10, log10(x));
        powf(y: Self) -> Self = elementary!(cx, Powf, powf(x, y));
        powi(n: i32) -> Self =
            compiled_once::<D, _>(#[inline(always)] || math::powi::__soa_lifted(cx, x, n));
        sinh() -> Self = elementary!(cx, Sinh, sinh(x));
        cosh() -> Self = elementary!(cx, Cosh, cosh(x));
        tanh() -> Self = elementary!(cx, Tanh, tanh(x));
        asinh() -> Self = elementary!(cx, Asinh, asinh(x));
        acosh() -> Self = elementary!(cx, Acosh, acosh(x));
        atanh() -> Self = elementary!(cx, Atanh, atanh(x));
        hypot(y: Self) -> Self = elementary!(cx, Hypot, hypot(x, y));
        is_nan() -> bool = ne(cx, x, x);
        is_finite() -> bool = math::is_finite::__soa_lifted(cx, x);
        is_infinite() -> bool = math::is_infinite::__soa_lifted(cx, x);
        is_sign_negative() -> bool = math::is_sign_negative::__soa_lifted(cx, x);
        is_sign_positive() -> bool = not(cx, math::is_sign_negative::__soa_lifted(cx, x));
        to_f64() -> f64 = cast(cx, x);
        to_bits() -> <Self as Float>::Bits =
            Val(cx.bitcast::<Self::Primitive, <<Self as Float>::Bits as Scalar>::Primitive>(x.0));
    }
}

impl<T: Number> ScalarMethods for T {}
impl ScalarMethods for bool {}

/// What a kernel can give to `U::from`.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot convert this with `{U}::from`",
    note = "write `as {U}` for an enum, or call a `#[kernel_fn]` function"
)]
pub trait ScalarSource<U: Scalar, D: Domain> {
    /// `U::from(self)`.
    fn converted(self, cx: &D) -> Val<U, D>;
}

/// A user's `From` for an enum is not a cast, so the source must be one that has `into`.
#[diagnostic::do_not_recommend]
impl<T, U: Number + From<T>, D: Domain> ScalarSource<U, D> for Val<T, D>
where
    T: Scalar + TakesRef<{ method_id!(into) }>,
{
    #[inline(always)]
    fn converted(self, cx: &D) -> Val<U, D> {
        if const { is_half::<T>() } { widen(cx, self) } else { cast(cx, self) }
    }
}

impl<T: Number> TakesRef<{ method_id!(into) }> for T {}
impl TakesRef<{ method_id!(into) }> for bool {}

#[inline(always)]
fn sin_cos<D: Domain, R: Real>(cx: &D, x: Val<R, D>) -> (Val<R, D>, Val<R, D>) {
    let [sin, cos] = elementary::<D, R::Primitive, 2>(
        cx,
        [Elementary::Sin, Elementary::Cos],
        &[x.0],
        #[inline(always)]
        || {
            let (sin, cos) = math::sin_cos::__soa_lifted(cx, x);
            [sin.0, cos.0]
        },
    );
    (Val(sin), Val(cos))
}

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
impl<T, const N: usize> TakesRef<{ method_id!(len) }> for [T; N] {}
impl<T, const N: usize> TakesMut<{ method_id!(swap) }> for [T; N] {}
