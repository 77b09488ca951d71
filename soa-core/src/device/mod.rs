//! Devices, and tables that live on them.

mod arguments;
mod backend;
mod budget;
mod cpu;
#[cfg(feature = "cuda")]
pub(crate) mod cuda;
mod faults;
#[cfg(any(feature = "cuda", feature = "tuning"))]
mod folders;
#[cfg(any(feature = "cuda", feature = "wgpu"))]
mod gpu;
mod handle;
#[cfg(any(feature = "inspect", feature = "wgpu"))]
pub(crate) mod host_memory;
mod info;
pub(crate) mod launch;
mod list;
mod math;
#[cfg(any(feature = "cuda", feature = "inspect"))]
pub(crate) mod nvrtc;
mod open;
mod raw;
mod split;
mod storage;
mod table;
mod timing;
mod total;
mod transfers;
mod tuning;
#[cfg(feature = "wgpu")]
pub(crate) mod wgpu;

#[cfg(feature = "workload")]
pub(crate) use arguments::check_launch;
pub use backend::Argument;
pub use handle::Device;
pub use info::{Backend, DeviceInfo, DeviceKind};
pub use list::DeviceList;
pub use math::Math;
pub use raw::RawDeviceTable;
#[cfg(feature = "stream")]
pub(crate) use split::SplitBatch;
pub use table::DeviceTable;
pub use timing::{Clock, Elapsed};
pub use total::DeviceTotal;
pub use tuning::Tuning;

/// Locks a mutex whose content is whole between any two statements, so that a panic elsewhere has
/// done it no harm.
pub(crate) fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
