//! What CUDA and HIP share: generated C++, compiled at run time and launched on streams.
//!
//! Each of the two fills in an [`Api`], and finds its GPUs.

mod api;
mod context;
mod driver;
mod gpus;
mod graph;
mod kernel_call;
mod modules;
mod nodes;
mod resources;
mod staging;
mod timer;

#[cfg(feature = "cuda")]
pub(crate) use api::GraphApi;
pub(crate) use api::{Api, Code, Direction, Handle, Status, Work, answer};
pub(crate) use context::{Buffer, Owned};
pub(crate) use driver::Runtime;
pub(super) use gpus::{Found, kind_of, usable};
pub(crate) use resources::{LoadedKernel, Stream};
