//! The types, consts and functions that generated kernels use.
#![allow(missing_docs, reason = "they mean nothing")]

mod basic;
mod operators;
mod tagged;
mod wide;

pub use std::cmp::Ordering;
pub use std::num::Wrapping;

pub use half::{bf16, f16};
pub use num_complex::Complex;
pub use soa_core::linalg::{Matrix, Symmetric, Vector};
pub use soa_core::prelude::*;
pub use soa_core::{Append, DeviceJagged, Histogram, Min, RowIndex, Scatter, Sum};
pub use {glam, mint, nalgebra};

pub use self::basic::*;
pub use self::operators::*;
pub use self::tagged::*;
pub use self::wide::*;
