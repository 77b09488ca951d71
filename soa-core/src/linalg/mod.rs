//! Small vectors and matrices of a fixed size, as fields of records and in kernels.
//!
//! ```
//! use soa_core::linalg::{Matrix, Symmetric, Vector};
//! use soa_core::prelude::*;
//!
//! #[derive(Clone, Copy, Record)]
//! struct State { x: Vector<f32, 2>, cov: Symmetric<f32, 2> }
//!
//! #[kernel]
//! fn predict(state: &mut State, dt: f32) {
//!     let step = Matrix([[1.0, dt], [0.0, 1.0]]);
//!     state.x = step * state.x;
//!     state.cov = state.cov.similarity(step);
//! }
//!
//! let mut states: Table<State> = [State { x: Vector([0.0, 3.0]), cov: Symmetric::IDENTITY }].into();
//! predict::run(&mut states, 2.0)?;
//! assert_eq!(states.read(0).x, Vector([6.0, 3.0]));
//! assert_eq!(states.read(0).cov[(0, 1)], 2.0);
//! # Ok::<(), soa_core::Error>(())
//! ```
//!
//! Every operator and method here is a [`#[kernel_fn]`](crate::kernel_fn), so it has the same bits
//! in a kernel as on the host. `docs/linalg.md` sets them beside those of Eigen and SMatrix.

// A loop over a triangle is written as one over the square, with an `if`. Only a loop that ends at a
// const parameter is unrolled in generic code, and the `if` is then a constant.

mod cholesky;
mod elimination;
mod matrix;
#[allow(unsafe_code)]
pub(crate) mod mirrors;
mod operators;
mod symmetric;
pub(crate) mod types;
mod vector;

pub use cholesky::Cholesky;
pub use types::{Matrix, Packed, PackedIn, Size, Symmetric, Vector};
