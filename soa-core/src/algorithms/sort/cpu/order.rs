//! The order of rows that fit the cache. Only their indices move.
//!
//! Two passes of a radix sort order the rows by the highest bits of their keys, several more than
//! their number has. That leaves few ties, which are then sorted by the next bits. Where the keys
//! crowd together, as floats do, there is a third pass.

use std::ops::Range;

use super::digits::{Counts, Digits, MOST_DIGITS};
use super::numbers::{self, Bounds, Packing, TILE};
use super::scratch::Scratch;
use super::strips::Strips;
use super::wide::wide;
use crate::Error;
use crate::algorithms::sort::key::{Key, bits_of};
use crate::scalar::isa::Isa;

/// Up to so many rows are sorted by comparing them.
const FEW: usize = 40;

/// The indices of `rows`, of which each of the `lists` is sorted. They cover the rows.
///
/// # Safety
///
/// Nothing writes to the rows, which are from 1 to `u32::MAX`.
pub(super) unsafe fn order(
    isa: Isa,
    key: &Key,
    rows: &Strips,
    lists: &mut dyn Iterator<Item = Range<usize>>,
) -> Result<Scratch<u32>, Error> {
    let (len, parts) = (rows.len, key.parts.len());
    let mut memory = Scratch::<u32>::new((2 + parts.max(1)) * len + 4 * MOST_DIGITS)?;
    let (indices, rest) = memory.split_at_mut(len);
    let (rest, counts) = rest.split_at_mut(rest.len() - 4 * MOST_DIGITS);
    let (spare, columns) = rest.split_at_mut(len);
    let mut packing = Packing(vec![Bounds::NONE; parts]);
    for first in (0..len).step_by(TILE) {
        for (index, (part, bounds)) in key.parts.iter().zip(&mut packing.0).enumerate() {
            let numbers = &mut columns[index * len + first..][..TILE.min(len - first)];
            // SAFETY: the caller's promise.
            *bounds = bounds.join(unsafe { numbers::read(isa, part, rows, first, numbers) });
        }
    }
    let bits = window(packing.bits());
    // A key of one part is its own window.
    let mut packed = (parts > 1).then(|| Scratch::new(len)).transpose()?;
    let (windows, columns): (&mut [u32], &[u32]) = match &mut packed {
        None => {
            let least = packing.0.first().map_or(0, |bounds| bounds.least);
            columns.iter_mut().for_each(|number| *number = number.wrapping_sub(least));
            (columns, &[])
        }
        Some(windows) => {
            windows.fill(0);
            for piece in packing.pieces(bits.clone()) {
                let numbers = &columns[piece.part * len..];
                windows.iter_mut().zip(numbers).for_each(|(window, &n)| *window |= piece.of(n));
            }
            (windows, columns)
        }
    };
    let counts =
        counts.as_chunks_mut().0.as_chunks_mut().0.first_chunk_mut().expect("there is room");
    let mut sorter = Sorter { isa, packing, columns, windows, spare, counts };
    for list in lists {
        let indices = &mut indices[list.clone()];
        sorter.sort_list(list, indices, bits.len() as u32);
        sorter.sort_by_later_windows(indices, bits.start);
    }
    memory.truncate(len);
    Ok(memory)
}

/// Up to 32 bits of a packed key, below `end`.
fn window(end: u32) -> Range<u32> {
    end.saturating_sub(u32::BITS)..end
}

struct Sorter<'a> {
    isa: Isa,
    packing: Packing,
    /// For each part of the key, a number for each row.
    columns: &'a [u32],
    /// For each row, the bits of its key that it is being sorted by.
    windows: &'a mut [u32],
    spare: &'a mut [u32],
    counts: &'a mut [[Counts; 2]; 2],
}

