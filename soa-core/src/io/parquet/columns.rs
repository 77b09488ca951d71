//! Columns that are decoded side by side. Each has a reader of its own, so that all threads decode.

use std::ops::Range;

use arrow_array::ArrayRef;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder, RowSelection,
    RowSelectionPolicy,
};
use rayon::prelude::*;

use super::shared::{Shared, decode};
use crate::io::problem::Problem;

/// A file, and how it is decoded.
pub(super) struct Source {
    pub file: Shared,
    pub metadata: ArrowReaderMetadata,
    pub batch_rows: usize,
}

/// Neighbouring row groups, and the rows that are decoded of them.
pub(super) struct Span {
    pub groups: Range<usize>,
    /// All that the groups have.
    pub rows: Range<usize>,
    pub runs: Vec<Range<usize>>,
}

/// Hands out the rows of a [`Span`]'s runs.
pub(super) struct Columns {
    readers: Vec<ParquetRecordBatchReader>,
    batch_rows: usize,
    held: Vec<ArrayRef>,
    /// The rows of those that have not been taken, and the rows that are yet to be decoded.
    untaken: Range<usize>,
    left: usize,
}

impl Columns {
    /// `needed` has the innermost fields of each column.
    pub(super) fn new(
        source: &Source,
        needed: &[Vec<usize>],
        span: &Span,
    ) -> Result<Self, Problem> {
        let left = span.runs.iter().map(Range::len).sum();
        // Asking for one row past the end shows whether there are more than the footer says.
        let (first, end) = (span.rows.start, span.rows.end);
        let runs = span
            .runs
            .iter()
            .map(|run| run.start - first..run.end - first + usize::from(run.end == end));
        let readers = needed.iter().map(|leaves| {
            decode(|| {
                let (file, metadata) = (source.file.clone(), source.metadata.clone());
                let mut builder =
                    ParquetRecordBatchReaderBuilder::new_with_metadata(file, metadata);
                if left < span.rows.len() {
                    // The other policy decodes all pages, and then drops rows.
                    builder = builder
                        .with_row_selection(RowSelection::from_consecutive_ranges(
                            runs.clone(),
                            end - first + 1,
                        ))
                        .with_row_selection_policy(RowSelectionPolicy::Selectors);
                }
                let mask = ProjectionMask::leaves(builder.parquet_schema(), leaves.iter().copied());
                let builder = builder.with_row_groups(span.groups.clone().collect());
                builder.with_projection(mask).with_batch_size(source.batch_rows).build()
            })
        });
        let (readers, batch_rows) = (readers.collect::<Result<_, _>>()?, source.batch_rows);
        Ok(Self { readers, batch_rows, held: Vec::new(), untaken: 0..0, left })
    }

    /// An array for each column with the next rows, of which there are from 1 to `most`, and their number.
    pub(super) fn take(&mut self, most: usize) -> Result<(Vec<ArrayRef>, usize), Problem> {
        if self.untaken.is_empty() {
            self.decode_batch()?;
        }
        let (first, len) = (self.untaken.start, self.untaken.len().min(most));
        self.untaken.start += len;
        Ok((self.held.iter().map(|array| array.slice(first, len)).collect(), len))
    }

    fn decode_batch(&mut self) -> Result<(), Problem> {
        self.held.clear();
        let len = self.left.min(self.batch_rows);
        let arrays = self.readers.par_iter_mut().map(|reader| {
            decode(|| match reader.next().transpose().map_err(|error| error.to_string())? {
                Some(batch) if batch.num_rows() == len => Ok(batch.column(0).clone()),
                Some(batch) if batch.num_rows() > len => Err(MORE_ROWS.to_owned()),
                _ => Err(FEWER_ROWS.to_owned()),
            })
        });
        // rayon would give any one of several errors, and not the first.
        self.held = arrays.collect::<Vec<_>>().into_iter().collect::<Result<_, _>>()?;
        (self.untaken, self.left) = (0..len, self.left - len);
        Ok(())
    }

    /// Checks that nothing is left, once all rows have been taken.
    pub(super) fn finish(mut self) -> Result<(), Problem> {
        decode(|| match self.readers.iter_mut().all(|reader| reader.next().is_none()) {
            true => Ok(()),
            false => Err(MORE_ROWS),
        })
    }
}

pub(super) const MORE_ROWS: &str = "it has more rows than it says";
pub(super) const FEWER_ROWS: &str = "it has fewer rows than it says";

impl Source {
    /// The spans that hold `runs`, which are in order. Row groups that say that they are empty are
    /// among them, so that this is checked.
    pub(super) fn spans(&self, runs: impl IntoIterator<Item = Range<usize>>) -> Vec<Span> {
        let (mut runs, mut spans) = (runs.into_iter().peekable(), Vec::<Span>::new());
        let mut rows = 0..0;
        for (index, group) in self.metadata.metadata().row_groups().iter().enumerate() {
            rows = rows.end..rows.end + group.num_rows() as usize;
            let own =
                Vec::from_iter(std::iter::from_fn(|| runs.next_if(|run| run.start < rows.end)));
            let is_continued =
                |span: &Span| span.runs.last().is_some_and(|run| run.end > rows.start);
            if own.is_empty() && !rows.is_empty() && !spans.last().is_some_and(is_continued) {
                continue;
            }
            match spans.last_mut().filter(|span| span.groups.end == index) {
                Some(span) => {
                    (span.groups.end, span.rows.end) = (index + 1, rows.end);
                    span.runs.extend(own);
                }
                None => {
                    spans.push(Span { groups: index..index + 1, rows: rows.clone(), runs: own })
                }
            }
        }
        spans
    }
}
