//! Sorting by a key of several parts that fits in 64 bits beside the row's index.
//!
//! Only those entries move: once into buckets that fit the first cache, and there through a radix sort.
//! The columns of the key are then unpacked from them, and only the others are gathered.

use std::ops::Range;

use super::buckets::{Ranges, measure};
use super::numbers::{self, Bounds, TILE, is_plain};
use super::partition::{end_before, partition};
use super::scratch::Scratch;
use super::strip::Strip;
use super::strips::Strips;
use super::tasks;
use super::wide::wide;
use crate::Error;
use crate::algorithms::sort::key::{Key, Part, bits_of, ones};
use crate::counting::{count, take_places};
use crate::scalar::isa::Isa;
use crate::scalar::with_bits;

const BUCKET_ROWS: usize = 4096;
const MOST_BUCKETS: usize = 1024;
const MOST_DIGIT_BITS: u32 = 10;

/// Beyond this, gathering more than two columns from all over the table costs more than moving whole rows twice.
const MOST_GATHERED_BYTES: usize = 8 << 20;

/// One part of the key within an entry.
struct Field<'a> {
    part: &'a Part,
    bounds: Bounds,
    shift: u32,
}

/// Where a strip of the result comes from.
enum Source<'a> {
    Key(&'a Field<'a>),
    Rows(Strip),
}

/// Sorts as `sort_into` does, if this method suits. An error changes nothing.
///
/// # Safety
///
/// As for [`Strips::copy`], but the two may overlap if `is_in_place`.
pub(super) unsafe fn try_sort(
    isa: Isa,
    key: &Key,
    from: &Strips,
    to: &Strips,
    is_in_place: bool,
) -> Result<bool, Error> {
    if key.parts.len() < 2 || from.len < BUCKET_ROWS {
        return Ok(false);
    }
    let part_of = |strip: Strip| {
        key.parts.iter().position(|part| {
            let leaf = from.leaf(part.word.leaf);
            is_plain(part, leaf) && (leaf.start, leaf.size) == (strip.start, strip.size)
        })
    };
    let gathered = || from.with(to).map(|pair| pair.0).filter(|&strip| part_of(strip).is_none());
    let columns: usize = gathered().map(|strip| strip.columns.map_or(1, |_| 4)).sum();
    let bytes = from.len * gathered().map(|strip| strip.size).sum::<usize>();
    if columns > 2 && bytes > MOST_GATHERED_BYTES {
        return Ok(false);
    }
    // SAFETY: the caller's promise.
    let packing = unsafe { measure(isa, key, from) };
    // The key is at the top of an entry, and the index at the bottom.
    let index_bits = bits_of(from.len as u64 - 1);
    let Some(key_shift) = 64_u32.checked_sub(packing.bits()).filter(|&s| s >= index_bits && s < 64)
    else {
        return Ok(false);
    };
    let mut top = 64;
    let fields = Vec::from_iter(key.parts.iter().zip(packing.0).map(|(part, bounds)| {
        top -= bounds.bits();
        Field { part, bounds, shift: top % 64 }
    }));

    let (mut sources, mut copies) = (Vec::new(), Vec::new());
    for (strip, _) in from.with(to) {
        sources.push(match part_of(strip) {
            Some(part) => Source::Key(&fields[part]),
            None if is_in_place => {
                let memory = Scratch::<u8>::new(from.len * strip.size)?;
                let copy = Strip::dense(memory.start(), strip.size);
                copies.push(memory);
                tasks::each_chunk(from.len, &|rows| {
                    // SAFETY: the caller's promise, for the rows of this task.
                    unsafe { strip.skip(rows.start).copy(copy.skip(rows.start), rows.len()) };
                });
                Source::Rows(copy)
            }
            None => Source::Rows(strip),
        });
    }

    let (spare, entries) = (Scratch::<u64>::new(from.len)?, Scratch::<u64>::new(from.len)?);
    let own = |all: &Scratch<u64>, rows: Range<usize>| {
        // SAFETY: each task asks for its own rows.
        unsafe { std::slice::from_raw_parts_mut(all.start().add(rows.start), rows.len()) }
    };
    let buckets = from.len.div_ceil(BUCKET_ROWS).min(MOST_BUCKETS);
    let ranges = Ranges::new(from.len, buckets, |row| {
        let mut entry = [0];
        // SAFETY: the caller's promise.
        unsafe { pack(isa, &fields, from, row, &mut entry, &mut [0]) };
        (entry[0] >> key_shift << key_shift >> 32) as u32
    });
    let [packed, dealt] = [&spare, &entries].map(|all| Strips::of_numbers(all.start(), from.len));
    // SAFETY: the caller's promise, and the entries are this function's own.
    let (ends, _) = unsafe {
        partition(&packed, &dealt, buckets, &|first, buckets| {
            let entries = own(&spare, first..first + buckets.len());
            pack(isa, &fields, from, first, entries, buckets);
            let mask = (u64::MAX << key_shift >> 32) as u32;
            buckets.iter_mut().zip(entries).for_each(|(high, e)| *high = (*e >> 32) as u32 & mask);
            ranges.classify(isa, buckets);
            None
        })?
    };

    tasks::each(buckets, &|bucket| {
        let first = end_before(&ends, bucket);
        let rows = first..ends[bucket] as usize;
        let sorted = sort(isa, own(&entries, rows.clone()), own(&spare, rows), key_shift);
        let mut numbers = [0; TILE];
        for (tile, first) in sorted.chunks(TILE).zip((first..).step_by(TILE)) {
            for (source, to) in sources.iter().zip(&to.all) {
                let (to, numbers) = (to.skip(first), &mut numbers[..tile.len()]);
                // SAFETY: the caller's promise, for the rows of this task. Each entry has a row's index.
                unsafe {
                    match *source {
                        Source::Key(field) => unpack(isa, field, tile, to),
                        Source::Rows(from) => {
                            extract(isa, tile, numbers, move |entry| {
                                entry as u32 & ones(index_bits)
                            });
                            from.gather(to, numbers);
                        }
                    }
                }
            }
        }
    });
    Ok(true)
}

