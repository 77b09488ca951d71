//! The HIP backend: AMD's runtime under the shared [`runtime`](super::runtime). It is loaded when
//! devices are first listed, so a build needs nothing of ROCm.

mod api;
mod calls;
mod gpus;
#[cfg(test)]
mod header_tests;
mod library;

pub(super) use gpus::{list, open};
