//! Takes a column's lists and numbers out of the entries of one basket.

use std::ops::Range;

use super::encoding::Encoding;
use super::layout::{Extent, Frame, Layout, Step};
use super::record::{IS_REFERENCED, Pointer, byte_counted};
use crate::batch::Batch;
use crate::bytes::Bytes;
use crate::error::{Error, Result};

/// How many runs of numbers are gathered before they are decoded, while they are in the cache.
const RUNS: usize = 512;

/// What another column counts in each entry of a basket.
pub(super) struct Counts {
    pub(super) counter: Pointer,
    pub(super) values: Vec<u32>,
    /// Where each entry's values start, if an entry has a list of them.
    pub(super) offsets: Vec<u64>,
}

/// One pass over some entries of a basket.
pub(super) struct Walk<'a> {
    pub(super) layout: &'a Layout,
    pub(super) data: &'a [u8],
    pub(super) counts: &'a [Counts],
    pub(super) with_values: bool,
    pub(super) batch: &'a mut Batch,
    /// The stretches of `data` with numbers that are yet to be decoded.
    pub(super) runs: &'a mut Vec<Range<usize>>,
}

impl<'a> Walk<'a> {
    /// Reads `entries`, which have `stride` bytes each, with the column's at `start`.
    pub(super) fn fixed(
        mut self,
        entries: Range<usize>,
        start: usize,
        stride: usize,
    ) -> Result<()> {
        if stride == self.layout.item {
            self.push(entries.start * stride..entries.end * stride)?;
        } else {
            for first in entries.map(|entry| entry * stride + start) {
                self.push(first..first + self.layout.item)?;
            }
        }
        self.flush()
    }

    /// Reads the entries between `offsets`, from the basket's entry `first` on.
    pub(super) fn varying(mut self, first: usize, offsets: &[u32]) -> Result<()> {
        let is_simple = self.layout.encoding != Encoding::ObjectBits;
        match (&self.layout.frame, &*self.layout.steps) {
            (Frame::Bare, [Step::Rest]) if is_simple => self.counted_arrays(offsets)?,
            (Frame::Versioned, [Step::Prefixed]) => self.vectors(offsets)?,
            _ => {
                let mut starts = Vec::new();
                for (index, ends) in offsets.windows(2).enumerate() {
                    let mut bytes = Bytes::new(&self.data[..ends[1] as usize]);
                    bytes.take(ends[0] as usize)?;
                    self.entry(first + index, bytes, &mut starts)?;
                }
            }
        }
        self.flush()
    }

    /// The numbers of `x[n]` lie side by side, so they are one run.
    fn counted_arrays(&mut self, offsets: &[u32]) -> Result<()> {
        let (first, ends) = (offsets[0], &offsets[1..]);
        let item = u32::try_from(self.layout.item).map_err(|_| misfit())?;
        let out = self.batch.grow_offsets(0, ends.len() as u64)?;
        let (before, mut remainders) = (out[out.len() - 1], 0);
        if item.is_power_of_two() {
            let shift = item.trailing_zeros();
            remainders = offsets.iter().fold(0, |all, offset| all | offset) & (item - 1);
            out.extend(ends.iter().map(|end| before + u64::from((end - first) >> shift)));
        } else {
            out.extend(ends.iter().map(|end| {
                remainders |= (end - first) % item;
                before + u64::from((end - first) / item)
            }));
        }
        if remainders != 0 {
            return Err(misfit());
        }
        self.push(first as usize..offsets[ends.len()] as usize)
    }

    /// Each `std::vector` has a byte count, a version and a length before its numbers.
    fn vectors(&mut self, offsets: &[u32]) -> Result<()> {
        for first in (0..offsets.len() - 1).step_by(RUNS) {
            let offsets = &offsets[first..offsets.len().min(first + RUNS + 1)];
            let out = self.batch.grow_offsets(0, offsets.len() as u64 - 1)?;
            let mut total = out[out.len() - 1];
            for ends in offsets.windows(2) {
                let (start, end) = (ends[0] as usize, ends[1] as usize);
                let entry = self.data[start..end].split_first_chunk();
                let (&[a, b, c, d, _, _, e, f, g, h], numbers) = entry.ok_or_else(misfit)?;
                let len = u64::from(u32::from_be_bytes([e, f, g, h]));
                if u32::from_be_bytes([a ^ 0x40, b, c, d]) as usize != end - start - 4
                    || len * self.layout.item as u64 != numbers.len() as u64
                {
                    return Err(misfit());
                }
                total += len;
                out.push(total);
                self.runs.push(end - numbers.len()..end);
            }
            self.flush()?;
        }
        Ok(())
    }

