//! Moves a row's loads and stores to where its fields are used.
//!
//! A recording loads first and stores last, so every field takes a register throughout, and a row
//! that leaves early moves all its bytes. A GPU's compiler may not drop a store, so it keeps that.

use std::collections::{HashMap, HashSet};

use super::dead_code;
use crate::compiler::ir::{Expr, ExprKind, LeafId, Program, Stmt, ValueId};

/// A load or a store, with the variable that holds its leaf.
type Access = (ValueId, Stmt);

/// The variables that a statement itself uses in some way, apart from those nested in it.
type Uses = fn(&Stmt, &mut dyn FnMut(ValueId));

impl Program {
    /// A copy in which each leaf that `may_move` is loaded and stored in the innermost branch that
    /// needs it. Nothing moves into a loop.
    pub(crate) fn with_accesses_placed(&self, may_move: impl Fn(LeafId) -> bool) -> Self {
        let mut program = self.clone();
        let loaded = |stmt: &Stmt| match *stmt {
            Stmt::Let(id, Expr { kind: ExprKind::Load(leaf), .. }) if may_move(leaf) => {
                Some((id, leaf))
            }
            _ => None,
        };
        // A row that faults must store nothing.
        if !self.can_fault() {
            program.for_each_row(&|row| {
                let leaves: HashMap<_, _> = row.iter().filter_map(loaded).collect();
                let stores = take(row, |stmt| match *stmt {
                    Stmt::Store(leaf, Expr { kind: ExprKind::Value(id), .. }) => {
                        (leaves.get(&id) == Some(&leaf)).then_some(id)
                    }
                    _ => None,
                });
                place_stores(row, stores);
            });
            // A leaf that was loaded only to be stored back is no longer needed.
            dead_code::remove(&mut program);
        }
        program.for_each_row(&|row| {
            let loads = take(row, |stmt| loaded(stmt).map(|(id, _)| id));
            place_loads(row, loads);
        });
        program
    }

    /// Calls `visit` on the body, or in a block program on that of each [`Stmt::Row`].
    fn for_each_row(&mut self, visit: &dyn Fn(&mut Vec<Stmt>)) {
        fn search(block: &mut [Stmt], visit: &dyn Fn(&mut Vec<Stmt>)) {
            for stmt in block {
                match stmt {
                    Stmt::Row(_, body) => visit(body),
                    _ => stmt.blocks_mut().into_iter().for_each(|inner| search(inner, visit)),
                }
            }
        }
        if self.block.is_some() { search(&mut self.body, visit) } else { visit(&mut self.body) }
    }
}

/// Removes the statements for which `variable` gives one.
fn take(block: &mut Vec<Stmt>, variable: impl Fn(&Stmt) -> Option<ValueId>) -> Vec<Access> {
    let taken = block.extract_if(.., |stmt| variable(stmt).is_some());
    taken.filter_map(|stmt| Some((variable(&stmt)?, stmt))).collect()
}

/// Each comes right after the last assignment to its variable.
fn place_stores(block: &mut Vec<Stmt>, stores: Vec<Access>) {
    let assigns: Uses = |stmt, visit| stmt.assigns().into_iter().for_each(visit);
    let mut own = hand_down(block, stores, assigns, place_stores);
    own.sort_by_key(|&([_, last], _)| last);
    for ([_, last], store) in own.into_iter().rev() {
        block.insert(last + 1, store);
    }
}

/// Those of one block stay together, before the first that is needed, so that a row waits for
/// memory once.
fn place_loads(block: &mut Vec<Stmt>, loads: Vec<Access>) {
    let mentions: Uses = |stmt, visit| {
        stmt.for_each_value(&mut *visit);
        stmt.assigns().into_iter().for_each(visit);
    };
    let own = hand_down(block, loads, mentions, place_loads);
    if let Some(start) = own.iter().map(|&([first, _], _)| first).min() {
        block.splice(start..start, own.into_iter().map(|(_, load)| load));
    }
}

/// Has `place` put each access into the arm of an `if`, if that has all `uses` of its variable.
/// Returns the others, each with the first and the last statement of `block` that has such a use.
fn hand_down(
    block: &mut [Stmt],
    mut accesses: Vec<Access>,
    uses: Uses,
    place: fn(&mut Vec<Stmt>, Vec<Access>),
) -> Vec<([usize; 2], Stmt)> {
    let used_in = |block: &[Stmt]| {
        let mut used = HashSet::new();
        Stmt::walk(block, &mut |stmt| uses(stmt, &mut |id| _ = used.insert(id)));
        used
    };
    let mut spans = HashMap::new();
    for index in 0..block.len() {
        for id in used_in(&block[index..=index]) {
            spans.entry(id).or_insert([index; 2])[1] = index;
        }
    }
    for (index, stmt) in block.iter_mut().enumerate() {
        let mut tested = HashSet::new();
        uses(stmt, &mut |id| _ = tested.insert(id));
        let Stmt::If(_, then, otherwise) = stmt else { continue };
        let (in_then, in_otherwise) = (used_in(then), used_in(otherwise));
        for (arm, in_other) in [(then, in_otherwise), (otherwise, in_then)] {
            let is_inside = |(id, _): &mut Access| {
                spans.get(id) == Some(&[index; 2]) && !tested.contains(id) && !in_other.contains(id)
            };
            let inside: Vec<_> = accesses.extract_if(.., is_inside).collect();
            if !inside.is_empty() {
                place(arm, inside);
            }
        }
    }
    // Without a use, a load is not needed, and a store changes nothing.
    accesses.into_iter().filter_map(|(id, stmt)| Some((*spans.get(&id)?, stmt))).collect()
}
