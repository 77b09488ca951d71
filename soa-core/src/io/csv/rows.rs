//! Lines as the bits of leaves.

use std::ops::Range;

use super::ambiguous::{HashLine, TOTALS};
use super::cells::Separator;
use super::decimal::Marks;
use super::lines::Line;
use super::plain;
use super::row_format::RowFormat;
use super::text::decode;
use crate::io::Skipped;
use crate::io::problem::{Problem, quoted};
use crate::io::select::Binding;
use crate::io::tags::{Gap, Mark};
use crate::io::value::{self, Refusal};

/// Parsed rows, and the scratch that parsing them takes.
#[derive(Default)]
pub(super) struct Batch {
    pub rows: usize,
    /// Row after row, a value for each binding of the format's tags.
    pub bits: Vec<u64>,
    pub findings: Findings,
    spans: Vec<Range<usize>>,
    respelt: String,
    /// The places of the bindings that have no value in the latest row.
    nulls: Vec<usize>,
    marks: Vec<Mark>,
}

impl Batch {
    #[inline]
    fn count_row(&mut self, line: &Line<'_>, is_total: bool) {
        self.rows += 1;
        (self.findings.last_row, self.findings.ends_in_total) = (Some(line.number), is_total);
    }
}

/// What can be judged only when all rows have been read.
#[derive(Default)]
pub(super) struct Findings {
    pub skipped: Skipped,
    marks: Marks,
    /// The line of the last row.
    last_row: Option<u64>,
    /// The last row is labelled as a spreadsheet's sum of those above it.
    ends_in_total: bool,
}

impl Findings {
    /// Adds what was seen in later lines.
    pub(super) fn extend(&mut self, later: Self) {
        self.marks.extend(later.marks);
        self.skipped.empty += later.skipped.empty;
        self.skipped.commented_out += later.skipped.commented_out;
        if later.last_row.is_some() {
            (self.last_row, self.ends_in_total) = (later.last_row, later.ends_in_total);
        }
    }

    pub(super) fn check(&self, names: &[String]) -> Result<(), Problem> {
        if let (Some(line), true) = (self.last_row, self.ends_in_total) {
            let reason =
                "the last row seems to be a total of the others; remove it, or change its label";
            return Err(Problem::new(reason).at_line(line));
        }
        self.marks.check(names)
    }
}

