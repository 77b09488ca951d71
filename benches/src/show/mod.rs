//! Results as text for a terminal.

mod columns;
mod comparison;
mod fields;
mod progress;
mod units;

pub(crate) use columns::Columns;
pub(crate) use comparison::{LEGEND, comparison, heading, kind_name};
pub(crate) use fields::fields;
pub(crate) use progress::Progress;
pub(crate) use units::{bytes, count, figure, grouped, percent, time};

/// `text`, with two spaces before each line.
pub(crate) fn indented(text: impl ToString) -> String {
    text.to_string().lines().flat_map(|line| ["  ", line, "\n"]).collect()
}
