//! The step that gives each entry the next 32 bits of its row's key.

use super::tiles::{self, DIGIT_BITS, DIGITS, Entry, PASS_COUNTS, ROW, THREADS};
use crate::algorithms::sort::key::{Part, Word, ones};
use crate::compiler::CompiledKernel;
use crate::compiler::builder::{Builder, Programs, TableParameter, Val};
use crate::compiler::ir::{AtomicOp, Target};
use crate::{Fault, Schema};

/// Up to 32 neighbouring bits of a key.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct KeyWord {
    pieces: Vec<Piece>,
    pub bits: u32,
}

/// The bits of a part above its lowest `dropped`, which go to `place` in the word as far as they fit.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Piece {
    part: Part,
    dropped: u32,
    place: u32,
}

impl KeyWord {
    /// The `parts`, without gaps. The least significant word comes first, and there is always one.
    pub(super) fn all(parts: &[Part]) -> Vec<Self> {
        let (mut words, mut word) = (Vec::new(), Self { pieces: Vec::new(), bits: 0 });
        for part in parts.iter().rev() {
            let mut dropped = 0;
            while dropped < part.bits {
                if word.bits == u32::BITS {
                    words.push(std::mem::replace(&mut word, Self { pieces: Vec::new(), bits: 0 }));
                }
                let bits = (part.bits - dropped).min(u32::BITS - word.bits);
                word.pieces.push(Piece { part: part.clone(), dropped, place: word.bits });
                (dropped, word.bits) = (dropped + bits, word.bits + bits);
            }
        }
        words.push(word);
        words
    }

    fn of<'a>(&self, table: TableParameter<'a>, row: Val<'a>) -> Val<'a> {
        self.pieces.iter().fold(table.b.number(0), |word, piece| {
            word | (number(&piece.part, table, row) >> piece.dropped << piece.place)
        })
    }
}

/// `part` of a row.
pub(super) fn number<'a>(part: &Part, table: TableParameter<'a>, row: Val<'a>) -> Val<'a> {
    let mut loaded: Vec<(Word, Val<'a>)> = Vec::new();
    let mut load = |word: Word| {
        let known = loaded.iter().find(|known| known.0 == word).map(|known| known.1);
        known.unwrap_or_else(|| {
            loaded.push((word, table.load_words(word.leaf, row)[usize::from(word.is_high)]));
            loaded[loaded.len() - 1].1
        })
    };
    let mut number = if part.mask == 0 { table.b.number(0) } else { load(part.word) } ^ part.flip;
    if let Some(sign) = part.sign {
        number = number ^ ((table.b.number(0) - (load(sign.word) >> sign.bit)) & sign.flip);
    }
    for &(word, wanted) in &part.conditions {
        number = load(word).eq(wanted).select(number, part.absent);
    }
    // The user's own GPU code can leave bits that are no `bool` or enum.
    if part.bits < u32::BITS { number & ones(part.bits) } else { number }
}

/// One variant of the step.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Entries {
    pub schema: &'static Schema,
    pub word: KeyWord,
    /// Whether it makes the entries, in the order of the rows. Otherwise they keep their rows.
    pub is_first: bool,
    /// Whether the word is a bin's number, which is checked.
    pub is_bin: bool,
    /// Under look-back, the passes whose digits it counts.
    pub passes: Option<u32>,
}

impl Entries {
    /// The most blocks that count digits. Each ends with an atomic for each digit of each pass.
    pub(super) const MOST_BLOCKS: u32 = 1024;
    /// The rows that such a block takes at a time.
    pub(super) const BLOCK_ROWS: u32 = 4 * THREADS;

    /// `(table, entries, [limit, last_bin], [counts, first_total])`
    pub(super) fn compiled(self, target: Target) -> &'static CompiledKernel {
        static PROGRAMS: Programs<Entries> = Programs::new();
        PROGRAMS.get("sort_keys", target, self.clone(), |b| self.write(b))
    }

    fn write(&self, b: &Builder) {
        let table = |name, schema, is_own: bool| match is_own && self.passes.is_none() {
            true => b.own_table(name, schema),
            false => b.table(name, schema),
        };
        let rows = table("rows", self.schema, self.is_first);
        let entries = table("entries", Schema::of::<Entry>(), true);
        let bins = self.is_bin.then(|| [b.uniform("limit"), b.uniform("last_bin")]);
        let read = |row| [self.word.of(rows, row).named("key"), row];
        let store = |index, [key, row]: [_; 2]| {
            let key = bins.map_or(key, |[limit, last_bin]| {
                b.when(limit.le(key), || b.report(Fault::NoSuchBin, row));
                limit.le(key).select(last_bin, key)
            });
            entries.store_words(0, index, &[key, row]);
            key
        };
        let Some(passes) = self.passes else {
            return b.when(b.row().lt(entries.len()), || {
                let row = if self.is_first { b.row() } else { entries.load_words(0, b.row())[ROW] };
                store(b.row(), read(row));
            });
        };

        let (counts, first_total) =
            (b.table("counts", Schema::of::<u32>()), b.uniform("first_total"));
        b.blocks(THREADS, Self::BLOCK_ROWS);
        let own = b.shared("digits", first_total.ty, passes * DIGITS);
        (0..passes).for_each(|pass| own.store(b.thread() + pass * DIGITS, 0));
        b.barrier();
        let len = entries.len();
        b.for_each(b.first_row(), len, b.block_count() * Self::BLOCK_ROWS, |first| {
            let offsets = (0..Self::BLOCK_ROWS).step_by(THREADS as usize);
            let indices = Vec::from_iter(offsets.map(|offset| first + b.thread() + offset));
            // All loads are under way before the first store. An idle thread reads some other row.
            let read = Vec::from_iter(indices.iter().map(|&index| {
                read(match self.is_first {
                    true => index.min(len - 1),
                    false => b.when_or(index.lt(len), || entries.load_words(0, index)[ROW], 0),
                })
            }));
            for (index, entry) in indices.into_iter().zip(read) {
                b.when(index.lt(len), || {
                    let key = store(index, entry);
                    for pass in 0..passes {
                        let digit = tiles::digit(key, b.number(pass * DIGIT_BITS));
                        own.atomic(AtomicOp::Add, digit + pass * DIGITS, 1);
                    }
                });
            }
        });
        b.barrier();
        for pass in 0..passes {
            let count = own.load(b.thread() + pass * DIGITS);
            let total = first_total + b.thread() + pass * PASS_COUNTS;
            b.when(count.ne(0), || _ = counts.atomic(AtomicOp::Add, 0, total, count));
        }
    }
}
