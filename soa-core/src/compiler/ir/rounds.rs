//! Guesses from a row's own fields how many rounds its loop makes.
//!
//! The guess only decides which rows share a register, so a wrong one costs time and nothing else.

use std::collections::HashMap;

use super::{Expr, ExprKind, LeafId, Program, Stmt, ValueId};
use crate::scalar::{BinaryOp, UnaryOp};

/// A sum of integer leaves of a row, each with a factor. Constants are left out.
pub(crate) type Terms = Vec<(LeafId, i64)>;

impl Program {
    /// What the first loop that depends on the row has yet to count through when it starts, up to
    /// the sign: `n` for `0..n` and for `first..first + n`, and `end − start` for `start..end`.
    /// It is empty if there is no such loop.
    pub(crate) fn rounds(&self) -> Terms {
        search(&self.body, &mut HashMap::new(), false)
    }
}

/// Follows the values through `block`, as if every branch were taken, up to a way out of a loop.
fn search(block: &[Stmt], values: &mut HashMap<ValueId, Terms>, in_loop: bool) -> Terms {
    let found = block.iter().map(|stmt| match stmt {
        Stmt::Let(id, value) | Stmt::Assign(id, value) => {
            values.insert(*id, terms(value, values));
            Terms::new()
        }
        Stmt::If(test, then, otherwise) => {
            let leaves = in_loop && then.iter().chain(otherwise).any(|stmt| *stmt == Stmt::Break);
            let distance = if leaves { terms(test, values) } else { Terms::new() };
            let inner = [then, otherwise].into_iter().map(|arm| search(arm, values, in_loop));
            first_known([distance].into_iter().chain(inner))
        }
        Stmt::Loop(body) => search(body, values, true),
        _ => Terms::new(),
    });
    first_known(found)
}

fn first_known(mut guesses: impl Iterator<Item = Terms>) -> Terms {
    guesses.find(|terms| !terms.is_empty()).unwrap_or_default()
}

/// An integer as a sum. A comparison stands for the distance between its sides.
fn terms(expr: &Expr, values: &HashMap<ValueId, Terms>) -> Terms {
    let of = |operand: &Expr| terms(operand, values);
    match &expr.kind {
        ExprKind::Load(leaf) if expr.ty.is_integer() => vec![(*leaf, 1)],
        ExprKind::Value(id) => values.get(id).cloned().unwrap_or_default(),
        ExprKind::Cast(a) | ExprKind::Unary(UnaryOp::Not, a) => of(a),
        ExprKind::Binary(BinaryOp::Add, a, b) => sum(of(a), 1, of(b)),
        ExprKind::Binary(BinaryOp::Sub, a, b) | ExprKind::Compare(_, a, b) => sum(of(a), -1, of(b)),
        ExprKind::Binary(BinaryOp::Min | BinaryOp::Max | BinaryOp::And | BinaryOp::Or, a, b)
        | ExprKind::Select(_, a, b) => first_known([a, b].into_iter().map(|side| of(side))),
        _ => Terms::new(),
    }
}

/// `a + sign * b`.
fn sum(mut a: Terms, sign: i64, b: Terms) -> Terms {
    for (leaf, factor) in b {
        match a.iter_mut().find(|(known, _)| *known == leaf) {
            Some((_, total)) => *total = total.wrapping_add(factor.wrapping_mul(sign)),
            None => a.push((leaf, factor.wrapping_mul(sign))),
        }
    }
    a.retain(|&(_, factor)| factor != 0);
    a
}

#[cfg(test)]
mod tests {
    use crate::KernelHandle;
    use crate::prelude::*;

    #[derive(Clone, Copy, Record)]
    struct Task {
        first: u32,
        end: u32,
        count: u8,
        total: f32,
    }

    /// Each leaf's index and factor, with the last factor positive.
    fn guess<D>(handle: KernelHandle<D>) -> Vec<(usize, i64)> {
        let rounds = handle.kernel.rounds();
        let mut terms = Vec::from_iter(rounds.iter().map(|(at, n)| (at.leaf, *n)));
        terms.sort_unstable();
        let sign = terms.last().map_or(1, |(_, factor)| factor.signum());
        terms.into_iter().map(|(leaf, factor)| (leaf, sign * factor)).collect()
    }

    macro_rules! guesses {
        ($($name:ident($task:ident $(, $other:ident: $ty:ty)?) $body:block => $expected:expr;)*) => {
            $(#[kernel]
            fn $name($task: &mut Task $(, $other: $ty)?) $body)*

            #[test]
            fn the_rounds_of_a_loop_are_found_in_each_way_that_it_is_written() {
                $(assert_eq!(guess($name::kernel()), $expected, stringify!($name));)*
            }
        };
    }

    guesses! {
        between(task) { for _ in task.first..task.end { task.total *= 0.5; } } => [(0, -1), (1, 1)];
        from_first(task) {
            for _ in task.first..task.first + task.count as u32 { task.total *= 0.5; }
        } => [(2, 1)];
        backwards(task) { for _ in (1..=task.count).rev() { task.total *= 0.5; } } => [(2, 1)];
        counting(task) {
            task.first = 0;
            while task.first < task.end.min(99) { task.first += 1; }
        } => [(1, 1)];
        ranged(task, rows: Rows<f32>) {
            task.total = rows.range(task.first..task.end).rev().sum();
        } => [(0, -1), (1, 1)];
        taken(task, rows: Rows<f32>) {
            task.total = rows.iter().skip(task.first as usize).take(task.count.into()).sum();
        } => [(2, 1)];
        converging(task) { while task.total > 1.0 { task.total *= 0.5; } } => [];
        numbered(task, row: RowIndex) {
            for _ in 0..task.count { task.end += row.get(); }
        } => [];
    }
}
