//! The parts of a key as columns of numbers, and those packed into as few bits as their values need.

use std::ops::Range;

use super::strip::Strip;
use super::strips::Strips;
use super::wide::wide;
use crate::algorithms::sort::key::{Part, Word, bits_of, ones};
use crate::scalar::isa::Isa;
use crate::scalar::with_bits;

/// The rows that are read at a time, so that each loop over them finds them in the first cache.
pub(super) const TILE: usize = 1024;

/// Fills `numbers` with `part` of the rows from `first` on, and gives their bounds.
///
/// # Safety
///
/// Those rows exist, and nothing writes to them.
pub(super) unsafe fn read(
    isa: Isa,
    part: &Part,
    rows: &Strips,
    first: usize,
    numbers: &mut [u32],
) -> Bounds {
    // SAFETY: the caller's promise.
    let read =
        |word, first, words: &mut [u32]| unsafe { read_words(isa, rows, word, first, words) };
    read(part.word, first, numbers);
    let Part { mask, flip, absent, .. } = *part;
    let other_sign = part.sign.filter(|sign| sign.word != part.word);
    let own_sign = part.sign.filter(|_| other_sign.is_none());
    let (shift, negative) = own_sign.map_or((0, 0), |sign| (31 - sign.bit, sign.flip));
    let bounds = wide(
        isa,
        #[inline(always)]
        || {
            let mut bounds = Bounds::NONE;
            for number in &mut *numbers {
                *number =
                    (*number & mask) ^ flip ^ (((*number << shift) as i32 >> 31) as u32 & negative);
                bounds = bounds.join(Bounds { least: *number, greatest: *number });
            }
            bounds
        },
    );
    if other_sign.is_none() && part.conditions.is_empty() {
        return bounds;
    }
    const PIECE: usize = 256;
    let mut others = [0; PIECE];
    for (numbers, first) in numbers.chunks_mut(PIECE).zip((first..).step_by(PIECE)) {
        let others = &mut others[..numbers.len()];
        if let Some(sign) = other_sign {
            read(sign.word, first, others);
            for (number, other) in numbers.iter_mut().zip(&*others) {
                *number ^= (other >> sign.bit).wrapping_neg() & sign.flip;
            }
        }
        for &(word, wanted) in &part.conditions {
            read(word, first, others);
            for (number, &other) in numbers.iter_mut().zip(&*others) {
                *number = if other == wanted { *number } else { absent };
            }
        }
    }
    Bounds::of(numbers)
}

/// The bounds that [`read`] gives. It may leave the `numbers` alone.
///
/// # Safety
///
/// As for [`read`].
pub(super) unsafe fn bounds(
    isa: Isa,
    part: &Part,
    rows: &Strips,
    first: usize,
    numbers: &mut [u32],
) -> Bounds {
    let (leaf, len) = (rows.leaf(part.word.leaf).skip(first), numbers.len());
    // SAFETY: the caller's promise. A leaf is aligned.
    unsafe {
        if !is_plain(part, leaf) || !leaf.is_dense() {
            return read(isa, part, rows, first, numbers);
        }
        with_bits!(leaf.size, W => {
            let (column, flip) = (std::slice::from_raw_parts(leaf.start.cast::<W>(), len), part.flip as W);
            wide(isa, #[inline(always)] move || {
                let (mut least, mut greatest) = (W::MAX, 0);
                for &own in column {
                    (least, greatest) = (least.min(own ^ flip), greatest.max(own ^ flip));
                }
                Bounds { least: least as _, greatest: greatest as _ }
            })
        }; 1 u8, 2 u16, _ u32)
    }
}

/// Whether a part is the bits of its `leaf`, of which some may be flipped.
pub(super) fn is_plain(part: &Part, leaf: Strip) -> bool {
    part.sign.is_none() && part.conditions.is_empty() && leaf.size <= 4
}