impl RowFormat {
    /// Replaces the rows of `batch` with those of `lines`.
    pub(super) fn parse(&self, lines: &[Line<'_>], batch: &mut Batch) -> Result<(), Problem> {
        batch.rows = 0;
        batch.bits.clear();
        for line in lines {
            if self.push_plain_row(line, batch) {
                continue;
            }
            let text = decode(line.bytes);
            let comment = self.separator.comment(&text);
            match comment.map(|comment| self.hash_line(&text, comment, &mut batch.spans)) {
                None | Some(HashLine::Row) => {
                    self.push_row(&text, line, batch).map_err(|p| p.at_line(line.number))?;
                }
                Some(HashLine::Comment) => {}
                Some(HashLine::CommentedOut) => batch.findings.skipped.commented_out += 1,
                Some(HashLine::Ambiguous) => {
                    let reason = "this may be a comment, or a row that starts with #; \
                                  remove a comment, or put quotes around a row's first cell";
                    return Err(Problem::new(reason).at_line(line.number));
                }
            }
        }
        Ok(())
    }

    fn push_row(&self, text: &str, line: &Line<'_>, batch: &mut Batch) -> Result<(), Problem> {
        let cells = self.cells(text, &mut batch.spans)?;
        let filled = cells.filled();
        // DOS programs end a file with Ctrl-Z.
        if text == "\x1a" {
            return Ok(());
        }
        // In a file of one column, an empty line is how a missing value is written.
        let is_all_none = self.takes_empty_cells && self.lines_up(cells.len(), filled);
        if filled == 0 && self.named > 1 && !is_all_none {
            batch.findings.skipped.empty += 1;
            return Ok(());
        }
        if !self.lines_up(cells.len(), filled) {
            return Err(self.ragged(cells.len(), filled, line));
        }
        batch.nulls.clear();
        for (place, binding) in self.bindings.iter().enumerate() {
            let (column, cell) = (binding.column, &cells[binding.column]);
            let bits = match value::parse(cell, binding.leaf) {
                Ok(bits) => {
                    batch.findings.marks.note('.', self.separator, cell, (line.number, column));
                    Ok(bits)
                }
                Err(Refusal::NotANumber) if cell.contains(',') => {
                    batch.findings.marks.note(',', self.separator, cell, (line.number, column));
                    batch.respelt.clear();
                    batch.respelt.extend(cell.chars().map(|c| if c == ',' { '.' } else { c }));
                    value::parse(&batch.respelt, binding.leaf)
                }
                Err(_) if binding.may_be_null && value::is_missing(cell) => {
                    batch.nulls.push(place);
                    Ok(0)
                }
                refused => refused,
            };
            batch.bits.push(bits.map_err(|refusal| self.bad_cell(refusal, cell, binding))?);
        }
        let is_total = self.is_total(cells[0].as_bytes());
        self.complete_row(batch).map_err(|Gap { place, reason }| {
            Problem::new(reason).in_column(&self.names[self.bindings[place].column])
        })?;
        batch.count_row(line, is_total);
        Ok(())
    }

    /// Completes the row whose cells have just been pushed.
    #[inline]
    fn complete_row(&self, batch: &mut Batch) -> Result<(), Gap> {
        if self.tags.is_empty() {
            return Ok(());
        }
        let start = batch.bits.len() - self.bindings.len();
        batch.bits.resize(start + self.tags.bindings.len(), 0);
        self.tags.complete(&mut batch.bits[start..], batch.nulls.iter().copied(), &mut batch.marks)
    }

    /// Takes the short way through a row, or leaves `batch` as it was and gives false.
    #[inline]
    fn push_plain_row(&self, line: &Line<'_>, batch: &mut Batch) -> bool {
        let Separator::Byte(separator) = self.separator else { return false };
        let (shape, len) = ((separator, self.usual), batch.bits.len());
        let allow_points = batch.findings.marks.points_are_settled(self.separator);
        batch.nulls.clear();
        let parsed = (&mut batch.bits, &mut batch.nulls);
        let is_plain = self.usual == self.names.len()
            && plain::push_row(line.bytes, shape, &self.bindings, allow_points, parsed).is_some()
            && self.complete_row(batch).is_ok();
        if is_plain {
            let first = &line.bytes[..plain::cell_end(line.bytes, separator)];
            batch.count_row(line, self.is_total(first));
        } else {
            batch.bits.truncate(len);
        }
        is_plain
    }

    #[inline]
    fn is_total(&self, first_cell: &[u8]) -> bool {
        let is_label = self.bindings.first().is_none_or(|binding| binding.column > 0);
        let is = |word: &&str| first_cell.trim_ascii().eq_ignore_ascii_case(word.as_bytes());
        is_label && TOTALS.iter().any(is)
    }

    #[cold]
    fn ragged(&self, cells: usize, filled: usize, line: &Line<'_>) -> Problem {
        let (named, usual) = (self.named, self.usual);
        let count = |cells| format!("{cells} cell{}", if cells == 1 { "" } else { "s" });
        let hint = match (cells < named, self.separator) {
            (true, _) if !line.is_ended => "the file seems to be truncated",
            (true, _) => "fill in the row, or put # before a line that is no row",
            _ if filled <= named => {
                return Problem::new(format!(
                    "the row has {} and the first row has {usual}; end all rows with a separator, or none",
                    count(cells)
                ));
            }
            (_, Separator::Blanks | Separator::Byte(b'\t'))
                if cells == usual && cells == named + 1 =>
            {
                "name every column, also one of row names, which R leaves out with row.names = FALSE"
            }
            (_, Separator::COMMA) => "name every column, and put quotes around a cell with a comma",
            _ => "name every column, and put quotes around a cell that holds the separator",
        };
        let reason = format!("the row has {} and the header has {named}; {hint}", count(cells));
        let problem = Problem::new(reason);
        if cells < named { problem.in_column(&self.names[cells]) } else { problem }
    }

    #[cold]
    fn bad_cell(&self, refusal: Refusal, cell: &str, binding: &Binding) -> Problem {
        let (name, cell) = (&self.names[binding.column], cell.trim());
        let reason = if cell == name {
            format!("{} repeats the header; remove this line", quoted(cell))
        } else if cell.is_empty() && self.named == 1 {
            "the value is empty; in a file of one column an empty line is a row, so fill it in, \
             remove it, or make the field an `Option`"
                .into()
        } else {
            refusal.explain(cell, binding.leaf)
        };
        Problem::new(reason).in_column(name)
    }
}
