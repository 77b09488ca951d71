//! A reduction of each list.

mod cpu;
#[cfg(any(feature = "cuda", feature = "hip", feature = "inspect", feature = "wgpu"))]
mod gpu;
mod methods;
mod reducers;
mod work;
