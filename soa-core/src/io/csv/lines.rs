//! Where the lines of a block end. This is the one step that cannot be shared among threads.

use memchr::{memchr2, memchr3};

use super::MAX_LINE;
use super::cells::{Separator, closing_quote};
use crate::io::problem::Problem;

/// A row, a title or a comment, without its line break. Its quoted cells may hold line breaks.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub bytes: &'a [u8],
    /// Where it starts, as an editor counts.
    pub number: u64,
    /// False for a last line that has no line break.
    pub is_ended: bool,
}

/// The whole lines of a block. They end at LF, CRLF or CR, or at the CRCRLF of a program that has
/// written CRLF to a text file on Windows.
#[derive(Clone)]
pub(super) struct Lines<'a> {
    /// What follows the lines taken so far.
    pub rest: &'a [u8],
    /// The number of the next line.
    pub number: u64,
    /// Whether the file ends where the block does.
    pub at_end: bool,
    pub separator: Separator,
}

impl<'a> Iterator for Lines<'a> {
    type Item = Result<Line<'a>, Problem>;

    fn next(&mut self) -> Option<Self::Item> {
        let (text, number) = (self.rest, self.number);
        let (end, in_quotes) = self.find_end();
        let fault = if in_quotes && (self.at_end || end > MAX_LINE) {
            Some(
                "a quote is never closed; the file is truncated, or the quote is a stray one"
                    .into(),
            )
        } else {
            (end > MAX_LINE)
                .then(|| format!("the line is over the limit of {} MiB", MAX_LINE >> 20))
        };
        if let Some(fault) = fault {
            self.rest = &[];
            return Some(Err(Problem::new(fault).at_line(number)));
        }
        let (bytes, after) = text.split_at(end);
        // A CR at the end of a block may have its LF in the next.
        if text.is_empty() || (!self.at_end && matches!(after, [] | [b'\r'] | [b'\r', b'\r'])) {
            return None;
        }
        self.rest = match after {
            [b'\r', b'\r', b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] | [_, rest @ ..] => rest,
            [] => after,
        };
        self.number += 1 + line_breaks(bytes);
        Some(Ok(Line { bytes, number, is_ended: !after.is_empty() }))
    }
}

impl Lines<'_> {
    /// The length of the next line, and whether the block ran out within quotes.
    fn find_end(&self) -> (usize, bool) {
        let text = self.rest;
        let is_comment = text.iter().find(|&&byte| !self.separator.pads(byte)) == Some(&b'#');
        let mut at = 0;
        while let Some(step) = memchr3(b'\n', b'\r', b'"', &text[at..]) {
            at += step;
            if text[at] != b'"' {
                return (at, false);
            }
            if !is_comment && self.separator.starts_cell_after(&text[..at]) {
                match closing_quote(text, at) {
                    Some(close) => at = close,
                    None => return (text.len(), true),
                }
            }
            at += 1;
        }
        (text.len(), false)
    }
}

fn line_breaks(text: &[u8]) -> u64 {
    let Some(first) = memchr2(b'\n', b'\r', text) else { return 0 };
    let ends_line =
        |at: &usize| text[*at] == b'\n' || (text[*at] == b'\r' && text.get(at + 1) != Some(&b'\n'));
    (first..text.len()).filter(ends_line).count() as u64
}
