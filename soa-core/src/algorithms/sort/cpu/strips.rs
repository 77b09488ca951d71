//! The rows of a table in any layout, or a copy of them, as a few strips.

use super::scratch::Scratch;
use super::strip::Strip;
use crate::Error;
use crate::table::Span;

/// Rows, or some of their leaves. Two that come from the same kind of table match strip by strip.
#[derive(Clone)]
pub(super) struct Strips {
    pub all: Vec<Strip>,
    /// For each leaf that they have: its strip, and its offset and size there.
    leaves: Vec<Option<(usize, usize, usize)>>,
    pub len: usize,
}

impl Strips {
    pub(super) fn of(rows: Span<'_>) -> Self {
        // The padding of a slice's structs need not be initialised, and a table's must stay so.
        Self::of_leaves(rows, |_| true, rows.mapping.capacity() > 0)
    }

    /// Those of two tables of one record and layout, of which only the first can be a slice.
    pub(super) fn of_both(from: Span<'_>, to: Span<'_>) -> [Self; 2] {
        // The groups and columns of a table without room overlap, so its strips would not match.
        let to = if to.len == 0 { Span { len: 0, ..from } } else { to };
        [from, to].map(|rows| Self::of_leaves(rows, |_| true, from.mapping.capacity() > 0))
    }

    /// The `chosen` leaves, and with `has_padding` all else that is in their structs.
    pub(super) fn of_leaves(
        rows: Span<'_>,
        chosen: impl Fn(usize) -> bool,
        has_padding: bool,
    ) -> Self {
        let (mapping, strides) = (rows.mapping, rows.mapping.strides());
        let is_single_block = mapping.properties().is_single_block;
        let mut order = Vec::from_iter((0..strides.len()).filter(|&leaf| chosen(leaf)));
        order.sort_unstable_by_key(|&leaf| strides[leaf].base);
        let (mut all, mut leaves) = (Vec::new(), vec![None; strides.len()]);
        let are_joined = |&a: &usize, &b: &usize| {
            let is_one_array = mapping.split_base(a).0 == mapping.split_base(b).0;
            let touch = strides[a].base + strides[a].size == strides[b].base;
            mapping.lanes() == 1 && is_one_array && (touch || has_padding)
        };
        let mut rest = &order[..];
        while let Some(mut joined) = rest.chunk_by(are_joined).next() {
            if let Some(four) = rest.first_chunk().filter(|_| is_single_block)
                && let [a, b, c, d] = four.map(|leaf: usize| strides[leaf])
                && [a, b, c, d].iter().all(|column| column.size == 4)
                && let step = b.base - a.base
                && (c.base, d.base) == (b.base + step, c.base + step)
            {
                (0..4).for_each(|nth| leaves[four[nth]] = Some((all.len(), 4 * nth, 4)));
                let first = Strip::dense(rows.memory.wrapping_add(a.base), 4);
                all.push(Strip { size: 16, columns: Some(step), ..first }.skip(rows.first));
                rest = &rest[4..];
                continue;
            }
            (joined, rest) = rest.split_at(joined.len());
            let (first, last) = (strides[joined[0]], strides[joined[joined.len() - 1]]);
            let (base, size) = match has_padding && mapping.lanes() == 1 {
                true if mapping.properties().rows_are_structs => (0, first.block),
                true => (first.base, first.block),
                false => (first.base, last.base + last.size - first.base),
            };
            for &leaf in joined {
                leaves[leaf] = Some((all.len(), strides[leaf].base - base, strides[leaf].size));
            }
            let column = Strip::dense(rows.memory.wrapping_add(base), size);
            let blocks = Strip { block: first.block, lanes: mapping.lanes(), ..column };
            all.push(if is_single_block { column } else { blocks }.skip(rows.first));
        }
        Self { all, leaves, len: rows.len }
    }

    /// So many numbers from `start` on.
    pub(super) fn of_numbers<T>(start: *mut T, len: usize) -> Self {
        Self { all: vec![Strip::dense(start.cast(), size_of::<T>())], leaves: Vec::new(), len }
    }

    /// Room for as many rows, with each strip dense. It lasts as long as the scratch memory.
    pub(super) fn room(&self) -> Result<(Self, Scratch<u8>), Error> {
        // An odd number of cache lines starts neighbours in different cache sets.
        let bytes = |strip: &Strip| ((self.len * strip.size).div_ceil(64) | 1) * 64;
        let scratch = Scratch::<u8>::new(self.all.iter().map(bytes).sum())?;
        let (mut room, mut start) = (self.clone(), scratch.start());
        for strip in &mut room.all {
            *strip = Strip::dense(start, strip.size);
            start = start.wrapping_add(bytes(strip));
        }
        Ok((room, scratch))
    }

    /// The `len` rows from `first` on.
    pub(super) fn part(&self, first: usize, len: usize) -> Self {
        debug_assert!(first + len <= self.len);
        let all = self.all.iter().map(|strip| strip.skip(first)).collect();
        Self { all, leaves: self.leaves.clone(), len }
    }

    pub(super) fn leaf(&self, leaf: usize) -> Strip {
        let (strip, offset, size) = self.leaves[leaf].expect("the leaves of a key are chosen");
        self.all[strip].within(offset, size)
    }

    pub(super) fn row_bytes(&self) -> usize {
        self.all.iter().map(|strip| strip.size).sum()
    }

    /// Each strip with its match. If `to` has fewer, they match the last.
    pub(super) fn with(&self, to: &Self) -> impl Iterator<Item = (Strip, Strip)> {
        self.all[self.all.len() - to.all.len()..].iter().copied().zip(to.all.iter().copied())
    }

    /// # Safety
    ///
    /// As for [`Strip::copy`].
    pub(super) unsafe fn copy(&self, to: &Self) {
        // SAFETY: the caller's promise.
        self.with(to).for_each(|(from, to)| unsafe { from.copy(to, self.len) });
    }
}
