//! The kernel language: what `#[kernel]` expands to, and the domains that it runs in.

mod definition;
pub(crate) mod ir;
pub(crate) mod print;

pub use definition::{Kernel, KernelHandle, Parameter, Role};
