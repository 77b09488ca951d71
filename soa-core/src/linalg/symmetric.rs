//! The methods of [`Symmetric`].

use soa_macros::kernel_fn;

use super::types::{Matrix, Packed, PackedIn, Size, Symmetric, Vector, packed_index};
use crate::kernel::Real;

#[kernel_fn]
impl<R: Real, const N: usize> Symmetric<R, N>
where
    Size<N>: Packed,
{
    /// From the lower triangle, row by row: `[xx, xy, yy, xz, yz, zz]`.
    #[inline]
    pub fn from_packed<const LEN: usize>(triangle: [R; LEN]) -> Self
    where
        Size<N>: PackedIn<LEN>,
    {
        let mut matrix = Self::ZERO;
        for i in 0..N {
            for j in 0..N {
                if j <= i {
                    matrix[(i, j)] = triangle[packed_index(i, j)];
                }
            }
        }
        matrix
    }

    /// The reverse of [`from_packed`](Self::from_packed).
    #[inline]
    pub fn to_packed<const LEN: usize>(self) -> [R; LEN]
    where
        Size<N>: PackedIn<LEN>,
    {
        let mut triangle = [R::ZERO; LEN];
        for i in 0..N {
            for j in 0..N {
                if j <= i {
                    triangle[packed_index(i, j)] = self[(i, j)];
                }
            }
        }
        triangle
    }

    /// From the lower triangle of `square`. The rest is not read.
    #[inline]
    pub fn from_lower(square: Matrix<R, N, N>) -> Self {
        let mut matrix = Self::ZERO;
        for i in 0..N {
            for j in 0..N {
                if j <= i {
                    matrix[(i, j)] = square[(i, j)];
                }
            }
        }
        matrix
    }

    /// The matrix with all its elements.
    #[inline]
    pub fn to_matrix(self) -> Matrix<R, N, N> {
        let mut square = Matrix::<R, N, N>::ZERO;
        for i in 0..N {
            for j in 0..N {
                square[(i, j)] = self[(i, j)];
            }
        }
        square
    }

    /// The matrix with this diagonal, and zeros elsewhere.
    #[inline]
    pub fn from_diagonal(diagonal: Vector<R, N>) -> Self {
        let mut matrix = Self::ZERO;
        for i in 0..N {
            matrix[(i, i)] = diagonal[i];
        }
        matrix
    }

    /// The elements `(i, i)`.
    #[inline]
    pub fn diagonal(self) -> Vector<R, N> {
        self.to_matrix().diagonal()
    }

    /// The `ROWS` × `ROWS` elements from `(START, START)` on.
    #[inline]
    pub fn diagonal_block<const START: usize, const ROWS: usize>(self) -> Symmetric<R, ROWS>
    where
        Size<ROWS>: Packed,
    {
        Symmetric::<R, ROWS>::from_lower(self.to_matrix().block::<START, START, ROWS, ROWS>())
    }

    /// `a · self · aᵀ`: the covariance of `a · x`, if `self` is that of `x`.
    #[inline]
    pub fn similarity<const M: usize>(self, a: Matrix<R, M, N>) -> Symmetric<R, M>
    where
        Size<M>: Packed,
    {
        let (left, mut product) = (a * self.to_matrix(), Symmetric::<R, M>::ZERO);
        for i in 0..M {
            for j in 0..M {
                if j <= i {
                    product[(i, j)] = Vector(left[i]).dot(Vector(a[j]));
                }
            }
        }
        product
    }

    /// `vᵀ · self · v`: a χ², if `self` is the inverse of the covariance of `v`.
    #[inline]
    pub fn quadratic_form(self, v: Vector<R, N>) -> R {
        v.dot(self.to_matrix() * v)
    }

    /// Whether no element is infinite or NaN.
    #[inline]
    pub fn is_finite(self) -> bool {
        let mut all = true;
        for i in 0..N {
            for j in 0..N {
                if j <= i {
                    all &= self[(i, j)].is_finite();
                }
            }
        }
        all
    }

    /// As [`Matrix::determinant`].
    #[inline]
    pub fn determinant(self) -> R {
        self.to_matrix().determinant()
    }

    /// As [`Matrix::solve`]. For a covariance, [`cholesky`](Self::cholesky) is faster.
    #[inline]
    pub fn solve(self, b: Vector<R, N>) -> Option<Vector<R, N>> {
        self.to_matrix().solve(b)
    }

    /// As [`Matrix::inverse`]. For a covariance, [`cholesky`](Self::cholesky) is faster.
    #[inline]
    pub fn inverse(self) -> Option<Self> {
        let (inverse, _, exists) = self.to_matrix().eliminate(Matrix::<R, N, N>::IDENTITY);
        exists.then_some(Self::from_lower(inverse))
    }
}
