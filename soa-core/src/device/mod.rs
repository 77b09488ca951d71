//! Devices, and tables that live on them.

mod arguments;
mod backend;
mod cpu;
#[cfg(feature = "cuda")]
pub(crate) mod cuda;
mod handle;
mod info;
pub(crate) mod launch;
mod open;
mod table;
#[cfg(feature = "wgpu")]
pub(crate) mod wgpu;

#[cfg(feature = "workload")]
pub(crate) use arguments::check_launch;
pub use backend::Argument;
pub use handle::Device;
pub use info::{Backend, DeviceInfo, DeviceKind};
pub use table::{DeviceTable, RawDeviceTable};
