//! What the recorder has in place of a register.

use std::marker::PhantomData;

use crate::compiler::ir::{Expr, ExprKind, ValueId};
use crate::scalar::Primitive;

/// A literal, or a value of the program. A `usize` is one of those for each half.
///
/// It is two plain scalars and no enum, so that it is passed in registers. A lifted function makes
/// thousands of calls with it, and a place on the stack for each would be a large part of a kernel's
/// compile time.
#[derive(Clone, Copy, PartialEq)]
pub struct Operand<P> {
    bits: u64,
    /// For the low and for the high half of `bits`, a bit that is set if it is part of a literal.
    literal: u8,
    ty: PhantomData<P>,
}

/// An [`Operand`] to match on.
pub(super) enum Known<P> {
    Literal(P),
    Value(ValueId),
}

impl<P: Primitive> Operand<P> {
    pub(super) fn literal(value: P) -> Self {
        Self { bits: value.to_bits64(), literal: 0b11, ty: PhantomData }
    }

    pub(super) fn value(id: ValueId) -> Self {
        Self { bits: id.0 as u64, literal: 0, ty: PhantomData }
    }

    pub(super) fn halves(self) -> [Operand<u32>; 2] {
        [0, 1].map(|half| Operand {
            bits: u64::from((self.bits >> (32 * half)) as u32),
            literal: 0b11 * ((self.literal >> half) & 1),
            ty: PhantomData,
        })
    }

    pub(super) fn joined([low, high]: [Operand<u32>; 2]) -> Self {
        let literal = (low.literal & 0b01) | (high.literal & 0b10);
        Self { bits: low.bits | (high.bits << 32), literal, ty: PhantomData }
    }

    pub(super) fn known(self) -> Known<P> {
        if self.literal != 0 {
            Known::Literal(P::from_bits64(self.bits))
        } else {
            Known::Value(ValueId(self.bits as usize))
        }
    }

    pub(super) fn expr(self) -> Expr {
        let kind = match self.known() {
            Known::Literal(_) => ExprKind::Literal(self.bits),
            Known::Value(id) => ExprKind::Value(id),
        };
        Expr { ty: P::TYPE, kind }
    }

    pub(super) fn boxed(self) -> Box<Expr> {
        Box::new(self.expr())
    }
}
