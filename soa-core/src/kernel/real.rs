//! One source for `f32` and `f64`.

use std::cmp::Ordering;
use std::fmt::{Debug, Display};
use std::iter::{Product, Sum};
use std::ops::{
    Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, RemAssign, Sub, SubAssign,
};

use super::whole::Whole;
use crate::scalar::Float;

macro_rules! real {
    ($($method:ident($($argument:ident: $of:ty),*) -> $output:ty;)*) => {
        /// `f32` or `f64`, for records and kernels that serve both. The trait is sealed.
        ///
        /// ```
        /// use soa_core::prelude::*;
        ///
        /// #[derive(Clone, Copy, Record)]
        /// struct Body<R: Real = f32> { speed: R, energy: R }
        ///
        /// #[kernel]
        /// fn kinetic<R: Real>(body: &mut Body<R>, mass: R) {
        ///     body.energy = R::lit(0.5) * mass * body.speed * body.speed;
        /// }
        ///
        /// let mut bodies: Table<Body<f64>> = [Body { speed: 3.0, energy: 0.0 }].into_iter().collect();
        /// kinetic::run(&mut bodies, 2.0)?;
        /// assert_eq!(bodies.read(0).energy, 9.0);
        /// # Ok::<(), soa_core::Error>(())
        /// ```
        pub trait Real:
            Float<Bits: Whole> + Debug + Default + Display + PartialOrd + Neg<Output = Self>
            + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
            + Rem<Output = Self> + AddAssign + SubAssign + MulAssign + DivAssign + RemAssign
            + Sum + for<'a> Sum<&'a Self> + Product + for<'a> Product<&'a Self>
        {
            /// 0.
            const ZERO: Self;
            /// 1.
            const ONE: Self;
            /// π.
            const PI: Self;
            /// 2π.
            const TAU: Self;
            /// π/2.
            const FRAC_PI_2: Self;
            /// The step from 1 to the next value.
            const EPSILON: Self;
            /// The least positive normal value.
            const MIN_POSITIVE: Self;
            /// The least finite value.
            const MIN: Self;
            /// The greatest finite value.
            const MAX: Self;
            /// +∞.
            const INFINITY: Self;
            /// −∞.
            const NEG_INFINITY: Self;
            /// Not a number.
            const NAN: Self;

            /// The nearest value to `value`. This is how a literal is written: `R::lit(0.5)`.
            fn lit(value: f64) -> Self;

            /// The same value as an `f64`.
            fn to_f64(self) -> f64;

            /// As [`f64::total_cmp`].
            fn total_cmp(&self, other: &Self) -> Ordering;

            $(
                #[doc = concat!("As [`f64::", stringify!($method), "`].")]
                fn $method(self $(, $argument: $of)*) -> $output;
            )*
        }

        real!(f32: $($method($($argument: $of),*) -> $output;)*);
        real!(f64: $($method($($argument: $of),*) -> $output;)*);
    };
    ($ty:ident: $($method:ident($($argument:ident: $of:ty),*) -> $output:ty;)*) => {
        impl Real for $ty {
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            const PI: Self = std::$ty::consts::PI;
            const TAU: Self = std::$ty::consts::TAU;
            const FRAC_PI_2: Self = std::$ty::consts::FRAC_PI_2;
            const EPSILON: Self = $ty::EPSILON;
            const MIN_POSITIVE: Self = $ty::MIN_POSITIVE;
            const MIN: Self = $ty::MIN;
            const MAX: Self = $ty::MAX;
            const INFINITY: Self = $ty::INFINITY;
            const NEG_INFINITY: Self = $ty::NEG_INFINITY;
            const NAN: Self = $ty::NAN;

            #[inline(always)]
            fn lit(value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn to_f64(self) -> f64 {
                self.into()
            }

            #[inline(always)]
            fn total_cmp(&self, other: &Self) -> Ordering {
                $ty::total_cmp(self, other)
            }

            $(
                #[inline(always)]
                fn $method(self $(, $argument: $of)*) -> $output {
                    $ty::$method(self $(, $argument)*)
                }
            )*
        }
    };
}

real! {
    abs() -> Self;
    signum() -> Self;
    copysign(sign: Self) -> Self;
    min(other: Self) -> Self;
    max(other: Self) -> Self;
    clamp(min: Self, max: Self) -> Self;
    recip() -> Self;
    sqrt() -> Self;
    cbrt() -> Self;
    mul_add(a: Self, b: Self) -> Self;
    floor() -> Self;
    ceil() -> Self;
    trunc() -> Self;
    round() -> Self;
    round_ties_even() -> Self;
    fract() -> Self;
    rem_euclid(rhs: Self) -> Self;
    to_radians() -> Self;
    to_degrees() -> Self;
    sin() -> Self;
    cos() -> Self;
    sin_cos() -> (Self, Self);
    tan() -> Self;
    asin() -> Self;
    acos() -> Self;
    atan() -> Self;
    atan2(other: Self) -> Self;
    exp() -> Self;
    exp2() -> Self;
    exp_m1() -> Self;
    ln_1p() -> Self;
    ln() -> Self;
    log2() -> Self;
    log10() -> Self;
    powi(n: i32) -> Self;
    powf(n: Self) -> Self;
    sinh() -> Self;
    cosh() -> Self;
    tanh() -> Self;
    asinh() -> Self;
    acosh() -> Self;
    atanh() -> Self;
    hypot(other: Self) -> Self;
    is_nan() -> bool;
    is_finite() -> bool;
    is_infinite() -> bool;
    is_sign_negative() -> bool;
    is_sign_positive() -> bool;
}