impl Sorter<'_> {
    /// Fills `indices` with `rows`, sorted by their windows of so many `bits`.
    fn sort_list(&mut self, rows: Range<usize>, indices: &mut [u32], bits: u32) {
        let (windows, all) = (&self.windows[rows.clone()], rows.start as u32..rows.end as u32);
        if bits == 0 || rows.len() <= FEW || windows.is_sorted() {
            indices.iter_mut().zip(all).for_each(|(index, row)| *index = row);
            return if bits > 0 && rows.len() <= FEW {
                self.sort_few(indices)
            };
        }
        let digits = Digits::new(bits, rows.len(), self.windows.len());
        let (spare, [counts, next_counts]) = (&mut self.spare[..rows.len()], &mut *self.counts);
        let rest = wide(
            self.isa,
            #[inline(always)]
            // SAFETY: each pass has the rows that were counted, and all slices are as long as those.
            || unsafe {
                // Until the last pass, the place of the indices is free.
                let pairs: &mut [[u16; 2]] = bytemuck::cast_slice_mut(indices);
                pairs.iter_mut().zip(windows).for_each(|(pair, &window)| *pair = digits.of(window));
                let pair = |nth: usize| *pairs.get_unchecked(nth);
                let (index, ties) =
                    (|nth| all.start + nth as u32, digits.count(rows.len(), pair, counts));
                let mut rest = digits.rest;
                if rest > 0 && ties > rows.len() as u64 / 8 {
                    let next = digits.next();
                    let next_pair = |nth: usize| next.of(*windows.get_unchecked(nth));
                    next.count(rows.len(), next_pair, next_counts);
                    next.first_pass(
                        |nth| (next_pair(nth), index(nth)),
                        indices,
                        &mut next_counts[0],
                    );
                    let row =
                        |nth: usize| (digits.of(self.windows[indices[nth] as usize]), indices[nth]);
                    digits.first_pass(row, spare, &mut counts[0]);
                    rest = next.rest;
                } else {
                    digits.first_pass(|nth| (pair(nth), index(nth)), spare, &mut counts[0]);
                }
                match digits.high_bits {
                    0 => indices.copy_from_slice(spare),
                    _ => digits.second_pass(spare, indices, &mut counts[1]),
                }
                rest
            },
        );
        self.sort_ties(indices, rest);
    }

    /// Sorts rows by their windows. Those that tie are in order.
    fn sort(&mut self, indices: &mut [u32]) {
        if indices.len() <= FEW {
            return self.sort_few(indices);
        }
        let (len, window) = (indices.len(), |nth: usize| self.windows[indices[nth] as usize]);
        let differing = (0..len).fold(0, |all, nth| all | (window(nth) ^ window(0)));
        if differing != 0 {
            let digits = Digits::new(bits_of(differing.into()), len, self.windows.len());
            let (spare, counts) = (&mut self.spare[..len], &mut self.counts[0]);
            // SAFETY: each pass has the rows that were counted, and all slices are as long as those.
            unsafe {
                digits.count(len, |nth| digits.of(window(nth)), counts);
                digits.first_pass(
                    |nth| (digits.of(window(nth)), indices[nth]),
                    spare,
                    &mut counts[0],
                );
                digits.second_pass(spare, indices, &mut counts[1]);
            }
            self.sort_ties(indices, digits.rest);
        }
    }

    fn sort_few(&self, indices: &mut [u32]) {
        let mut entries = [0; FEW];
        let entries = &mut entries[..indices.len()];
        for (entry, &index) in entries.iter_mut().zip(&*indices) {
            *entry = u64::from(self.windows[index as usize]) << 32 | u64::from(index);
        }
        entries.sort_unstable();
        indices.iter_mut().zip(entries).for_each(|(index, entry)| *index = *entry as u32);
    }

    /// Finishes rows that are sorted by all but the lowest `bits` of their windows.
    fn sort_ties(&mut self, mut indices: &mut [u32], bits: u32) {
        if bits == 0 {
            return;
        }
        while let Some(fall) = self.first_fall(indices) {
            let window = |index: &u32| self.windows[*index as usize];
            let is_tie = |index: &&u32| (window(index) ^ window(&indices[fall])) >> bits == 0;
            let start = fall - indices[..fall].iter().rev().take_while(is_tie).count();
            let end = fall + indices[fall..].iter().take_while(is_tie).count();
            match &mut indices[start..end] {
                [a, b] => std::mem::swap(a, b),
                ties => self.sort(ties),
            }
            indices = &mut indices[end..];
        }
    }

    /// The first row whose window is less than that of the one before.
    fn first_fall(&self, indices: &[u32]) -> Option<usize> {
        let mut last = 0;
        let mut falls = |&index: &u32| {
            // SAFETY: indices only ever move, and each row has a window.
            let window = unsafe { *self.windows.get_unchecked(index as usize) };
            std::mem::replace(&mut last, window) > window
        };
        let (eights, rest) = indices.as_chunks::<8>();
        for (first, eight) in (0..).step_by(8).zip(eights) {
            if let Some(nth) = eight.iter().position(&mut falls) {
                return Some(first + nth);
            }
        }
        rest.iter().position(falls).map(|nth| 8 * eights.len() + nth)
    }

    /// Finishes rows that are sorted by their windows, below which the key has so many `bits`.
    fn sort_by_later_windows(&mut self, mut indices: &mut [u32], mut bits: u32) {
        let len = self.windows.len();
        while bits > 0 && indices.len() > 1 {
            let own = self.windows[indices[0] as usize];
            let tied = indices.iter().take_while(|&&i| self.windows[i as usize] == own).count();
            let (ties, later) = indices.split_at_mut(tied);
            if tied > 1 {
                ties.iter().for_each(|&index| self.windows[index as usize] = 0);
                for piece in self.packing.pieces(window(bits)) {
                    for index in ties.iter().map(|&index| index as usize) {
                        self.windows[index] |= piece.of(self.columns[piece.part * len + index]);
                    }
                }
                self.sort(ties);
                if later.is_empty() {
                    (indices, bits) = (ties, window(bits).start);
                    continue;
                }
                self.sort_by_later_windows(ties, window(bits).start);
            }
            indices = later;
        }
    }
}
