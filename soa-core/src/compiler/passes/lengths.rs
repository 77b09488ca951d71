//! A program, rewritten for lists and views as its tables. Other launches then pay nothing for those.

use crate::compiler::ir::{Expr, ExprKind, LeafId, Program, Stmt};
use crate::scalar::BinaryOp;

impl Program {
    /// Whether it uses the length of the table that is this parameter.
    pub(crate) fn reads_len(&self, table: usize) -> bool {
        self.any_stmt(|stmt| {
            let mut found = false;
            stmt.walk_exprs(|expr| found |= expr.kind == ExprKind::Len(table));
            found
        })
    }

    /// Takes the length of `table` from the one `u32` of the table `counter`, up to its capacity.
    pub(crate) fn read_len_from(&mut self, table: usize, counter: usize) {
        each_stmt(&mut self.body, &mut |stmt| {
            stmt.walk_exprs_mut(|expr| {
                if expr.kind == ExprKind::Len(table) {
                    *expr = live_len(table, counter);
                }
            });
        });
    }

    /// Skips the rows that `table` lacks, whose length is in `counter`.
    pub(crate) fn keep_within(&mut self, table: usize, counter: usize) {
        let len = live_len(table, counter);
        self.live_rows = Some(match self.live_rows.take() {
            Some(other) => binary(BinaryOp::Min, other, len),
            None => len,
        });
    }

    /// Counts the rows of `table` from the `u32` uniform that is the parameter `first`.
    pub(crate) fn start_at(&mut self, table: usize, first: usize) {
        let first = Expr::number(ExprKind::Uniform(LeafId { parameter: first, leaf: 0 }));
        let shift = |leaf: LeafId, row: &mut Expr| {
            if leaf.parameter == table {
                *row = binary(BinaryOp::Add, first.clone(), row.clone());
            }
        };
        let own_row = || Expr::number(ExprKind::Row);
        each_stmt(&mut self.body, &mut |stmt| {
            stmt.walk_exprs_mut(|expr| {
                if let ExprKind::Load(leaf) = expr.kind
                    && leaf.parameter == table
                {
                    expr.kind = ExprKind::Gather(leaf, own_row().into());
                }
                if let ExprKind::Gather(leaf, row) | ExprKind::GatherHalf(leaf, _, row) =
                    &mut expr.kind
                {
                    shift(*leaf, row);
                }
            });
            if let Stmt::Store(leaf, value) = stmt
                && leaf.parameter == table
            {
                *stmt = Stmt::StoreAt(*leaf, [own_row(), value.clone()]);
            }
            match stmt {
                Stmt::StoreAt(leaf, [row, _]) | Stmt::Atomic(_, _, leaf, [row, _]) => {
                    shift(*leaf, row);
                }
                Stmt::Effect(effect, _, operands) if let Some((leaf, _)) = effect.leaf() => {
                    shift(leaf, &mut operands[0]);
                }
                Stmt::Copy(leaves, rows) => {
                    leaves.iter().zip(rows).for_each(|(leaf, row)| shift(*leaf, row));
                }
                _ => {}
            }
        });
    }
}

fn each_stmt(block: &mut [Stmt], visit: &mut impl FnMut(&mut Stmt)) {
    for stmt in block {
        visit(stmt);
        stmt.blocks_mut().into_iter().for_each(|inner| each_stmt(inner, visit));
    }
}

fn live_len(table: usize, counter: usize) -> Expr {
    let (leaf, row) = (LeafId { parameter: counter, leaf: 0 }, Expr::number(ExprKind::Literal(0)));
    let count = Expr::number(ExprKind::Gather(leaf, row.into()));
    binary(BinaryOp::Min, count, Expr::number(ExprKind::Len(table)))
}

fn binary(op: BinaryOp, a: Expr, b: Expr) -> Expr {
    Expr::number(ExprKind::Binary(op, a.into(), b.into()))
}
