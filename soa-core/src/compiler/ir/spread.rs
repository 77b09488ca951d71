//! Which values are the same in all rows of a warp: a compiler's uniformity analysis.

use super::{Expr, ExprKind, Program, Stmt};
use crate::scalar::BinaryOp;

/// How an index differs among the rows of a warp that use it together, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spread {
    /// It is the same in all.
    Shared,
    /// It is the row's own number, plus something shared.
    Consecutive,
    /// It may be anything.
    Scattered,
}

impl Program {
    /// The widest spread of any index into the parameter `table`.
    pub(crate) fn spread(&self, table: usize) -> Spread {
        let values = vec![Spread::Shared; self.values.len()];
        let mut analysis = Analysis { values, table, widest: Spread::Shared };
        analysis.follow(&self.body);
        analysis.widest
    }
}

struct Analysis {
    /// For each value, the widest spread that it may have had since it was declared.
    values: Vec<Spread>,
    table: usize,
    widest: Spread,
}

/// Who may leave the enclosing loop in some round.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Leaving {
    Nobody,
    All,
    Some,
}

impl Analysis {
    fn follow(&mut self, block: &[Stmt]) -> Leaving {
        block.iter().fold(Leaving::Nobody, |leaving, stmt| leaving.max(self.step(stmt)))
    }

    fn step(&mut self, stmt: &Stmt) -> Leaving {
        self.note_indices(stmt);
        match stmt {
            Stmt::Let(id, value) => self.values[id.0] = self.of(value),
            Stmt::Assign(id, value) => self.values[id.0] = self.values[id.0].max(self.of(value)),
            Stmt::SetElement(id, operands)
                if operands.iter().any(|e| self.of(e) != Spread::Shared) =>
            {
                self.values[id.0] = Spread::Scattered;
            }
            Stmt::Atomic(_, Some(id), ..) | Stmt::Effect(_, Some(id), _) => {
                self.values[id.0] = Spread::Scattered
            }
            Stmt::Break => return Leaving::All,
            Stmt::If(test, then, otherwise) => {
                let diverges = self.of(test) != Spread::Shared;
                let leaving = self.follow(then).max(self.follow(otherwise));
                if diverges {
                    self.scatter(then);
                    self.scatter(otherwise);
                }
                return if diverges && leaving != Leaving::Nobody {
                    Leaving::Some
                } else {
                    leaving
                };
            }
            Stmt::Loop(body) => self.repeat(body),
            _ => {}
        }
        Leaving::Nobody
    }

    /// Rows that are still in a loop have made the same rounds, so its counter stays shared there
    /// even if others have left. They differ only once they meet again after it.
    fn repeat(&mut self, body: &[Stmt]) {
        loop {
            let before = self.values.clone();
            let leaving = self.follow(body);
            if self.values == before {
                if leaving == Leaving::Some {
                    self.scatter(body);
                }
                return;
            }
        }
    }

    /// Only some rows have run `block`, so what it assigns to differs afterwards.
    fn scatter(&mut self, block: &[Stmt]) {
        Stmt::assigned(block).iter().for_each(|id| self.values[id.0] = Spread::Scattered);
    }

    fn note_indices(&mut self, stmt: &Stmt) {
        let mut widest = self.widest;
        let mut note = |table: usize, index: &Expr| {
            if table == self.table {
                widest = widest.max(self.of(index));
            }
        };
        match stmt {
            Stmt::StoreAt(leaf, [index, _]) | Stmt::Atomic(_, _, leaf, [index, _]) => {
                note(leaf.parameter, index);
            }
            Stmt::Copy(leaves, indices) => {
                leaves.iter().zip(indices).for_each(|(leaf, index)| note(leaf.parameter, index));
            }
            _ => {}
        }
        stmt.walk_exprs(|expr| {
            if let ExprKind::Gather(leaf, index) = &expr.kind {
                note(leaf.parameter, index);
            }
        });
        self.widest = widest;
    }

    fn of(&self, expr: &Expr) -> Spread {
        use Spread::{Consecutive, Scattered, Shared};
        let is_index = expr.ty.is_integer() && expr.ty.size() >= 4;
        match &expr.kind {
            ExprKind::Value(id) => self.values[id.0],
            ExprKind::Element(id, _) if self.values[id.0] != Shared => Scattered,
            ExprKind::Row | ExprKind::RowIndex => Consecutive,
            ExprKind::Load(_) => Scattered,
            ExprKind::Cast(a) if is_index => self.of(a),
            // Clamping to the ends of a table keeps rows together.
            ExprKind::Binary(op, a, b) if is_index => match (op, self.of(a), self.of(b)) {
                (_, Shared, Shared) => Shared,
                (BinaryOp::Sub, spread, Shared)
                | (BinaryOp::Add | BinaryOp::Min | BinaryOp::Max, spread, Shared)
                | (BinaryOp::Add | BinaryOp::Min | BinaryOp::Max, Shared, spread) => spread,
                _ => Scattered,
            },
            _ if expr.operands().all(|operand| self.of(operand) == Shared) => Shared,
            _ => Scattered,
        }
    }
}
