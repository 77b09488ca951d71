//! Follows a range of entries through each level of a column, cluster by cluster.

use std::ops::Range;
use std::sync::Arc;

use super::clusters::{Cluster, Location};
use super::elements::{Elements, Held, Read, overlap, too_many};
use super::encoding::Encoding;
use super::leaves::Step;
use super::pages::Pages;
use super::schema::Schema;
use crate::batch::Batch;
use crate::dataset::{Decoder, Request, Size, Storage};
use crate::error::{Error, Result};

pub(super) struct Ntuple {
    pub(super) pages: Pages,
    pub(super) schema: Schema,
    pub(super) clusters: Vec<Cluster>,
    /// The steps of each of the dataset's columns.
    pub(super) leaves: Vec<Vec<Step>>,
}

impl Ntuple {
    /// The clusters that hold some of `entries`, each with those, counted from its own start.
    fn clusters_of(&self, entries: Range<u64>) -> impl Iterator<Item = (&Cluster, Range<u64>)> {
        let first = self.clusters.partition_point(|cluster| cluster.entries.end <= entries.start);
        let clusters = self.clusters[first..].iter();
        clusters.map_while(move |cluster| Some((cluster, overlap(&entries, &cluster.entries)?)))
    }

    /// The pages that `field` has in `cluster`, if it has a column there.
    fn pages_of<'a>(
        &self,
        cluster: &'a Cluster,
        field: usize,
    ) -> Option<(Encoding, &'a [Location])> {
        let (column, pages) = cluster.pages(&self.schema.fields[field].columns)?;
        Some((self.schema.columns[column].encoding?, pages))
    }

    /// The elements of `field` in `cluster`. Outside lists, there are `per_entry` for each entry.
    fn elements<'a>(
        &self,
        cluster: &'a Cluster,
        field: usize,
        per_entry: Option<u64>,
    ) -> Result<Elements<'a>> {
        let pages = self.pages_of(cluster, field);
        let stored = pages.and_then(|(_, pages)| pages.last()).map_or(0, Location::end);
        let columns = self.schema.fields[field].columns.iter();
        let first_stored =
            columns.map(|&id| self.schema.columns[id].first_stored).max().unwrap_or(0);
        let Some(per_entry) = per_entry else {
            if first_stored > 0 {
                return Err(Error::unsupported("members added late to a list are not read"));
            }
            return Ok(Elements { zeros: 0, len: stored, pages });
        };
        let Range { start, end } = times(cluster.entries.clone(), per_entry)?;
        // `hadd` of ROOT 6.40 writes out a late column's zeros, but as few as 1 in 64 if they are
        // packed. ROOT takes the rest for zeros too.
        let unwritten =
            if first_stored > 0 { stored.saturating_add(1).saturating_mul(64) } else { 0 };
        let zeros = ((end - start).checked_sub(stored))
            .filter(|&zeros| zeros <= first_stored.saturating_sub(start).max(unwritten))
            .ok_or_else(|| {
                Error::damaged(format!(
                    "a cluster has {stored} of its elements, not {}",
                    end - start
                ))
            })?;
        Ok(Elements { zeros, len: end - start, pages })
    }
}

fn times(range: Range<u64>, factor: u64) -> Result<Range<u64>> {
    let end = range.end.checked_mul(factor).ok_or_else(too_many)?;
    Ok(range.start * factor..end)
}

impl Storage for Ntuple {
    /// Which pages hold a list's items is unknown until its offsets are read. So a part of a
    /// cluster gets its share of the bytes, but at least those of one page.
    fn size(&self, column: usize, entries: Range<u64>) -> Size {
        let mut size = Size::default();
        for &step in &self.leaves[column] {
            let (field, is_offset) = match step {
                Step::Array(_) => continue,
                Step::List(field) | Step::Lengths(field, _) => (field, true),
                Step::Numbers(field, _) => (field, false),
            };
            let mut held = 0;
            for (cluster, part) in self.clusters_of(entries.clone()) {
                let Some((encoding, pages)) = self.pages_of(cluster, field) else { continue };
                let lens = pages.iter().map(|page| match is_offset {
                    true => 8 * u64::from(page.count),
                    false => encoding.page_len(page.count),
                });
                let largest = lens.clone().max().unwrap_or(0);
                let share = u128::from(lens.sum::<u64>()) * u128::from(part.end - part.start)
                    / u128::from(cluster.entries.end - cluster.entries.start);
                size.total = size.total.saturating_add(largest.max(share as u64));
                held = largest.max(held);
            }
            size.held += held;
        }
        size
    }

    fn decoder(self: Arc<Self>, column: usize) -> Result<Box<dyn Decoder>> {
        let held = self.leaves[column].iter().map(|_| Held::default()).collect();
        Ok(Box::new(Reader { ntuple: self, column, held }))
    }
}

struct Reader {
    ntuple: Arc<Ntuple>,
    column: usize,
    /// For each step.
    held: Vec<Held>,
}

impl Decoder for Reader {
    fn decode(&mut self, request: &Request, batch: &mut Batch) -> Result<()> {
        let ntuple = &*self.ntuple;
        for (cluster, mut range) in ntuple.clusters_of(request.entries.clone()) {
            let (mut per_entry, mut list) = (Some(1), 0);
            for (&step, held) in ntuple.leaves[self.column].iter().zip(&mut self.held) {
                let field = match step {
                    Step::Array(len) => {
                        range = times(range, len as u64)?;
                        per_entry = per_entry.map(|items| items * len as u64);
                        continue;
                    }
                    Step::List(field) | Step::Numbers(field, _) | Step::Lengths(field, _) => field,
                };
                let elements = ntuple.elements(cluster, field, per_entry)?;
                if range.end > elements.len {
                    return Err(too_many());
                }
                let read = Read { pages: &ntuple.pages, elements, range, limit: request.limit };
                match step {
                    Step::List(_) => {
                        range = read.offsets(held, list, batch)?;
                        (per_entry, list) = (None, list + 1);
                        if !range.is_empty() {
                            continue;
                        }
                    }
                    _ if !request.with_values => {}
                    Step::Numbers(_, number) => read.numbers(held, number, batch)?,
                    Step::Lengths(_, number) => read.lengths(held, number, batch)?,
                    Step::Array(_) => unreachable!("an array has no pages"),
                }
                break;
            }
        }
        Ok(())
    }
}
