//! The entries of datasets, on their way into the tables.

use std::collections::HashMap;
use std::ops::Range;

use soa_root::Dataset;

use super::arrays::array;
use super::datasets::Datasets;
use super::decoder::{Decoder, Leaf, total};
use super::schema::Schema;
use crate::io::arrow::BatchAppender;
use crate::io::input::Input;
use crate::io::problem::Problem;
use crate::io::sink::Sink;

pub(in crate::io) fn read(input: Input, sink: &mut Sink<'_, '_>) -> Result<(), Problem> {
    let datasets = Datasets::open(input)?;
    let first = &datasets.all[0].1;
    let schema = Schema::of(first.columns())?;
    let appender = BatchAppender::new(&schema.arrow_fields(), sink)?;
    let (mut rows, mut bytes) = (0u64, 0u64);
    let mut reader = Reader { schema, appender, first, stored: datasets.size };
    for (_, dataset) in &datasets.all {
        let leaves = reader.leaves(dataset)?;
        let held = leaves.iter().map(|leaf| leaf.size.held).fold(0, u64::saturating_add);
        bytes = bytes.saturating_add(total(&leaves));
        rows = rows.saturating_add(dataset.entries());
        let least = bytes.max(rows.saturating_mul(reader.appender.row_bytes()));
        sink.max_decoded.check(least, datasets.size)?;
        sink.admit_batch(held)?;
    }
    if !reader.appender.has_lists() {
        sink.admit(rows as usize)?;
        sink.expect(rows as usize);
    }
    datasets.all.iter().try_for_each(|(name, dataset)| {
        reader.read(dataset, sink).map_err(|problem| match datasets.all.len() {
            1 => problem,
            _ => Problem::Other(problem.in_file(&datasets.path_of(name))),
        })
    })
}

struct Reader<'a> {
    schema: Schema,
    appender: BatchAppender,
    /// The dataset that the schema is of.
    first: &'a Dataset,
    /// The bytes of the file.
    stored: u64,
}

impl Reader<'_> {
    /// The needed columns of `dataset`, which may have them in another order than the first.
    fn leaves(&self, dataset: &Dataset) -> Result<Vec<Leaf>, Problem> {
        let columns = dataset.columns();
        let places: HashMap<&str, usize> = columns.iter().map(|own| &*own.name).zip(0..).collect();
        let leaves = self.appender.leaves().into_iter().map(|leaf| {
            let column = self.schema.columns[leaf.0];
            let wanted = &self.first.columns()[column];
            let is_in_place = columns.get(column) == Some(wanted);
            Leaf::new(dataset, if is_in_place { column } else { places[&*wanted.name] }, leaf)
        });
        leaves.collect()
    }

    fn read(&mut self, dataset: &Dataset, sink: &mut Sink<'_, '_>) -> Result<(), Problem> {
        let (mut next, end) = (0, dataset.entries() as usize);
        let mut decoder = Decoder::new(self.leaves(dataset)?, end, self.stored);
        self.appender.count_rows_anew();
        while next < end {
            let wanted = self.pass_unwanted(&mut decoder, next..end, sink)?;
            next = wanted.start;
            if wanted.is_empty() {
                continue;
            }
            let len = decoder.decode(wanted, sink)?;
            if let Some(list) = self.appender.list_leaf().filter(|_| next == 0) {
                sink.expect(likely_items(decoder.leaf(list), len, end));
            }
            let roots = self.appender.roots().iter().map(|&root| &self.schema.fields[root].1);
            let arrays = roots.map(|node| array(node, &decoder.leaves, len));
            self.appender.push(&arrays.collect::<Result<Vec<_>, _>>()?, len, self.stored, sink)?;
            next += len;
        }
        Ok(())
    }

    /// Passes over the first of `entries` if nobody wants their rows, and gives an empty range
    /// after those. Otherwise it gives the first that are wanted.
    fn pass_unwanted(
        &mut self,
        decoder: &mut Decoder,
        entries: Range<usize>,
        sink: &mut Sink<'_, '_>,
    ) -> Result<Range<usize>, Problem> {
        const ENDLESS: usize = usize::MAX / 2;
        let run = sink.wanted_rows(ENDLESS).next().unwrap_or(ENDLESS..ENDLESS);
        let (start, list) = (entries.start, self.appender.list_leaf());
        if run.start == 0 {
            // Where the rows are items, the last batch of a run goes beyond it.
            return Ok(if list.is_some() {
                entries
            } else {
                start..start + run.end.min(entries.len())
            });
        }
        let counted = Vec::from_iter(self.appender.counted().into_iter().map(|(_, leaf)| leaf));
        let known = match counted.is_empty() {
            true => entries.len(),
            false => decoder.count(entries.clone(), &counted, sink)?,
        };
        let unwanted = match list.map(|list| decoder.leaf(list)) {
            None => run.start.min(known),
            Some(list) => (1..=known).take_while(|&len| list.items(len) <= run.start).count(),
        };
        if unwanted == 0 {
            return Ok(entries);
        }
        self.appender.pass(unwanted, |leaf| decoder.leaf(leaf).items(unwanted), sink);
        Ok(start + unwanted..start + unwanted)
    }
}

/// A little more than all `entries` of `list` have, if they are like the `len` of its batch.
fn likely_items(list: &Leaf, len: usize, entries: usize) -> usize {
    let items = (list.items(len) as f64 * 1.1 * entries as f64 / len as f64) as usize;
    items.min(list.size.total as usize / list.width())
}