/// Fills `entries` with those of the rows from `first` on. `numbers` is as long, and is overwritten.
///
/// # Safety
///
/// Those rows exist, and nothing writes to them.
unsafe fn pack(
    isa: Isa,
    fields: &[Field<'_>],
    rows: &Strips,
    first: usize,
    entries: &mut [u64],
    numbers: &mut [u32],
) {
    entries.iter_mut().enumerate().for_each(|(nth, entry)| *entry = (first + nth) as u64);
    for &Field { part, bounds, shift } in fields.iter().filter(|field| field.bounds.bits() > 0) {
        let Part { flip, word, .. } = *part;
        let leaf = rows.leaf(word.leaf).skip(first);
        // SAFETY: the caller's promise.
        unsafe {
            if is_plain(part, leaf) && leaf.is_dense() {
                with_bits!(leaf.size, W => {
                    let column = std::slice::from_raw_parts(leaf.start.cast::<W>(), entries.len());
                    insert(isa, entries, column, move |own| (u64::from(own) as u32 ^ flip) - bounds.least, shift);
                }; 1 u8, 2 u16, _ u32);
            } else {
                numbers::read(isa, part, rows, first, numbers);
                insert(isa, entries, numbers, move |number| number - bounds.least, shift);
            }
        }
    }
}

/// Stores a part of the `entries` in `leaf`, from whose like it was packed.
///
/// # Safety
///
/// It has a row for each, which nothing else uses, and the part [is plain](is_plain).
unsafe fn unpack(
    isa: Isa,
    &Field { part, bounds, shift }: &Field<'_>,
    entries: &[u64],
    leaf: Strip,
) {
    let (mask, flip) = (ones(bounds.bits()), part.flip);
    let word = move |entry: u64| (((entry >> shift) as u32 & mask) + bounds.least) ^ flip;
    // SAFETY: the caller's promise. A leaf is aligned, and gets bits that one has had.
    with_bits!(leaf.size, W => unsafe {
        if leaf.is_dense() {
            let column = std::slice::from_raw_parts_mut(leaf.start.cast::<W>(), entries.len());
            extract(isa, entries, column, move |entry| word(entry) as W);
        } else {
            leaf.each_row::<W>(entries.len(), |row, to| to.write(word(entries[row]) as W));
        }
    }; 1 u8, 2 u16, _ u32);
}

#[inline(always)]
fn insert<T: Copy>(
    isa: Isa,
    entries: &mut [u64],
    from: &[T],
    number: impl Fn(T) -> u32,
    shift: u32,
) {
    wide(
        isa,
        #[inline(always)]
        move || {
            entries
                .iter_mut()
                .zip(from)
                .for_each(|(to, &own)| *to |= u64::from(number(own)) << shift)
        },
    );
}

#[inline(always)]
fn extract<T>(isa: Isa, entries: &[u64], to: &mut [T], value: impl Fn(u64) -> T) {
    wide(
        isa,
        #[inline(always)]
        move || to.iter_mut().zip(entries).for_each(|(to, &entry)| *to = value(entry)),
    );
}

/// Sorts `entries`, whose indices rise, by their bits from `key_shift` up. Gives the one of the two
/// slices that they end in.
fn sort<'a>(
    isa: Isa,
    mut entries: &'a mut [u64],
    mut spare: &'a mut [u64],
    key_shift: u32,
) -> &'a [u64] {
    /// Up to so many entries are sorted by comparing them.
    const FEW: usize = 64;
    const DIGITS: usize = 1 << MOST_DIGIT_BITS;
    if entries.len() <= FEW {
        entries.sort_unstable();
        return entries;
    }
    wide(
        isa,
        #[inline(always)]
        move || {
            let differing = entries.iter().fold(0, |all, entry| all | (entry ^ entries[0]));
            let bits = bits_of(differing >> key_shift);
            let passes = bits.div_ceil(entries.len().ilog2().min(MOST_DIGIT_BITS));
            let width = bits.div_ceil(passes.max(1));
            let mask = ones(width) as usize & (DIGITS - 1);
            let mut starts = [0_u32; DIGITS];
            for shift in (0..passes).map(|pass| key_shift + pass * width) {
                let (digit, mut total) = (move |entry: u64| (entry >> shift) as usize & mask, 0);
                starts[..1 << width].fill(0);
                count(entries, &mut starts, digit);
                starts[..1 << width].iter_mut().for_each(|n| total += std::mem::replace(n, total));
                take_places(entries, &mut starts, digit, |_, entry, place| {
                    // SAFETY: these entries were counted, and `spare` is as long.
                    *unsafe { spare.get_unchecked_mut(place as usize) } = entry;
                });
                (entries, spare) = (spare, entries);
            }
            &*entries
        },
    )
}
