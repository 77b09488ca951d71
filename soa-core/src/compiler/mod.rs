//! From a kernel's lifted function to GPU source.
//!
//! The [`recorder`] writes what one row does as [`ir`], the [`passes`] tidy that up, and `wgsl` and
//! `cpp` print it. Source is specialised on each table's layout but not on its length, so a kernel is
//! compiled once for each combination of layouts.

pub(crate) mod builder;
mod cached;
mod compiled;
#[cfg(any(feature = "cuda", feature = "hip", feature = "inspect"))]
pub(crate) mod cpp;
pub(crate) mod ir;
mod kernel;
mod parameter;
mod passes;
pub(crate) mod print;
pub(crate) mod recorder;
pub(crate) mod report;
mod shape;
#[cfg(any(feature = "wgpu", feature = "inspect"))]
pub(crate) mod wgsl;
mod words;

pub(crate) use cached::{Cached, CachedRun};
pub(crate) use compiled::CompiledKernel;
pub use kernel::{Kernel, KernelHandle};
pub(crate) use parameter::Reach;
pub use parameter::{Access, Parameter};
pub use shape::LaunchShape;
pub(crate) use words::{BinCount, Word};
