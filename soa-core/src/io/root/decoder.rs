//! Decoding the needed columns of a dataset, on all threads and in batches of a bounded size.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use soa_root::{Batch, ColumnReader, Dataset, Error, Size};

use super::datasets::problem;
use super::schema::{Level, levels};
use crate::io::problem::Problem;
use crate::io::sink::{BATCH_ROWS, Sink};

/// What all columns of a batch should take together, however long their lists are.
const BATCH_BYTES: u64 = 8 << 20;

/// A needed column, and its latest batch.
pub(super) struct Leaf {
    /// Among the leaves of the schema.
    pub index: usize,
    pub name: String,
    /// If not, only the lengths of its lists are needed.
    pub has_values: bool,
    /// Arrays share it until their rows are in the tables.
    pub batch: Arc<Batch>,
    pub size: Size,
    levels: Vec<Level>,
    reader: ColumnReader,
}

impl Leaf {
    pub(super) fn new(
        dataset: &Dataset,
        column: usize,
        (index, has_values): (usize, bool),
    ) -> Result<Self, Problem> {
        let (own, size) = (&dataset.columns()[column], dataset.size(column, 0..u64::MAX));
        if let Err(cause) = &own.shape {
            let reason = format!("it holds {}, and {cause}", own.type_name);
            return Err(problem(Error::Unsupported(reason)).in_column(&own.name));
        }
        let (name, reader) = (own.name.clone(), dataset.reader(column).map_err(problem)?);
        let levels = levels(own).map(|(level, _)| level).collect();
        Ok(Self { index, name, has_values, batch: Arc::default(), size, levels, reader })
    }

    /// The items in the outermost lists of the batch's first `entries`.
    pub(super) fn items(&self, entries: usize) -> usize {
        let around = self.levels.iter().take_while(|&&level| level == Level::Optional).count();
        (0..=around).fold(entries, |slots, list| self.batch.offsets(list)[slots] as usize)
    }

    /// The bytes of a number.
    pub(super) fn width(&self) -> usize {
        self.reader.shape().number.size()
    }

    /// The bytes that the batch's `entries` take in arrays, where each null has a place too.
    fn bytes(&self, entries: usize) -> u64 {
        let (mut slots, mut list, mut bytes) = (entries as u64, 0, 0u64);
        for level in &self.levels {
            if let Level::Array(len) = *level {
                slots = slots.saturating_mul(len as u64);
                continue;
            }
            bytes = bytes.saturating_add(slots.saturating_mul(8));
            if *level == Level::List {
                slots = self.batch.offsets(list).last().copied().unwrap_or(0);
            }
            list += 1;
        }
        bytes.saturating_add(slots.saturating_mul(self.width() as u64))
    }
}

pub(super) struct Decoder {
    /// In the order of the schema.
    pub leaves: Vec<Leaf>,
    /// The entries that the next batch has at most.
    step: usize,
    /// Of the file, in bytes.
    stored: u64,
}

impl Decoder {
    pub(super) fn new(leaves: Vec<Leaf>, entries: usize, stored: u64) -> Self {
        Self { step: step_for(entries, total(&leaves)), leaves, stored }
    }

    /// Decodes the first few of `entries`, and counts them.
    pub(super) fn decode(
        &mut self,
        entries: Range<usize>,
        sink: &Sink<'_, '_>,
    ) -> Result<usize, Problem> {
        let len = self.fill(entries, sink, |leaf| Some(leaf.has_values))?;
        let bytes = self.leaves.iter().map(|leaf| leaf.bytes(len)).fold(0, u64::saturating_add);
        self.admit(bytes, sink)?;
        self.step = step_for(len, bytes).min(2 * self.step);
        Ok(len)
    }

    /// The same for only the offsets of the leaves that are `counted`.
    pub(super) fn count(
        &mut self,
        entries: Range<usize>,
        counted: &[usize],
        sink: &Sink<'_, '_>,
    ) -> Result<usize, Problem> {
        self.fill(entries, sink, |leaf| counted.contains(&leaf.index).then_some(false))
    }

    /// The leaf with this index in the schema.
    pub(super) fn leaf(&self, index: usize) -> &Leaf {
        &self.leaves[self.leaves.partition_point(|leaf| leaf.index < index)]
    }

    /// `with_values` says of each leaf whether its values are decoded, or `None` if nothing is.
    fn fill(
        &mut self,
        entries: Range<usize>,
        sink: &Sink<'_, '_>,
        with_values: impl Fn(&Leaf) -> Option<bool> + Sync,
    ) -> Result<usize, Problem> {
        let most = sink.most_decoded(self.stored);
        // A column may take twice its share. Beyond that, the batch gets fewer entries.
        let (mut room, total) = (2 * BATCH_BYTES, total(&self.leaves).max(1) as f64);
        let least_share = 1.0 / self.leaves.len() as f64;
        loop {
            let len = self.step.min(entries.len());
            let range = entries.start as u64..(entries.start + len) as u64;
            let outcomes = self.leaves.par_iter_mut().map(|leaf| {
                let Some(with_values) = with_values(leaf) else { return Ok(()) };
                let own = (room as f64 * least_share.max(leaf.size.total as f64 / total)) as u64;
                leaf.reader.set_limit(own.saturating_add(leaf.size.held).min(most));
                match (with_values, Arc::make_mut(&mut leaf.batch)) {
                    (true, batch) => leaf.reader.read(range.clone(), batch),
                    (false, batch) => leaf.reader.read_offsets(range.clone(), batch),
                }
            });
            // rayon would give any one of several errors, and not the first.
            match outcomes.collect::<Vec<_>>().into_iter().collect() {
                Ok(()) => return Ok(len),
                Err(Error::TooLarge { .. }) if len > 1 => self.step = len.div_ceil(4),
                Err(error @ Error::TooLarge { needed, .. }) => {
                    self.admit(needed, sink)?;
                    room = needed.max(room).checked_mul(2).ok_or_else(|| problem(error))?;
                }
                Err(error) => return Err(problem(error)),
            }
        }
    }

    fn admit(&self, bytes: u64, sink: &Sink<'_, '_>) -> Result<(), Problem> {
        sink.max_decoded.check(bytes, self.stored).and_then(|()| sink.admit_batch(bytes))
    }
}

/// The bytes that the file claims for all entries of `leaves`.
pub(super) fn total(leaves: &[Leaf]) -> u64 {
    leaves.iter().map(|leaf| leaf.size.total).fold(0, u64::saturating_add)
}

/// The entries for a batch, if so many `entries` take so many `bytes`.
fn step_for(entries: usize, bytes: u64) -> usize {
    let step = (entries as u64).saturating_mul(BATCH_BYTES) / bytes.max(1);
    step.clamp(1, BATCH_ROWS as u64) as usize
}
