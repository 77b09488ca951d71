//! Runs of neighbouring rows whose keys are equal.

mod cpu;
#[cfg(any(feature = "cuda", feature = "hip", feature = "inspect", feature = "wgpu"))]
mod gpu;
mod methods;
mod work;
