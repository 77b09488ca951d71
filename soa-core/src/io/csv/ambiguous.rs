//! Lines that may or may not be rows: those that start with `#`, and those above the header.

use std::ops::Range;

use super::cells::{Cells, Separator};
use super::row_format::RowFormat;
use crate::io::select::Binding;
use crate::io::value::{self, Refusal};

/// The labels of a row of totals. Such a row is refused, and users comment it out.
pub(super) const TOTALS: [&str; 4] = ["total", "totals", "grand total", "sum"];

/// What a line is that starts with `#`.
pub(super) enum HashLine {
    Comment,
    /// A row that the `#` has been put before.
    CommentedOut,
    /// A row whose first cell is a spreadsheet's error, such as `#N/A` or `########`.
    Row,
    /// A comment, or a row whose first cell is a label such as `#12` or `# two`.
    Ambiguous,
}

/// How many of the cells that are read hold what. One that stands for `None` is not counted.
#[derive(Default)]
struct Tally {
    values: usize,
    empty: usize,
    /// `NA` and its like.
    nulls: usize,
    words: usize,
}

impl RowFormat {
    /// Judges the line `text`, of which `comment` follows the `#`.
    pub(super) fn hash_line(
        &self,
        text: &str,
        comment: &str,
        spans: &mut Vec<Range<usize>>,
    ) -> HashLine {
        const SPREADSHEET_ERRORS: [&str; 7] =
            ["N/A", "DIV/0!", "VALUE!", "REF!", "NUM!", "NAME?", "NULL!"];
        let starts_with = |error: &str| {
            comment.get(..error.len()).is_some_and(|start| start.eq_ignore_ascii_case(error))
        };
        if SPREADSHEET_ERRORS.into_iter().any(starts_with) {
            return HashLine::Row;
        }
        // Most comments are one cell, and are spared the splitting.
        if let Separator::Byte(separator) = self.separator
            && self.named > 1
            && !text.as_bytes().contains(&separator)
        {
            return HashLine::Comment;
        }
        if let Some(verdict) = self.cells(text, spans).ok().and_then(|cells| self.as_row(cells)) {
            return verdict;
        }
        if self.resembles_row(comment, spans) { HashLine::CommentedOut } else { HashLine::Comment }
    }

    /// What `cells` are, unless they cannot be a row whose first cell starts with `#`.
    fn as_row(&self, cells: Cells<'_>) -> Option<HashLine> {
        let first = cells[0].trim();
        // Between blanks, any remark of the right number of words has the cells of a row.
        let is_delimited = self.separator != Separator::Blanks && cells.len() > 1;
        let is_overflow = first.bytes().all(|byte| byte == b'#');
        let is_label = self.bindings.first().is_none_or(|binding| binding.column > 0);
        if is_delimited && is_overflow && !is_label {
            return Some(HashLine::Row);
        }
        if !self.lines_up(cells.len(), cells.filled()) {
            return None;
        }
        let Tally { values, empty, nulls, words } = self.tally(cells, 1);
        if is_label {
            // A spreadsheet pads a comment with empty cells.
            let could_be_row =
                empty + words == 0 || is_delimited && (values > 0 || nulls > 0 && words == 0);
            return could_be_row.then_some(HashLine::Ambiguous);
        }
        let rest = first.trim_start_matches('#').trim_start();
        let has_values = values > 0 && (is_delimited || words == 0 && first.len() > 1);
        if !rest.is_empty() && is_value(rest, &self.bindings[0]) || is_any(rest, &TOTALS) {
            return has_values.then_some(HashLine::CommentedOut);
        }
        if (is_error(first) || is_overflow && first.len() > 1) && words == 0 {
            return Some(HashLine::Row);
        }
        has_values.then_some(HashLine::Ambiguous)
    }

    /// Whether `text` is a row, or would be one but for a few missing values.
    pub(super) fn resembles_row(&self, text: &str, spans: &mut Vec<Range<usize>>) -> bool {
        let cells = self.cells(text, spans).ok();
        cells.filter(|cells| self.lines_up(cells.len(), cells.filled())).is_some_and(|cells| {
            let Tally { values, empty, nulls, words } = self.tally(cells, 0);
            words == 0 && values > empty + nulls
        })
    }

    /// Of `cells` that line up with the header, from the column `first` on.
    fn tally(&self, cells: Cells<'_>, first: usize) -> Tally {
        let mut tally = Tally::default();
        for binding in self.bindings.iter().filter(|binding| binding.column >= first) {
            let cell = cells[binding.column].trim();
            let is_null = value::is_missing(cell);
            if is_null && binding.may_be_null && !is_value(cell, binding) {
                continue;
            }
            *match cell {
                "" => &mut tally.empty,
                _ if is_value(cell, binding) => &mut tally.values,
                _ if is_null || cell.starts_with('#') => &mut tally.nulls,
                _ => &mut tally.words,
            } += 1;
        }
        tally
    }
}

/// Other programs and languages have other names for errors: `#WERT!`, `#NV`, `#Type!`, `#Error`.
fn is_error(cell: &str) -> bool {
    let is_in_capitals = cell.contains(char::is_uppercase) && !cell.contains(char::is_lowercase);
    !cell.contains(char::is_whitespace)
        && (is_in_capitals
            || cell.ends_with(['!', '?'])
            || is_any(cell, &["#Error", "#Deleted", "#NA", "#NV"]))
}

fn is_any(cell: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(cell))
}

/// A number counts even if it does not fit the field.
fn is_value(cell: &str, binding: &Binding) -> bool {
    value::parse(&cell.replace(',', "."), binding.leaf) != Err(Refusal::NotANumber)
}
