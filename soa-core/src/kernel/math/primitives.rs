//! What the library needs and the kernel language has no words for: the bits of a generic float,
//! and a choice without a branch.

use crate::Real;
use crate::kernel::domain::Domain;
use crate::kernel::lifted::Val;
use crate::scalar::{Number, Primitive, Scalar};

/// The bits that a `T` has in a kernel.
#[inline(always)]
pub(super) const fn width<T: Scalar>() -> u64 {
    8 * size_of::<T::Primitive>() as u64
}

#[inline(always)]
pub(super) const fn is_single<R: Real>() -> bool {
    width::<R>() == 32
}

/// The number whose low bits are those of `bits`.
#[inline(always)]
pub(super) fn word<T: Number>(bits: u64) -> T {
    T::from_primitive(T::Primitive::from_bits64(bits))
}

/// The first value for `f32`, and the second for `f64`.
#[inline(always)]
pub(super) fn pick<R: Real>([single, double]: [f64; 2]) -> R {
    R::lit(if is_single::<R>() { single } else { double })
}

#[inline(always)]
pub(super) fn bits_of<R: Real>(x: R) -> R::Bits {
    word(x.primitive().to_bits64())
}

#[inline(always)]
pub(super) fn with_bits<R: Real>(bits: R::Bits) -> R {
    word(bits.primitive().to_bits64())
}

/// Cheaper than `if` to compile, and a choice between literals stays a literal in GPU source.
#[inline(always)]
pub(super) fn choose<T: Scalar>(test: bool, then: T, otherwise: T) -> T {
    if test { then } else { otherwise }
}

/// `n as R`.
#[inline(always)]
pub(super) fn to_real<R: Real>(n: i32) -> R {
    R::lit(n.into())
}

/// Puts the lifted functions of those functions where `#[kernel_fn]` would.
macro_rules! lifted_functions {
    ($cx:ident; $($name:ident<$t:ident: $bound:ident>($($argument:ident: $ty:ty),*) -> $output:ty
        = $body:expr;)*) => {$(
        #[expect(non_camel_case_types, reason = "named as its function is")]
        pub(super) struct $name {}

        impl $name {
            #[inline(always)]
            pub(super) fn __soa_lifted<$t: $bound, D: Domain>(
                $cx: &D,
                $($argument: Val<$ty, D>),*
            ) -> Val<$output, D> {
                Val($body)
            }
        }
    )*};
}
lifted_functions! {
    cx;
    bits_of<R: Real>(x: R) -> R::Bits = cx.bitcast::<R::Primitive, <R::Bits as Scalar>::Primitive>(x.0);
    with_bits<R: Real>(bits: R::Bits) -> R =
        cx.bitcast::<<R::Bits as Scalar>::Primitive, R::Primitive>(bits.0);
    choose<T: Scalar>(test: bool, then: T, otherwise: T) -> T =
        cx.select::<T::Primitive>(test.0, then.0, otherwise.0);
    to_real<R: Real>(n: i32) -> R = cx.cast::<i32, R::Primitive>(n.0);
}
