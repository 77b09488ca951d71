//! Results as text for a terminal.

mod columns;
mod comparison;
mod escaping;
mod fields;
mod figures;
mod pipeline;
mod progress;
mod units;

pub(crate) use columns::{Columns, lined_up};
pub(crate) use comparison::{LEGEND, comparison, heading, verdict};
pub(crate) use escaping::Escaping;
pub(crate) use fields::fields;
pub(crate) use figures::{FIGURES, figures};
pub(crate) use pipeline::{
    PIPELINE_LEGEND, events_in_flight, step_footnote, step_lines, step_names,
};
pub(crate) use progress::{Progress, RowProgress};
use soa_core::raw::host::visible;
pub(crate) use units::{bytes, count, figure, grouped, percent, rate, ratio, time};

/// `text`, with two spaces before each line.
pub(crate) fn indented(text: impl ToString) -> String {
    let indent = |line: &str| if line.is_empty() { "" } else { "  " };
    text.to_string().lines().flat_map(|line| [indent(line), line, "\n"]).collect()
}

/// `text` on one line, such that Markdown shows it as it is, also in a table.
pub(crate) fn markdown_text(text: &str) -> String {
    let characters: Vec<char> = visible(&text.replace(char::is_whitespace, " ")).chars().collect();
    let is_letter = |at: usize| characters.get(at).is_some_and(|c| c.is_alphanumeric());
    let escaped = characters.iter().enumerate().map(|(at, &c)| match c {
        '_' if is_letter(at.wrapping_sub(1)) && is_letter(at + 1) => c.to_string(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '#' => format!("\\{c}"),
        '<' => "&lt;".into(),
        '&' => "&amp;".into(),
        _ => c.to_string(),
    });
    escaped.collect()
}
