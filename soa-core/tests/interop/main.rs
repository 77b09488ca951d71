//! Tables in hand-written C++, CUDA, HIP and WGSL.

// Not under valgrind: these run a C++ compiler or a GPU driver.

mod cpp;
#[cfg(all(feature = "cuda", feature = "inspect"))]
mod cuda;
#[cfg(all(feature = "hip", feature = "inspect"))]
mod hip;
mod host;
mod records;
#[cfg(any(feature = "cuda", feature = "wgpu31"))]
mod stray_bytes;
mod tagged;
#[cfg(feature = "wgpu31")]
mod wgsl;
#[cfg(feature = "wgpu31")]
mod wrapping;
