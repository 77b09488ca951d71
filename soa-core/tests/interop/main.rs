//! Tables in hand-written C++, CUDA and WGSL.

mod cpp;
#[cfg(feature = "cuda")]
mod cuda;
mod host;
mod records;
#[cfg(feature = "wgpu31")]
mod wgsl;
#[cfg(feature = "wgpu31")]
mod wrapping;
