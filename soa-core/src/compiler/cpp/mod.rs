//! CUDA C from a recorded kernel.

mod dialect;
mod literal;
mod signature;
mod source;

pub(crate) use signature::{Input, WARP};
pub(crate) use source::{BLOCK, CudaSource, Variant};
