//! Tables in hand-written C++, CUDA, HIP and WGSL.
//!
//! [`Accessors`] writes the source through which such code reaches a table's fields. The memory
//! comes from [`Table::as_bytes`](crate::Table::as_bytes) on the host, from
//! `DeviceTable::cuda_segments` or `hip_segments` with the feature `cuda` or `hip`, and from the module
//! `wgpu31` with the feature of that name. `docs/interop.md` is the manual.

mod accessors;
mod cpp;
#[cfg(feature = "cuda")]
mod cuda_segments;
mod fields;
#[cfg(any(feature = "cuda", feature = "hip"))]
#[allow(unsafe_code)]
pub(crate) mod foreign_kernels;
#[cfg(feature = "hip")]
mod hip_segments;
mod host;
mod place;
mod wgsl;

pub use accessors::Accessors;

#[cfg(feature = "cuda")]
pub use cuda_segments::CudaSegment;
#[cfg(feature = "hip")]
pub use hip_segments::HipSegment;
