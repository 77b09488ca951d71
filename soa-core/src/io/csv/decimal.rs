//! Whether a file's numbers have decimal points or decimal commas.
//!
//! Either is read as a decimal mark. What is seen on the way then shows whether one of them may
//! have been grouping thousands, in which case the file is refused.

use super::cells::Separator;
use crate::io::problem::{Problem, quoted};

/// A number with a mark, kept for a message.
struct Occurrence {
    line: u64,
    column: usize,
    text: String,
}

/// The first number of each kind that has one of the marks.
#[derive(Default)]
struct Evidence {
    /// The mark cannot be grouping thousands, as in `0,125` or `1,25`.
    sure: Option<Occurrence>,
    /// It can, as in `1,250`.
    ambiguous: Option<Occurrence>,
}

/// The marks in the numbers read so far.
#[derive(Default)]
pub(super) struct Marks {
    /// The mark that goes with the separator: a comma between semicolons, and else a point.
    usual: Evidence,
    unusual: Evidence,
}

impl Marks {
    /// Notes a number that was read with `mark` as its decimal mark, whether or not it has one.
    #[inline]
    pub(super) fn note(
        &mut self,
        mark: char,
        separator: Separator,
        text: &str,
        place: (u64, usize),
    ) {
        if (mark == ',') != (separator == Separator::SEMICOLON) {
            self.unusual.note(mark, text, place);
        } else if self.usual.sure.is_none() {
            self.usual.note(mark, text, place);
        }
    }

    /// Whether no further decimal point can change the verdict.
    #[inline]
    pub(super) fn points_are_settled(&self, separator: Separator) -> bool {
        separator != Separator::SEMICOLON && self.usual.sure.is_some()
    }

    /// Adds what was seen in later lines.
    pub(super) fn extend(&mut self, later: Self) {
        for (mine, later) in [(&mut self.usual, later.usual), (&mut self.unusual, later.unusual)] {
            mine.sure = mine.sure.take().or(later.sure);
            mine.ambiguous = mine.ambiguous.take().or(later.ambiguous);
        }
    }

    /// Refuses a whole file whose other numbers do not settle an ambiguous one.
    pub(super) fn check(&self, names: &[String]) -> Result<(), Problem> {
        let Self { usual, unusual } = self;
        let any_usual = usual.sure.as_ref().or(usual.ambiguous.as_ref());
        let (number, rival) = match (&unusual.ambiguous, &unusual.sure, &usual.ambiguous) {
            (Some(number), sure, _) if sure.is_none() || any_usual.is_some() => (number, any_usual),
            (None, Some(rival), Some(number)) if usual.sure.is_none() => (number, Some(rival)),
            _ => return Ok(()),
        };
        let rival = rival.map(|r| format!(", since line {} has {}", r.line, quoted(&r.text)));
        let problem = Problem::new(format!(
            "{} may have a decimal mark or a thousands separator{}; save the file with commas \
             between cells, decimal points and no thousands separators",
            quoted(&number.text),
            rival.unwrap_or_default()
        ));
        Err(problem.at_line(number.line).in_column(&names[number.column]))
    }
}

impl Evidence {
    fn note(&mut self, mark: char, text: &str, (line, column): (u64, usize)) {
        let text = text.trim();
        let Some((before, after)) = text.split_once(mark) else { return };
        let before = before.trim_start_matches(['+', '-', '\u{2212}']);
        let could_group = matches!(before.as_bytes(), [b'1'..=b'9', rest @ ..] if rest.len() < 3)
            && after.len() == 3
            && after.bytes().all(|byte| byte.is_ascii_digit());
        let first = if could_group { &mut self.ambiguous } else { &mut self.sure };
        first.get_or_insert_with(|| Occurrence { line, column, text: text.to_owned() });
    }
}
