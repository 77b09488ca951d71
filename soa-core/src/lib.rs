//! Annotate a struct once, write a kernel once, and run it over every memory layout and device.

#[cfg(target_endian = "big")]
compile_error!("soa-core shares bytes with GPUs, so it needs a little-endian host");

extern crate self as soa_core;

mod device;
mod error;
#[cfg(feature = "csv")]
mod io;
mod kernel;
mod layout;
mod per_type;
mod record;
mod scalar;
mod table;
mod unroll;
#[cfg(feature = "workload")]
pub mod workload;

pub use device::{Backend, Device, DeviceInfo, DeviceKind, DeviceTable};
pub use error::{Error, Fault};
pub use kernel::KernelHandle;
pub use layout::{AnyLayout, Aos, Aosoa, Layout, Soa};
pub use record::{Field, Leaf, Record, Schema};
pub use scalar::ScalarType;
pub use table::Table;

/// Makes a struct a [`Record`](trait@Record), or lets a field-less enum be a field of one.
///
/// The struct must be `Copy`. Its fields are integers of fixed width, `f32`, `f64`, `bool`, such
/// enums, or arrays, tuples and records of those. `#[soa(default = VALUE)]` on a field gives its
/// value when a file lacks the column.
///
/// ```
/// use soa_core::prelude::*;
///
/// #[derive(Clone, Copy, Record)]
/// #[repr(u8)]
/// enum Detector { Pixel, Strip }
///
/// #[derive(Clone, Copy, Record)]
/// struct Hit {
///     position: [f32; 3],
///     detector: Detector,
///     #[soa(default = 1.0)]
///     weight: f32,
/// }
///
/// assert_eq!(soa_core::Schema::of::<Hit>().leaves()[2].path(), "position[2]");
/// ```
pub use soa_macros::Record;

/// What nearly every user of the crate needs: `use soa_core::prelude::*;`.
pub mod prelude {
    pub use crate::{Aos, Aosoa, Device, DeviceTable, Layout, Record, Soa, Table};
}

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
