//! All that exposes a type of wgpu 31: sharing a device, and a table's buffers. Needs the feature `wgpu31`.
//!
//! [`Accessors`](crate::interop::Accessors) writes the WGSL that goes with them, and
//! `examples/own_wgsl.rs` shows the whole.

pub use wgpu;

pub use crate::device::wgpu::sharing::{Segment, device_and_queue, segments, segments_mut, wrap};
