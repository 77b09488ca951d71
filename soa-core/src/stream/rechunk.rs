//! Rows in other portions than they come in.

use std::ops::Range;

use crate::Error;
use crate::table::RawTable;

/// Hands out the rows of a series of pieces in any other lengths. The tables of a piece have one length.
pub struct Rechunk<I> {
    pieces: I,
    held: Vec<RawTable>,
    left: Range<usize>,
}

impl<I: Iterator<Item = Result<Vec<RawTable>, Error>>> Rechunk<I> {
    /// Starts at the first row of `pieces`.
    pub fn new(pieces: I) -> Self {
        Self { pieces, held: Vec::new(), left: 0..0 }
    }

    /// Shows the next `count` rows to `visit`, a piece at a time, and counts them. Fewer are the last.
    /// An error of a piece or of `visit` comes back as it is.
    pub fn visit(
        &mut self,
        count: usize,
        mut visit: impl FnMut(&[RawTable], Range<usize>) -> Result<(), Error>,
    ) -> Result<usize, Error> {
        let mut seen = 0;
        while seen < count {
            if self.left.is_empty() {
                self.held.clear();
                let Some(piece) = self.pieces.next() else { break };
                self.held = piece?;
                self.left = 0..self.held.first().map_or(0, RawTable::len);
            }
            let len = self.left.len().min(count - seen);
            visit(&self.held, self.left.start..self.left.start + len)?;
            self.left.start += len;
            seen += len;
        }
        Ok(seen)
    }
}
