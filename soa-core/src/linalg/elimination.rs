//! Gaussian elimination with partial pivoting.

use soa_macros::kernel_fn;

use super::types::{Matrix, Vector};
use crate::kernel::Real;

#[kernel_fn]
impl<R: Real, const N: usize> Matrix<R, N, N> {
    /// The determinant.
    #[inline]
    pub fn determinant(self) -> R {
        self.eliminate(Matrix::<R, N, 1>::ZERO).1
    }

    /// The `x` with `self · x = b`.
    ///
    /// It is `None` if a pivot is zero, or if a pivot or the result is not finite. A matrix that is
    /// singular only to within rounding has no zero pivot, and gives huge numbers.
    #[inline]
    pub fn solve(self, b: Vector<R, N>) -> Option<Vector<R, N>> {
        let (x, _, exists) = self.eliminate(Matrix([b.0]).transpose());
        exists.then_some(Vector(x.transpose()[0]))
    }

    /// The inverse. It is `None` when [`solve`](Self::solve) would be.
    #[inline]
    pub fn inverse(self) -> Option<Self> {
        let (inverse, _, exists) = self.eliminate(Self::IDENTITY);
        exists.then_some(inverse)
    }

    /// The `x` with `self · x = b`, the determinant, and whether there is such an `x`.
    #[inline]
    pub(super) fn eliminate<const K: usize>(
        mut self,
        mut b: Matrix<R, N, K>,
    ) -> (Matrix<R, N, K>, R, bool) {
        let (mut determinant, mut exists) = (R::ONE, true);
        for k in 0..N {
            // Swapping with each larger candidate in turn keeps every index a constant.
            for i in k + 1..N {
                let is_larger = self[(i, k)].abs() > self[(k, k)].abs();
                (self[k], self[i]) = Vector::swapped_if(is_larger, self[k], self[i]);
                (b[k], b[i]) = Vector::swapped_if(is_larger, b[k], b[i]);
                determinant = if is_larger { -determinant } else { determinant };
            }
            let pivot = self[(k, k)];
            determinant *= pivot;
            exists &= (pivot != R::ZERO) & pivot.is_finite();
            // What is left of column `k` below the pivot is never read.
            // Below a zero pivot there are only zeros.
            self[(k, k)] = if pivot == R::ZERO { R::ONE } else { pivot };
            for i in k + 1..N {
                // A division, unlike a reciprocal, leaves exact zeros of a row that is there twice.
                let factor = self[(i, k)] / self[(k, k)];
                self[i] = (Vector(self[i]) - Vector(self[k]) * factor).0;
                b[i] = (Vector(b[i]) - Vector(b[k]) * factor).0;
            }
        }
        for k in (0..N).rev() {
            let mut x = Vector(b[k]);
            for j in k + 1..N {
                x = x - Vector(b[j]) * self[(k, j)];
            }
            x = x * (R::ONE / self[(k, k)]);
            exists &= x.is_finite();
            b[k] = x.0;
        }
        (b, determinant, exists)
    }
}

#[kernel_fn]
impl<R: Real, const N: usize> Vector<R, N> {
    #[inline]
    fn swapped_if(test: bool, a: [R; N], b: [R; N]) -> ([R; N], [R; N]) {
        if test { (b, a) } else { (a, b) }
    }
}
