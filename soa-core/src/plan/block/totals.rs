//! Sums, minima and maxima: a block merges the partial results of a tile, and later steps those of the tiles.

use super::tile::Tile;
use crate::compiler::builder::{Builder, Programs, TableParameter, Val, Var};
use crate::compiler::ir::{Stmt, Target};
use crate::compiler::{CompiledKernel, Reach};
use crate::kernel::accumulators::Reduction;
use crate::record::Schema;
use crate::scalar::{Primitive, with_primitive};

/// A partial result is a value, and for an extreme its row.
type Partial<'a> = Vec<Val<'a>>;

/// A table that gets one partial result for each tile.
#[derive(Clone, Copy)]
pub(super) struct Total<'a> {
    pub reduction: Reduction,
    pub table: TableParameter<'a>,
    /// Whether the table is the total itself, which the only tile adds to.
    pub is_last: Val<'a>,
}

impl<'a> Total<'a> {
    pub(super) fn neutral(self) -> Partial<'a> {
        let (b, ty) = (self.table.b, self.table.ty(0));
        let bits = with_primitive!(ty, P => self.reduction.neutral::<P>().to_bits64());
        let row = (self.reduction != Reduction::Sum).then(|| b.number(Reduction::NO_ROW));
        [b.literal(ty, bits)].into_iter().chain(row).collect()
    }

    /// As [`Reduction::merge`].
    fn merge(self, first: &[Val<'a>], second: &[Val<'a>]) -> Partial<'a> {
        let is_better = match self.reduction {
            Reduction::Sum => return vec![first[0] + second[0]],
            Reduction::Min => second[0].lt(first[0]),
            Reduction::Max => second[0].gt(first[0]),
        };
        let beats = is_better | (second[0].eq(first[0]) & second[1].lt(first[1]));
        second.iter().zip(first).map(|(&second, &first)| beats.select(second, first)).collect()
    }

    fn load(self, index: Val<'a>) -> Partial<'a> {
        (0..self.table.schema.leaves().len()).map(|leaf| self.table.load(leaf, index)).collect()
    }

    /// Has the first thread hand in the result of the tile `index`.
    pub(super) fn store(self, index: Val<'a>, partial: &[Val<'a>]) {
        let b = self.table.b;
        let store = |partial: &[Val<'a>]| {
            partial
                .iter()
                .enumerate()
                .for_each(|(leaf, &value)| self.table.store(leaf, index, value));
        };
        b.when(b.thread().eq(0), || {
            b.branch(
                self.is_last,
                || store(&self.merge(&self.load(index), partial)),
                || store(partial),
            );
        });
    }

    /// Merges the `partials` of all threads pairwise, and stores the result. Each has a power of two of them.
    fn finish(self, index: Val<'a>, mut partials: Vec<Partial<'a>>) {
        while partials.len() > 1 {
            partials = partials.chunks(2).map(|pair| self.merge(&pair[0], &pair[1])).collect();
        }
        self.store(
            index,
            &self.table.b.reduce(&partials[0], &|left, right| self.merge(left, right)),
        );
    }
}

/// The variables in which a thread's rows leave their partial results.
pub(super) struct Partials<'a> {
    total: Total<'a>,
    rows: Vec<Vec<Var<'a>>>,
}

impl<'a> Partials<'a> {
    pub(super) fn new(total: Total<'a>, tile: &Tile<'a>) -> Self {
        let row =
            |_| total.neutral().into_iter().map(|value| tile.b.var("partial", value)).collect();
        Self { total, rows: (0..tile.rows.len()).map(row).collect() }
    }

    /// `stmt` of the `nth` row, which goes to the variables if it stores the row's partial result.
    pub(super) fn redirect(&self, nth: usize, stmt: Stmt) -> Stmt {
        match stmt {
            Stmt::StoreAt(at, [_, value]) if at.parameter == self.total.table.parameter => {
                Stmt::Assign(self.rows[nth][at.leaf].id, value)
            }
            other => other,
        }
    }

    pub(super) fn finish(self, tile: &Tile<'a>) {
        let leaves = (0..self.rows[0].len()).map(|leaf| {
            let striped = Vec::from_iter(self.rows.iter().map(|row| row[leaf].get()));
            // The order matters only to floats: to the rounding of a sum, and between the two zeros.
            if self.total.table.ty(0).is_float() { tile.blocked(&striped) } else { striped }
        });
        let leaves = Vec::from_iter(leaves);
        let row = |nth: usize| leaves.iter().map(|leaf| leaf[nth]).collect();
        self.total.finish(tile.index, (0..self.rows.len()).map(row).collect());
    }
}

/// `(parts, merged, is_last: bool)`: merges the partial results of each `threads * each` rows into
/// one. That replaces its row of `merged`, or if it `is_last` is merged into it.
pub(in crate::plan) fn merge(
    target: Target,
    (reduction, schema): (Reduction, &'static Schema),
    [threads, each]: [u32; 2],
) -> &'static CompiledKernel {
    static MERGES: Programs<(u8, &Schema, [u32; 2])> = Programs::new();
    MERGES.get("merge", target, (reduction as u8, schema, [threads, each]), |b: &Builder| {
        b.blocks(threads, threads * each);
        let (parts, table) = (b.own_table("parts", schema), b.table("merged", schema));
        b.parameters.borrow_mut()[table.parameter].reach = Reach::Parent(threads * each);
        let total = Total { reduction, table, is_last: b.flag("is_last") };
        let partials = (0..each).map(|nth| {
            let index = b.first_row() + b.thread() * each + nth;
            let is_live = index.lt(b.rows());
            let part = Total { table: parts, ..total }.load(is_live.select(index, b.first_row()));
            let both = part.into_iter().zip(total.neutral());
            both.map(|(part, neutral)| is_live.select(part, neutral)).collect()
        });
        total.finish(b.block(), partials.collect());
    })
}
