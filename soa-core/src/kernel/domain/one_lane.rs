//! Arithmetic on plain values.

use super::Arithmetic;
use crate::scalar::{BinaryOp, CompareOp, Primitive, UnaryOp};

/// Computes one row at a time.
#[derive(Clone, Copy)]
pub struct OneLane;

impl Arithmetic for OneLane {
    type Reg<P: Primitive> = P;

    #[inline(always)]
    fn literal<P: Primitive>(&self, value: P) -> P {
        value
    }

    #[inline(always)]
    fn unary<P: Primitive>(&self, op: UnaryOp, a: P) -> P {
        a.unary(op)
    }

    #[inline(always)]
    fn binary<P: Primitive>(&self, op: BinaryOp, a: P, b: P) -> P {
        a.binary(op, b)
    }

    #[inline(always)]
    fn mul_add<P: Primitive>(&self, a: P, b: P, c: P) -> P {
        a.fused(b, c)
    }

    #[inline(always)]
    fn compare<P: Primitive>(&self, op: CompareOp, a: P, b: P) -> bool {
        a.compare(op, b)
    }

    #[inline(always)]
    fn cast<P: Primitive, Q: Primitive>(&self, a: P) -> Q {
        a.cast()
    }

    #[inline(always)]
    fn bitcast<P: Primitive, Q: Primitive>(&self, a: P) -> Q {
        Q::from_bits64(a.to_bits64())
    }

    #[inline(always)]
    fn select<P: Primitive>(&self, test: bool, a: P, b: P) -> P {
        if test { a } else { b }
    }
}
