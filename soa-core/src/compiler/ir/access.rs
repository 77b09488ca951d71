//! What a recorded kernel touches, and how hard it works.

use std::collections::{HashMap, HashSet};

use super::{ExprKind, Program, Stmt};
use crate::compiler::Parameter;
use crate::scalar::{BinaryOp, UnaryOp};

/// How often [`Program::cost`] counts the body of a loop.
pub(crate) const ASSUMED_ROUNDS: usize = 16;

impl Program {
    /// Fills in each parameter's `access`.
    pub(crate) fn find_access(&self, parameters: &mut [Parameter]) {
        let (mut loaded_into, mut computed_with) = (HashMap::new(), HashSet::new());
        Stmt::walk(&self.body, &mut |stmt| match stmt {
            Stmt::Store(leaf, _) => parameters[leaf.parameter].access[leaf.leaf].written = true,
            Stmt::Copy([from, to], _) => {
                let source = &mut parameters[from.parameter].access[from.leaf];
                (source.loaded, source.read) = (true, true);
                parameters[to.parameter].access[to.leaf].written = true;
            }
            Stmt::Let(id, value) if let ExprKind::Load(leaf) = value.kind => {
                loaded_into.insert(*id, leaf);
            }
            _ => {
                if let Some((leaf, is_atomic)) = stmt.changes() {
                    let access = &mut parameters[leaf.parameter].access[leaf.leaf];
                    access.written = true;
                    access.atomic |= is_atomic;
                }
                stmt.walk_exprs(|expr| match expr.kind {
                    ExprKind::Value(id) => _ = computed_with.insert(id),
                    ExprKind::Load(leaf)
                    | ExprKind::Gather(leaf, _)
                    | ExprKind::GatherHalf(leaf, ..)
                    | ExprKind::Uniform(leaf)
                    | ExprKind::UniformHalf(leaf, _) => {
                        let access = &mut parameters[leaf.parameter].access[leaf.leaf];
                        (access.loaded, access.read) = (true, true);
                    }
                    _ => {}
                });
            }
        });
        for (id, leaf) in loaded_into {
            let access = &mut parameters[leaf.parameter].access[leaf.leaf];
            (access.loaded, access.read) = (true, computed_with.contains(&id));
        }
    }

    /// A rough count of the instructions in a row, memory access apart.
    pub(crate) fn cost(&self) -> usize {
        cost(&self.body)
    }
}

fn cost(block: &[Stmt]) -> usize {
    const DIVISION: usize = 8;
    let mut total = 0usize;
    for stmt in block {
        stmt.walk_exprs(|expr| {
            total = total.saturating_add(match expr.kind {
                ExprKind::Unary(UnaryOp::Sqrt, _) | ExprKind::Binary(BinaryOp::Div, ..) => DIVISION,
                _ => expr.operands().count().min(1),
            });
        });
        total = total.saturating_add(match stmt {
            Stmt::If(_, then, otherwise) => cost(then).max(cost(otherwise)),
            Stmt::Loop(body) => cost(body).saturating_mul(ASSUMED_ROUNDS),
            _ => 0,
        });
    }
    total
}
