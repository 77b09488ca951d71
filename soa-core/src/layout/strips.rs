//! A table's memory as ranges of bytes that can be copied as they are, and its cut into segments.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{AnyLayout, Mapping};
use crate::record::Schema;

/// Bytes that are the same in a whole table and in a segment of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Run {
    /// Where they start in the whole table.
    pub whole: usize,
    /// Where they start in the segment. It is a multiple of 4.
    pub segment: usize,
    pub len: usize,
}

/// How a table is cut into segments. They all have one mapping, and so one size.
#[derive(Clone, Debug)]
pub(crate) struct Segmentation {
    pub mapping: Mapping,
    /// The rows in each segment but the last; at least 1.
    pub rows: usize,
    /// At least 1.
    pub segments: usize,
}

impl Segmentation {
    /// The rows of a segment are a multiple of this, unless they are in blocks.
    pub(crate) const GRANULE: usize = 32;

    /// The rows of a large segment are a multiple of this, so that no block of a GPU's threads works
    /// in two. A small one has the largest power of two that wastes little, or in AoS that fits.
    pub(crate) const TILE: usize = 8192;

    /// Few and even segments of at most `most_bytes` that hold `rows` rows. `None`
    /// if the smallest segment is too large, or the table's size overflows.
    pub(crate) fn new(
        schema: &'static Schema,
        layout: &AnyLayout,
        rows: usize,
        most_bytes: usize,
    ) -> Option<Self> {
        let whole = Mapping::new(schema, layout.clone(), rows)?;
        if whole.bytes() <= most_bytes {
            return Some(Self { rows: whole.capacity().max(1), mapping: whole, segments: 1 });
        }
        // A segment starts with a whole block, on a whole word.
        let properties = whole.properties();
        let granule = if properties.rows_are_structs || properties.is_single_block {
            Self::GRANULE
        } else if properties.is_array_of_blocks {
            whole.lanes().checked_mul(4 >> whole.strides()[0].block.trailing_zeros().min(2))?
        } else {
            whole.lanes().checked_mul(Self::GRANULE)?
        };
        let mapping = |rows| Mapping::new(schema, layout.clone(), rows);
        let (mut fitting, mut too_many) = (0, rows.div_ceil(granule));
        while too_many - fitting > 1 {
            let middle = fitting.midpoint(too_many);
            let fits = mapping(middle * granule).is_some_and(|found| found.bytes() <= most_bytes);
            *(if fits { &mut fitting } else { &mut too_many }) = middle;
        }
        let most = Some(fitting * granule).filter(|&rows| rows > 0)?;
        // Each doubling brings the segment's end to a multiple of a larger power of two.
        let steps = std::iter::successors(Some(granule), |step| step.checked_mul(2));
        let steps = steps.take_while(|&step| {
            let is_cheap = properties.rows_are_structs || most % step <= most / 8;
            step <= most && is_cheap && step.trailing_zeros() <= Self::TILE.ilog2()
        });
        let step = steps.last().unwrap_or(granule);
        let fewest = rows.div_ceil(most - most % step);
        let each = rows.div_ceil(fewest).next_multiple_of(step);
        Some(Self { mapping: mapping(each)?, rows: each, segments: rows.div_ceil(each) })
    }
}

impl Mapping {
    /// The leaves of each strip: of a column, of a group's array, or of all blocks.
    fn strips(&self) -> impl Iterator<Item = Vec<usize>> {
        let mut strips = BTreeMap::<usize, Vec<usize>>::new();
        for leaf in 0..self.strides().len() {
            strips.entry(self.split_base(leaf).0).or_default().push(leaf);
        }
        strips.into_values()
    }

    /// Whether the `chosen` leaves share no strip with others, so that [`runs`](Self::runs) hold
    /// nothing else.
    pub(crate) fn keeps_apart(&self, chosen: &[bool]) -> bool {
        self.strips().all(|strip| strip.iter().all(|&leaf| chosen[leaf] == chosen[strip[0]]))
    }

    /// The bytes of the `chosen` leaves in `rows` of this table, which are the first rows of a
    /// `segment` in the same layout. The last block counts whole.
    pub(crate) fn runs(&self, segment: &Self, rows: Range<usize>, chosen: &[bool]) -> Vec<Run> {
        let strips = self.strips().filter(|strip| chosen[strip[0]] && !rows.is_empty());
        let runs = strips.map(|strip| {
            let start = |mapping: &Self| match mapping.scale() {
                Some(_) => {
                    strip.iter().map(|&leaf| mapping.strides()[leaf].base).min().unwrap_or(0)
                }
                None => 0,
            };
            let strides = self.strides()[strip[0]];
            let (lanes, step) = match self.properties().is_single_block {
                true => (1, strides.size),
                false => (self.lanes(), strides.block),
            };
            let (skipped, len) = (rows.start / lanes * step, rows.len().div_ceil(lanes) * step);
            Run { whole: start(self) + skipped, segment: start(segment), len }
        });
        runs.collect()
    }
}
