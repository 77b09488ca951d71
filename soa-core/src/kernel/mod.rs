//! The kernel language: what `#[kernel]` expands to, and the domains that it runs in.

mod binding;
mod definition;
#[allow(unsafe_code)]
pub(crate) mod domain;
pub(crate) mod ir;
pub(crate) mod lifted;
mod math;
mod parameter;
pub(crate) mod print;
mod real;
mod routine;
mod row_index;
mod rows;
pub(crate) mod steps;
pub(crate) mod targets;

pub(crate) use binding::MOST_PARAMETERS;
pub use binding::{Bindings, Lookup, Row, RowMut, Uniform};
pub use definition::{Definition, Kernel, KernelHandle, handle};
pub(crate) use domain::host_loop::RowFault;
#[cfg(test)]
pub(crate) use parameter::Access;
pub use parameter::{Parameter, Role};
pub use real::Real;
pub(crate) use routine::Routine;
pub use row_index::{RowIndex, row_index};
pub use rows::{LiftedRows, Rows};
pub use targets::{Append, Histogram, Max, Min, Reduction, Scatter, Sum, Total};
