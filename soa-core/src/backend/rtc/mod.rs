//! The run-time compilers: NVIDIA's NVRTC and AMD's hiprtc. Neither needs a GPU or a driver.

#[cfg(any(feature = "cuda", feature = "hip"))]
mod cache;
mod comgr;
#[cfg(any(feature = "cuda", feature = "hip"))]
mod compiler;
mod hiprtc;
mod library;
mod nvrtc;
#[cfg(feature = "inspect")]
mod offline;
mod program;
mod search;
#[cfg(feature = "inspect")]
mod usage;

#[cfg(any(feature = "cuda", feature = "hip"))]
pub(super) use compiler::Compiler;
#[cfg(feature = "hip")]
pub(super) use library::{file_with, load as load_library};
#[cfg(feature = "inspect")]
pub use offline::{CudaCompiler, HipCompiler};
pub use program::Compiled;
#[cfg(feature = "hip")]
pub(super) use search::{rocm_folders, variable};
#[cfg(feature = "inspect")]
pub use usage::Usage;
