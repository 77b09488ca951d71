//! What lets the physics be written once, for one `f32` and for a register of them.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use fearless_simd::prelude::*;

pub trait Lanes: Copy {
    type F: Copy
        + Add<Output = Self::F>
        + Sub<Output = Self::F>
        + Mul<Output = Self::F>
        + Div<Output = Self::F>
        + Neg<Output = Self::F>;
    type Mask: Copy
        + BitAnd<Output = Self::Mask>
        + BitOr<Output = Self::Mask>
        + Not<Output = Self::Mask>;

    /// One value returns early. A register does not, since asking costs more than it saves.
    const RETURNS_EARLY: bool;

    /// Whether rare rows are left for a second pass. A compiler that vectorises a loop works out both
    /// sides of each branch, so all rows would pay for them.
    const DEFERS: bool;

    fn splat(self, value: f64) -> Self::F;
    fn abs(self, a: Self::F) -> Self::F;
    fn sqrt(self, a: Self::F) -> Self::F;
    fn copysign(self, a: Self::F, sign: Self::F) -> Self::F;
    fn less(self, a: Self::F, b: Self::F) -> Self::Mask;
    fn at_most(self, a: Self::F, b: Self::F) -> Self::Mask;
    fn select(self, test: Self::Mask, a: Self::F, b: Self::F) -> Self::F;
    fn any(self, mask: Self::Mask) -> bool;

    #[inline(always)]
    fn exceeds(self, a: Self::F, limit: f64) -> Self::Mask {
        self.less(self.splat(limit), self.abs(a))
    }

    /// False for a NaN.
    #[inline(always)]
    fn is_within(self, a: Self::F, limit: f64) -> Self::Mask {
        self.at_most(self.abs(a), self.splat(limit))
    }

    #[inline(always)]
    fn is_finite(self, a: Self::F) -> Self::Mask {
        self.is_within(a, f32::MAX.into())
    }
}

/// Implements [`Lanes`] from the body of each method.
macro_rules! lanes {
    ([$($generics:tt)*] $ty:ty, $float:ty, $mask:ty, $early:literal, $defers:expr;
     $(fn $name:ident($this:ident $(, $argument:ident: $kind:ty)*) -> $output:ty = $body:expr;)*) => {
        impl<$($generics)*> Lanes for $ty {
            type F = $float;
            type Mask = $mask;
            const RETURNS_EARLY: bool = $early;
            const DEFERS: bool = $defers;

            $(#[inline(always)]
            fn $name($this $(, $argument: $kind)*) -> $output {
                $body
            })*
        }
    };
}

#[derive(Clone, Copy)]
pub struct One<const DEFERS: bool>;

lanes! { [const DEFERS: bool] One<DEFERS>, f32, bool, true, DEFERS;
    fn splat(self, value: f64) -> f32 = value as f32;
    fn abs(self, a: f32) -> f32 = a.abs();
    fn sqrt(self, a: f32) -> f32 = a.sqrt();
    fn copysign(self, a: f32, sign: f32) -> f32 = a.copysign(sign);
    fn less(self, a: f32, b: f32) -> bool = a < b;
    fn at_most(self, a: f32, b: f32) -> bool = a <= b;
    fn select(self, test: bool, a: f32, b: f32) -> f32 = if test { a } else { b };
    fn any(self, mask: bool) -> bool = mask;
}

/// The widest register of `S`.
#[derive(Clone, Copy)]
pub struct Register<S>(pub S);

lanes! { [S: Simd] Register<S>, S::f32s, S::mask32s, false, false;
    fn splat(self, value: f64) -> S::f32s = S::f32s::splat(self.0, value as f32);
    fn abs(self, a: S::f32s) -> S::f32s = a.abs();
    fn sqrt(self, a: S::f32s) -> S::f32s = a.sqrt();
    fn copysign(self, a: S::f32s, sign: S::f32s) -> S::f32s = a.copysign(sign);
    fn less(self, a: S::f32s, b: S::f32s) -> S::mask32s = a.simd_lt(b);
    fn at_most(self, a: S::f32s, b: S::f32s) -> S::mask32s = a.simd_le(b);
    fn select(self, test: S::mask32s, a: S::f32s, b: S::f32s) -> S::f32s = test.select(a, b);
    fn any(self, mask: S::mask32s) -> bool = mask.any_true();
}
