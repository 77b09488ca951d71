//! The CUDA backend: generated CUDA C, compiled by NVRTC and launched through cust.

mod context;
mod driver;
mod faults;
mod gpus;
mod modules;
mod nvrtc;
pub(crate) mod offline;
mod search;
mod segments;

pub(super) use gpus::{list, open};
pub use segments::CudaSegment;
