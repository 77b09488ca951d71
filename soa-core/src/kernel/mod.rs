//! The kernel language: what `#[kernel]` expands to, and the domains that it runs in.

mod definition;
pub(crate) mod ir;
pub(crate) mod print;

#[cfg(test)]
pub(crate) use definition::Access;
pub use definition::{Kernel, KernelHandle, Parameter, Role};
