//! A kernel's program, rewritten for a launch in a stream. Other launches then pay nothing for that.

use std::slice;

use crate::Fault;
use crate::compiler::ir::{Expr, ExprKind, LeafId, Program, Stmt, ValueId, ValueInfo};
use crate::scalar::{BinaryOp, CompareOp, PrimitiveType};

impl Program {
    /// Counts the `RowIndex` from the `u32` uniform that is the parameter `first_row`.
    pub(crate) fn count_rows_from(&mut self, first_row: usize) {
        replace(&mut self.body, &|expr| {
            (expr.kind == ExprKind::RowIndex)
                .then(|| binary(BinaryOp::Add, uniform(first_row), Expr::number(ExprKind::Row)))
        });
    }

    /// Reads `table` as a cache. `len` is a `u32` uniform with the length of the whole table, and
    /// `runs` is a table of [`CachedRun`](crate::compiler::CachedRun)s.
    pub(crate) fn read_through_cache(&mut self, table: usize, len: usize, runs: usize) {
        replace(&mut self.body, &|expr| (expr.kind == ExprKind::Len(table)).then(|| uniform(len)));
        Searches { table, runs, values: &mut self.values }.insert(&mut self.body);
    }
}

fn replace(block: &mut [Stmt], new: &impl Fn(&Expr) -> Option<Expr>) {
    for stmt in block {
        stmt.walk_exprs_mut(|expr| _ = new(expr).map(|new| *expr = new));
        stmt.blocks_mut().into_iter().for_each(|inner| replace(inner, new));
    }
}

struct Searches<'a> {
    table: usize,
    runs: usize,
    values: &'a mut Vec<ValueInfo>,
}

impl Searches<'_> {
    /// Gives each read of the table a slot in place of its index. The leaves of a row share one search.
    fn insert(&mut self, block: &mut Vec<Stmt>) {
        let mut found: Vec<(Expr, Expr)> = Vec::new();
        for mut stmt in std::mem::take(block) {
            stmt.walk_exprs_mut(|expr| {
                let ExprKind::Gather(leaf, index) = &mut expr.kind else { return };
                if leaf.parameter == self.table {
                    let known = found.iter().position(|(known, _)| known == &**index);
                    let nth = known.unwrap_or_else(|| {
                        found.push(((**index).clone(), self.search(index, block)));
                        found.len() - 1
                    });
                    **index = found[nth].1.clone();
                }
            });
            stmt.blocks_mut().into_iter().for_each(|inner| self.insert(inner));
            let assigned = Stmt::assigned(slice::from_ref(&stmt));
            found.retain(|(index, _)| {
                let mut is_current = true;
                index.for_each_value(|id| is_current &= !assigned.contains(&id));
                is_current
            });
            block.push(stmt);
        }
    }

    /// Appends to `block` what finds the slot of `index`, and gives that.
    fn search(&mut self, index: &Expr, block: &mut Vec<Stmt>) -> Expr {
        use BinaryOp::{Add, Shr, Sub};
        use CompareOp::{Eq, Ge, Le};
        let (low, high) = (self.declare("low", true), self.declare("high", true));
        let [middle, offset, slot] = ["middle", "offset", "slot"].map(|n| self.declare(n, false));
        let of = |id| Expr::number(ExprKind::Value(id));
        let literal = |bits| Expr::literal(PrimitiveType::U32, bits);
        let [first, len, first_slot] = [0, 1, 2].map(|leaf| {
            let leaf = LeafId { parameter: self.runs, leaf };
            move |run: Expr| Expr::number(ExprKind::Gather(leaf, run.into()))
        });
        let fault_if = |test| Stmt::If(test, vec![Stmt::Fault(Fault::NotCached)], Vec::new());
        let run = || binary(Sub, of(low), literal(1));
        block.extend([
            Stmt::Let(low, literal(0)),
            Stmt::Let(high, Expr::number(ExprKind::Len(self.runs))),
            Stmt::Loop(vec![
                Stmt::If(compare(Eq, of(low), of(high)), vec![Stmt::Break], Vec::new()),
                // A cache has under 2³¹ slots, so the sum fits.
                Stmt::Let(middle, binary(Shr, binary(Add, of(low), of(high)), literal(1))),
                Stmt::If(
                    compare(Le, first(of(middle)), index.clone()),
                    vec![Stmt::Assign(low, binary(Add, of(middle), literal(1)))],
                    vec![Stmt::Assign(high, of(middle))],
                ),
            ]),
            fault_if(compare(Eq, of(low), literal(0))),
            Stmt::Let(offset, binary(Sub, index.clone(), first(run()))),
            fault_if(compare(Ge, of(offset), len(run()))),
            Stmt::Let(slot, binary(Add, first_slot(run()), of(offset))),
        ]);
        of(slot)
    }

    fn declare(&mut self, name: &str, mutable: bool) -> ValueId {
        self.values.push(ValueInfo { name: Some(name.into()), mutable });
        ValueId(self.values.len() - 1)
    }
}

fn uniform(parameter: usize) -> Expr {
    Expr::number(ExprKind::Uniform(LeafId { parameter, leaf: 0 }))
}

fn binary(op: BinaryOp, a: Expr, b: Expr) -> Expr {
    Expr::number(ExprKind::Binary(op, a.into(), b.into()))
}

fn compare(op: CompareOp, a: Expr, b: Expr) -> Expr {
    Expr { ty: PrimitiveType::Bool, kind: ExprKind::Compare(op, a.into(), b.into()) }
}
