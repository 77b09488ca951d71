//! CUDA C from a recorded kernel: one thread for each row.

mod dialect;
mod literal;
mod signature;
mod source;

pub(crate) use signature::Input;
pub(crate) use source::{CudaSource, FAULT_LAUNCH_SHIFT, FAULT_ROW_SHIFT};
