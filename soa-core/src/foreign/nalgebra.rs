//! nalgebra's vectors and matrices of a fixed size, its points and its quaternions.

use std::fmt::{self, Debug};
use std::mem::MaybeUninit;
use std::ops::{Deref, DerefMut};

use nalgebra::{Point, Quaternion, SMatrix, SVector, UnitQuaternion};

use super::conversions::{Components, convertible};
use super::functions::{New2, New3, New4};
use super::named::{IjkwMirror, components, field};
use super::vectors::{matrix_conversions, vector_conversions};
use crate::kernel::Real;
use crate::kernel::domain::Domain;
use crate::kernel::lifted::{Cells, Elements, In, Val};
use crate::linalg::types::indexing;
use crate::record::{At, Family, Field, Make, Member, RecordMirror, Shape, Values, Zip};
use crate::scalar::Scalar;
use crate::unroll::unroll;

/// The mirror struct of an `SMatrix`: its columns.
pub struct DenseMirror<T: Scalar, const M: usize, const N: usize, F: Family>([[F::Of<T>; M]; N]);

/// The mirror struct of a `Point`.
pub struct PointMirror<T: Scalar, const M: usize, F: Family> {
    /// The vector from the origin.
    pub coords: DenseMirror<T, M, 1, F>,
}

macro_rules! like_the_plain_type {
    ($($mirror:ident<$($len:ident),*>.$inside:tt: $ty:ident),*) => {$(
        impl<T: Scalar, $(const $len: usize,)* F: Family<Of<T>: Copy>> Copy for $mirror<T, $($len,)* F> {}

        impl<T: Scalar, $(const $len: usize,)* F: Family<Of<T>: Copy>> Clone for $mirror<T, $($len,)* F> {
            #[inline(always)]
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T: Scalar, $(const $len: usize,)* F: Family<Of<T>: Debug>> Debug for $mirror<T, $($len,)* F> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.$inside.fmt(f)
            }
        }

        impl<T: Scalar + nalgebra::Scalar, $(const $len: usize,)* F: Family> RecordMirror for $mirror<T, $($len,)* F> {
            type Family = F;
            type Record = $ty<T, $($len),*>;
        }

        convertible!([T: Scalar + nalgebra::Scalar, $(const $len: usize),*] $ty<T, $($len),*>);
    )*};
}
like_the_plain_type!(DenseMirror<M, N>.0: SMatrix, PointMirror<M>.coords: Point);

impl<T: Scalar, const M: usize, const N: usize, F: Family> DenseMirror<T, M, N, F> {
    const COORDINATES: &'static [Member] = &[
        Member::plain("x", 0, T::SHAPE),
        Member::plain("y", size_of::<T>(), T::SHAPE),
        Member::plain("z", 2 * size_of::<T>(), T::SHAPE),
        Member::plain("w", 3 * size_of::<T>(), T::SHAPE),
    ];
    const ROW: &'static Shape =
        &Shape::Array { element: T::SHAPE, len: N, stride: M * size_of::<T>() };

    /// A short column has the leaves `x`, `y`, `z` and `w`, a long one `[i]`, and a matrix `[i][j]`.
    const SHAPE: Shape = match (M, N) {
        (..=4, 1) => Shape::Struct(Self::COORDINATES.split_at(M).0),
        (_, 1) => Shape::Array { element: T::SHAPE, len: M, stride: size_of::<T>() },
        _ => Shape::Array { element: Self::ROW, len: M, stride: size_of::<T>() },
    };
}

/// Calls `visit` with the row, the column and the place of each element, row by row.
#[inline(always)]
fn each_element<T, const M: usize, const N: usize>(
    at: At,
    mut visit: impl FnMut(usize, usize, At),
) {
    unroll::<M>(
        #[inline(always)]
        |i| {
            unroll::<N>(
                #[inline(always)]
                |j| visit(i, j, at.part(i * N + j, (j * M + i) * size_of::<T>())),
            );
        },
    );
}

