//! Sums, scaling and products.

use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use soa_macros::kernel_fn;

use super::types::{Matrix, Packed, Size, Symmetric, Vector};
use crate::kernel::Real;

/// One operator between two values of a type, for each of the three.
macro_rules! sums {
    ($($trait:ident $method:ident $op:tt;)*) => {$(
        #[kernel_fn]
        impl<R: Real, const N: usize> $trait for Vector<R, N> {
            type Output = Self;

            #[inline]
            fn $method(mut self, other: Self) -> Self {
                for i in 0..N {
                    self[i] = self[i] $op other[i];
                }
                self
            }
        }

        #[kernel_fn]
        impl<R: Real, const M: usize, const N: usize> $trait for Matrix<R, M, N> {
            type Output = Self;

            #[inline]
            fn $method(mut self, other: Self) -> Self {
                for i in 0..M {
                    self[i] = (Vector(self[i]) $op Vector(other[i])).0;
                }
                self
            }
        }

        #[kernel_fn]
        impl<R: Real, const N: usize> $trait for Symmetric<R, N> where Size<N>: Packed {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Self::from_lower(self.to_matrix() $op other.to_matrix())
            }
        }

        #[kernel_fn]
        impl<R: Real, const N: usize> $trait<Symmetric<R, N>> for Matrix<R, N, N> where Size<N>: Packed {
            type Output = Self;

            #[inline]
            fn $method(self, other: Symmetric<R, N>) -> Self {
                self $op other.to_matrix()
            }
        }

        #[kernel_fn]
        impl<R: Real, const N: usize> $trait<Matrix<R, N, N>> for Symmetric<R, N> where Size<N>: Packed {
            type Output = Matrix<R, N, N>;

            #[inline]
            fn $method(self, other: Matrix<R, N, N>) -> Matrix<R, N, N> {
                self.to_matrix() $op other
            }
        }
    )*};
}
sums!(Add add +; Sub sub -;);

/// One operator with a number on its right, for each of the three.
macro_rules! scalings {
    ($($trait:ident $method:ident $op:tt;)*) => {$(
        #[kernel_fn]
        impl<R: Real, const N: usize> $trait<R> for Vector<R, N> {
            type Output = Self;

            #[inline]
            fn $method(mut self, number: R) -> Self {
                for i in 0..N {
                    self[i] = self[i] $op number;
                }
                self
            }
        }

        #[kernel_fn]
        impl<R: Real, const M: usize, const N: usize> $trait<R> for Matrix<R, M, N> {
            type Output = Self;

            #[inline]
            fn $method(mut self, number: R) -> Self {
                for i in 0..M {
                    self[i] = (Vector(self[i]) $op number).0;
                }
                self
            }
        }

        #[kernel_fn]
        impl<R: Real, const N: usize> $trait<R> for Symmetric<R, N> where Size<N>: Packed {
            type Output = Self;

            #[inline]
            fn $method(self, number: R) -> Self {
                Self::from_lower(self.to_matrix() $op number)
            }
        }
    )*};
}
scalings!(Mul mul *; Div div /;);

/// The operators of a type that follow from those above.
macro_rules! derived {
    ($ty:ident<$($len:ident),*> $($bound:tt)*) => {
        derived!(@assigning AddAssign add_assign + Self, $ty<$($len),*> $($bound)*);
        derived!(@assigning SubAssign sub_assign - Self, $ty<$($len),*> $($bound)*);
        derived!(@assigning MulAssign mul_assign * R, $ty<$($len),*> $($bound)*);
        derived!(@assigning DivAssign div_assign / R, $ty<$($len),*> $($bound)*);
        derived!(@from_the_left f32, $ty<$($len),*> $($bound)*);
        derived!(@from_the_left f64, $ty<$($len),*> $($bound)*);

        #[kernel_fn]
        impl<R: Real, $(const $len: usize),*> Neg for $ty<R, $($len),*> $($bound)* {
            type Output = Self;

            #[inline]
            fn neg(self) -> Self {
                self * -R::ONE
            }
        }
    };
    (@assigning $trait:ident $method:ident $op:tt $other:ident, $ty:ident<$($len:ident),*> $($bound:tt)*) => {
        #[kernel_fn]
        impl<R: Real, $(const $len: usize),*> $trait<$other> for $ty<R, $($len),*> $($bound)* {
            #[inline]
            fn $method(&mut self, other: $other) {
                *self = *self $op other;
            }
        }
    };
    (@from_the_left $real:ident, $ty:ident<$($len:ident),*> $($bound:tt)*) => {
        #[kernel_fn]
        impl<$(const $len: usize),*> Mul<$ty<$real, $($len),*>> for $real $($bound)* {
            type Output = $ty<$real, $($len),*>;

            #[inline]
            fn mul(self, other: $ty<$real, $($len),*>) -> $ty<$real, $($len),*> {
                other * self
            }
        }
    };
}
derived!(Vector<N>);
derived!(Matrix<M, N>);
derived!(Symmetric<N> where Size<N>: Packed);

#[kernel_fn]
impl<R: Real, const M: usize, const N: usize> Mul<Vector<R, N>> for Matrix<R, M, N> {
    type Output = Vector<R, M>;

    #[inline]
    fn mul(self, vector: Vector<R, N>) -> Vector<R, M> {
        let mut product = Vector::<R, M>::ZERO;
        for i in 0..M {
            product[i] = Vector(self[i]).dot(vector);
        }
        product
    }
}

#[kernel_fn]
impl<R: Real, const M: usize, const N: usize, const K: usize> Mul<Matrix<R, N, K>>
    for Matrix<R, M, N>
{
    type Output = Matrix<R, M, K>;

    #[inline]
    fn mul(self, other: Matrix<R, N, K>) -> Matrix<R, M, K> {
        let (columns, mut product) = (other.transpose(), Matrix::<R, M, K>::ZERO);
        for i in 0..M {
            product[i] = (columns * Vector(self[i])).0;
        }
        product
    }
}

#[kernel_fn]
impl<R: Real, const M: usize, const N: usize> Mul<Symmetric<R, N>> for Matrix<R, M, N>
where
    Size<N>: Packed,
{
    type Output = Self;

    #[inline]
    fn mul(self, other: Symmetric<R, N>) -> Self {
        self * other.to_matrix()
    }
}

#[kernel_fn]
impl<R: Real, const N: usize> Mul<Vector<R, N>> for Symmetric<R, N>
where
    Size<N>: Packed,
{
    type Output = Vector<R, N>;

    #[inline]
    fn mul(self, vector: Vector<R, N>) -> Vector<R, N> {
        self.to_matrix() * vector
    }
}

#[kernel_fn]
impl<R: Real, const N: usize, const K: usize> Mul<Matrix<R, N, K>> for Symmetric<R, N>
where
    Size<N>: Packed,
{
    type Output = Matrix<R, N, K>;

    #[inline]
    fn mul(self, other: Matrix<R, N, K>) -> Matrix<R, N, K> {
        self.to_matrix() * other
    }
}

#[kernel_fn]
impl<R: Real, const N: usize> Mul for Symmetric<R, N>
where
    Size<N>: Packed,
{
    type Output = Matrix<R, N, N>;

    #[inline]
    fn mul(self, other: Self) -> Matrix<R, N, N> {
        self.to_matrix() * other.to_matrix()
    }
}
