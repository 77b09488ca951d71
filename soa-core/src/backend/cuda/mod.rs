//! The CUDA backend: NVIDIA's driver under the shared [`runtime`](super::runtime), called through cust.

mod api;
mod calls;
mod gpus;
mod late_driver;

pub use cust::sys as cuda_sys;
pub(super) use gpus::{list, open};
pub use late_driver::driver_function;