// SAFETY: it is `repr(C)` around its columns, `[[T; M]; N]`. The leaves are listed row by row.
#[diagnostic::do_not_recommend]
unsafe impl<T: Scalar + nalgebra::Scalar, const M: usize, const N: usize> Field
    for SMatrix<T, M, N>
{
    const LEAVES: usize = M * N;
    const SHAPE: &'static Shape = &DenseMirror::<T, M, N, Values>::SHAPE;
    const STORABLE: bool = T::STORABLE;
    type Mirror<F: Family> = DenseMirror<T, M, N, F>;

    #[inline(always)]
    fn build<F: Family>(at: At, make: &mut impl Make<F>) -> Self::Mirror<F> {
        let mut columns = MaybeUninit::<[[F::Of<T>; M]; N]>::uninit();
        let first = columns.as_mut_ptr().cast::<F::Of<T>>();
        each_element::<T, M, N>(
            at,
            #[inline(always)]
            |i, j, at| {
                let element = make.leaf::<T>(at);
                // SAFETY: `i < M` and `j < N`.
                unsafe { first.add(j * M + i).write(element) };
            },
        );
        // SAFETY: all elements were written.
        DenseMirror(unsafe { columns.assume_init() })
    }

    #[inline(always)]
    fn zip<F: Family, G: Family>(
        a: &mut Self::Mirror<F>,
        b: &Self::Mirror<G>,
        at: At,
        zip: &mut impl Zip<F, G>,
    ) {
        each_element::<T, M, N>(
            at,
            #[inline(always)]
            |i, j, at| zip.leaves::<T>(&mut a[(i, j)], &b[(i, j)], at),
        );
    }
}

// SAFETY: it is `repr(C)` around its vector.
#[diagnostic::do_not_recommend]
unsafe impl<T: Scalar + nalgebra::Scalar, const M: usize> Field for Point<T, M> {
    const LEAVES: usize = M;
    const SHAPE: &'static Shape = SVector::<T, M>::SHAPE;
    const STORABLE: bool = T::STORABLE;
    type Mirror<F: Family> = PointMirror<T, M, F>;

    #[inline(always)]
    fn build<F: Family>(at: At, make: &mut impl Make<F>) -> Self::Mirror<F> {
        PointMirror { coords: <SVector<T, M> as Field>::build(at, make) }
    }

    #[inline(always)]
    fn zip<F: Family, G: Family>(
        a: &mut Self::Mirror<F>,
        b: &Self::Mirror<G>,
        at: At,
        zip: &mut impl Zip<F, G>,
    ) {
        <SVector<T, M> as Field>::zip(&mut a.coords, &b.coords, at, zip);
    }
}

indexing! {
    [T: Scalar, const M: usize, const N: usize, F: Family] DenseMirror<T, M, N, F>,
        |m, (i, j): (usize, usize)| -> F::Of<T> = m.0[j][i];
    [T: Scalar, const M: usize, F: Family] DenseMirror<T, M, 1, F>, |v, i: usize| -> F::Of<T> = v.0[0][i];
}

impl<T: Scalar, const M: usize, const N: usize, F: Family> Cells<M, N> for DenseMirror<T, M, N, F> {}

impl<T: Scalar, const M: usize, F: Family> DenseMirror<T, M, 1, F> {
    /// The number of components.
    #[inline(always)]
    pub fn len(&self) -> usize {
        M
    }
}

impl<T: Scalar, const M: usize, D: Domain> Elements<D> for DenseMirror<T, M, 1, In<D>> {
    type Element = Val<T, D>;

    #[inline(always)]
    fn __soa_element(&self, cx: &D, index: Val<usize, D>) -> Val<T, D> {
        self.0[0].__soa_element(cx, index)
    }

    #[inline(always)]
    fn __soa_set_element(&mut self, cx: &D, index: Val<usize, D>, value: Val<T, D>) {
        self.0[0].__soa_set_element(cx, index, value);
    }
}

impl<T: Scalar, const M: usize, D: Domain> Elements<D> for PointMirror<T, M, In<D>> {
    type Element = Val<T, D>;

