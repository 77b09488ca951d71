//! Whether a device keeps the library's promises. Nothing here prints.

mod kernels;
mod probes;

pub(crate) use kernels::check_kernel;
#[cfg(test)]
pub(crate) use probes::a_fault;
pub(crate) use probes::{PROBES, Setting};
