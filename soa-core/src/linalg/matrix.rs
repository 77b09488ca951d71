//! The methods of [`Matrix`] that only move its elements.

use soa_macros::kernel_fn;

use super::types::{Matrix, Vector};
use crate::kernel::Real;

#[kernel_fn]
impl<R: Real, const M: usize, const N: usize> Matrix<R, M, N> {
    /// The matrix with its rows as columns.
    #[inline]
    pub fn transpose(self) -> Matrix<R, N, M> {
        let mut transposed = Matrix::<R, N, M>::ZERO;
        for i in 0..M {
            for j in 0..N {
                transposed[(j, i)] = self[(i, j)];
            }
        }
        transposed
    }

    /// Row `i`.
    #[inline]
    pub fn row(self, i: usize) -> Vector<R, N> {
        Vector(self[i])
    }

    /// Column `j`.
    #[inline]
    pub fn column(self, j: usize) -> Vector<R, M> {
        self.transpose().row(j)
    }

    /// The `ROWS` × `COLUMNS` elements from `(I, J)` on.
    #[inline]
    pub fn block<const I: usize, const J: usize, const ROWS: usize, const COLUMNS: usize>(
        self,
    ) -> Matrix<R, ROWS, COLUMNS> {
        const { assert!(I + ROWS <= M && J + COLUMNS <= N, "the block does not fit in the matrix") };
        let mut block = Matrix::<R, ROWS, COLUMNS>::ZERO;
        for i in 0..ROWS {
            block[i] = Vector(self[I + i]).segment::<J, COLUMNS>().0;
        }
        block
    }

    /// Puts `block` at `(I, J)`: `m.set_block::<2, 0, _, _>(block)`.
    #[inline]
    pub fn set_block<const I: usize, const J: usize, const ROWS: usize, const COLUMNS: usize>(
        &mut self,
        block: Matrix<R, ROWS, COLUMNS>,
    ) {
        const { assert!(I + ROWS <= M && J + COLUMNS <= N, "the block does not fit in the matrix") };
        for i in 0..ROWS {
            for j in 0..COLUMNS {
                self[(I + i, J + j)] = block[(i, j)];
            }
        }
    }
}

#[kernel_fn]
impl<R: Real, const N: usize> Matrix<R, N, N> {
    /// The elements `(i, i)`.
    #[inline]
    pub fn diagonal(self) -> Vector<R, N> {
        let mut diagonal = Vector::<R, N>::ZERO;
        for i in 0..N {
            diagonal[i] = self[(i, i)];
        }
        diagonal
    }

    /// The sum of the diagonal.
    #[inline]
    pub fn trace(self) -> R {
        self.diagonal().dot(Vector([R::ONE; N]))
    }
}