    #[inline(always)]
    fn __soa_element(&self, cx: &D, index: Val<usize, D>) -> Val<T, D> {
        self.coords.__soa_element(cx, index)
    }

    #[inline(always)]
    fn __soa_set_element(&mut self, cx: &D, index: Val<usize, D>, value: Val<T, D>) {
        self.coords.__soa_set_element(cx, index, value);
    }
}

impl<T: Scalar, const M: usize, F: Family> Deref for PointMirror<T, M, F> {
    type Target = DenseMirror<T, M, 1, F>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.coords
    }
}

impl<T: Scalar, const M: usize, F: Family> DerefMut for PointMirror<T, M, F> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.coords
    }
}

/// `v.x` goes through `Deref`, as it does in nalgebra.
macro_rules! coordinates {
    ($($name:ident[$len:literal] { $($field:ident),* })*) => {$(
        /// The components of a column, by name.
        #[repr(C)]
        pub struct $name<V> {
            $(pub $field: V),*
        }

        impl<T: Scalar, F: Family> Deref for DenseMirror<T, $len, 1, F> {
            type Target = $name<F::Of<T>>;

            #[inline(always)]
            fn deref(&self) -> &Self::Target {
                // SAFETY: a `repr(C)` struct of fields of one type is laid out as their array.
                unsafe { &*std::ptr::from_ref(&self.0).cast() }
            }
        }

        impl<T: Scalar, F: Family> DerefMut for DenseMirror<T, $len, 1, F> {
            #[inline(always)]
            fn deref_mut(&mut self) -> &mut Self::Target {
                // SAFETY: as above.
                unsafe { &mut *std::ptr::from_mut(&mut self.0).cast() }
            }
        }
    )*};
}
coordinates! {
    One[1] { x }
    Two[2] { x, y }
    Three[3] { x, y, z }
    Four[4] { x, y, z, w }
    Five[5] { x, y, z, w, a }
    Six[6] { x, y, z, w, a, b }
}

macro_rules! columns {
    ($($ty:ident, |$whole:ident| $inside:expr, |$column:ident| $around:expr;)*) => {$(
        impl<T: Scalar + nalgebra::Scalar, const M: usize> Components<M> for $ty<T, M> {
            type Part = T;

            #[inline(always)]
            fn split<F: Family>($whole: Self::Mirror<F>) -> [F::Of<T>; M] {
                let DenseMirror([column]) = $inside;
                column
            }

            #[inline(always)]
            fn join<F: Family>(parts: [F::Of<T>; M]) -> Self::Mirror<F> {
                let $column = DenseMirror([parts]);
                $around
            }
        }

        impl<T: Scalar + nalgebra::Scalar> New2 for $ty<T, 2> {}
        impl<T: Scalar + nalgebra::Scalar> New3 for $ty<T, 3> {}
        impl<T: Scalar + nalgebra::Scalar> New4 for $ty<T, 4> {}

        vector_conversions!([R: Real, const M: usize] $ty<R, M>: R, M);
    )*};
}
columns! {
    SVector, |vector| vector, |column| column;
    Point, |point| point.coords, |coords| PointMirror { coords };
}

matrix_conversions!(
    [R: Real, const M: usize, const N: usize] SMatrix<R, M, N>: R, M x N, |m, i, j| m[(i, j)]
);

// It is `repr(C)` around a vector of `i`, `j`, `k` and `w`.
components!(unsafe [R: Real] Quaternion<R>: IjkwMirror[R; 4]);
vector_conversions!([R: Real] Quaternion<R>: R, 4);

// It is transparent around a quaternion, whose length no unsafe code relies on.
field!(unsafe [R: Real] UnitQuaternion<R>: IjkwMirror[R; 4]);

impl<R: Real> New4 for Quaternion<R> {
    #[inline(always)]
    fn __soa_in_order<V>([w, i, j, k]: [V; 4]) -> [V; 4] {
        [i, j, k, w]
    }
}
