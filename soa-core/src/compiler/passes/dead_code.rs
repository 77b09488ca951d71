//! Removes what no store, fault or loop depends on. What is left tells which leaves are needed.

use std::collections::HashSet;

use crate::compiler::ir::{Effect, Expr, ExprKind, Program, Stmt, ValueId};

type Values = HashSet<ValueId>;

pub(crate) fn remove(program: &mut Program) {
    let assigned = Stmt::assigned(&program.body);
    program.body.retain(|stmt| match stmt {
        Stmt::Store(_, Expr { kind: ExprKind::Value(id), .. }) => assigned.contains(id),
        _ => true,
    });
    let mut assigned = Values::new();
    let none = Values::new();
    program.body = sweep(&program.body, &mut Values::new(), [&none, &none], &mut assigned);
    for (id, value) in program.values.iter_mut().enumerate() {
        value.mutable = assigned.contains(&ValueId(id));
    }
    if !program.arrays.is_empty() {
        Stmt::walk(&program.body, &mut |stmt| stmt.for_each_value(|id| _ = assigned.insert(id)));
        program.arrays.retain(|array| assigned.contains(&array.id));
    }
}

/// Walks `block` backwards and returns the statements that matter.
///
/// `live` holds the values that are needed after the block, and then those needed before it.
/// `after_loop` holds those needed after a `break`, and `after_row` those needed after a fault.
/// `assigned` gains those that are still assigned to.
fn sweep(
    block: &[Stmt],
    live: &mut Values,
    exits @ [after_loop, after_row]: [&Values; 2],
    assigned: &mut Values,
) -> Vec<Stmt> {
    let mut kept = Vec::new();
    for stmt in block.iter().rev() {
        let stmt = match stmt {
            Stmt::Let(id, _) if live.remove(id) => stmt.clone(),
            Stmt::Let(id, value) if assigned.contains(id) => {
                Stmt::Let(*id, Expr::literal(value.ty, 0))
            }
            Stmt::Assign(id, _) if live.remove(id) => {
                assigned.insert(*id);
                stmt.clone()
            }
            // The other elements are still needed.
            Stmt::SetElement(id, _) if live.contains(id) => {
                assigned.insert(*id);
                stmt.clone()
            }
            Stmt::Let(..) | Stmt::Assign(..) | Stmt::SetElement(..) => continue,
            Stmt::Atomic(op, Some(id), leaf, operands) if !live.contains(id) => {
                Stmt::Atomic(*op, None, *leaf, operands.clone())
            }
            Stmt::Effect(effect @ Effect::SharedAtomic(..), Some(id), operands)
                if !live.contains(id) =>
            {
                Stmt::Effect(*effect, None, operands.clone())
            }
            Stmt::Atomic(_, Some(id), ..) | Stmt::Effect(_, Some(id), _) => {
                live.remove(id);
                assigned.insert(*id);
                stmt.clone()
            }
            Stmt::Store(..)
            | Stmt::StoreAt(..)
            | Stmt::Atomic(..)
            | Stmt::Effect(..)
            | Stmt::Copy(..)
            | Stmt::LeftOut(_) => stmt.clone(),
            Stmt::If(test, then, otherwise) => {
                let mut live_otherwise = live.clone();
                let then = sweep(then, live, exits, assigned);
                let otherwise = sweep(otherwise, &mut live_otherwise, exits, assigned);
                live.extend(live_otherwise);
                match (then.is_empty(), otherwise.is_empty()) {
                    (true, true) => continue,
                    (true, false) => Stmt::If(test.clone().negated(), otherwise, then),
                    (false, _) => Stmt::If(test.clone(), then, otherwise),
                }
            }
            Stmt::Loop(body) => {
                let after = std::mem::take(live);
                loop {
                    let known = live.clone();
                    let body = sweep(body, live, [&after, after_row], assigned);
                    if live.is_subset(&known) {
                        break Stmt::Loop(body);
                    }
                    live.extend(known);
                }
            }
            Stmt::Row(operands, body) => {
                let after = live.clone();
                let body = sweep(body, live, [after_loop, &after], assigned);
                live.extend(after);
                if body.is_empty() {
                    continue;
                }
                Stmt::Row(operands.clone(), body)
            }
            Stmt::Break => {
                live.clone_from(after_loop);
                Stmt::Break
            }
            Stmt::Fault(_) => {
                live.clone_from(after_row);
                stmt.clone()
            }
        };
        stmt.for_each_value(|id| _ = live.insert(id));
        kept.push(stmt);
    }
    kept.reverse();
    kept
}
