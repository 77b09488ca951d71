//! What can be said of a kernel on a GPU without running it. Nothing here is measured.

mod gpus;
mod occupancy;
mod resources;
mod traffic;

pub(crate) use gpus::Gpu;
pub(crate) use occupancy::{Block, Occupancy};
pub(crate) use resources::{Compiler, Resources};
pub(crate) use traffic::{Granularity, Traffic};