/// # Safety
///
/// As for [`read`].
unsafe fn read_words(isa: Isa, rows: &Strips, word: Word, first: usize, words: &mut [u32]) {
    macro_rules! each {
        ($ty:ty, $address:expr) => {
            for (row, word) in words.iter_mut().enumerate() {
                *word = $address(row).cast::<$ty>().read_unaligned().into();
            }
        };
    }
    let leaf = rows.leaf(word.leaf).skip(first);
    let leaf = Strip { start: leaf.start.wrapping_add(4 * usize::from(word.is_high)), ..leaf };
    let (in_row, in_lane) = (|row| leaf.start.wrapping_add(row * leaf.block), |r| leaf.address(r));
    // SAFETY: the caller's promise. Each load is within the leaf.
    unsafe {
        match (leaf.size, leaf.lanes) {
            (4, _) if leaf.is_dense() => {
                leaf.start.copy_to_nonoverlapping(words.as_mut_ptr().cast(), size_of_val(words));
            }
            (1, _) if leaf.is_dense() => wide(
                isa,
                #[inline(always)]
                || each!(u8, |row| leaf.start.add(row)),
            ),
            (2, _) if leaf.is_dense() => wide(
                isa,
                #[inline(always)]
                || each!(u16, |row| leaf.start.add(row * 2)),
            ),
            // With the step known, the compiler shuffles whole registers.
            (4, 1) if leaf.block == 16 => each!(u32, |row| leaf.start.add(row * 16)),
            (1, 1) => each!(u8, in_row),
            (2, 1) => each!(u16, in_row),
            (_, 1) => each!(u32, in_row),
            (1, _) => leaf.each_row::<u8>(words.len(), |row, own| words[row] = own.read().into()),
            (2, _) => leaf.each_row::<u16>(words.len(), |row, own| words[row] = own.read().into()),
            (4, _) => leaf.each_row::<u32>(words.len(), |row, own| words[row] = own.read()),
            _ => each!(u32, in_lane),
        }
    }
}

/// The least and the greatest value of one part.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub least: u32,
    pub greatest: u32,
}

impl Bounds {
    pub(super) const NONE: Self = Self { least: u32::MAX, greatest: 0 };

    pub(super) fn of(numbers: &[u32]) -> Self {
        let bounds = |&number| Self { least: number, greatest: number };
        numbers.iter().map(bounds).fold(Self::NONE, Self::join)
    }

    #[inline(always)]
    pub(super) fn join(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), greatest: self.greatest.max(other.greatest) }
    }

    pub(super) fn bits(self) -> u32 {
        bits_of(self.greatest.saturating_sub(self.least).into())
    }
}

/// A key as one number, in which each part counts from its least value and has the bits that its
/// greatest then needs. A part in which all rows agree has none.
pub(super) struct Packing(pub Vec<Bounds>);

/// Some bits of a packed part, and the place that they move to.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub part: usize,
    least: u32,
    dropped: u32,
    mask: u32,
    place: u32,
}

impl Packing {
    pub(super) fn bits(&self) -> u32 {
        self.0.iter().map(|bounds| bounds.bits()).sum()
    }

    /// What makes up these `bits` of the key, which are at most 32.
    pub(super) fn pieces(&self, bits: Range<u32>) -> impl Iterator<Item = Piece> {
        let mut end = 0;
        self.0.iter().enumerate().rev().filter_map(move |(part, bounds)| {
            let start = end;
            end += bounds.bits();
            let (low, high) = (start.max(bits.start), end.min(bits.end));
            (low < high).then(|| Piece {
                part,
                least: bounds.least,
                dropped: low - start,
                mask: ones(high - low),
                place: low - bits.start,
            })
        })
    }
}

impl Piece {
    #[inline(always)]
    pub(super) fn of(self, number: u32) -> u32 {
        (number.wrapping_sub(self.least) >> self.dropped & self.mask) << self.place
    }
}
