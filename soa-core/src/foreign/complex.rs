//! `num_complex::Complex`.

use num_complex::Complex;

use super::functions::New2;
use super::named::{ReImMirror, components};
use super::vectors::vector_conversions;
use crate::kernel::Real;
use crate::scalar::Scalar;

// It is `repr(C)`.
components!(unsafe [T: Scalar] Complex<T>: ReImMirror[T; 2]);
vector_conversions!([R: Real] Complex<R>: R, 2);

impl<T: Scalar> New2 for Complex<T> {}
