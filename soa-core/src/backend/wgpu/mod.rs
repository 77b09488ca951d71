//! GPUs, and software that stands for one, through wgpu.

mod adapters;
mod batch;
mod bound;
mod budget;
mod clock;
mod context;
mod driver;
mod launch;
mod mailbox;
mod memory;
#[cfg(test)]
mod operation_tests;
mod pipeline;
mod proof;
mod restrictions;
mod submission;

pub(super) use adapters::list;
pub(crate) use bound::Buffer;
pub(crate) use context::Context;
pub(super) use driver::open;
pub(crate) use driver::{Wgpu, driver};
pub use restrictions::WgpuRestrictions;

#[cfg(test)]
use super::gpu::skipping::{say_skipped, skip};
