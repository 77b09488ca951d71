//! GPU C++ from a recorded kernel, for the compiler that a [`vendor`] describes.

mod dialect;
mod effects;
mod literal;
mod printer;
mod signature;
mod source;
mod vendor;

pub(crate) use signature::Input;
pub(crate) use source::{CppSource, Variant};
pub(crate) use vendor::{BLOCK, CUDA, Vendor};
