//! The factorisation of a positive definite matrix.

use soa_macros::{Record, kernel_fn};

use super::types::{Matrix, Packed, Size, Symmetric, Vector};
use crate::kernel::Real;

/// A positive definite matrix as `L · D · Lᵀ`, from [`Symmetric::cholesky`].
///
/// `L` has ones on its diagonal, so only [`lower`](Self::lower) takes square roots.
#[derive(Clone, Copy, Debug, Record)]
pub struct Cholesky<R: Real, const N: usize> {
    /// `L` below the diagonal, and `D` on it.
    factors: Matrix<R, N, N>,
    /// The diagonal of `D⁻¹`.
    weights: Vector<R, N>,
}

#[kernel_fn]
impl<R: Real, const N: usize> Symmetric<R, N>
where
    Size<N>: Packed,
{
    /// The factorisation, from which come the inverse and solutions.
    ///
    /// It is `None` unless the matrix is finite and positive definite by more than rounding: each
    /// pivot must keep over `N` machine epsilons of its diagonal element.
    #[inline]
    pub fn cholesky(self) -> Option<Cholesky<R, N>> {
        let (mut factors, mut weights, mut exists) =
            (Matrix::<R, N, N>::ZERO, Vector::<R, N>::ZERO, true);
        for i in 0..N {
            // Row `i` of `L · D`.
            let mut scaled = Vector::<R, N>::ZERO;
            for j in 0..N {
                if j <= i {
                    let mut rest = self[(i, j)];
                    for k in 0..N {
                        if k < j {
                            rest -= scaled[k] * factors[(j, k)];
                        }
                    }
                    scaled[j] = rest;
                    factors[(i, j)] = if j < i { rest * weights[j] } else { rest };
                }
            }
            // An infinite diagonal element fails this too, as does NaN.
            let least = R::lit(N as f64) * R::EPSILON * self[(i, i)];
            exists &= (scaled[i] > least) & (scaled[i] >= R::MIN_POSITIVE);
            weights[i] = R::ONE / scaled[i];
        }
        exists.then_some(Cholesky { factors, weights })
    }
}

#[kernel_fn]
impl<R: Real, const N: usize> Cholesky<R, N> {
    /// `L⁻¹ · b`.
    #[inline]
    fn forward(self, mut b: Vector<R, N>) -> Vector<R, N> {
        for j in 0..N {
            let known = b[j];
            for i in j + 1..N {
                b[i] -= self.factors[(i, j)] * known;
            }
        }
        b
    }

    /// `a · S⁻¹ · aᵀ` for the matrix `S`, in fewer steps than through its inverse.
    #[inline]
    pub fn inverse_similarity<const M: usize>(self, mut a: Matrix<R, M, N>) -> Symmetric<R, M>
    where
        Size<M>: Packed,
    {
        let mut product = Symmetric::<R, M>::ZERO;
        for i in 0..M {
            let mut weighted = self.forward(Vector(a[i]));
            a[i] = weighted.0;
            for k in 0..N {
                weighted[k] *= self.weights[k];
            }
            for j in 0..M {
                if j <= i {
                    product[(i, j)] = weighted.dot(Vector(a[j]));
                }
            }
        }
        product
    }

    /// The `x` that the matrix turns into `b`.
    #[inline]
    pub fn solve(self, b: Vector<R, N>) -> Vector<R, N> {
        let mut x = self.forward(b);
        for j in (0..N).rev() {
            let mut rest = x[j] * self.weights[j];
            for i in j + 1..N {
                rest -= self.factors[(i, j)] * x[i];
            }
            x[j] = rest;
        }
        x
    }

    /// The inverse of the matrix.
    #[inline]
    pub fn inverse(self) -> Symmetric<R, N>
    where
        Size<N>: Packed,
    {
        // Takahashi's recurrence, `X = D⁻¹ L⁻¹ + (1 − Lᵀ) X`, needs only one triangle of `X`.
        let mut inverse = Symmetric::<R, N>::ZERO;
        for j in (0..N).rev() {
            for i in (j..N).rev() {
                let mut rest = if i == j { self.weights[j] } else { R::ZERO };
                for k in j + 1..N {
                    rest -= self.factors[(k, j)] * inverse[(k, i)];
                }
                inverse[(i, j)] = rest;
            }
        }
        inverse
    }

    /// The determinant of the matrix.
    #[inline]
    pub fn determinant(self) -> R {
        let mut product = R::ONE;
        for i in 0..N {
            product *= self.factors[(i, i)];
        }
        product
    }

    /// The lower triangular `C` for which `C · Cᵀ` is the matrix.
    #[inline]
    pub fn lower(self) -> Matrix<R, N, N> {
        let mut lower = Matrix::<R, N, N>::ZERO;
        for j in 0..N {
            let root = self.factors[(j, j)].sqrt();
            lower[(j, j)] = root;
            for i in j + 1..N {
                lower[(i, j)] = self.factors[(i, j)] * root;
            }
        }
        lower
    }
}
