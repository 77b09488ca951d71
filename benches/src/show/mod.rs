//! Results as text for a terminal.

mod columns;
mod comparison;
mod progress;
mod units;

pub(crate) use columns::Columns;
pub(crate) use comparison::{LEGEND, comparison, kind_name};
pub(crate) use progress::Progress;
pub(crate) use units::{bytes, count};