    fn entry(&mut self, entry: usize, mut bytes: Bytes<'a>, starts: &mut Vec<usize>) -> Result<()> {
        let layout = self.layout;
        let mut own = match &layout.frame {
            // A member of an empty collection may have nothing at all.
            Frame::Versioned if !bytes.rest().is_empty() => {
                let mut own = byte_counted(&mut bytes)?.ok_or_else(misfit)?;
                let _version = own.u16()?;
                own
            }
            Frame::Bare | Frame::Versioned => bytes.split(bytes.rest().len())?,
            Frame::Fixed { .. } => return Err(misfit()),
            Frame::Varying { leaves, index } => {
                self.find_leaf(entry, &mut bytes, leaves, *index, starts)?
            }
        };
        let mut counts: &[u32] = match self.counts {
            [counts] if layout.steps.contains(&Step::FlaggedCounted) => {
                let ends = counts.offsets.get(entry..entry + 2).ok_or_else(misfit)?;
                counts.values.get(ends[0] as usize..ends[1] as usize).ok_or_else(misfit)?
            }
            _ => &[],
        };
        self.level(&layout.steps, 0, &mut own, &mut counts)?;
        let is_used_up = own.rest().is_empty() && bytes.rest().is_empty() && counts.is_empty();
        if is_used_up { Ok(()) } else { Err(misfit()) }
    }

    /// Passes over all `leaves` of an entry, and gives the bytes of the one at `index`.
    fn find_leaf(
        &self,
        entry: usize,
        bytes: &mut Bytes<'a>,
        leaves: &[Extent],
        index: usize,
        starts: &mut Vec<usize>,
    ) -> Result<Bytes<'a>> {
        starts.clear();
        let mut own = None;
        for extent in leaves {
            starts.push(bytes.position());
            let len = match *extent {
                Extent::Fixed(len) => len,
                Extent::CountedWithin { item, leaf, encoding } => {
                    let count = encoding.integer(&self.data[starts[leaf]..][..encoding.size()]);
                    item.saturating_mul(usize::try_from(count).unwrap_or(0))
                }
                Extent::CountedBy { item, counter } => {
                    let counts = self.counts.iter().find(|counts| counts.counter == counter);
                    let count = counts.and_then(|counts| counts.values.get(entry));
                    item.saturating_mul(*count.ok_or_else(misfit)? as usize)
                }
                // ROOT writes no length for an empty string.
                Extent::String if bytes.rest().len() == fixed_len(&leaves[starts.len()..]) => 0,
                Extent::String => bytes.string_len()?,
            };
            let leaf = bytes.split(len)?;
            if starts.len() == index + 1 {
                own = Some(leaf);
            }
        }
        own.ok_or_else(misfit)
    }

    /// Reads one item of the level outside `steps`. `list` is the number of lists around it.
    fn level(
        &mut self,
        steps: &[Step],
        list: usize,
        bytes: &mut Bytes,
        counts: &mut &[u32],
    ) -> Result<()> {
        let Some((&step, inner)) = steps.split_first() else {
            return self.items(1, bytes);
        };
        let len = match step {
            Step::Array(len) => {
                return (0..len).try_for_each(|_| self.level(inner, list, bytes, counts));
            }
            Step::Rest => None,
            Step::FlaggedRest => (bytes.u8()? == 0).then_some(0),
            Step::FlaggedCounted => {
                let count = *counts.split_off_first().ok_or_else(misfit)?;
                Some(if bytes.u8()? == 0 { 0 } else { count as usize })
            }
            Step::Prefixed => Some(bytes.u32()? as usize),
        };
        let mut done = 0;
        if inner.is_empty() && self.layout.encoding != Encoding::ObjectBits {
            done = len.unwrap_or(bytes.rest().len() / self.layout.item);
            self.items(done, bytes)?;
        } else {
            // Each item takes at least a byte, so a false length soon fails.
            while len.map_or(!bytes.rest().is_empty(), |len| done < len) {
                self.level(inner, list + 1, bytes, counts)?;
                done += 1;
            }
        }
        let out = self.batch.grow_offsets(list, 1)?;
        out.push(out[out.len() - 1] + done as u64);
        Ok(())
    }

    fn items(&mut self, len: usize, bytes: &mut Bytes) -> Result<()> {
        let start = bytes.position();
        let stored = bytes.take(len.saturating_mul(self.layout.item)).map_err(|_| misfit())?;
        let encoding = self.layout.encoding;
        if encoding == Encoding::ObjectBits && encoding.integer(stored) as u32 & IS_REFERENCED != 0
        {
            bytes.u16()?;
        }
        self.push(start..start + stored.len())
    }

    fn push(&mut self, run: Range<usize>) -> Result<()> {
        self.runs.push(run);
        if self.runs.len() < RUNS { Ok(()) } else { self.flush() }
    }

    fn flush(&mut self) -> Result<()> {
        if self.with_values {
            let encoding = self.layout.encoding;
            let len = self.runs.iter().map(Range::len).sum::<usize>() / encoding.size();
            let out = self.batch.grow_values(len as u64 * encoding.number().size() as u64)?;
            encoding.decode(self.data, self.runs, out);
        }
        self.runs.clear();
        Ok(())
    }
}

/// The bytes that `leaves` have in every entry.
fn fixed_len(leaves: &[Extent]) -> usize {
    let len = |leaf: &Extent| if let Extent::Fixed(len) = *leaf { len } else { 0 };
    leaves.iter().map(len).fold(0, usize::saturating_add)
}

#[cold]
pub(super) fn misfit() -> Error {
    Error::damaged("the length of an entry does not fit its type")
}
