//! How often a row evaluates some kind of expression, as far as the program alone tells.

use std::collections::HashMap;

use super::{Expr, ExprKind, Program, Stmt, ValueId};
use crate::scalar::{BinaryOp, CompareOp, UnaryOp};

/// How often something happens in a row. Of two branches, it counts the one in which it happens more.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Count {
    /// Whatever the tables' lengths are.
    pub fixed: f64,
    /// And for each row of the lookup table, in loops over all of it.
    pub per_lookup_row: f64,
    /// Whether it is less in a row that takes another branch.
    pub is_upper_bound: bool,
}

impl Count {
    fn is_zero(self) -> bool {
        self.fixed == 0.0 && self.per_lookup_row == 0.0
    }

    fn plus(self, other: Self) -> Self {
        Self {
            fixed: self.fixed + other.fixed,
            per_lookup_row: self.per_lookup_row + other.per_lookup_row,
            is_upper_bound: self.is_upper_bound || other.is_upper_bound,
        }
    }

    /// The more of two branches.
    pub(crate) fn or(self, other: Self) -> Self {
        Self {
            fixed: self.fixed.max(other.fixed),
            per_lookup_row: self.per_lookup_row.max(other.per_lookup_row),
            is_upper_bound: self.is_upper_bound || self != other,
        }
    }
}

impl Expr {
    /// Whether it is a sum, difference, product, quotient, remainder, `mul_add` or square root of floats.
    pub(crate) fn is_float_operation(&self) -> bool {
        use BinaryOp::{Add, Div, Mul, Rem, Sub};
        self.ty.is_float()
            && matches!(
                self.kind,
                ExprKind::Binary(Add | Sub | Mul | Div | Rem, ..)
                    | ExprKind::MulAdd(..)
                    | ExprKind::Unary(UnaryOp::Sqrt, _)
            )
    }
}

impl Program {
    /// Counts the expressions that `counts` holds for, and a `mul_add` as two. Nothing if one is in a
    /// loop whose rounds are neither constant nor the length of the parameter `lookup`.
    pub(crate) fn count(
        &self,
        lookup: Option<usize>,
        counts: &dyn Fn(&Expr) -> bool,
    ) -> Option<Count> {
        Counter { lookup, counts, known: HashMap::new() }.block(&self.body)
    }
}

/// An integer that is known before the launch.
#[derive(Clone, Copy)]
enum Known {
    Constant(i128),
    LookupRows,
}

struct Counter<'a> {
    lookup: Option<usize>,
    counts: &'a dyn Fn(&Expr) -> bool,
    /// The values that are known here, on every path and in every round.
    known: HashMap<ValueId, Known>,
}

impl Counter<'_> {
    fn block(&mut self, block: &[Stmt]) -> Option<Count> {
        let mut total = Count::default();
        for stmt in block {
            stmt.walk_exprs(|expr| {
                let weight = if matches!(expr.kind, ExprKind::MulAdd(..)) { 2.0 } else { 1.0 };
                total.fixed += weight * f64::from((self.counts)(expr));
            });
            match stmt {
                Stmt::Let(id, value) => self.known.extend(self.value(value).map(|v| (*id, v))),
                Stmt::If(_, then, otherwise) => {
                    total = total.plus(self.block(then)?.or(self.block(otherwise)?));
                }
                Stmt::Loop(body) => total = total.plus(self.repeated(body)?),
                _ => {}
            }
            if let Some(id) = stmt.assigns() {
                self.known.remove(&id);
            }
        }
        Some(total)
    }

    fn repeated(&mut self, body: &[Stmt]) -> Option<Count> {
        let (on_entry, assigned) = (self.known.clone(), Stmt::assigned(body));
        self.known.retain(|id, _| !assigned.contains(id));
        let round = self.block(body)?;
        if round.is_zero() {
            return Some(round);
        }
        let (counter, end) = counter_and_end(body)?;
        match (*on_entry.get(&counter)?, self.value(end)?) {
            (Known::Constant(start), Known::Constant(end)) => {
                let rounds = (end - start).max(0) as f64;
                let (fixed, per_lookup_row) = (rounds * round.fixed, rounds * round.per_lookup_row);
                Some(Count { fixed, per_lookup_row, ..round })
            }
            (Known::Constant(start @ 0..), Known::LookupRows) if round.per_lookup_row == 0.0 => {
                let is_upper_bound = round.is_upper_bound || start > 0;
                Some(Count { fixed: 0.0, per_lookup_row: round.fixed, is_upper_bound })
            }
            _ => None,
        }
    }

    fn value(&self, expr: &Expr) -> Option<Known> {
        match &expr.kind {
            &ExprKind::Literal(bits) if expr.ty.is_integer() => {
                let width = 8 * expr.ty.size();
                let is_negative = expr.ty.is_signed_integer() && bits >> (width - 1) == 1;
                Some(Known::Constant(i128::from(bits) - (i128::from(is_negative) << width)))
            }
            &ExprKind::Len(table) if Some(table) == self.lookup => Some(Known::LookupRows),
            ExprKind::Value(id) => self.known.get(id).copied(),
            _ => None,
        }
    }
}

/// Of a loop that starts with the test `counter < end`, adds 1 to its counter, and has no other way out.
fn counter_and_end(body: &[Stmt]) -> Option<(ValueId, &Expr)> {
    let [Stmt::If(test, then, otherwise), rest @ ..] = body else { return None };
    let ExprKind::Unary(UnaryOp::Not, test) = &test.kind else { return None };
    let ExprKind::Compare(CompareOp::Lt, counter, end) = &test.kind else { return None };
    let ExprKind::Value(id) = counter.kind else { return None };
    let adds_one = |stmt: &Stmt| {
        matches!(stmt, Stmt::Assign(to, Expr { kind: ExprKind::Binary(BinaryOp::Add, a, b), .. })
            if *to == id && a == counter && b.kind == ExprKind::Literal(1))
    };
    let mut assignments = 0;
    Stmt::walk(rest, &mut |stmt| assignments += usize::from(stmt.assigns() == Some(id)));
    let is_plain = *then == [Stmt::Break] && otherwise.is_empty() && !may_break(rest);
    (is_plain && assignments == 1 && rest.iter().any(adds_one)).then_some((id, end))
}

fn may_break(block: &[Stmt]) -> bool {
    block.iter().any(|stmt| match stmt {
        Stmt::If(_, then, otherwise) => may_break(then) || may_break(otherwise),
        _ => *stmt == Stmt::Break,
    })
}
