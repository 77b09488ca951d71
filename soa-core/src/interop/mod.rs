//! Tables in hand-written C++, CUDA and WGSL.
//!
//! [`Accessors`] writes the source through which such code reaches a table's fields. The memory
//! comes from [`Table::as_bytes`](crate::Table::as_bytes) on the host, from
//! `DeviceTable::cuda_segments` with the feature `cuda`, and from the module `wgpu31` with the
//! feature of that name. `docs/interop.md` is the manual.

mod accessors;
mod cpp;
#[cfg(feature = "cuda")]
#[allow(unsafe_code)]
pub(crate) mod cuda_kernels;
#[cfg(feature = "cuda")]
mod cuda_segments;
mod fields;
mod host;
mod place;
mod wgsl;

pub use accessors::Accessors;

#[cfg(feature = "cuda")]
pub use cuda_segments::CudaSegment;
