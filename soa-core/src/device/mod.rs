//! Devices, and tables that live on them.

mod arguments;
mod backend;
mod cpu;
#[cfg(feature = "cuda")]
pub(crate) mod cuda;
mod handle;
mod info;
pub(crate) mod launch;
mod list;
mod math;
mod open;
#[cfg(any(feature = "cuda", feature = "wgpu"))]
mod passes;
mod raw;
mod table;
mod total;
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
pub use table::DeviceTable;
pub use total::DeviceTotal;
