//! The runtimes: `cpu`, and `cuda`, `hip` and `wgpu` on what `gpu` shares. Each is a [`Driver`].
//! `runtime` is what the first two of those have in common.

mod algorithm;
mod argument;
mod budget;
pub(crate) mod cpu;
#[cfg(feature = "cuda")]
pub(crate) mod cuda;
mod driver;
#[cfg(any(feature = "cuda", feature = "hip", feature = "tuning"))]
pub(crate) mod folders;
#[cfg(any(feature = "cuda", feature = "hip", feature = "wgpu"))]
pub(crate) mod gpu;
mod guests;
#[cfg(feature = "hip")]
mod hip;
#[cfg(any(feature = "inspect", feature = "wgpu"))]
pub(crate) mod host_memory;
mod info;
#[cfg(any(feature = "cuda", feature = "hip"))]
mod nvtx;
pub(crate) mod open;
mod pool;
mod queue_id;
#[cfg(any(feature = "cuda", feature = "hip"))]
mod ranges;
mod recording;
mod report;
#[cfg(any(feature = "cuda", feature = "hip", feature = "inspect"))]
pub(crate) mod rtc;
#[cfg(any(feature = "cuda", feature = "hip"))]
pub(crate) mod runtime;
pub(crate) mod step;
mod storage;
#[cfg(feature = "wgpu")]
pub(crate) mod wgpu;

pub(crate) use algorithm::{Algorithm, HostTable};
pub use argument::Argument;
pub(crate) use argument::{Arguments, BoundTable};
pub(crate) use budget::{Budget, Reservation};
pub use driver::AosRows;
pub(crate) use driver::{Driver, LaunchOptions, Started, StreamOrder, TimingEvent};
pub(crate) use guests::Guests;
pub use info::{Backend, DeviceInfo, DeviceKind};
pub(crate) use queue_id::QueueId;
pub(crate) use recording::Recording;
pub(crate) use report::{Excess, Outcome, Report};
pub(crate) use storage::{Allocation, Arrival, Memory, Storage, Stored};
