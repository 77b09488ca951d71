//! The steps of a radix sort, from the lowest digit up. It orders indices, and moves no row.

use super::counts::{count_digits, scan_counts};
use super::entries::{Entries, KeyWord};
use super::pass::pass;
use super::rows::fill;
use super::tiles::{self, DIGIT_BITS, DIGITS, Entry, Method, PASS_COUNTS};
use crate::Schema;
use crate::algorithms::sort::key::{BinKey, Part, bits_of};
use crate::plan::Operand::Number;
use crate::plan::{Given, Operand, Plan};

/// Up to 32 bits of the key, and the table that has them.
pub(super) struct Source {
    table: Operand,
    schema: &'static Schema,
    word: KeyWord,
    /// How many of its bits can differ.
    bits: u32,
    /// For a bin's number: the limit, and the last bin.
    bins: Option<[Operand; 2]>,
}

impl Source {
    /// The least significant first.
    pub(super) fn all(table: Operand, schema: &'static Schema, parts: &[Part]) -> Vec<Self> {
        let source = |word: KeyWord| Self { table, schema, bits: word.bits, word, bins: None };
        KeyWord::all(parts).into_iter().map(source).collect()
    }

    /// One part of 32 bits, whose numbers are below `count`.
    pub(super) fn below(
        count: usize,
        table: Operand,
        schema: &'static Schema,
        part: &Part,
    ) -> Self {
        let all = Self::all(table, schema, std::slice::from_ref(part)).remove(0);
        Self { bits: bits_of(count.saturating_sub(1) as u64), ..all }
    }

    pub(super) fn of_bins(table: Operand, schema: &'static Schema, key: &BinKey) -> Self {
        let bins = Some([Number(key.limit), Number(key.bins.saturating_sub(1))]);
        Self { bins, ..Self::below(key.bins as usize, table, schema, &key.part) }
    }

    fn passes(&self) -> u32 {
        self.bits.div_ceil(DIGIT_BITS).max(1)
    }
}

/// Fills `indices` with those of `rows`, in the order of the `sources`, of which the last counts most.
pub(super) fn order(plan: &mut Plan, rows: Given, sources: &[Source], indices: Operand) {
    let (target, len) = (plan.target, rows.len);
    let (method, tiles) =
        (Method::of(target, len), len.div_ceil(tiles::tile_rows(target) as usize) as u32);
    let (passes, looks_back) =
        (sources.iter().map(Source::passes).sum::<u32>(), method == Method::LookBack);
    // Without look-back, each pass counts anew in the same place.
    let first_total = |nth: u32| tiles * DIGITS + if looks_back { nth * PASS_COUNTS } else { 0 };
    let counts_len = (first_total(passes - 1) + PASS_COUNTS) as usize;
    let counts = plan.table(Schema::of::<u32>(), counts_len);
    let mut entries = || {
        let table = plan.table(Schema::of::<Entry>(), len);
        plan.count_as(table, rows.operand);
        table
    };
    let mut from = entries();
    let mut to = if passes > 1 { entries() } else { indices };
    if looks_back {
        plan.step(fill(target), counts_len, &[counts, Number(0)]);
    }

    let mut done = 0;
    for source in sources {
        let step = Entries {
            schema: source.schema,
            word: source.word.clone(),
            is_first: done == 0,
            is_bin: source.bins.is_some(),
            passes: looks_back.then_some(source.passes()),
        };
        let mut operands = vec![source.table, from];
        operands.extend(source.bins.into_iter().flatten());
        operands.extend(
            looks_back.then_some([counts, Number(first_total(done))]).into_iter().flatten(),
        );
        let most =
            if looks_back { (Entries::MOST_BLOCKS * Entries::BLOCK_ROWS) as usize } else { len };
        plan.step(step.compiled(target), len.min(most), &operands);

        for shift in (0..source.passes()).map(|nth| Number(nth * DIGIT_BITS)) {
            let is_last = done + 1 == passes;
            let result = if is_last { indices } else { to };
            let mut operands = vec![from, result, counts, shift, Number(first_total(done))];
            if looks_back {
                operands.push(Number(done));
            } else {
                plan.step(count_digits(target), len, &[from, counts, shift]);
                plan.step(scan_counts(target), DIGITS as usize, &[from, counts, Number(tiles)]);
            }
            plan.step(pass(target, method, is_last), len, &operands);
            (from, to, done) = (to, from, done + 1);
        }
    }
}
