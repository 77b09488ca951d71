//! WGSL from a recorded kernel.

mod arithmetic;
mod dialect;
mod entry;
mod interface;
mod library;
mod packing;
mod shader;
mod storage;
#[cfg(test)]
mod tests;

pub(crate) use interface::{Binding, Segments, Word};
pub(crate) use shader::{Capabilities, Shader, WORKGROUP_SIZE, Workgroup};
