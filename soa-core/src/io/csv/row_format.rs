//! What the header and the first row say about all rows of a file.

use std::ops::Range;

use memchr::memchr_iter;

use super::cells::{Cells, Separator};
use super::lines::Lines;
use super::text::decode;
use crate::io::problem::Problem;
use crate::io::select::Binding;
use crate::io::tags::Tags;

/// How the rows of one file are read.
pub(super) struct RowFormat {
    pub separator: Separator,
    pub names: Vec<String>,
    pub bindings: Vec<Binding>,
    pub tags: Tags,
    /// Whether empty cells alone make a row, in which all is `None`.
    pub takes_empty_cells: bool,
    /// The columns up to the last that has a name.
    pub named: usize,
    /// The cells of the first row, which may end in a separator that the header lacks.
    pub usual: usize,
    /// Whether a row that lacks cells between runs of blanks may have empty ones between single spaces.
    has_gaps: bool,
}

impl RowFormat {
    pub(super) fn new(
        names: Vec<String>,
        bindings: Vec<Binding>,
        tags: Tags,
        body: Lines<'_>,
        has_gaps: bool,
    ) -> Self {
        let named = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let (mut row, separator) = (vec![0; tags.bindings.len()], body.separator);
        let takes_empty_cells = !bindings.is_empty()
            && bindings.iter().all(|binding| binding.may_be_null)
            && tags.complete(&mut row, 0..bindings.len(), &mut Vec::new()).is_ok();
        let mut format = Self {
            separator,
            usual: named,
            names,
            bindings,
            tags,
            takes_empty_cells,
            named,
            has_gaps,
        };
        let mut spans = Vec::new();
        let first = body.map_while(Result::ok).find_map(|line| {
            let text = decode(line.bytes);
            let cells = format.cells(&text, &mut spans).ok()?;
            (format.separator.comment(&text).is_none() && cells.filled() > 0).then(|| cells.len())
        });
        format.usual = first.unwrap_or(named);
        format
    }

    /// The cells of a row, without a ` # remark` that follows them all.
    pub(super) fn cells<'a>(
        &self,
        text: &'a str,
        spans: &'a mut Vec<Range<usize>>,
    ) -> Result<Cells<'a>, Problem> {
        let bytes = text.as_bytes();
        let hash =
            memchr_iter(b'#', bytes).find(|&at| at > 0 && self.separator.pads(bytes[at - 1]));
        let row = hash
            .map(|at| &text[..at])
            .filter(|row| self.split(row, spans).is_ok_and(|cells| cells.filled() >= self.named));
        self.split(row.unwrap_or(text), spans)
    }

    fn split<'a>(
        &self,
        text: &'a str,
        spans: &'a mut Vec<Range<usize>>,
    ) -> Result<Cells<'a>, Problem> {
        let fits = |cells: Cells<'_>| cells.len() == self.names.len();
        if self.has_gaps
            && !text.contains('\t')
            && Cells::split(text, Separator::SPACE, spans).is_ok_and(fits)
        {
            return Ok(Cells::of(text, spans));
        }
        Cells::split(text, self.separator, spans)
    }

    /// Whether each cell of a row is surely under its own name.
    pub(super) fn lines_up(&self, cells: usize, filled: usize) -> bool {
        if cells == self.usual && cells == self.names.len() {
            return true;
        }
        // If only some rows end in a separator, it may hide a cell that was lost or split. That
        // shows as an empty or a surplus cell only if the last column must hold a value.
        let last_is_read = self
            .bindings
            .last()
            .is_some_and(|last| last.column + 1 == self.named && !last.may_be_null);
        cells >= self.named && filled <= self.named && (cells == self.usual || last_is_read)
    }
}
