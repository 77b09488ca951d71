//! The steps that have a thread for each row: moving rows, checking indices, and finding lists.

use super::entries::number;
use crate::algorithms::sort::key::Part;
use crate::compiler::CompiledKernel;
use crate::compiler::builder::{Builder, Programs, Val};
use crate::compiler::ir::{AtomicOp, Target};
use crate::{Fault, Offsets, Schema};

static OF_NUMBERS: Programs<()> = Programs::new();

/// The leaves of [`Offsets`].
const START: usize = 0;
const END: usize = 1;

fn numbers() -> &'static Schema {
    Schema::of::<u32>()
}

/// `(numbers, value)`
pub(super) fn fill(target: Target) -> &'static CompiledKernel {
    OF_NUMBERS.get("sort_clear", target, (), |b| {
        b.own_table("numbers", numbers()).store(0, b.row(), b.uniform("value"));
    })
}

/// `(from, to)`: the rows that `from` has in use.
pub(super) fn copy(target: Target, schema: &'static Schema) -> &'static CompiledKernel {
    static PROGRAMS: Programs<&Schema> = Programs::new();
    PROGRAMS.get("stage_rows", target, schema, |b| {
        let (from, to) = (b.own_table("from", schema), b.own_table("to", schema));
        b.when(b.row().lt(from.len()), || to.copy_row(b.row(), from, b.row()));
    })
}

/// What a gather knows of its indices.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Indices {
    Valid,
    /// One that is out of range is a fault, and gives a blank row.
    Unchecked,
    /// A last parameter has one number, which is 0 unless they are valid. Then no row moves.
    Judged,
}

/// `(from, indices, to, [verdict])`
pub(super) fn gather(
    target: Target,
    schema: &'static Schema,
    kind: Indices,
) -> &'static CompiledKernel {
    static PROGRAMS: Programs<(&Schema, Indices)> = Programs::new();
    PROGRAMS.get("gather_rows", target, (schema, kind), |b| {
        let (from, indices) = (b.table("from", schema), b.own_table("indices", numbers()));
        let (to, row) = (b.own_table("to", schema), b.row());
        let may_move = match kind {
            Indices::Judged => {
                row.lt(indices.len()) & b.table("verdict", numbers()).load(0, 0).ne(0)
            }
            _ => row.lt(indices.len()),
        };
        b.when(may_move, || {
            let index = indices.load(0, row).named("index");
            if kind != Indices::Unchecked {
                return to.copy_row(row, from, index);
            }
            let refuse = || {
                b.report(Fault::IndexOutOfRange, row);
                for (leaf, about) in schema.leaves().iter().enumerate() {
                    let words =
                        [about.blank as u32, (about.blank >> 32) as u32].map(|w| b.number(w));
                    to.store_words(leaf, row, &words[..about.ty().size().div_ceil(4)]);
                }
            };
            b.branch(index.lt(from.len()), || to.copy_row(row, from, index), refuse);
        });
    })
}

/// `(indices, owners)`: lowers the owner of each index to the row that has it.
pub(super) fn claim(target: Target) -> &'static CompiledKernel {
    OF_NUMBERS.get("permute_claim", target, (), |b| {
        let (indices, owners) = (b.own_table("indices", numbers()), b.table("owners", numbers()));
        b.when(b.row().lt(indices.len()), || {
            let index = indices.load(0, b.row());
            b.when(index.lt(indices.len()), || _ = owners.atomic(AtomicOp::Min, 0, index, b.row()));
        });
    })
}

/// `(indices, owners, verdict)`: faults, and clears the verdict, unless each row owns its index.
pub(super) fn judge(target: Target) -> &'static CompiledKernel {
    OF_NUMBERS.get("permute_check", target, (), |b| {
        let (indices, owners) = (b.own_table("indices", numbers()), b.table("owners", numbers()));
        let (verdict, row) = (b.table("verdict", numbers()), b.row());
        let refuse = |fault| {
            b.report(fault, row);
            verdict.atomic(AtomicOp::And, 0, 0, 0);
        };
        b.when(row.lt(indices.len()), || {
            let index = indices.load(0, row);
            let check = || b.when(owners.load(0, index).ne(row), || refuse(Fault::RepeatedIndex));
            b.branch(index.lt(indices.len()), check, || refuse(Fault::IndexOutOfRange));
        });
    })
}

/// The first of `0..len` for which `is_before` does not hold.
fn partition_point<'a>(
    b: &'a Builder,
    len: Val<'a>,
    is_before: impl FnOnce(Val<'a>) -> Val<'a>,
) -> Val<'a> {
    let (low, high) = (b.var("low", 0), b.var("high", len));
    b.repeat_while(
        || low.get().lt(high),
        || {
            let middle = (low.get() + (high.get() - low) / 2).named("middle");
            b.branch(is_before(middle), || low.set(middle + 1), || high.set(middle));
        },
    );
    low.get()
}

/// `(offsets, lists)`: the number of each item's list. Neighbours search alike, and so share their loads.
pub(super) fn number_lists(target: Target) -> &'static CompiledKernel {
    OF_NUMBERS.get("number_lists", target, (), |b| {
        let (offsets, lists) =
            (b.table("offsets", Schema::of::<Offsets>()), b.own_table("lists", numbers()));
        b.when(b.row().lt(lists.len()), || {
            let all_but_last = offsets.len().saturating_sub(1);
            let list = partition_point(b, all_but_last, |list| offsets.load(END, list).le(b.row()));
            lists.store(0, b.row(), list);
        });
    })
}

/// `(items, offsets, limit)`, for the bins: finds where each starts in the binned items, and so where
/// the one before ends. The last has all the rest.
pub(super) fn find_bins(
    target: Target,
    schema: &'static Schema,
    key: &Part,
) -> &'static CompiledKernel {
    static PROGRAMS: Programs<(&Schema, Part)> = Programs::new();
    PROGRAMS.get("find_bins", target, (schema, key.clone()), |b| {
        let (items, offsets) =
            (b.table("items", schema), b.table("offsets", Schema::of::<Offsets>()));
        let (limit, bin, last_bin) = (b.uniform("limit"), b.row(), b.rows() - 1);
        let start = partition_point(b, items.len(), |item| {
            let own = number(key, items, item);
            own.lt(limit).select(own, last_bin).lt(bin)
        });
        offsets.store(START, bin, start);
        let is_first = bin.eq(0);
        offsets.store(END, is_first.select(last_bin, bin - 1), is_first.select(items.len(), start));
    })
}
