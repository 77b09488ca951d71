//! The three types, their constants and their indexing.

use std::fmt::{self, Debug};
use std::ops::{Deref, DerefMut, Index, IndexMut};

use crate::kernel::Real;

/// A column of `N` numbers. It is indexed and iterated over as its array is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(transparent)]
pub struct Vector<R: Real, const N: usize>(pub [R; N]);

/// `M` rows of `N` numbers. An element is `m[(i, j)]` or `m[i][j]`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(transparent)]
pub struct Matrix<R: Real, const M: usize, const N: usize>(pub [[R; N]; M]);

/// A symmetric matrix of up to 8 rows, which keeps its lower triangle, row by row.
///
/// `s[(i, j)]` and `s[(j, i)]` are the same element.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Symmetric<R: Real, const N: usize>(<Size<N> as Packed>::Triangle<R>)
where
    Size<N>: Packed;

/// A number of rows. Code that is generic over that of a [`Symmetric`] says `where Size<N>: Packed`.
#[derive(Clone, Copy, Debug)]
pub struct Size<const N: usize>;

/// A [`Size`] that a [`Symmetric`] can have. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "a `Symmetric` has 1 to 8 rows",
    note = "code that is generic over their number needs `where Size<N>: Packed`"
)]
pub trait Packed: Sealed {
    /// `[R; N * (N + 1) / 2]`, which stable Rust cannot spell.
    #[doc(hidden)]
    type Triangle<R: Real>: Copy + Send + Sync + 'static + PartialEq + AsRef<[R]> + AsMut<[R]>;
    #[doc(hidden)]
    const LEN: usize;
}

/// A [`Size`] whose triangle has `LEN` elements.
#[diagnostic::on_unimplemented(message = "the triangle of `{Self}` does not have {LEN} elements")]
pub trait PackedIn<const LEN: usize>: Packed {}

/// Keeps other crates from implementing [`Packed`].
pub trait Sealed {}

macro_rules! sizes {
    ($($rows:literal: $len:literal),*) => {$(
        impl Sealed for Size<$rows> {}

        #[diagnostic::do_not_recommend]
        impl Packed for Size<$rows> {
            type Triangle<R: Real> = [R; $len];
            const LEN: usize = $len;
        }

        impl PackedIn<$len> for Size<$rows> {}
    )*};
}
sizes!(1: 1, 2: 3, 3: 6, 4: 10, 5: 15, 6: 21, 7: 28, 8: 36);

/// The most elements that a triangle has.
const LONGEST: usize = 36;

/// Where a triangle keeps row `i` and column `j`.
#[inline(always)]
pub(super) const fn packed_index(i: usize, j: usize) -> usize {
    if i >= j { i * (i + 1) / 2 + j } else { j * (j + 1) / 2 + i }
}

impl<R: Real, const N: usize> Vector<R, N> {
    /// All zeros.
    pub const ZERO: Self = Self([R::ZERO; N]);
}

impl<R: Real, const M: usize, const N: usize> Matrix<R, M, N> {
    /// All zeros.
    pub const ZERO: Self = Self([[R::ZERO; N]; M]);

    /// Ones on the diagonal, and zeros elsewhere. It need not be square.
    pub const IDENTITY: Self = {
        let (mut identity, mut i) = (Self::ZERO, 0);
        while i < M && i < N {
            identity.0[i][i] = R::ONE;
            i += 1;
        }
        identity
    };
}

impl<R: Real, const N: usize> Symmetric<R, N>
where
    Size<N>: Packed,
{
    /// All zeros.
    pub const ZERO: Self = Self::with_diagonal(R::ZERO);

    /// Ones on the diagonal, and zeros elsewhere.
    pub const IDENTITY: Self = Self::with_diagonal(R::ONE);

    #[allow(unsafe_code, reason = "a `const fn` cannot call a trait's method to make the triangle")]
    const fn with_diagonal(value: R) -> Self {
        let (mut elements, mut i) = ([R::ZERO; LONGEST], 0);
        while i < N {
            elements[packed_index(i, i)] = value;
            i += 1;
        }
        // SAFETY: `Self` is an array of at most `LONGEST` of `R`.
        unsafe { std::mem::transmute_copy(&elements) }
    }

    #[inline(always)]
    #[track_caller]
    fn position((i, j): (usize, usize)) -> usize {
        assert!(
            i < N && j < N,
            "index out of bounds: there are {N} rows, but the index is ({i}, {j})"
        );
        packed_index(i, j)
    }
}

impl<R: Real, const N: usize> Deref for Vector<R, N> {
    type Target = [R; N];

    #[inline(always)]
    fn deref(&self) -> &[R; N] {
        &self.0
    }
}

impl<R: Real, const N: usize> DerefMut for Vector<R, N> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [R; N] {
        &mut self.0
    }
}

impl<R: Real, const M: usize, const N: usize> Deref for Matrix<R, M, N> {
    type Target = [[R; N]; M];

    #[inline(always)]
    fn deref(&self) -> &[[R; N]; M] {
        &self.0
    }
}

impl<R: Real, const M: usize, const N: usize> DerefMut for Matrix<R, M, N> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [[R; N]; M] {
        &mut self.0
    }
}

/// `Index` and `IndexMut`, for a place that is spelled the same in both.
macro_rules! indexing {
    ($([$($generics:tt)*] $ty:ty, |$this:ident, $index:tt: $of:ty| -> $output:ty = $place:expr;)*) => {$(
        impl<$($generics)*> std::ops::Index<$of> for $ty {
            type Output = $output;

            #[inline(always)]
            fn index(&self, $index: $of) -> &$output {
                let $this = self;
                &$place
            }
        }

        impl<$($generics)*> std::ops::IndexMut<$of> for $ty {
            #[inline(always)]
            fn index_mut(&mut self, $index: $of) -> &mut $output {
                let $this = self;
                &mut $place
            }
        }
    )*};
}
pub(crate) use indexing;

indexing! {
    [R: Real, const M: usize, const N: usize] Matrix<R, M, N>, |m, i: usize| -> [R; N] = m.0[i];
    [R: Real, const M: usize, const N: usize] Matrix<R, M, N>, |m, (i, j): (usize, usize)| -> R = m.0[i][j];
}

impl<R: Real, const N: usize> Index<(usize, usize)> for Symmetric<R, N>
where
    Size<N>: Packed,
{
    type Output = R;

    #[inline(always)]
    fn index(&self, index: (usize, usize)) -> &R {
        &self.0.as_ref()[Self::position(index)]
    }
}

impl<R: Real, const N: usize> IndexMut<(usize, usize)> for Symmetric<R, N>
where
    Size<N>: Packed,
{
    #[inline(always)]
    fn index_mut(&mut self, index: (usize, usize)) -> &mut R {
        &mut self.0.as_mut()[Self::position(index)]
    }
}

impl<R: Real, const N: usize> Debug for Symmetric<R, N>
where
    Size<N>: Packed,
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Symmetric").field(&self.0.as_ref()).finish()
    }
}

impl<R: Real, const N: usize> Default for Vector<R, N> {
    fn default() -> Self {
        Self::ZERO
    }
}

impl<R: Real, const M: usize, const N: usize> Default for Matrix<R, M, N> {
    fn default() -> Self {
        Self::ZERO
    }
}

impl<R: Real, const N: usize> Default for Symmetric<R, N>
where
    Size<N>: Packed,
{
    fn default() -> Self {
        Self::ZERO
    }
}
