//! Splitting a line into cells.

use std::ops::{Index, Range};

use memchr::{memchr, memchr_iter};

use crate::io::problem::Problem;

/// What stands between two cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Separator {
    Byte(u8),
    /// A run of spaces and tabs.
    Blanks,
}

impl Separator {
    pub(super) const COMMA: Self = Self::Byte(b',');
    pub(super) const SEMICOLON: Self = Self::Byte(b';');
    pub(super) const SPACE: Self = Self::Byte(b' ');
    /// Of two that suit a header equally, the earlier is taken.
    pub(super) const ALL: [Self; 5] =
        [Self::COMMA, Self::SEMICOLON, Self::Byte(b'\t'), Self::Byte(b'|'), Self::Blanks];

    /// Whether `byte` may stand around a cell without being a part of it.
    pub(super) fn pads(self, byte: u8) -> bool {
        is_blank(byte) && self != Self::Byte(byte)
    }

    /// Whether a cell starts after this much of a line. Elsewhere a quote is text, as in `5" disk`.
    pub(super) fn starts_cell_after(self, before: &[u8]) -> bool {
        match self {
            Self::Byte(_) => before.iter().rfind(|&&b| !self.pads(b)).is_none_or(|&b| self.is(b)),
            Self::Blanks => before.last().is_none_or(|&byte| self.is(byte)),
        }
    }

    fn is(self, byte: u8) -> bool {
        match self {
            Self::Byte(separator) => byte == separator,
            Self::Blanks => is_blank(byte),
        }
    }

    /// What follows the `#` of a line that starts with one.
    pub(super) fn comment(self, line: &str) -> Option<&str> {
        let indent = line.bytes().take_while(|&byte| self.pads(byte)).count();
        line[indent..].strip_prefix('#').map(|rest| rest.trim_start_matches('#'))
    }
}

fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

/// The cells of a line, without their quotes.
#[derive(Clone, Copy)]
pub(super) struct Cells<'a> {
    line: &'a str,
    spans: &'a [Range<usize>],
}

impl<'a> Cells<'a> {
    /// Splits `line`. `spans` is scratch, kept from line to line to spare allocations.
    pub(super) fn split(
        line: &'a str,
        separator: Separator,
        spans: &'a mut Vec<Range<usize>>,
    ) -> Result<Self, Problem> {
        spans.clear();
        let bytes = line.as_bytes();
        match separator {
            Separator::Byte(separator) if memchr(b'"', bytes).is_none() => {
                let mut start = 0;
                for end in memchr_iter(separator, bytes) {
                    spans.push(start..end);
                    start = end + 1;
                }
                spans.push(start..bytes.len());
            }
            _ => split_with_quotes(bytes, separator, spans)?,
        }
        Ok(Self { line, spans })
    }

    /// Those of the `line` that was last split into `spans`.
    pub(super) fn of(line: &'a str, spans: &'a [Range<usize>]) -> Self {
        Self { line, spans }
    }

    pub(super) fn len(self) -> usize {
        self.spans.len()
    }

    pub(super) fn iter(self) -> impl DoubleEndedIterator<Item = &'a str> + ExactSizeIterator {
        self.spans.iter().map(move |span| self.line[span.clone()].trim())
    }

    pub(super) fn is_quoted(self, column: usize) -> bool {
        self.line[..self.spans[column].start].ends_with('"')
    }

    /// The number of cells up to the last that is not empty.
    pub(super) fn filled(self) -> usize {
        self.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }
}

impl Index<usize> for Cells<'_> {
    type Output = str;

    /// A cell with any spaces around it.
    #[inline]
    fn index(&self, column: usize) -> &str {
        &self.line[self.spans[column].clone()]
    }
}

fn split_with_quotes(
    line: &[u8],
    separator: Separator,
    spans: &mut Vec<Range<usize>>,
) -> Result<(), Problem> {
    let skip_padding =
        |at: usize| at + line[at..].iter().take_while(|&&b| separator.pads(b)).count();
    let mut at = 0;
    loop {
        let start = skip_padding(at);
        if start == line.len() && separator == Separator::Blanks {
            return Ok(());
        }
        if line.get(start) == Some(&b'"') {
            let cell = spans.len() + 1;
            let misquoted = || {
                Problem::new(format!(
                    "cell {cell} starts with a quote and does not end with one; \
                     write a quote within quotes as \"\""
                ))
            };
            let close = closing_quote(line, start).ok_or_else(misquoted)?;
            spans.push(start + 1..close);
            at = if separator == Separator::Blanks { close + 1 } else { skip_padding(close + 1) };
            if line.get(at).is_some_and(|&byte| !separator.is(byte)) {
                return Err(misquoted());
            }
        } else {
            at = start + line[start..].iter().take_while(|&&byte| !separator.is(byte)).count();
            spans.push(start..at);
        }
        if at == line.len() {
            return Ok(());
        }
        at += 1;
    }
}

/// The quote that closes the one at `open`. A doubled quote stands for itself.
pub(super) fn closing_quote(text: &[u8], open: usize) -> Option<usize> {
    let mut at = open + 1;
    loop {
        at += memchr(b'"', &text[at..])?;
        if text.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        at += 2;
    }
}
