//! Prefix sums of a field.

mod cpu;
#[cfg(any(feature = "cuda", feature = "hip", feature = "inspect", feature = "wgpu"))]
mod gpu;
mod methods;
mod work;
