//! Sorting, binning, permuting and gathering. `docs/sorting.md` describes the methods.

mod cpu;
mod device;
#[cfg(any(feature = "cuda", feature = "hip", feature = "inspect", feature = "wgpu"))]
mod gpu;
mod host;
mod key;
mod work;
