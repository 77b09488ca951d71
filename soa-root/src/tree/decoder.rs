//! The reader of one column of a tree, which goes from basket to basket.

use std::ops::Range;
use std::sync::Arc;

use super::basket::{Contents, Place};
use super::branch::Branch;
use super::entries::{Counts, Walk, misfit};
use super::layout::{Extent, Frame, Layout, Step};
use super::record::Pointer;
use super::storage::Tree;
use crate::batch::Batch;
use crate::column::Number;
use crate::dataset::{Decoder, Request};
use crate::error::{Error, Result};

pub(super) struct BranchDecoder {
    tree: Arc<Tree>,
    branch: Arc<Branch>,
    layout: Layout,
    /// Whether this reads counts for another decoder. It may then not ask for any itself.
    is_counter: bool,
    counters: Vec<(Pointer, BranchDecoder)>,
    /// The index of the basket that the fields below are for.
    current: Option<usize>,
    /// That basket, unless it is inside the tree.
    contents: Contents,
    /// Its entries' offsets, if the file leaves them out.
    generated: Vec<u32>,
    counts: Vec<Counts>,
    scratch: Vec<u8>,
    runs: Vec<Range<usize>>,
}

impl BranchDecoder {
    pub(super) fn new(tree: Arc<Tree>, column: usize, is_counter: bool) -> Result<Self> {
        let (branch, layout) = tree.column(column)?;
        Ok(Self {
            branch: branch.clone(),
            layout: layout.clone(),
            tree,
            is_counter,
            counters: Vec::new(),
            current: None,
            contents: Contents::default(),
            generated: Vec::new(),
            counts: Vec::new(),
            scratch: Vec::new(),
            runs: Vec::new(),
        })
    }

    /// Makes basket `index` the current one.
    fn load(&mut self, index: usize, limit: u64) -> Result<()> {
        self.current = None;
        let branch = self.branch.clone();
        let contents = match &branch.places[index] {
            &Place::File { start, len } => {
                self.contents.load(&self.tree.source, (start, len), &mut self.scratch, limit)?;
                &self.contents
            }
            Place::Tree(contents) => contents,
        };
        let entries = branch.firsts[index]..branch.firsts[index + 1];
        if contents.entries() as u64 != entries.end - entries.start {
            return Err(Error::damaged("it has more or fewer entries than its branch says"));
        }
        let (lacks_offsets, data_len) = (contents.offsets.is_empty(), contents.data().len());
        self.counts.clear();
        self.generated.clear();
        for counter in self.needed_counters() {
            let counts = self.read_counts(counter, entries.clone(), limit)?;
            self.counts.push(counts);
        }
        if lacks_offsets && self.layout.fixed().is_none() {
            self.generate_offsets(entries, data_len, limit)?;
        }
        self.current = Some(index);
        Ok(())
    }

    /// The columns without which an entry cannot be divided up.
    fn needed_counters(&self) -> Vec<Pointer> {
        let mut needed = Vec::new();
        if let Frame::Varying { leaves, .. } = &self.layout.frame {
            for leaf in leaves.iter() {
                match leaf {
                    Extent::CountedBy { counter, .. } if !needed.contains(counter) => {
                        needed.push(*counter);
                    }
                    _ => {}
                }
            }
        } else if self.layout.steps.contains(&Step::FlaggedCounted) {
            needed.extend(self.layout.counter);
        }
        needed
    }

    fn generate_offsets(&mut self, entries: Range<u64>, data_len: usize, limit: u64) -> Result<()> {
        let (flag, counter) = match (&self.layout.frame, &*self.layout.steps, self.layout.counter) {
            (Frame::Bare, [Step::Rest], Some(counter)) => (0, counter),
            (Frame::Bare, [Step::FlaggedRest], Some(counter)) => (1, counter),
            (Frame::Bare, [Step::Rest, Step::FlaggedCounted], Some(counter)) => (1, counter),
            _ => return Err(Error::damaged("its entries have no offsets")),
        };
        let counts = self.read_counts(counter, entries.clone(), limit)?;
        let mut end = 0u64;
        self.generated.push(0);
        for entry in 0..(entries.end - entries.start) as usize {
            let own = match counts.offsets.get(entry..entry + 2) {
                Some(ends) => ends[0] as usize..ends[1] as usize,
                None => entry..entry + 1,
            };
            for &count in counts.values.get(own).ok_or_else(misfit)? {
                let len = u64::from(count).saturating_mul(self.layout.item as u64);
                end = end.saturating_add(len).saturating_add(flag);
            }
            self.generated.push(end as u32);
        }
        if end != data_len as u64 {
            return Err(Error::damaged("its length is not what its counter says"));
        }
        Ok(())
    }

