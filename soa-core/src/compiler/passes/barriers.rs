//! Marks the floats that a compiler must not see through, where it cannot be told to leave
//! arithmetic as it is written.
//!
//! A rewrite needs two operations, or one and a constant. So a result or a literal needs a barrier
//! only on its way into another float operation, a comparison, or a choice between two values.

use std::collections::HashMap;

use crate::compiler::ir::{Expr, ExprKind, Program, Stmt, Style, ValueId};
use crate::scalar::{BinaryOp, PrimitiveType, UnaryOp};

/// The floats that later statements read, each with whether one of those needs a barrier before it.
type Live = HashMap<ValueId, bool>;

impl Program {
    /// Puts [`ExprKind::Rounded`] where WGSL needs a barrier, and nowhere else. Its printer has a
    /// barrier of its own in each change of sign, and in the exact style before a subtrahend or divisor.
    pub(crate) fn place_barriers(&mut self, style: Style) {
        Barriers { is_exact: style == Style::Exact }.block(&mut self.body, &mut Live::new(), false);
    }
}

struct Barriers {
    is_exact: bool,
}

impl Barriers {
    /// Goes backwards, from what is `live` after `block` to what is live before it.
    fn block(&self, block: &mut [Stmt], live: &mut Live, in_loop: bool) {
        for stmt in block.iter_mut().rev() {
            if matches!(stmt, Stmt::If(..) | Stmt::Loop(_) | Stmt::Row(..)) {
                // `if c { x += y }` could become `x += if c { y } else { 0.0 }`, which loses a −0.
                for id in Stmt::assigned(std::slice::from_ref(stmt)) {
                    live.entry(id).and_modify(|needs| *needs = true);
                }
            }
            let needs = match stmt {
                // The next round may read it.
                Stmt::Assign(..) if in_loop => true,
                // A compiler may hand it straight to a load.
                Stmt::SetElement(..) | Stmt::Effect(..) => true,
                Stmt::Let(id, _) | Stmt::Assign(id, _) => live.remove(id).unwrap_or(false),
                Stmt::If(_, then, otherwise) => {
                    let mut other = live.clone();
                    self.block(then, live, in_loop);
                    self.block(otherwise, &mut other, in_loop);
                    other.into_iter().for_each(|(id, needs)| *live.entry(id).or_default() |= needs);
                    false
                }
                Stmt::Row(_, body) => {
                    let skipped = live.clone();
                    self.block(body, live, in_loop);
                    skipped
                        .into_iter()
                        .for_each(|(id, needs)| *live.entry(id).or_default() |= needs);
                    false
                }
                Stmt::Loop(body) => {
                    self.block(body, live, true);
                    false
                }
                _ => false,
            };
            stmt.exprs_mut().iter_mut().for_each(|expr| self.expr(expr, needs, live));
        }
    }

    /// `needs` says whether the user of `expr` needs a barrier before it.
    fn expr(&self, expr: &mut Expr, needs: bool, live: &mut Live) {
        use BinaryOp::{Add, Copysign, Div, Mul, Sub};
        let was_rounded = matches!(expr.kind, ExprKind::Rounded(_));
        while let ExprKind::Rounded(inner) = &expr.kind {
            *expr = (**inner).clone();
        }
        let is_float = expr.ty.is_float();
        let is_open = match expr.kind {
            // The others are spelt as bits, which is a barrier.
            ExprKind::Literal(bits) => bits == 0 || is_normal(expr),
            ExprKind::Binary(Add | Sub | Mul | Div, ..) | ExprKind::Cast(_) => self.is_exact,
            ExprKind::Unary(UnaryOp::Sqrt, _) => self.is_exact,
            ExprKind::Unary(UnaryOp::Neg | UnaryOp::Abs, _) => false,
            // An `f64` is rounded to a whole number through its bits.
            ExprKind::Unary(..) => self.is_exact && expr.ty == PrimitiveType::F32,
            _ => false,
        };
        match &mut expr.kind {
            ExprKind::Value(id) if is_float => *live.entry(*id).or_default() |= needs,
            ExprKind::Unary(UnaryOp::Neg | UnaryOp::Abs, a) => self.expr(a, false, live),
            ExprKind::Binary(Copysign, a, b) => {
                [a, b].into_iter().for_each(|operand| self.expr(operand, false, live));
            }
            ExprKind::Binary(Sub | Div, a, b) => {
                self.expr(a, true, live);
                self.expr(b, !self.is_exact, live);
            }
            // A comparison rounds nothing, and a driver that sees a number drops the test of
            // whether it is a NaN.
            ExprKind::Compare(_, a, b) => {
                for operand in [a, b] {
                    let needs = !is_normal(operand);
                    self.expr(operand, needs, live);
                }
            }
            _ => expr.operands_mut().for_each(|operand| self.expr(operand, true, live)),
        }
        if is_float && needs && (is_open || was_rounded) {
            let inner = std::mem::replace(expr, Expr::literal(expr.ty, 0));
            expr.kind = ExprKind::Rounded(inner.into());
        }
    }
}

/// Whether `expr` is a float literal that is neither zero, subnormal, infinite nor a NaN.
fn is_normal(expr: &Expr) -> bool {
    match (expr.ty, &expr.kind) {
        (PrimitiveType::F32, &ExprKind::Literal(bits)) => f32::from_bits(bits as u32).is_normal(),
        (PrimitiveType::F64, &ExprKind::Literal(bits)) => f64::from_bits(bits).is_normal(),
        _ => false,
    }
}
