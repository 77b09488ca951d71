//! The methods of [`Vector`].

use soa_macros::kernel_fn;

use super::types::{Matrix, Vector};
use crate::kernel::Real;

#[kernel_fn]
impl<R: Real, const N: usize> Vector<R, N> {
    /// The scalar product, summed from the first element on.
    #[inline]
    pub fn dot(self, other: Self) -> R {
        // Adding −0 changes nothing, so the optimiser leaves it out.
        let mut sum = -R::ZERO;
        for i in 0..N {
            sum += self[i] * other[i];
        }
        sum
    }

    /// The square of the length.
    #[inline]
    pub fn norm_squared(self) -> R {
        self.dot(self)
    }

    /// The length.
    #[inline]
    pub fn norm(self) -> R {
        self.dot(self).sqrt()
    }

    /// The vector over its length. That of zeros gives NaNs.
    #[inline]
    pub fn normalized(self) -> Self {
        self / self.norm()
    }

    /// `self · otherᵀ`.
    #[inline]
    pub fn outer<const K: usize>(self, other: Vector<R, K>) -> Matrix<R, N, K> {
        let mut product = Matrix::<R, N, K>::ZERO;
        for i in 0..N {
            product[i] = (other * self[i]).0;
        }
        product
    }

    /// The `LEN` elements from `START` on.
    #[inline]
    pub fn segment<const START: usize, const LEN: usize>(self) -> Vector<R, LEN> {
        const { assert!(START + LEN <= N, "the segment does not fit in the vector") };
        let mut part = Vector::<R, LEN>::ZERO;
        for i in 0..LEN {
            part[i] = self[START + i];
        }
        part
    }

    /// Whether no element is infinite or NaN.
    #[inline]
    pub fn is_finite(self) -> bool {
        let mut all = true;
        for i in 0..N {
            all &= self[i].is_finite();
        }
        all
    }
}

#[kernel_fn]
impl<R: Real> Vector<R, 3> {
    /// The vector product.
    #[inline]
    pub fn cross(self, other: Self) -> Self {
        let (a, b) = (self.0, other.0);
        Self([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])
    }
}
