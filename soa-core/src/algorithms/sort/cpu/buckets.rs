//! Dividing the keys of a large table into ranges that have about equally many rows.
//!
//! The highest bits of a key would not do: most floats share a few exponents. So the keys are cut
//! into many equal cells, and a sample of the rows says how many cells go to each bucket.

use super::numbers::{self, Bounds, Packing, Piece, TILE};
use super::strips::Strips;
use super::tasks::{self, Chunks};
use super::wide::wide;
use crate::algorithms::sort::key::{Key, bits_of, ones};
use crate::scalar::isa::Isa;

const SAMPLES_FOR_EACH: usize = 16;
const CELLS_FOR_EACH: usize = 64;

/// The bucket of each number. No number of a bucket is greater than one of a later bucket, or the same.
#[derive(Default)]
pub(super) struct Ranges {
    /// The first and the last cell also take all numbers beyond these two.
    least: u32,
    greatest: u32,
    cell_bits: u32,
    of_cell: Vec<u16>,
}

impl Ranges {
    /// From 1 to 1,024 buckets, for `rows` of which each has a `number`.
    pub(super) fn new(rows: usize, count: usize, number: impl Fn(usize) -> u32) -> Self {
        let mut sample = Vec::from_iter((0..count * SAMPLES_FOR_EACH).map(|index| {
            // Multiples of the golden ratio spread evenly, and follow no period of the rows.
            let fraction = (index as u32).wrapping_mul(0x9e37_79b9);
            number(((u64::from(fraction) * rows as u64) >> 32) as usize)
        }));
        sample.sort_unstable();
        // A few keys far from all others would leave those in one cell.
        let outer = SAMPLES_FOR_EACH / 2 - 1;
        let (least, greatest) = (sample[outer], sample[sample.len() - 1 - outer]);
        let cell_bits = bits_of(u64::from(greatest - least) / (count * CELLS_FOR_EACH) as u64);
        let mut below = 0;
        let of_cell = Vec::from_iter((0..=(greatest - least) >> cell_bits).map(|cell| {
            while sample[below] < least + (cell << cell_bits) {
                below += 1;
            }
            (below / SAMPLES_FOR_EACH) as u16
        }));
        Self { least, greatest, cell_bits, of_cell }
    }

    /// Replaces each of the `numbers` by its bucket.
    pub(super) fn classify(&self, isa: Isa, numbers: &mut [u32]) {
        let Self { least, greatest, cell_bits, ref of_cell } = *self;
        wide(
            isa,
            #[inline(always)]
            || {
                for number in &mut *numbers {
                    *number = ((*number).max(least).min(greatest) - least) >> cell_bits;
                }
            },
        );
        numbers.iter_mut().for_each(|number| *number = of_cell[*number as usize].into());
    }
}

/// The [`Ranges`] of the keys of some rows.
pub(super) struct Buckets<'a> {
    isa: Isa,
    key: &'a Key,
    rows: &'a Strips,
    /// Those of the highest 32 bits of the packed key.
    pieces: Vec<Piece>,
    ranges: Ranges,
}

impl<'a> Buckets<'a> {
    /// # Safety
    ///
    /// Nothing writes to the rows as long as the result is used. There are some, and `count` is from
    /// 1 to 1,024.
    pub(super) unsafe fn new(isa: Isa, key: &'a Key, rows: &'a Strips, count: usize) -> Self {
        let packing = match &key.parts[..] {
            // One part leaves no gaps between the bits that differ, so the sample tells enough.
            [part] => Packing(vec![Bounds { least: 0, greatest: ones(part.bits) }]),
            // SAFETY: the caller's promise.
            _ => unsafe { measure(isa, key, rows) },
        };
        let pieces = packing.pieces(packing.bits().saturating_sub(32)..packing.bits()).collect();
        let buckets = Self { isa, key, rows, pieces, ranges: Ranges::default() };
        let ranges = Ranges::new(rows.len, count, |row| {
            let mut highest = [0];
            buckets.read_highest(row, &mut highest);
            highest[0]
        });
        Self { ranges, ..buckets }
    }

    /// Fills `buckets` with those of the rows from `first` on, which are at most a tile.
    pub(super) fn classify(&self, first: usize, buckets: &mut [u32]) {
        self.read_highest(first, buckets);
        self.ranges.classify(self.isa, buckets);
    }

    /// Fills `highest` with the highest bits of the keys from row `first` on.
    fn read_highest(&self, first: usize, highest: &mut [u32]) {
        assert!(first + highest.len() <= self.rows.len);
        // SAFETY: checked above, and the promise made to `new`.
        let read =
            |part, to: &mut _| unsafe { numbers::read(self.isa, part, self.rows, first, to) };
        if let [part] = &self.key.parts[..] {
            read(part, highest);
            return;
        }
        let numbers = &mut [0; TILE][..highest.len()];
        highest.fill(0);
        for &piece in &self.pieces {
            read(&self.key.parts[piece.part], numbers);
            highest.iter_mut().zip(&*numbers).for_each(|(bits, &n)| *bits |= piece.of(n));
        }
    }
}

/// The bounds of each part of the key.
///
/// # Safety
///
/// Nothing writes to the rows.
pub(super) unsafe fn measure(isa: Isa, key: &Key, rows: &Strips) -> Packing {
    let (chunks, none) = (Chunks::new(rows.len, 0), vec![Bounds::NONE; key.parts.len()]);
    let found = tasks::map(chunks.count, &|chunk| {
        let (own, mut all, mut numbers) = (chunks.rows(chunk), none.clone(), [0; TILE]);
        for first in own.clone().step_by(TILE) {
            let numbers = &mut numbers[..TILE.min(own.end - first)];
            for (part, bounds) in key.parts.iter().zip(&mut all) {
                // SAFETY: the caller's promise.
                *bounds = bounds.join(unsafe { numbers::bounds(isa, part, rows, first, numbers) });
            }
        }
        all
    });
    let of_part = |part| found.iter().fold(Bounds::NONE, |all, own| all.join(own[part]));
    Packing((0..key.parts.len()).map(of_part).collect())
}
