//! The CUDA backend: generated CUDA C, compiled by NVRTC and launched through cust.

pub(crate) mod calls;
mod context;
mod driver;
mod gpus;
mod graph;
mod kernel_call;
mod late_driver;
mod modules;
mod resources;
mod staging;
mod timer;

pub(crate) use calls::CudaResult;
pub(crate) use context::{Buffer, Owned};
pub use cust::sys as cuda_sys;
pub(crate) use driver::Cuda;
pub(super) use gpus::{list, open};
pub use late_driver::driver_function;
pub(crate) use resources::{LoadedKernel, Stream};
