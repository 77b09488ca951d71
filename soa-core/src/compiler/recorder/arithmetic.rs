//! Operations as expressions. Those whose result is known while recording are folded.

use super::identities;
use super::operand::Known::{Literal, Value};
use super::operand::Operand;
use super::tape::Recorder;
use crate::compiler::ir::{Expr, ExprKind};
use crate::kernel::domain::{Arithmetic, Domain};
use crate::scalar::{BinaryOp, CompareOp, Primitive, UnaryOp};

impl Recorder {
    pub(super) fn compute<P: Primitive>(&self, mut kind: ExprKind) -> Operand<P> {
        let rounds = matches!(kind, ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Cast(_));
        if let Some(first) = self.guarded_from.get().filter(|_| rounds && P::TYPE.is_float()) {
            let mut operation = Expr { ty: P::TYPE, kind };
            // What the function is given must not be fused into it either.
            operation.walk_mut(&mut |expr| {
                if expr.ty.is_float() && matches!(expr.kind, ExprKind::Value(id) if id < first) {
                    expr.kind = ExprKind::Rounded(expr.clone().into());
                }
            });
            kind = ExprKind::Rounded(operation.into());
        }
        Operand::value(self.declare(P::TYPE, kind, false))
    }
}

impl Arithmetic for Recorder {
    type Reg<P: Primitive> = Operand<P>;

    const SPLITS_SIZES: bool = true;

    fn literal<P: Primitive>(&self, value: P) -> Operand<P> {
        Operand::literal(value)
    }

    #[inline(never)]
    fn unary<P: Primitive>(&self, op: UnaryOp, a: Operand<P>) -> Operand<P> {
        match a.known() {
            Literal(a) => Operand::literal(a.unary(op)),
            Value(_) => self.compute(ExprKind::Unary(op, a.boxed())),
        }
    }

    #[inline(never)]
    fn binary<P: Primitive>(&self, op: BinaryOp, a: Operand<P>, b: Operand<P>) -> Operand<P> {
        match (a.known(), b.known()) {
            (Literal(a), Literal(b)) => Operand::literal(a.binary(op, b)),
            _ if let Some(same) = identities::binary(op, a, b) => self.read(same),
            _ => self.compute(ExprKind::Binary(op, a.boxed(), b.boxed())),
        }
    }

    #[inline(never)]
    fn mul_add<P: Primitive>(&self, a: Operand<P>, b: Operand<P>, c: Operand<P>) -> Operand<P> {
        match (a.known(), b.known(), c.known()) {
            (Literal(a), Literal(b), Literal(c)) => Operand::literal(a.fused(b, c)),
            _ => self.compute(ExprKind::MulAdd(a.boxed(), b.boxed(), c.boxed())),
        }
    }

    #[inline(never)]
    fn compare<P: Primitive>(&self, op: CompareOp, a: Operand<P>, b: Operand<P>) -> Operand<bool> {
        match (a.known(), b.known()) {
            (Literal(a), Literal(b)) => Operand::literal(a.compare(op, b)),
            _ if let Some(holds) = identities::compare(op, a, b) => Operand::literal(holds),
            _ => self.compute(ExprKind::Compare(op, a.boxed(), b.boxed())),
        }
    }

    #[inline(never)]
    fn cast<P: Primitive, Q: Primitive>(&self, a: Operand<P>) -> Operand<Q> {
        match a.known() {
            Literal(a) => Operand::literal(a.cast()),
            Value(id) if P::TYPE == Q::TYPE => self.read(Operand::value(id)),
            Value(_) => self.compute(ExprKind::Cast(a.boxed())),
        }
    }

    #[inline(never)]
    fn bitcast<P: Primitive, Q: Primitive>(&self, a: Operand<P>) -> Operand<Q> {
        match a.known() {
            Literal(a) => Operand::literal(Q::from_bits64(a.to_bits64())),
            Value(_) => self.compute(ExprKind::Bitcast(a.boxed())),
        }
    }

    #[inline(never)]
    fn select<P: Primitive>(
        &self,
        test: Operand<bool>,
        a: Operand<P>,
        b: Operand<P>,
    ) -> Operand<P> {
        if const { P::IS_SIZE } {
            let (a, b) = (a.halves(), b.halves());
            return Operand::joined([0, 1].map(|half| self.select(test, a[half], b[half])));
        }
        match test.known() {
            Literal(test) => self.read(if test { a } else { b }),
            Value(_) if a == b => self.read(a),
            Value(_) => self.compute(ExprKind::Select(test.boxed(), a.boxed(), b.boxed())),
        }
    }

    fn halves<P: Primitive>(&self, size: Operand<P>) -> [Operand<u32>; 2] {
        size.halves()
    }

    /// A half may be a variable, which the result must not follow.
    fn joined<P: Primitive>(&self, halves: [Operand<u32>; 2]) -> Operand<P> {
        self.read(Operand::joined(halves))
    }
}
