//! The kernel language: what `#[kernel]` expands to, written against any [`Domain`](domain::Domain).
//!
//! Nothing here knows how a kernel is scheduled or printed.

pub(crate) mod accumulators;
mod binding;
mod combination;
mod definition;
pub(crate) mod domain;
pub(crate) mod lifted;
mod list;
mod math;
mod math_mode;
pub mod op;
mod real;
mod role;
mod row_index;
mod rows;
mod rows_iter;
mod total_kind;
mod whole;

pub(crate) use binding::{Binding, MOST_PARAMETERS};
pub use binding::{Bindings, Description, Row, RowMut, Uniform};
pub use combination::{Combination, Operation};
pub(crate) use definition::{Constants, probe};
pub use definition::{Definition, described_as};
pub use list::{Items, LiftedList};
pub use math_mode::Math;
pub use real::Real;
pub use role::Role;
pub use row_index::{RowIndex, row_index};
pub use rows::{LiftedRows, Lookup, Rows};
pub use rows_iter::RowsIter;
pub use total_kind::TotalKind;
