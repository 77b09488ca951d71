//! The compiled kernels that a GPU runs around a kernel, to serve its accumulators.
//!
//! Each is an ordinary pass over rows. None shares memory within a block or waits for another
//! thread, so their results depend on no block size and on no order of execution.

#![allow(dead_code, reason = "only the lifted functions are called")]

use std::sync::LazyLock;

use crate::compiler::ir::Style;
use crate::compiler::recorder::{Pass, Recorder};
use crate::compiler::{BinCount, CompiledKernel, FAN, Parameter, Reach, Word};
use crate::kernel::accumulators::Reduction;
use crate::kernel::domain::{ArgumentAccess, Arithmetic, Domain};
use crate::kernel::lifted::{Val, add, lit, lt, mul};
use crate::kernel::{Bindings, Lookup, Role, RowMut, Uniform, row_index};
use crate::per_type::PerType;
use crate::record::{At, Schema};
use crate::scalar::{Primitive, with_primitive};
use crate::{RowIndex, Rows, kernel_fn};

fn step<B: Bindings>(
    name: &'static str,
    names: &[&'static str],
    body: impl FnOnce(&Recorder, &mut B::Values<Recorder>),
) -> CompiledKernel {
    // Their indices are in range by construction.
    CompiledKernel {
        reports_faults: false,
        ..CompiledKernel::record::<B>(name, (names, B::describe()), Style::Exact, Pass::Write, body)
    }
}

/// `(words: &mut T)`: sets a [`Word`] or a [`BinCount`] to 0.
pub(crate) fn clear(schema: &'static Schema) -> &'static CompiledKernel {
    static COMPILED: PerType<CompiledKernel> = PerType::new();
    COMPILED.get(schema.id(), || {
        let parameters = vec![Parameter::new("words", Role::RowMut, schema)];
        CompiledKernel::record_unbound("clear", parameters, Style::Exact, Pass::Write, |cx| {
            for leaf in 0..schema.leaves().len() {
                cx.store_leaf::<u32>(0, At::START.part(leaf, 0), cx.literal(0));
            }
        })
    })
}

/// As [`merge`] for a sum, but it stops at the list's `capacity`, and so never wraps around.
#[kernel_fn]
fn add_counts(row: RowIndex, counts: Rows<Word>, sum: &mut Word, keep: bool, capacity: u32) {
    let first = row.get() * FAN;
    sum.0 = if keep { sum.0 } else { 0 };
    for child in first..first + counts.len().saturating_sub(first).min(FAN) {
        sum.0 += counts.get(child).0.min(capacity - sum.0);
    }
}

pub(super) static ADD_COUNTS: LazyLock<CompiledKernel> = LazyLock::new(|| {
    let mut compiled = step::<(Lookup<Word>, RowMut<Word>, Uniform<bool>, Uniform<u32>)>(
        "add_counts",
        &["counts", "sum", "keep", "capacity"],
        |cx, (counts, sum, keep, capacity)| {
            add_counts::__soa_lifted(cx, row_index(cx), *counts, sum, *keep, *capacity);
        },
    );
    compiled.parameters[0].reach = Reach::Children;
    compiled
});

/// Where an entry's rows start: where its parent's do, after those of its earlier siblings.
#[kernel_fn]
fn spread(row: RowIndex, counts: Rows<Word>, parents: Rows<Word>, start: &mut Word) {
    let parent = row.get() / FAN;
    start.0 = parents.get(parent).0;
    for sibling in parent * FAN..row.get() {
        start.0 += counts.get(sibling).0.min(u32::MAX - start.0);
    }
}

pub(super) static SPREAD: LazyLock<CompiledKernel> = LazyLock::new(|| {
    let mut compiled = step::<(Lookup<Word>, Lookup<Word>, RowMut<Word>)>(
        "spread",
        &["counts", "parents", "start"],
        |cx, (counts, parents, start)| {
            spread::__soa_lifted(cx, row_index(cx), *counts, *parents, start);
        },
    );
    (compiled.parameters[0].reach, compiled.parameters[1].reach) = (Reach::Own, Reach::Parent);
    compiled
});

/// Adds a bin of each copy of a histogram to the histogram itself.
#[kernel_fn]
fn add_copies(row: RowIndex, copies: Rows<BinCount>, bins: u32, bin: &mut BinCount) {
    for copy in 0..copies.len() / bins {
        let part = copies.get(copy * bins + row.get());
        bin.low = bin.low.wrapping_add(part.low);
        bin.high = bin.high.wrapping_add(part.high).wrapping_add((bin.low < part.low) as u32);
    }
}

pub(super) static ADD_COPIES: LazyLock<CompiledKernel> = LazyLock::new(|| {
    step::<(Lookup<BinCount>, Uniform<u32>, RowMut<BinCount>)>(
        "add_copies",
        &["copies", "bins", "bin"],
        |cx, (copies, bins, bin)| add_copies::__soa_lifted(cx, row_index(cx), *copies, *bins, bin),
    )
});

/// `(parts: Rows<T>, merged: &mut T, keep: bool)`: merges each [`FAN`] partial results into one,
/// which replaces `merged`, or with `keep` is merged into it.
pub(crate) fn merge(reduction: Reduction, schema: &'static Schema) -> &'static CompiledKernel {
    static COMPILED: [PerType<CompiledKernel>; 3] = [const { PerType::new() }; 3];
    COMPILED[reduction as usize].get(schema.id(), || {
        let parameters = vec![
            Parameter { reach: Reach::Children, ..Parameter::new("parts", Role::Lookup, schema) },
            Parameter::new("merged", Role::RowMut, schema),
            Parameter::new("keep", Role::Uniform, Schema::of::<bool>()),
        ];
        CompiledKernel::record_unbound("merge", parameters, Style::Exact, Pass::Write, |cx| {
            with_primitive!(schema.leaves()[0].ty().primitive(), P => record_merge::<P>(cx, reduction));
        })
    })
}

fn record_merge<P: Primitive>(cx: &Recorder, reduction: Reduction) {
    let [parts, merged, keep] = [0, 1, 2];
    let [value_leaf, row_leaf] = [0, 1].map(|leaf| At::START.part(leaf, 0));
    let has_row = reduction != Reduction::Sum;
    let neutral = (cx.literal(reduction.neutral::<P>()), cx.literal(Reduction::NO_ROW));
    let or_neutral = |test, (value, row)| {
        (cx.select::<P>(test, value, neutral.0), cx.select::<u32>(test, row, neutral.1))
    };

    let len = Val::<u32, _>(cx.len(parts));
    let first = mul(cx, Val(cx.row()), lit(cx, FAN));
    let part = |offset: u32| {
        let index = add(cx, first, lit(cx, offset));
        let safe = cx.select::<u32>(lt(cx, index, len).0, index.0, first.0);
        let row = if has_row { cx.gather::<u32>(parts, &safe, row_leaf) } else { neutral.1 };
        or_neutral(lt(cx, index, len).0, (cx.gather::<P>(parts, &safe, value_leaf), row))
    };
    let tree = reduction.merge_all::<P, _>(cx, (0..FAN).map(part).collect()).unwrap_or(neutral);

    let mut old = (cx.load_leaf::<P>(merged, value_leaf), neutral.1);
    if has_row {
        old.1 = cx.load_leaf::<u32>(merged, row_leaf);
    }
    let kept = or_neutral(cx.uniform::<bool>(keep, At::START), old);
    let new = reduction.merge::<P, _>(cx, kept, tree);
    cx.assign::<P>(&mut old.0, new.0);
    if has_row {
        cx.assign::<u32>(&mut old.1, new.1);
        cx.store_leaf::<u32>(merged, row_leaf, old.1);
    }
    cx.store_leaf::<P>(merged, value_leaf, old.0);
}

#[test]
fn counts_and_places_past_32_bits_do_not_wrap_around() {
    let counts = [3, u32::MAX - 1, 7].map(Word);
    let (counts, mut word) = (Rows::from(&counts[..]), Word(2));
    add_counts(RowIndex::from(0), counts, &mut word, true, 100);
    assert_eq!(word.0, 100);
    spread(RowIndex::from(2), counts, Rows::from(&[Word(2)][..]), &mut word);
    assert_eq!(word.0, u32::MAX);
}
