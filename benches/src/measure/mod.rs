//! Checking and timing one kernel in several layouts. Nothing here prints.

mod comparison;
mod memory;
mod sampling;
mod statistics;

pub(crate) use comparison::{Cell, Comparison, Outcome};
pub(crate) use memory::HostMemory;
pub(crate) use sampling::compare;
pub(crate) use statistics::Timing;
