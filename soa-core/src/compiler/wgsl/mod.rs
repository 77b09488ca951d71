//! WGSL from a recorded kernel.

mod arithmetic;
mod dialect;
mod effects;
mod entry;
mod interface;
mod library;
mod packing;
mod quads;
mod shader;
mod storage;
#[cfg(test)]
mod tests;

pub(crate) use entry::{WORKGROUP_SIZE, Workgroup};
pub(crate) use interface::{Binding, Segments, Word};
pub(crate) use shader::{Capabilities, Shader};
