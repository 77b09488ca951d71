//! Vectors and matrices as fields. Their leaves are those of their arrays, so a field `cov` has the
//! leaves `cov[0]` and on, and their mirror structs are indexed as they are.

use std::fmt::{self, Debug};
use std::mem::MaybeUninit;
use std::ops::{Deref, DerefMut, Index, IndexMut};

use super::types::{Matrix, Packed, Size, Symmetric, Vector, indexing, packed_index};
use crate::kernel::Real;
use crate::kernel::domain::Domain;
use crate::kernel::lifted::{
    Array, Cells, Elements, Equal, Guard, HasLen, In, Lifted, RecordEqual, Rounds, Val, all_equal,
    then_equal,
};
use crate::record::{At, Family, Field, Make, RecordMirror, Shape, Zip};
use crate::unroll::unroll;

macro_rules! around_array {
    ($($ty:ident<$($len:ident),*> in $mirror:ident: $array:ty, $rows:ident;)*) => {$(
        #[doc = concat!("The mirror struct of a [`", stringify!($ty), "`].")]
        pub struct $mirror<R: Real, $(const $len: usize,)* F: Family>(pub <$array as Field>::Mirror<F>);

        impl<R: Real, $(const $len: usize,)* F: Family<Of<R>: Copy>> Copy for $mirror<R, $($len,)* F> {}

        impl<R: Real, $(const $len: usize,)* F: Family<Of<R>: Copy>> Clone for $mirror<R, $($len,)* F> {
            #[inline(always)]
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<R: Real, $(const $len: usize,)* F: Family<Of<R>: Debug>> Debug for $mirror<R, $($len,)* F> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_tuple(stringify!($ty)).field(&self.0).finish()
            }
        }

        impl<R: Real, $(const $len: usize,)* F: Family> Deref for $mirror<R, $($len,)* F> {
            type Target = <$array as Field>::Mirror<F>;

            #[inline(always)]
            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }

        impl<R: Real, $(const $len: usize,)* F: Family> DerefMut for $mirror<R, $($len,)* F> {
            #[inline(always)]
            fn deref_mut(&mut self) -> &mut Self::Target {
                &mut self.0
            }
        }

        impl<R: Real, $(const $len: usize,)* F: Family> Array for $mirror<R, $($len,)* F> {
            type Rounds = Rounds<$rows>;

            #[inline(always)]
            fn rounds(&self) -> Rounds<$rows> {
                self.0.rounds()
            }
        }

        #[diagnostic::do_not_recommend]
        impl<R: Real, $(const $len: usize,)* F: Family> HasLen for $mirror<R, $($len,)* F> {
            #[inline(always)]
            fn array_len(&self) -> usize {
                $rows
            }
        }

        impl<R: Real, $(const $len: usize,)* F: Family> RecordMirror for $mirror<R, $($len,)* F> {
            type Family = F;
            type Record = $ty<R, $($len),*>;
        }

        #[diagnostic::do_not_recommend]
        impl<R: Real, $(const $len: usize,)* D: Domain> RecordEqual<Self, D> for $ty<R, $($len),*> {
            #[inline(always)]
            fn equal(cx: &D, a: Lifted<Self, D>, b: Lifted<Self, D>, guard: impl Guard<D>) -> Val<bool, D> {
                Equal::eq(cx, a.0, b.0, guard)
            }
        }

        // `Deref` does not serve the second index of `vectors[i][j]`.
        impl<R: Real, $(const $len: usize,)* D: Domain> Elements<D> for $mirror<R, $($len,)* In<D>> {
            type Element = <Lifted<$array, D> as Elements<D>>::Element;

            #[inline(always)]
            fn __soa_element(&self, cx: &D, index: Val<usize, D>) -> Self::Element {
                self.0.__soa_element(cx, index)
            }

            #[inline(always)]
            fn __soa_set_element(&mut self, cx: &D, index: Val<usize, D>, value: Self::Element) {
                self.0.__soa_set_element(cx, index, value);
            }
        }

        // SAFETY: it is transparent around the array.
        #[diagnostic::do_not_recommend]
        unsafe impl<R: Real, $(const $len: usize),*> Field for $ty<R, $($len),*> {
            const LEAVES: usize = <$array>::LEAVES;
            const SHAPE: &'static Shape = <$array>::SHAPE;
            const STORABLE: bool = true;
            type Mirror<F: Family> = $mirror<R, $($len,)* F>;

            #[inline(always)]
            fn build<F: Family>(at: At, make: &mut impl Make<F>) -> Self::Mirror<F> {
                $mirror(<$array>::build(at, make))
            }

            #[inline(always)]
            fn zip<F: Family, G: Family>(
                a: &mut Self::Mirror<F>,
                b: &Self::Mirror<G>,
                at: At,
                zip: &mut impl Zip<F, G>,
            ) {
                <$array>::zip(&mut a.0, &b.0, at, zip);
            }
        }
    )*};
}
around_array! {
    Vector<N> in VectorMirror: [R; N], N;
    Matrix<M, N> in MatrixMirror: [[R; N]; M], M;
}

