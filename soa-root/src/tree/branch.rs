//! Where a branch's baskets are, and which entries each holds.

use std::ops::Range;

use super::basket::{Contents, Place};
use super::object::{Object, Objects};
use crate::dataset::Size;
use crate::error::{Error, Result};

pub(super) struct Branch {
    /// The baskets that have entries.
    pub(super) places: Vec<Place>,
    /// The first entry of each, and the end of the last. They rise.
    pub(super) firsts: Vec<u64>,
    /// The bytes of the baskets with keys of their own, after decompression and before.
    total_len: u64,
    stored_len: u64,
}

impl Branch {
    pub(super) fn read(objects: &Objects, branch: &Object) -> Result<Self> {
        if !branch.text("fFileName")?.is_empty() {
            return Err(Error::unsupported("baskets in another file are not read"));
        }
        let mut starts = branch.integers("fBasketSeek")?;
        let mut lens = branch.integers("fBasketBytes")?;
        let mut firsts = branch.integers("fBasketEntry")?;
        let written = usize::try_from(branch.count("fWriteBasket")?).unwrap_or(usize::MAX);
        if written > starts.len().min(lens.len()).min(firsts.len()) {
            return Err(Error::damaged("its list of baskets is too short"));
        }
        objects.record.spend(written * size_of::<Place>())?;
        let first = firsts.next().unwrap_or(0).max(0) as u64;
        let mut this = Self {
            places: Vec::with_capacity(written),
            firsts: vec![first],
            total_len: branch.count("fTotBytes")?,
            stored_len: branch.count("fZipBytes")?,
        };
        let end = first.saturating_add(branch.count("fEntries")?);
        let inside = objects.array(branch, "fBaskets")?;
        let inner = |index: usize| -> Result<Option<(Place, u64)>> {
            let Some(&Some(pointer)) = inside.get(index) else { return Ok(None) };
            let (_, bytes) = objects.record.follow(pointer)?;
            objects.record.spend(bytes.rest().len())?;
            let contents = Contents::inside_tree(bytes)?;
            Ok(contents.map(|(entries, contents)| (Place::Tree(contents.into()), entries)))
        };
        for index in 0..written {
            let (start, len) = (starts.next().unwrap_or(0), lens.next().unwrap_or(0));
            // Not every writer lists the end of the last basket.
            let next = firsts.next().filter(|&next| next > 0 || index + 1 < written);
            let next = next.map_or(end, |next| next.max(0) as u64);
            if next < this.end() {
                return Err(Error::damaged("its baskets are out of order"));
            } else if next == this.end() {
                continue;
            }
            // A tree that was filled in memory has all its baskets inside it.
            let place = match start {
                0 => inner(index)?.ok_or_else(|| Error::damaged("a basket is missing"))?.0,
                _ => Place::File { start: start as u64, len: len as u32 },
            };
            this.places.push(place);
            this.firsts.push(next);
        }
        if let Some((place, entries)) = inner(written)? {
            this.firsts.push(this.end().saturating_add(entries));
            this.places.push(place);
        }
        Ok(this)
    }

    fn end(&self) -> u64 {
        self.firsts[self.places.len()]
    }

    /// The entries that the baskets hold.
    pub(super) fn entries(&self) -> Range<u64> {
        self.firsts[0]..self.end()
    }

    /// The index of the basket that holds one of these.
    pub(super) fn basket_of(&self, entry: u64) -> usize {
        self.firsts.partition_point(|&first| first <= entry) - 1
    }

    /// Only a basket's own key has its uncompressed length, so this shares out the branch's total.
    pub(super) fn size(&self, entries: Range<u64>) -> Size {
        let share = |part: u64, whole: u64| {
            let share =
                (u128::from(self.total_len) * u128::from(part)).div_ceil(whole.max(1).into());
            share.min(self.total_len.into()) as u64
        };
        let in_file = self.places.iter().rposition(|place| matches!(place, Place::File { .. }));
        let entries_in_file = in_file.map_or(0, |last| self.firsts[last + 1] - self.firsts[0]);
        let mut size = Size::default();
        for index in self.basket_of(entries.start)..=self.basket_of(entries.end - 1) {
            let (total, held) = match &self.places[index] {
                Place::File { len, .. } => {
                    let total = share(self.firsts[index + 1] - self.firsts[index], entries_in_file);
                    (total, total.max(share((*len).into(), self.stored_len)))
                }
                Place::Tree(contents) => (contents.len(), contents.len()),
            };
            size = Size { total: size.total.saturating_add(total), held: size.held.max(held) };
        }
        size
    }
}
