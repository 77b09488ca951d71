//! A recorded pass, copied into a block program once for each row that a thread has at once.

use std::collections::HashMap;

use crate::compiler::CompiledKernel;
use crate::compiler::builder::Builder;
use crate::compiler::ir::{Array, ExprKind, LeafId, Stmt, ValueId};

pub(super) struct Body<'a> {
    b: &'a Builder,
    recorded: &'static CompiledKernel,
    /// What its arrays are called in the block program. All copies share them.
    arrays: HashMap<ValueId, ValueId>,
}

impl<'a> Body<'a> {
    pub(super) fn new(b: &'a Builder, recorded: &'static CompiledKernel) -> Self {
        let (from, mut to) = (&recorded.program, b.program.borrow_mut());
        let arrays = from.arrays.iter().map(|array| {
            let id = ValueId(to.values.len());
            to.values.push(from.values[array.id.0].clone());
            to.arrays.push(Array { id, ..array.clone() });
            (array.id, id)
        });
        Self { b, recorded, arrays: arrays.collect() }
    }

    /// The leaves that every row loads, and that none stores.
    pub(super) fn always_read(&self) -> Vec<LeafId> {
        let placed = self.recorded.program.with_accesses_placed(|_| true);
        let loads = placed.body.iter().filter_map(|stmt| match stmt {
            Stmt::Let(_, value) if let ExprKind::Load(leaf) = value.kind => Some(leaf),
            _ => None,
        });
        let parameters = &self.recorded.parameters;
        loads.filter(|at| !parameters[at.parameter].access[at.leaf].written).collect()
    }

    /// Its statements, with values of their own.
    pub(super) fn copy(&self) -> Vec<Stmt> {
        let (from, mut to) = (&self.recorded.program, self.b.program.borrow_mut());
        let first = to.values.len();
        to.values.extend_from_slice(&from.values);
        let rename = |id: &mut ValueId| {
            *id = self.arrays.get(id).copied().unwrap_or(ValueId(first + id.0));
        };
        rewrite(from.body.clone(), &mut |mut stmt| {
            stmt.walk_exprs_mut(|expr| {
                if let ExprKind::Value(id) | ExprKind::Element(id, _) = &mut expr.kind {
                    rename(id);
                }
            });
            if let Stmt::Let(id, _)
            | Stmt::Assign(id, _)
            | Stmt::SetElement(id, _)
            | Stmt::Atomic(_, Some(id), ..)
            | Stmt::Effect(_, Some(id), _) = &mut stmt
            {
                rename(id);
            }
            vec![stmt]
        })
    }
}

/// Puts what `replace` gives in the place of each statement, and of the inner ones first.
pub(super) fn rewrite(block: Vec<Stmt>, replace: &mut dyn FnMut(Stmt) -> Vec<Stmt>) -> Vec<Stmt> {
    let mut rewritten = Vec::new();
    for mut stmt in block {
        for inner in stmt.blocks_mut() {
            *inner = rewrite(std::mem::take(inner), replace);
        }
        rewritten.extend(replace(stmt));
    }
    rewritten
}
