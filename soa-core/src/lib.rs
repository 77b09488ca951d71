//! Annotate a struct once, write a kernel once, and run it over every memory layout and device.

#[cfg(target_endian = "big")]
compile_error!("soa-core shares bytes with GPUs, so it needs a little-endian host");

extern crate self as soa_core;

mod device;
mod error;
mod kernel;
mod layout;
mod per_type;
mod record;
mod scalar;
mod table;
mod unroll;

pub use device::{Backend, Device, DeviceInfo, DeviceKind, DeviceTable};
pub use error::{Error, Fault};
pub use kernel::KernelHandle;
pub use layout::{AnyLayout, Aos, Aosoa, Layout, Soa};
pub use record::{Field, Leaf, Record, Schema};
pub use scalar::ScalarType;
pub use table::Table;
