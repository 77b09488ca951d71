//! The first stage: batches become parts that fit, and the rows that those look up are fetched.
//!
//! A batch is planned before the next is asked for, so a source that changes a cached row knows which
//! batches see that.

use std::ops::Range;

use super::TooLarge;
use super::buffers::{Limits, bytes_for};
use super::cache::{Demand, Keys, Lookup};
use super::part::{Outcome, Part};
use crate::compiler::CachedRun;
use crate::table::RawTable;
use crate::{AnyLayout, Device, Error, Schema};

pub(super) struct Splitter<'a, I, M> {
    batches: I,
    device: &'a Device,
    may_split: bool,
    lookups: &'a [Lookup<'a>],
    /// One for each of `lookups`, once there has been a batch.
    keys: Vec<Keys<'a>>,
    limits: Limits,
    /// How many batches have been taken.
    count: u64,
    /// The latest, and its parts that are still to come, the next one last.
    batch: Option<(Vec<RawTable>, M)>,
    pieces: Vec<Piece>,
}

/// Rows of each table of a batch, or all that it has, and what they need of each cache.
struct Piece {
    rows: Range<usize>,
    demands: Vec<Demand>,
}

/// The cause and the excess of a [`TooLarge`].
type Refusal = (Error, (usize, f64));

impl<'a, I, M: Clone> Splitter<'a, I, M> {
    pub(super) fn new(
        batches: I,
        device: &'a Device,
        may_split: bool,
        lookups: &'a [Lookup<'a>],
        limits: Limits,
    ) -> Self {
        Self {
            batches,
            device,
            may_split,
            lookups,
            keys: Vec::new(),
            limits,
            count: 0,
            batch: None,
            pieces: Vec::new(),
        }
    }

    /// The pieces of a batch, the first one last. The inner error is for one that is too large.
    fn cut(&mut self, tables: &[RawTable]) -> Result<Result<Vec<Piece>, Refusal>, Error> {
        if self.keys.is_empty() {
            self.keys = self
                .lookups
                .iter()
                .map(|lookup| lookup.resolve(tables))
                .collect::<Result<_, _>>()?;
        }
        let len = tables.iter().map(RawTable::len).max().unwrap_or(0);
        let is_even = tables.iter().all(|table| table.len() == len);
        let bytes_of = |rows: usize| {
            let sizes = tables
                .iter()
                .map(|t| bytes_for(t.schema(), t.mapping().layout(), rows.min(t.len())));
            sizes.fold(0, u64::saturating_add)
        };
        // Where even a row is over a share, as with huge blocks, parts take turns.
        let Limits { memory, share } = self.limits;
        let share = if bytes_of(1) > share { memory } else { share };

        let (mut pieces, mut pending) = (Vec::new(), vec![Range { start: 0, end: len }]);
        while let Some(rows) = pending.pop() {
            let demands = self.keys.iter().map(|keys| keys.demand(tables, rows.clone()));
            let demands: Vec<Demand> = demands.collect();
            let (mut bytes, mut excess, mut shortage) = (bytes_of(rows.len()), 0.0, None);
            for (Lookup { cache, .. }, demand) in self.lookups.iter().zip(&demands) {
                // Every row may be a miss, which travels with its place.
                for schema in [cache.schema, Schema::of::<u32>()] {
                    bytes = bytes.saturating_add(bytes_for(schema, &AnyLayout::Aos, demand.rows));
                }
                let runs =
                    bytes_for(Schema::of::<CachedRun>(), &AnyLayout::Aos, demand.most_runs());
                bytes = bytes.saturating_add(runs);
                if demand.rows > cache.capacity {
                    excess = f64::max(excess, demand.rows as f64 / cache.capacity.max(1) as f64);
                    shortage = Some((cache, demand.rows));
                }
            }
            let can_split = self.may_split && is_even && rows.len() > 1;
            if can_split && (bytes > share || shortage.is_some()) {
                // Only parts of a power of two of rows are subtrees of the batch's float sums.
                let fit = rows.len() as f64 / excess.max(bytes as f64 / share as f64);
                let step = 1 << (fit as usize).clamp(1, rows.len() - 1).ilog2();
                pending.extend(
                    rows.clone().step_by(step).map(|first| first..rows.end.min(first + step)),
                );
            } else if bytes <= memory && shortage.is_none() {
                pieces.push(Piece { rows, demands });
            } else {
                let what = match (self.may_split, is_even) {
                    (false, _) => "the batch, which is kept whole,",
                    (_, false) => {
                        "the batch, whose tables differ in length and so cannot be split,"
                    }
                    _ => "a single row",
                };
                let reason = match shortage {
                    Some((cache, needed)) => format!(
                        "{what} needs a cache of {needed} rows of `{}` on the device, and it has {}",
                        cache.schema.name(),
                        cache.capacity
                    ),
                    None => format!("{what} needs {bytes} bytes, and the stream has {memory}"),
                };
                let cause = Error::OutOfMemory { device: self.device.info().to_string(), reason };
                return Ok(Err((
                    cause,
                    (rows.start, excess.max(bytes as f64 / memory.max(1) as f64)),
                )));
            }
        }
        Ok(Ok(pieces))
    }

    fn part(&mut self, Piece { rows, demands }: Piece) -> Result<Part<M>, Error> {
        let (whole, tag) = self.batch.take().expect("the pieces are of a batch");
        let is_last = self.pieces.is_empty();
        let tables = if is_last && rows.start == 0 {
            whole
        } else {
            let copy = |table: &RawTable| {
                let mut part = RawTable::with_capacity(
                    table.schema(),
                    table.mapping().layout().clone(),
                    rows.len(),
                )?;
                part.append_rows(table, rows.clone()).map(|()| part)
            };
            let tables = whole.iter().map(copy).collect::<Result<_, _>>()?;
            self.batch = (!is_last).then(|| (whole, tag.clone()));
            tables
        };
        let loads = self.lookups.iter().zip(&demands).map(|(lookup, rows)| lookup.cache.plan(rows));
        let loads = loads.collect::<Result<_, _>>()?;
        let (number, buffers) = (self.count - 1, Default::default());
        Ok(Part { number, first_row: rows.start, is_last, tag, tables, loads, buffers })
    }

    fn start(&mut self, batch: (Vec<RawTable>, M)) -> Result<Outcome<M>, Error> {
        self.count += 1;
        match self.cut(&batch.0)? {
            Ok(pieces) => (self.batch, self.pieces) = (Some(batch), pieces),
            Err((cause, excess)) => {
                return Ok(Err(TooLarge { number: self.count - 1, batch, cause, excess }));
            }
        }
        let first = self.pieces.pop().expect("even an empty batch has a piece");
        self.part(first).map(Ok)
    }
}

impl<I, M> Iterator for Splitter<'_, I, M>
where
    I: Iterator<Item = Result<(Vec<RawTable>, M), Error>>,
    M: Clone,
{
    type Item = Result<Outcome<M>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let outcome = match self.pieces.pop() {
            Some(piece) => self.part(piece).map(Ok),
            None => match self.batches.next()? {
                Ok(batch) => self.start(batch),
                Err(error) => return Some(Err(error)),
            },
        };
        Some(outcome.map_err(|cause| Error::Batch { number: self.count - 1, cause: cause.into() }))
    }
}
