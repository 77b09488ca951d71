//! Reads a range of one field's elements in one cluster, page by page.

use std::mem::replace;
use std::ops::Range;

use super::clusters::Location;
use super::decode::decode;
use super::encoding::Encoding;
use super::pages::{Ends, PageId, Pages, falling};
use crate::batch::Batch;
use crate::column::Number;
use crate::error::{Error, Result};

/// What a field has in one cluster: first the zeros from before it was added, then its pages.
pub(super) struct Elements<'a> {
    pub(super) zeros: u64,
    /// With the zeros.
    pub(super) len: u64,
    pub(super) pages: Option<(Encoding, &'a [Location])>,
}

impl Elements<'_> {
    /// How many of `range` are among the zeros.
    fn zeros_in(&self, range: &Range<u64>) -> u64 {
        range.end.min(self.zeros).saturating_sub(range.start)
    }

    /// The pages that hold the rest, each with its part.
    fn parts(
        &self,
        range: &Range<u64>,
    ) -> impl Iterator<Item = (Encoding, &Location, Range<usize>)> {
        let range = range.start.saturating_sub(self.zeros)..range.end.saturating_sub(self.zeros);
        self.pages.into_iter().flat_map(move |(encoding, pages)| {
            let range = range.clone();
            let first = pages.partition_point(|page| page.end() <= range.start);
            pages[first..].iter().map_while(move |page| {
                let part = overlap(&range, &(page.first..page.end()))?;
                Some((encoding, page, part.start as usize..part.end as usize))
            })
        })
    }
}

/// The last page of one step, of numbers or of offsets.
#[derive(Default)]
pub(super) struct Held {
    id: Option<PageId>,
    bytes: Vec<u8>,
    ends: Ends,
}

/// Some elements of one field in one cluster. There is at least one, and all exist.
///
/// The batch grows only by what a page has really decompressed to.
pub(super) struct Read<'a> {
    pub(super) pages: &'a Pages,
    pub(super) elements: Elements<'a>,
    pub(super) range: Range<u64>,
    pub(super) limit: u64,
}

impl Read<'_> {
    pub(super) fn numbers(&self, held: &mut Held, number: Number, batch: &mut Batch) -> Result<()> {
        self.zeros(number, batch)?;
        for (encoding, page, part) in self.elements.parts(&self.range) {
            let mut append = |bytes: &[u8]| {
                let out = batch.grow_values(part.len() as u64 * number.size() as u64)?;
                decode(encoding, bytes, part.start, number, out)
            };
            let id = Some(PageId::new(page, encoding));
            if held.id == id {
                append(&held.bytes)?;
            } else if part.len() == page.count as usize {
                self.pages.lend(page, encoding, self.limit, append)?;
            } else {
                held.id = None;
                self.pages.read(page, encoding, self.limit, &mut held.bytes)?;
                held.id = id;
                append(&held.bytes)?;
            }
        }
        Ok(())
    }

    fn zeros(&self, number: Number, batch: &mut Batch) -> Result<()> {
        let len = self.elements.zeros_in(&self.range).saturating_mul(number.size() as u64);
        batch.grow_values(len).map(|values| values.fill(0))
    }

    /// Appends the offsets of level `list`, and gives the range of those lists' items.
    pub(super) fn offsets(
        &self,
        held: &mut Held,
        list: usize,
        batch: &mut Batch,
    ) -> Result<Range<u64>> {
        let zeros = self.elements.zeros_in(&self.range);
        let offsets = batch.grow_offsets(list, zeros)?;
        offsets.resize(offsets.len() + zeros as usize, offsets[offsets.len() - 1]);
        self.each_run(held, |start, ends| {
            let offsets = batch.grow_offsets(list, ends.len() as u64)?;
            let base = offsets[offsets.len() - 1];
            base.checked_add(ends[ends.len() - 1] - start).ok_or_else(too_many)?;
            let shift = base.wrapping_sub(start);
            offsets.extend(ends.iter().map(|end| end.wrapping_add(shift)));
            Ok(())
        })
    }

    pub(super) fn lengths(&self, held: &mut Held, number: Number, batch: &mut Batch) -> Result<()> {
        self.zeros(number, batch)?;
        let items = self.each_run(held, |start, ends| {
            let out = batch.grow_values(ends.len() as u64 * number.size() as u64)?;
            let lengths = ends.iter().scan(start, |last, &end| Some(end - replace(last, end)));
            if number == Number::U64 {
                let pairs = out.as_chunks_mut().0.iter_mut().zip(lengths);
                pairs.for_each(|(out, length)| *out = length.to_ne_bytes());
                return Ok(());
            }
            out.as_chunks_mut().0.iter_mut().zip(lengths).try_for_each(|(out, length)| {
                let misfit = |_| Error::damaged(format!("{length} does not fit the field's type"));
                *out = u32::try_from(length).map_err(misfit)?.to_ne_bytes();
                Ok(())
            })
        });
        items.map(drop)
    }

    /// Calls `visit` for each page, with the start of its first list in the range and the ends of
    /// them all. Gives the range of their items.
    fn each_run(
        &self,
        held: &mut Held,
        mut visit: impl FnMut(u64, &[u64]) -> Result<()>,
    ) -> Result<Range<u64>> {
        let mut items = 0..0;
        // A list starts where the one before it ends.
        let before = self.range.start.saturating_sub(1)..self.range.start;
        for (encoding, page, part) in self.elements.parts(&before) {
            let start = self.ends(held, encoding, page)?[part.start];
            items = start..start;
        }
        for (encoding, page, part) in self.elements.parts(&self.range) {
            let ends = &self.ends(held, encoding, page)?[part];
            if ends[0] < items.end {
                return Err(falling());
            }
            visit(items.end, ends)?;
            items.end = ends[ends.len() - 1];
        }
        Ok(items)
    }

    fn ends<'h>(
        &self,
        held: &'h mut Held,
        encoding: Encoding,
        page: &Location,
    ) -> Result<&'h [u64]> {
        let id = Some(PageId::new(page, encoding));
        if held.id != id {
            (held.ends, held.id) = (self.pages.ends(page, encoding, self.limit)?, id);
        }
        Ok(&held.ends)
    }
}

/// The part of `range` that is within `outer`, counted from the start of that.
pub(super) fn overlap(range: &Range<u64>, outer: &Range<u64>) -> Option<Range<u64>> {
    let (start, end) = (range.start.max(outer.start), range.end.min(outer.end));
    (start < end).then(|| start - outer.start..end - outer.start)
}

pub(super) fn too_many() -> Error {
    Error::damaged("its lists have more items than the file holds")
}
