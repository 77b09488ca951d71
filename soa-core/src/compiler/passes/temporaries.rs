//! Folds the recorder's unnamed temporaries back into expressions, for whoever reads the source.

use std::collections::HashMap;

use crate::compiler::ir::{Expr, ExprKind, Program, Stmt, ValueId, ValueInfo};

/// The most operations and operands that are put on one line.
const LONGEST_EXPRESSION: usize = 16;

/// Replaces an unnamed copy by its original wherever that still has the same value.
pub(crate) fn forward_copies(program: &mut Program) {
    let assigned = Stmt::assigned(&program.body);
    let is_temporary = |id: ValueId| program.values[id.0].name.is_none() && !assigned.contains(&id);
    let versions = vec![0; program.values.len()];
    Copies { is_temporary, originals: HashMap::new(), versions }.forward(&mut program.body);
}

struct Copies<F> {
    is_temporary: F,
    /// Each copy's original, and the version of it that was copied.
    originals: HashMap<ValueId, (ValueId, usize)>,
    versions: Vec<usize>,
}

impl<F: Fn(ValueId) -> bool> Copies<F> {
    fn forward(&mut self, block: &mut [Stmt]) {
        for stmt in block {
            stmt.walk_exprs_mut(|expr| {
                if let ExprKind::Value(id) = &mut expr.kind
                    && let Some(&(original, version)) = self.originals.get(id)
                    && self.versions[original.0] == version
                {
                    *id = original;
                }
            });
            match stmt {
                Stmt::Let(copy, Expr { kind: ExprKind::Value(original), .. })
                    if (self.is_temporary)(*copy) =>
                {
                    self.originals.insert(*copy, (*original, self.versions[original.0]));
                }
                Stmt::Assign(id, _)
                | Stmt::Atomic(_, Some(id), ..)
                | Stmt::Effect(_, Some(id), _) => self.versions[id.0] += 1,
                Stmt::If(_, then, otherwise) => {
                    self.forward(then);
                    self.forward(otherwise);
                }
                Stmt::Row(_, body) => self.forward(body),
                Stmt::Loop(body) => {
                    // The top of the body also comes after its assignments.
                    Stmt::assigned(body).into_iter().for_each(|id| self.versions[id.0] += 1);
                    self.forward(body);
                }
                _ => {}
            }
        }
    }
}

/// Moves each temporary that is used once into the statement that directly follows it.
pub(crate) fn inline(program: &mut Program) {
    let mut uses = vec![0; program.values.len()];
    Stmt::walk(&program.body, &mut |stmt| stmt.for_each_value(|id| uses[id.0] += 1));
    inline_block(&mut program.body, &program.values, &uses);
}

fn inline_block(block: &mut Vec<Stmt>, values: &[ValueInfo], uses: &[usize]) {
    for mut stmt in std::mem::take(block) {
        while let (Some(Stmt::Let(id, value)), users) = (block.last(), stmt.exprs_mut())
            && matches!(values[id.0], ValueInfo { name: None, mutable: false, .. })
            && uses[id.0] == 1
            && !matches!(value.kind, ExprKind::Literal(_))
            && size(value) + users.iter().map(size).sum::<usize>() <= LONGEST_EXPRESSION
            && users.iter_mut().any(|user| substitute(user, *id, value))
        {
            block.pop();
        }
        stmt.blocks_mut().into_iter().for_each(|inner| inline_block(inner, values, uses));
        block.push(stmt);
    }
}

fn size(expr: &Expr) -> usize {
    1 + expr.operands().map(size).sum::<usize>()
}

/// Returns whether `user` mentions `id`.
fn substitute(user: &mut Expr, id: ValueId, value: &Expr) -> bool {
    let mut found = false;
    user.walk_mut(&mut |expr| {
        if expr.kind == ExprKind::Value(id) {
            (*expr, found) = (value.clone(), true);
        }
    });
    found
}
