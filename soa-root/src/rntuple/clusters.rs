//! The clusters, and where their pages are.

use std::ops::Range;

use super::anchor::Blobs;
use super::frames::{Envelope, Frame, Kind};
use crate::error::{Error, Result};

/// For the lists of columns that have no pages, or share them.
const SPARE_BYTES: u64 = 256 << 20;

#[derive(Clone, Copy, Debug)]
pub(super) struct Location {
    /// The elements of its column that the cluster's earlier pages hold.
    pub(super) first: u64,
    pub(super) count: u32,
    pub(super) has_checksum: bool,
    pub(super) start: u64,
    /// Without the checksum.
    pub(super) stored_len: u64,
}

impl Location {
    /// The element after its last.
    pub(super) fn end(&self) -> u64 {
        self.first + u64::from(self.count)
    }
}

pub(super) struct Cluster {
    pub(super) entries: Range<u64>,
    /// The pages of each physical column, or `None` where another representation is used.
    /// Columns that were added later are missing from the end.
    columns: Vec<Option<Box<[Location]>>>,
}

impl Cluster {
    /// Which of a field's `columns` this cluster uses, with its pages.
    pub(super) fn pages(&self, columns: &[usize]) -> Option<(usize, &[Location])> {
        columns.iter().find_map(|&column| Some((column, self.columns.get(column)?.as_deref()?)))
    }
}

/// The clusters of the groups that `footer` lists. None is empty, and each starts where the last ends.
pub(super) fn read(footer: &mut Frame, blobs: &Blobs, header: &Envelope) -> Result<Vec<Cluster>> {
    let groups = footer.records(|group| {
        let (_first, span, count) = (group.u64()?, group.u64()?, group.u32()?);
        Ok((span, count, group.link()?))
    })?;
    let mut clusters = Vec::new();
    // A page takes 16 bytes to list, and far more to store. So only a bomb's lists outgrow their file.
    let mut budget = blobs.source.len().saturating_add(SPARE_BYTES);
    for (span, count, link) in groups {
        budget = budget.checked_sub(link.len.max(link.stored_len)).ok_or_else(|| {
            Error::unsupported("page lists that are far longer than their file are not read")
        })?;
        let page_list = Envelope::read(blobs, link, Kind::PageList)?;
        let frame = &mut page_list.payload();
        frame.check_belongs_to(header)?;
        let ranges = frame.records(read_entries)?;
        let entries: u128 = ranges.iter().map(|range| u128::from(range.end - range.start)).sum();
        let (listed, mut all) = frame.list()?;
        if ranges.len() != count as usize || listed != count || entries != span.into() {
            return Err(Error::damaged("a page list and the footer differ about the clusters"));
        }
        for entries in ranges {
            let (count, mut columns) = all.list()?;
            let columns = (0..count).map(|_| read_pages(&mut columns)).collect::<Result<_>>()?;
            clusters.push(Cluster { entries, columns });
        }
    }
    clusters.retain(|cluster| !cluster.entries.is_empty());
    clusters.sort_by_key(|cluster| cluster.entries.start);
    let ends = [0].into_iter().chain(clusters.iter().map(|cluster| cluster.entries.end));
    if ends.zip(&clusters).any(|(end, next)| next.entries.start != end) {
        return Err(Error::damaged("its clusters overlap or leave a gap"));
    }
    Ok(clusters)
}

fn read_entries(summary: &mut Frame) -> Result<Range<u64>> {
    let (first, word) = (summary.u64()?, summary.u64()?);
    let (count, flags) = (word & (u64::MAX >> 8), word >> 56);
    if flags & 1 != 0 {
        return Err(Error::unsupported("sharded clusters are not read"));
    }
    let end = first.checked_add(count).filter(|&end| end <= 1 << 63);
    Ok(first..end.ok_or_else(|| Error::damaged("a cluster has impossible entries"))?)
}

fn read_pages(columns: &mut Frame) -> Result<Option<Box<[Location]>>> {
    let (count, mut frame) = columns.list()?;
    let mut pages = Vec::new();
    for _ in 0..count {
        let count = frame.i32()?;
        let (start, stored_len) = frame.locator()?;
        let first = pages.last().map_or(0, Location::end);
        let (count, has_checksum) = (count.unsigned_abs(), count < 0);
        if count > 0 {
            pages.push(Location { first, count, has_checksum, start, stored_len });
        }
    }
    let is_suppressed = frame.i64()? < 0;
    Ok((!is_suppressed).then(|| pages.into()))
}
