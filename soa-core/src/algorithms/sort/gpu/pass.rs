//! The step that moves all entries by one digit.
//!
//! A block orders its tile in shared memory. Entries of one digit are then neighbours, as they are in
//! the result, so neighbouring threads store to neighbouring rows.

use super::ranks::{self, Counters};
use super::tiles::{self, COUNT_BITS, DIGITS, Entry, KEY, Method, ROW, THREADS};
use crate::Schema;
use crate::algorithms::sort::key::ones;
use crate::compiler::CompiledKernel;
use crate::compiler::builder::{Builder, Programs, TableParameter, Val};
use crate::compiler::ir::{AtomicOp, Target};
use crate::scalar::PrimitiveType::U32;

/// `(from, to, counts, shift, first_total, [pass])`, with `pass` under look-back. The last pass of a
/// sort stores only the rows, to a table of `u32`.
pub(super) fn pass(target: Target, method: Method, is_last: bool) -> &'static CompiledKernel {
    static PROGRAMS: Programs<(Method, bool)> = Programs::new();
    PROGRAMS.get("sort_pass", target, (method, is_last), |b| write(b, method, is_last))
}

fn write(b: &Builder, method: Method, is_last: bool) {
    let (tile_rows, entry, word) =
        (tiles::tile_rows(b.target), Schema::of::<Entry>(), Schema::of::<u32>());
    let looks_back = method == Method::LookBack;
    let from = if looks_back { b.table("from", entry) } else { b.own_table("from", entry) };
    let (to, counts) = (b.table("to", if is_last { word } else { entry }), b.table("counts", word));
    let (shift, first_total) = (b.uniform("shift"), b.uniform("first_total"));
    let pass = looks_back.then(|| b.uniform("pass"));
    b.blocks(THREADS, tile_rows);
    // The counters are done with before the entries pass through.
    let memory = b.shared("tile", U32, tile_rows.max(ranks::shared_words(b)));
    let moves = b.shared("moves", U32, DIGITS);
    let (thread, each, digit) = (b.thread(), tile_rows / THREADS, |key| tiles::digit(key, shift));

    let tile = match pass {
        // Tiles are numbered as they start, so none waits for one that cannot.
        Some(_) => {
            let take = || counts.atomic(AtomicOp::Add, 0, first_total + DIGITS, 1);
            b.when(thread.eq(0), || moves.store(0, take()));
            b.barrier();
            moves.load(0).named("tile")
        }
        None => b.block(),
    };
    let first = (tile * tile_rows).named("first");
    let live = tiles::live_rows(b, first, from.len());
    b.when(live.ne(0), || {
        // The last tile is filled up with the greatest key, which stays behind all others.
        let width = ranks::width(b);
        let own_first = thread / width * (width * each) + thread % width;
        let (keys, rows): (Vec<_>, Vec<_>) = (0..each)
            .map(|nth| {
                let offset = own_first + nth * width;
                let index = first + offset.min(live - 1);
                let entry = from.load_words(0, index);
                (offset.lt(live).select(entry[KEY], !0).named("key"), entry[ROW].named("row"))
            })
            .unzip();
        let total = counts.load(0, first_total + thread).named("total");

        let counters = Counters::new(memory);
        let ranks = Vec::from_iter(keys.iter().map(|&key| counters.rank(digit(key))));
        let (count, in_groups) = counters.totals();
        let status = pass.map(|pass| Status::publish(counts, pass, tile, count));
        let starts = b.tree(&[count, total], &sums).before(&[b.number(0); 2]);
        counters.start_at(starts[0], &in_groups);
        let slot = |(&key, rank)| (counters.get(digit(key)) + rank).named("slot");
        let slots = Vec::from_iter(keys.iter().zip(ranks).map(slot));
        b.barrier();

        slots.iter().zip(keys).for_each(|(&slot, key)| memory.store(slot, key));
        let before = match status {
            Some(status) => status.look_back(),
            None => counts.load(0, thread * b.block_count() + tile),
        };
        moves.store(thread, starts[1] + before - starts[0]);
        b.barrier();
        let own_slots = Vec::from_iter((0..each).map(|nth| thread + nth * THREADS));
        let keys = Vec::from_iter(own_slots.iter().map(|&slot| memory.load(slot).named("key")));
        b.barrier();
        slots.iter().zip(rows).for_each(|(&slot, row)| memory.store(slot, row));
        b.barrier();
        for (slot, key) in own_slots.into_iter().zip(keys) {
            let (place, row) = ((moves.load(digit(key)) + slot).named("place"), memory.load(slot));
            b.when(slot.lt(live), || {
                if is_last {
                    to.store(0, place, row);
                } else {
                    to.store_words(0, place, &[key, row]);
                }
            });
        }
    });
}

fn sums<'a>(a: &[Val<'a>], b: &[Val<'a>]) -> Vec<Val<'a>> {
    a.iter().zip(b).map(|(&a, &b)| a + b).collect()
}

/// What a tile tells later ones of the digit that a thread looks after: first its own count, and then
/// that of all tiles up to it. Each is one word with a tag, and so needs no fence.
///
/// The tags count on from pass to pass. What the last pass left, or a zero before the first, then
/// means that the tile has told nothing yet.
struct Status<'a> {
    counts: TableParameter<'a>,
    pass: Val<'a>,
    tile: Val<'a>,
    count: Val<'a>,
}

const NOTHING: u32 = 0;
const OWN: u32 = 1;
const ALL_SO_FAR: u32 = 2;

impl<'a> Status<'a> {
    fn publish(counts: TableParameter<'a>, pass: Val<'a>, tile: Val<'a>, count: Val<'a>) -> Self {
        let status = Self { counts, pass, tile, count };
        status.store(OWN, count);
        status
    }

    fn tag(&self, meaning: u32) -> Val<'a> {
        (self.pass * ALL_SO_FAR + meaning) % (1 << (u32::BITS - COUNT_BITS))
    }

    fn store(&self, meaning: u32, count: Val<'a>) {
        let word = (self.tag(meaning) << COUNT_BITS) | (count & ones(COUNT_BITS));
        self.counts.atomic_store(0, self.tile * DIGITS + self.counts.b.thread(), word);
    }

    /// The count of all earlier tiles.
    fn look_back(self) -> Val<'a> {
        let b = self.counts.b;
        let (before, unread) = (b.var("before", 0), b.var("unread", self.tile));
        let (nothing, all_so_far) = (self.tag(NOTHING), self.tag(ALL_SO_FAR));
        b.repeat_while(
            || unread.get().ne(0),
            || {
                let word = self.counts.atomic_load(0, (unread.get() - 1) * DIGITS + b.thread());
                let tag = word >> COUNT_BITS;
                b.when(tag.ne(nothing), || {
                    before.set(before.get() + (word & ones(COUNT_BITS)));
                    unread.set(tag.ne(all_so_far).select(unread.get() - 1, 0));
                });
            },
        );
        self.store(ALL_SO_FAR, before.get() + self.count);
        before.get()
    }
}
