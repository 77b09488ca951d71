//! Conversions between arrays, our vectors and matrices, and those of other crates.

use std::mem::swap;

use super::conversions::{Components, ConvertsTo, Entries, convertible};
use crate::kernel::Real;
use crate::kernel::domain::Domain;
use crate::kernel::lifted::{In, Lifted, blank};
use crate::linalg::mirrors::{MatrixMirror, VectorMirror};
use crate::linalg::{Matrix, Vector};
use crate::record::{Family, Field};
use crate::unroll::unroll;

/// Exchanges the elements of two matrices.
#[inline(always)]
pub(super) fn exchange<P: Entries<M, N>, const M: usize, const N: usize, F: Family>(
    theirs: &mut P::Mirror<F>,
    ours: &mut MatrixMirror<P::Element, M, N, F>,
) {
    unroll::<M>(
        #[inline(always)]
        |i| {
            unroll::<N>(
                #[inline(always)]
                |j| swap(P::cell::<F>(theirs, i, j), &mut ours[(i, j)]),
            );
        },
    );
}

macro_rules! conversions {
    ($([$($generics:tt)*] $from:ty => $to:ty, |$cx:pat_param, $value:pat_param| $body:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> ConvertsTo<$to> for $from {
            #[inline(always)]
            fn convert<D: Domain>($cx: &D, $value: Lifted<Self, D>) -> Lifted<$to, D> {
                $body
            }
        }
    )*};
}
conversions! {
    [R: Real, const N: usize] [R; N] => Vector<R, N>, |_, array| VectorMirror(array);
    [R: Real, const N: usize] Vector<R, N> => [R; N], |_, vector| vector.0;
    [P: Components<N, Part = T>, T: Field, const N: usize] P => [T; N], |_, whole| P::split(whole);
    [P: Components<N, Part = T>, T: Field, const N: usize] [T; N] => P, |_, parts| P::join(parts);
    [P: Components<N, Part = R>, R: Real, const N: usize] P => Vector<R, N>,
        |_, whole| VectorMirror(P::split::<In<D>>(whole));
    [P: Components<N, Part = R>, R: Real, const N: usize] Vector<R, N> => P,
        |_, vector| P::join::<In<D>>(vector.0);
    [P: Entries<M, N, Element = R>, R: Real, const M: usize, const N: usize] P => Matrix<R, M, N>,
        |cx, mut theirs| {
            let mut ours = blank::<D, Matrix<R, M, N>>(cx);
            exchange::<P, M, N, In<D>>(&mut theirs, &mut ours);
            ours
        };
}

/// `From` between a vector of another crate and ours.
#[allow(unused_macros, reason = "only the features use it")]
macro_rules! vector_conversions {
    ([$($generics:tt)*] $ty:ty: $real:ty, $len:tt) => {
        const _: () = {
            use $crate::foreign::conversions::Components;
            use $crate::linalg::Vector;
            use $crate::record::{Field, Values};

            impl<$($generics)*> From<$ty> for Vector<$real, $len> {
                #[inline]
                fn from(theirs: $ty) -> Self {
                    Self(<$ty as Components<$len>>::split::<Values>(theirs.into_leaves()))
                }
            }

            impl<$($generics)*> From<Vector<$real, $len>> for $ty {
                #[inline]
                fn from(ours: Vector<$real, $len>) -> Self {
                    Self::from_leaves(<Self as Components<$len>>::join::<Values>(ours.0))
                }
            }
        };
    };
}
pub(super) use vector_conversions;

/// [`Entries`] for a matrix of another crate, and `From` between it and ours.
#[allow(unused_macros, reason = "only the features use it")]
macro_rules! matrix_conversions {
    ([$($generics:tt)*] $ty:ty: $real:ty, $m:tt x $n:tt, |$whole:ident, $i:ident, $j:ident| $cell:expr) => {
        const _: () = {
            use $crate::foreign::conversions::{ConvertsTo, Entries};
            use $crate::foreign::vectors::exchange;
            use $crate::kernel::domain::Domain;
            use $crate::kernel::lifted::{In, Lifted, blank};
            use $crate::linalg::Matrix;
            use $crate::record::{Family, Field, Values, blank_leaves};

            impl<$($generics)*> Entries<$m, $n> for $ty {
                type Element = $real;

                #[inline(always)]
                fn cell<F: Family>($whole: &mut Self::Mirror<F>, $i: usize, $j: usize) -> &mut F::Of<$real> {
                    &mut $cell
                }
            }

            impl<$($generics)*> From<$ty> for Matrix<$real, $m, $n> {
                #[inline]
                fn from(theirs: $ty) -> Self {
                    let mut ours = blank_leaves::<Self>();
                    exchange::<$ty, $m, $n, Values>(&mut theirs.into_leaves(), &mut ours);
                    Self(ours.0)
                }
            }

            impl<$($generics)*> From<Matrix<$real, $m, $n>> for $ty {
                #[inline]
                fn from(ours: Matrix<$real, $m, $n>) -> Self {
                    let mut theirs = blank_leaves::<Self>();
                    exchange::<Self, $m, $n, Values>(&mut theirs, &mut ours.into_leaves());
                    Self::from_leaves(theirs)
                }
            }

            #[diagnostic::do_not_recommend]
            impl<$($generics)*> ConvertsTo<$ty> for Matrix<$real, $m, $n> {
                #[inline(always)]
                fn convert<D: Domain>(cx: &D, mut ours: Lifted<Self, D>) -> Lifted<$ty, D> {
                    let mut theirs = blank::<D, $ty>(cx);
                    exchange::<$ty, $m, $n, In<D>>(&mut theirs, &mut ours);
                    theirs
                }
            }
        };
    };
}
pub(super) use matrix_conversions;

convertible!([R: Real, const N: usize] Vector<R, N>);
convertible!([R: Real, const M: usize, const N: usize] Matrix<R, M, N>);

impl<R: Real, const N: usize> From<[R; N]> for Vector<R, N> {
    #[inline]
    fn from(array: [R; N]) -> Self {
        Self(array)
    }
}

impl<R: Real, const N: usize> From<Vector<R, N>> for [R; N] {
    #[inline]
    fn from(vector: Vector<R, N>) -> Self {
        vector.0
    }
}
