//! The steps that count digits ahead of a pass, where tiles cannot look back.
//!
//! Each digit has a count for each tile, and these are side by side.

use super::tiles::{self, DIGITS, Entry, KEY, THREADS};
use crate::Schema;
use crate::compiler::CompiledKernel;
use crate::compiler::builder::Programs;
use crate::compiler::ir::{AtomicOp, Target};
use crate::scalar::PrimitiveType::U32;

static PROGRAMS: Programs<()> = Programs::new();

/// `(entries, counts, shift)`, for the rows of the entries.
pub(super) fn count_digits(target: Target) -> &'static CompiledKernel {
    PROGRAMS.get("sort_count", target, (), |b| {
        let entries = b.own_table("entries", Schema::of::<Entry>());
        let (counts, shift) = (b.table("counts", Schema::of::<u32>()), b.uniform("shift"));
        b.blocks(THREADS, tiles::tile_rows(target));
        let (own, live) =
            (b.shared("digits", U32, DIGITS), tiles::live_rows(b, b.first_row(), entries.len()));
        b.when(live.ne(0), || {
            own.store(b.thread(), 0);
            let offsets = (0..tiles::tile_rows(target)).step_by(THREADS as usize);
            let offsets = Vec::from_iter(offsets.map(|first| b.thread() + first));
            let load =
                |offset: &_| entries.load_words(0, b.first_row() + (live - 1).min(*offset))[KEY];
            let keys = Vec::from_iter(offsets.iter().map(load));
            b.barrier();
            for (offset, key) in offsets.into_iter().zip(keys) {
                b.when(offset.lt(live), || {
                    _ = own.atomic(AtomicOp::Add, tiles::digit(key, shift), 1)
                });
            }
            b.barrier();
            counts.store(0, b.thread() * b.block_count() + b.block(), own.load(b.thread()));
        });
    })
}

/// `(entries, counts, tiles)`, for [`DIGITS`] rows: makes each count that of all earlier tiles, and
/// stores each digit's total after them. It needs only the length of the entries.
pub(super) fn scan_counts(target: Target) -> &'static CompiledKernel {
    const EACH: u32 = 4;
    PROGRAMS.get("sort_scan", target, (), |b| {
        let entries = b.table("entries", Schema::of::<Entry>());
        let (counts, tiles) = (b.table("counts", Schema::of::<u32>()), b.uniform("tiles"));
        b.blocks(THREADS, 1);
        let (first, live) = (b.block() * tiles, entries.len().div_ceil(tiles::tile_rows(target)));
        let total = b.var("total", 0);
        b.for_each(0, live, THREADS * EACH, |start| {
            let own = Vec::from_iter((0..EACH).map(|nth| start + b.thread() * EACH + nth));
            let load = |&tile: &_| b.when_or(live.gt(tile), || counts.load(0, first + tile), 0);
            let found = Vec::from_iter(own.iter().map(load));
            let (before, all) = b.exclusive_sum(found.iter().fold(b.number(0), |sum, &n| sum + n));
            own.into_iter().zip(found).fold(total.get() + before, |before, (tile, count)| {
                b.when(tile.lt(live), || counts.store(0, first + tile, before));
                before + count
            });
            total.set(total.get() + all);
        });
        b.when(b.thread().eq(0), || counts.store(0, tiles * DIGITS + b.block(), total));
    })
}
