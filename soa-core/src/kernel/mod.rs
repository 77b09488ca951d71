//! The kernel language: what `#[kernel]` expands to, and the domains that it runs in.

mod binding;
mod cached;
mod contest;
mod conversion;
mod definition;
#[allow(unsafe_code)]
pub(crate) mod domain;
pub(crate) mod ir;
pub(crate) mod lifted;
mod math;
mod parameter;
pub(crate) mod plan;
pub(crate) mod print;
mod real;
pub(crate) mod report;
mod routine;
mod row_index;
mod rows;
mod shape;
pub(crate) mod steps;
mod streamed;
pub(crate) mod targets;

pub(crate) use binding::MOST_PARAMETERS;
pub use binding::{Bindings, Lookup, Row, RowMut, Uniform};
pub(crate) use cached::{Cached, Run};
pub(crate) use contest::{BOUT_ROWS, Contest};
pub(crate) use conversion::{conversion, placement};
pub use definition::{Definition, Kernel, KernelHandle, handle};
pub(crate) use domain::host_loop::RowFault;
#[cfg(test)]
pub(crate) use parameter::Access;
pub(crate) use parameter::Reach;
pub use parameter::{Parameter, Role};
pub use real::Real;
pub(crate) use routine::Routine;
pub use row_index::{RowIndex, row_index};
pub use rows::{LiftedRows, Rows};
pub use shape::LaunchShape;
pub use targets::{Append, Histogram, Max, Min, Reduction, Scatter, Sum, Total};
