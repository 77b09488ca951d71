//! GPUs, and software that stands for one, through wgpu.

mod adapters;
mod bound;
mod budget;
mod clock;
mod context;
mod driver;
mod launch;
mod memory;
#[cfg(test)]
mod operation_tests;
mod pipeline;
mod reports;
mod restrictions;
#[cfg(feature = "wgpu31")]
pub(crate) mod sharing;

pub(super) use adapters::list;
pub(super) use driver::open;
pub use restrictions::WgpuRestrictions;