    fn read_counts(&mut self, counter: Pointer, entries: Range<u64>, limit: u64) -> Result<Counts> {
        let unread = || Error::unsupported("the branch that counts its items is not read");
        let index = self.counters.iter().position(|(known, _)| *known == counter);
        let index = index.unwrap_or(self.counters.len());
        if index == self.counters.len() {
            let column = self.tree.column_at(counter).filter(|_| !self.is_counter);
            let decoder = Self::new(self.tree.clone(), column.ok_or_else(unread)?, true)?;
            self.counters.push((counter, decoder));
        }
        let decoder = &mut self.counters[index].1;
        let (shape, held) = (decoder.layout.shape(), decoder.branch.entries());
        if entries.start < held.start || entries.end > held.end {
            return Err(Error::unsupported("the branch that counts its items has fewer entries"));
        }
        let mut batch = Batch::new();
        batch.reset(shape.lists(), limit);
        decoder.decode(&Request { entries, with_values: true, limit }, &mut batch)?;
        let values = match shape.number {
            Number::I8 => counts::<i8>(&batch),
            Number::U8 | Number::Bool => counts::<u8>(&batch),
            Number::I16 => counts::<i16>(&batch),
            Number::U16 => counts::<u16>(&batch),
            Number::I32 | Number::U32 => counts::<i32>(&batch),
            Number::I64 | Number::U64 => counts::<i64>(&batch),
            Number::F32 | Number::F64 => return Err(unread()),
        };
        let offsets = if shape.lists() > 0 { batch.offsets(0).to_vec() } else { Vec::new() };
        Ok(Counts { counter, values, offsets })
    }

    /// Appends some of the entries of basket `index`, counted from its first.
    fn read(&mut self, index: usize, own: Range<u64>, how: &Request, to: &mut Batch) -> Result<()> {
        if self.current != Some(index) {
            self.load(index, how.limit)?;
        }
        let contents = match &self.branch.places[index] {
            Place::File { .. } => &self.contents,
            Place::Tree(contents) => contents,
        };
        let (data, own) = (contents.data(), own.start as usize..own.end as usize);
        self.runs.clear();
        let walk = Walk {
            layout: &self.layout,
            data,
            counts: &self.counts,
            with_values: how.with_values,
            batch: to,
            runs: &mut self.runs,
        };
        match self.layout.fixed() {
            Some((start, stride)) if stride.checked_mul(contents.entries()) == Some(data.len()) => {
                walk.fixed(own, start, stride)
            }
            _ => {
                let all =
                    if self.generated.is_empty() { &contents.offsets } else { &self.generated };
                walk.varying(own.start, all.get(own.start..=own.end).ok_or_else(misfit)?)
            }
        }
    }
}

impl Decoder for BranchDecoder {
    fn decode(&mut self, request: &Request, batch: &mut Batch) -> Result<()> {
        let Range { start, end } = request.entries;
        for index in self.branch.basket_of(start)..=self.branch.basket_of(end - 1) {
            let (first, next) = (self.branch.firsts[index], self.branch.firsts[index + 1]);
            let own = start.max(first) - first..end.min(next) - first;
            self.read(index, own, request, batch).map_err(|error| {
                error.within(format_args!("the basket of entries {first} to {}", next - 1))
            })?;
        }
        Ok(())
    }
}

/// ROOT writes no items for a negative count.
fn counts<T: bytemuck::Pod + TryInto<u32>>(batch: &Batch) -> Vec<u32> {
    batch.values::<T>().iter().map(|&count| count.try_into().unwrap_or(0)).collect()
}