indexing! {
    [R: Real, const M: usize, const N: usize, F: Family] MatrixMirror<R, M, N, F>,
        |m, i: usize| -> [F::Of<R>; N] = m.0[i];
    [R: Real, const M: usize, const N: usize, F: Family] MatrixMirror<R, M, N, F>,
        |m, (i, j): (usize, usize)| -> F::Of<R> = m.0[i][j];
}

impl<R: Real, const M: usize, const N: usize, F: Family> Cells<M, N> for MatrixMirror<R, M, N, F> {}

/// The mirror struct of a [`Symmetric`]: a square, of which the lower triangle is initialised.
///
/// Generic code could not tell that a packed one is `Copy`. No stand-in for a leaf needs dropping.
pub struct SymmetricMirror<R: Real, const N: usize, F: Family>([[MaybeUninit<F::Of<R>>; N]; N]);

impl<R: Real, const N: usize, F: Family<Of<R>: Copy>> Copy for SymmetricMirror<R, N, F> {}

impl<R: Real, const N: usize, F: Family<Of<R>: Copy>> Clone for SymmetricMirror<R, N, F> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<R: Real, const N: usize, F: Family<Of<R>: Debug>> Debug for SymmetricMirror<R, N, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let triangle = (0..N).flat_map(|i| (0..=i).map(move |j| &self[(i, j)]));
        f.debug_tuple("Symmetric").field(&Vec::from_iter(triangle)).finish()
    }
}

impl<R: Real, const N: usize, F: Family> Index<(usize, usize)> for SymmetricMirror<R, N, F> {
    type Output = F::Of<R>;

    #[inline(always)]
    fn index(&self, (i, j): (usize, usize)) -> &F::Of<R> {
        let element = if i >= j { &self.0[i][j] } else { &self.0[j][i] };
        // SAFETY: it is in the lower triangle.
        unsafe { element.assume_init_ref() }
    }
}

impl<R: Real, const N: usize, F: Family> IndexMut<(usize, usize)> for SymmetricMirror<R, N, F> {
    #[inline(always)]
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut F::Of<R> {
        let element = if i >= j { &mut self.0[i][j] } else { &mut self.0[j][i] };
        // SAFETY: it is in the lower triangle.
        unsafe { element.assume_init_mut() }
    }
}

impl<R: Real, const N: usize, F: Family> Cells<N, N> for SymmetricMirror<R, N, F> {
    const IS_SYMMETRIC: bool = true;
}

impl<R: Real, const N: usize, F: Family> RecordMirror for SymmetricMirror<R, N, F>
where
    Size<N>: Packed,
{
    type Family = F;
    type Record = Symmetric<R, N>;
}

/// Calls `visit` with the row, the column and the place of each element of a triangle at `at`.
#[inline(always)]
fn triangle<R: Real, const N: usize>(at: At, mut visit: impl FnMut(usize, usize, At)) {
    unroll::<N>(
        #[inline(always)]
        |i| {
            unroll::<N>(
                #[inline(always)]
                |j| {
                    if j <= i {
                        let index = packed_index(i, j);
                        visit(i, j, at.part(index, index * size_of::<R>()));
                    }
                },
            );
        },
    );
}

#[diagnostic::do_not_recommend]
impl<R: Real, const N: usize, D: Domain> RecordEqual<Self, D> for Symmetric<R, N>
where
    Size<N>: Packed,
{
    #[inline(always)]
    fn equal(cx: &D, a: Lifted<Self, D>, b: Lifted<Self, D>, guard: impl Guard<D>) -> Val<bool, D> {
        let mut equal = all_equal(cx);
        triangle::<R, N>(
            At::START,
            #[inline(always)]
            |i, j, _| equal = then_equal(cx, equal, a[(i, j)], b[(i, j)], guard),
        );
        equal
    }
}

// SAFETY: it is transparent around an array of `LEN` of `R`, which `triangle` walks in order.
#[diagnostic::do_not_recommend]
unsafe impl<R: Real, const N: usize> Field for Symmetric<R, N>
where
    Size<N>: Packed,
{
    const LEAVES: usize = Size::<N>::LEN;
    const SHAPE: &'static Shape =
        &Shape::Array { element: R::SHAPE, len: Size::<N>::LEN, stride: size_of::<R>() };
    const STORABLE: bool = true;
    type Mirror<F: Family> = SymmetricMirror<R, N, F>;

    #[inline(always)]
    fn build<F: Family>(at: At, make: &mut impl Make<F>) -> Self::Mirror<F> {
        let mut square = [const { [const { MaybeUninit::uninit() }; N] }; N];
        triangle::<R, N>(
            at,
            #[inline(always)]
            |i, j, at| square[i][j] = MaybeUninit::new(make.leaf::<R>(at)),
        );
        SymmetricMirror(square)
    }

    #[inline(always)]
    fn zip<F: Family, G: Family>(
        a: &mut Self::Mirror<F>,
        b: &Self::Mirror<G>,
        at: At,
        zip: &mut impl Zip<F, G>,
    ) {
        triangle::<R, N>(
            at,
            #[inline(always)]
            |i, j, at| zip.leaves::<R>(&mut a[(i, j)], &b[(i, j)], at),
        );
    }
}
