//! `usize` and `isize` in registers. No table holds them, and kernels compute on their halves.

use fearless_simd::prelude::*;

use super::{Class, Vectorised};
use crate::scalar::{BinaryOp, CompareOp, UnaryOp};

/// The methods that nothing calls for a size.
macro_rules! never_called {
    ($($name:ident($($ty:ty),*) -> $output:ty;)*) => {$(
        fn $name<S: Simd>($(_: $ty),*) -> $output {
            unreachable!("a size is used only through its halves")
        }
    )*};
}

macro_rules! sizes {
    ($($ty:ty),*) => {$(
        impl Vectorised for $ty {
            type Lanes<S: Simd> = [S::u32s; 2];

            #[inline(always)]
            fn splat<S: Simd>(simd: S, value: Self) -> [S::u32s; 2] {
                [S::u32s::splat(simd, value as u32), S::u32s::splat(simd, (value >> 32) as u32)]
            }

            #[inline(always)]
            fn select<S: Simd>(mask: S::mask32s, a: [S::u32s; 2], b: [S::u32s; 2]) -> [S::u32s; 2] {
                [mask.select(a[0], b[0]), mask.select(a[1], b[1])]
            }

            #[inline(always)]
            fn halves<S: Simd>(lanes: [S::u32s; 2]) -> [S::u32s; 2] {
                lanes
            }

            #[inline(always)]
            fn joined<S: Simd>(halves: [S::u32s; 2]) -> [S::u32s; 2] {
                halves
            }

            never_called! {
                load(S, &[Self]) -> Self::Lanes<S>;
                store(S, Self::Lanes<S>, &mut [Self]) -> ();
                compress(S, S::mask32s, Self::Lanes<S>, &mut [Self]) -> ();
                unary_lanes(UnaryOp, Self::Lanes<S>) -> Self::Lanes<S>;
                binary_lanes(BinaryOp, Self::Lanes<S>, Self::Lanes<S>) -> Option<Self::Lanes<S>>;
                compare_lanes(CompareOp, Self::Lanes<S>, Self::Lanes<S>) -> S::mask32s;
                to_class(S, Self::Lanes<S>) -> Class<S>;
                from_class(Class<S>) -> Self::Lanes<S>;
            }
        }
    )*};
}
sizes!(usize, isize);
