//! The steps between a count pass and a write pass, which turn counts into places in a list.
//!
//! All sums saturate, since a place that wrapped around would overwrite the first records.

use super::lists::scan_blocked;
use crate::compiler::builder::Programs;
use crate::compiler::ir::Target;
use crate::compiler::{CompiledKernel, Reach, Word};
use crate::record::Schema;

/// `(counts, sums, is_last: bool, capacity: u32)`: replaces each `threads * each` counts by their
/// exclusive sums, and stores their sum. If it `is_last`, then `sums` is the list's counter, from
/// which the places start.
pub(in crate::plan) fn scan_counts(
    target: Target,
    [threads, each]: [u32; 2],
) -> &'static CompiledKernel {
    static SCANS: Programs<[u32; 2]> = Programs::new();
    SCANS.get("scan_counts", target, [threads, each], |b| {
        b.blocks(threads, threads * each);
        let counts = b.own_table("counts", Schema::of::<Word>());
        let sums = b.table("sums", Schema::of::<Word>());
        b.parameters.borrow_mut()[sums.parameter].reach = Reach::Parent(threads * each);
        let (is_last, capacity) = (b.flag("is_last"), b.uniform("capacity"));
        let rows = Vec::from_iter((0..each).map(|nth| b.first_row() + b.thread() * each + nth));
        let own = rows.iter().map(|&row| b.when_or(row.lt(b.rows()), || counts.load(0, row), 0));
        let (starts, sum) = scan_blocked(&Vec::from_iter(own), false);
        let first = b.var("first", 0);
        b.when(b.thread().eq(0), || {
            b.when(is_last, || first.set(sums.load(0, 0)));
            sums.store(0, b.block(), first.get().saturating_add(sum).min(capacity));
        });
        let first = b.broadcast(&[first.get()])[0];
        for (row, start) in rows.into_iter().zip(starts) {
            b.when(row.lt(b.rows()), || counts.store(0, row, first.saturating_add(start)));
        }
    })
}

/// `(places, starts, capacity: u32)`: adds one of `starts` to each leaf of each `tile` rows of
/// `places`, up to the capacity.
pub(in crate::plan) fn add_starts(schema: &'static Schema, tile: u32) -> &'static CompiledKernel {
    static ADDITIONS: Programs<(&Schema, u32)> = Programs::new();
    ADDITIONS.get("add_starts", Target::default(), (schema, tile), |b| {
        let (places, starts) =
            (b.own_table("places", schema), b.table("starts", Schema::of::<Word>()));
        b.parameters.borrow_mut()[starts.parameter].reach = Reach::Parent(tile);
        let (capacity, start) = (b.uniform("capacity"), starts.load(0, b.row() / tile));
        for leaf in 0..schema.leaves().len() {
            places.store(
                leaf,
                b.row(),
                places.load(leaf, b.row()).saturating_add(start).min(capacity),
            );
        }
    })
}
