//! The CUDA backend: generated CUDA C, compiled by NVRTC and launched through cust.

mod context;
mod driver;
mod gpus;
pub(crate) mod late_driver;
mod modules;
mod segments;
mod staging;

pub(super) use gpus::{list, open};
pub use segments::CudaSegment;
