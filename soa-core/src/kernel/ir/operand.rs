//! What the recorder has in place of a register.

use std::marker::PhantomData;

use super::{Expr, ExprKind, ValueId};
use crate::scalar::Primitive;

/// A literal, or a value of the program.
///
/// It is two plain scalars and no enum, so that it is passed in registers. A twin makes thousands of
/// calls with it, and a stack slot for each is a large part of a kernel's compile time.
#[derive(Clone, Copy)]
pub struct Operand<P> {
    bits: u64,
    is_literal: bool,
    ty: PhantomData<P>,
}

/// An [`Operand`] to match on.
pub(super) enum Known<P> {
    Literal(P),
    Value(ValueId),
}

impl<P: Primitive> Operand<P> {
    pub(super) fn literal(value: P) -> Self {
        Self { bits: value.to_bits64(), is_literal: true, ty: PhantomData }
    }

    pub(super) fn value(id: ValueId) -> Self {
        Self { bits: id.0 as u64, is_literal: false, ty: PhantomData }
    }

    pub(super) fn known(self) -> Known<P> {
        if self.is_literal {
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
