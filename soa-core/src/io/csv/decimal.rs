//! Whether a file's numbers have decimal points or decimal commas.
//!
//! Either is read as a decimal mark. What is seen on the way then shows whether one of them may
//! have been grouping thousands, in which case the file is refused.

use super::cells::Separator;
use crate::io::problem::{Problem, quoted};

/// A number with a mark, kept for a message.
struct Sighting {
    line: u64,
    column: usize,
    text: String,
}

/// What is known of one mark.
#[derive(Default)]
struct Evidence {
    first: Option<Sighting>,
    /// Some number had it where it cannot group thousands, as in `0,125` or `1,25`.
    is_decimal: bool,
}

/// The marks in the numbers read so far.
#[derive(Default)]
pub(super) struct Marks {
    point: Evidence,
    comma: Evidence,
}

impl Marks {
    /// Notes a number that was read as it stands.
    #[inline]
    pub(super) fn note_point(&mut self, text: &str, line: u64, column: usize) {
        if !self.point.is_decimal {
            self.point.note('.', text, line, column);
        }
    }

    /// Notes a number that was read with a point for its comma.
    pub(super) fn note_comma(&mut self, text: &str, line: u64, column: usize) {
        if !self.comma.is_decimal {
            self.comma.note(',', text, line, column);
        }
    }

    /// Adds what was seen in later lines.
    pub(super) fn extend(&mut self, later: Self) {
        for (mine, later) in [(&mut self.point, later.point), (&mut self.comma, later.comma)] {
            mine.first = mine.first.take().or(later.first);
            mine.is_decimal |= later.is_decimal;
        }
    }

    /// Refuses a whole file that has both marks, or leaves in doubt one that its separator does not imply.
    pub(super) fn check(&self, separator: Separator, names: &[String]) -> Result<(), Problem> {
        let (usual, unusual) = match separator {
            Separator::SEMICOLON => (&self.comma, &self.point),
            _ => (&self.point, &self.comma),
        };
        let Some(odd) = &unusual.first else { return Ok(()) };
        let (seen, reason) = match &usual.first {
            Some(other) => {
                let is_later = (odd.line, odd.column) > (other.line, other.column);
                let (earlier, later) = if is_later { (other, odd) } else { (odd, other) };
                let (text, line) = (quoted(&earlier.text), earlier.line);
                (later, format!("and {text} on line {line} differ in their decimal mark"))
            }
            None if unusual.is_decimal => return Ok(()),
            None => (odd, "may have a decimal mark or a thousands separator".to_owned()),
        };
        let problem = Problem::new(format!(
            "{} {reason}; save the file with commas between cells, decimal points \
             and no thousands separators",
            quoted(&seen.text)
        ));
        Err(problem.at_line(seen.line).in_column(&names[seen.column]))
    }
}

impl Evidence {
    fn note(&mut self, mark: char, text: &str, line: u64, column: usize) {
        let Some((before, after)) = text.trim().split_once(mark) else { return };
        let before = before.trim_start_matches(['+', '-', '\u{2212}']);
        let could_group = matches!(before.as_bytes(), [b'1'..=b'9', rest @ ..] if rest.len() < 3)
            && after.len() == 3
            && after.bytes().all(|byte| byte.is_ascii_digit());
        self.is_decimal |= !could_group;
        self.first.get_or_insert_with(|| Sighting { line, column, text: text.trim().to_owned() });
    }
}
