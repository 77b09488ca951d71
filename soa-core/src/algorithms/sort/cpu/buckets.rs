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

/// No row of a bucket has a greater key than a row of a later one, or the same.
pub(super) struct Buckets<'a> {
    isa: Isa,
    key: &'a Key,
    rows: &'a Strips,
    /// Those of the highest 32 bits of the packed key.
    pieces: Vec<Piece>,
    /// The first and the last cell also take all keys beyond these.
    bounds: Bounds,
    cell_bits: u32,
    of_cell: Vec<u16>,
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
        let mut buckets = Self {
            isa,
            key,
            rows,
            pieces,
            bounds: Bounds::NONE,
            cell_bits: 0,
            of_cell: Vec::new(),
        };
        let mut sample = vec![0; count * SAMPLES_FOR_EACH];
        for (index, highest) in sample.chunks_mut(1).enumerate() {
            // Multiples of the golden ratio spread evenly, and follow no period of the rows.
            let fraction = (index as u32).wrapping_mul(0x9e37_79b9);
            let row = (u64::from(fraction) * rows.len as u64) >> 32;
            buckets.read_highest(row as usize, highest);
        }
        sample.sort_unstable();
        // A few keys far from all others would leave those in one cell.
        let outer = SAMPLES_FOR_EACH / 2 - 1;
        let (least, greatest) = (sample[outer], sample[sample.len() - 1 - outer]);
        let cell_bits = bits_of(u64::from(greatest - least) / (count * CELLS_FOR_EACH) as u64);
        let mut below = 0;
        buckets.of_cell.extend((0..=(greatest - least) >> cell_bits).map(|cell| {
            while sample[below] < least + (cell << cell_bits) {
                below += 1;
            }
            (below / SAMPLES_FOR_EACH) as u16
        }));
        Self { bounds: Bounds { least, greatest }, cell_bits, ..buckets }
    }

    /// Fills `buckets` with those of the rows from `first` on, which are at most a tile.
    pub(super) fn classify(&self, first: usize, buckets: &mut [u32]) {
        self.read_highest(first, buckets);
        let (Bounds { least, greatest }, cell_bits) = (self.bounds, self.cell_bits);
        wide(
            self.isa,
            #[inline(always)]
            || {
                for bucket in &mut *buckets {
                    *bucket = ((*bucket).max(least).min(greatest) - least) >> cell_bits;
                }
            },
        );
        let of_cell = &self.of_cell[..];
        buckets.iter_mut().for_each(|bucket| *bucket = of_cell[*bucket as usize].into());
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

/// # Safety
///
/// Nothing writes to the rows.
unsafe fn measure(isa: Isa, key: &Key, rows: &Strips) -> Packing {
    let (chunks, none) = (Chunks::new(rows.len, 0), vec![Bounds::NONE; key.parts.len()]);
    let found = tasks::map(chunks.count, &|chunk| {
        let (own, mut all, mut numbers) = (chunks.rows(chunk), none.clone(), [0; TILE]);
        for first in own.clone().step_by(TILE) {
            let numbers = &mut numbers[..TILE.min(own.end - first)];
            for (part, bounds) in key.parts.iter().zip(&mut all) {
                // SAFETY: the caller's promise.
                *bounds = bounds.join(unsafe { numbers::read(isa, part, rows, first, numbers) });
            }
        }
        all
    });
    let of_part = |part| found.iter().fold(Bounds::NONE, |all, own| all.join(own[part]));
    Packing((0..key.parts.len()).map(of_part).collect())
}
