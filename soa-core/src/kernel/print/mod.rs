//! GPU source from a recorded kernel.
//!
//! Source is specialised on each table's layout but not on its length, so a kernel is compiled
//! once for each combination of layouts.

mod address;
mod body;
#[cfg(any(feature = "cuda", feature = "inspect"))]
pub(crate) mod cuda;
mod names;
#[cfg(any(feature = "cuda", feature = "inspect"))]
pub(crate) mod sources;
#[cfg(any(feature = "wgpu", feature = "inspect"))]
pub(crate) mod wgsl;

pub(crate) use address::{Address, wide_bytes};
pub(crate) use body::{Dialect, indented, print_body};
pub(crate) use names::identifier;
