//! The kernel language: what `#[kernel]` expands to, and the domains that it runs in.

mod binding;
mod definition;
#[allow(unsafe_code)]
pub(crate) mod domain;
pub(crate) mod ir;
pub(crate) mod lifted;
mod math;
pub(crate) mod print;
mod real;
mod rows;

pub(crate) use binding::MOST_PARAMETERS;
pub use binding::{Bindings, Lookup, Row, RowMut, Uniform};
#[cfg(test)]
pub(crate) use definition::Access;
pub use definition::{Definition, Kernel, KernelHandle, Parameter, Role, handle};
pub(crate) use domain::host_loop::RowFault;
pub use real::Real;
pub use rows::{LiftedRows, Rows};
