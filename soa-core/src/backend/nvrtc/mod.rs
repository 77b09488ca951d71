//! NVRTC, NVIDIA's run-time compiler. It needs no GPU and no driver.

#[cfg(feature = "cuda")]
mod cache;
mod compiler;
mod offline;
mod search;

#[cfg(feature = "cuda")]
pub(super) use cache::Cache;
pub use compiler::Compiled;
pub(super) use compiler::{Nvrtc, Options, Target};
pub use offline::CudaCompiler;
pub(super) use search::find_nvrtc;
