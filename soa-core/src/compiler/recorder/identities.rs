//! Operations on integers and `bool`s that one literal operand decides. They remove the high half of
//! a `usize` that has none, and the tests of a division by a literal.

use super::operand::Known::Literal;
use super::operand::Operand;
use crate::scalar::{BinaryOp, CompareOp, Primitive, PrimitiveType};

fn is<P: Primitive>(operand: Operand<P>, bits: u64) -> bool {
    !P::TYPE.is_float() && matches!(operand.known(), Literal(value) if value.to_bits64() == bits)
}

/// The operand that `a op b` is equal to, if there is one.
pub(super) fn binary<P: Primitive>(
    op: BinaryOp,
    a: Operand<P>,
    b: Operand<P>,
) -> Option<Operand<P>> {
    let (is_bool, is_unsigned) = (P::TYPE == PrimitiveType::Bool, !P::TYPE.is_signed_integer());
    let either_way = |known: Operand<P>, other: Operand<P>| match op {
        BinaryOp::Add | BinaryOp::Or | BinaryOp::Xor if is(known, 0) => Some(other),
        BinaryOp::Mul | BinaryOp::And if is(known, 0) => Some(known),
        BinaryOp::Or if is_bool && is(known, 1) => Some(known),
        BinaryOp::And if is_bool && is(known, 1) => Some(other),
        BinaryOp::Min if is_unsigned && is(known, 0) => Some(known),
        BinaryOp::Max if is_unsigned && is(known, 0) => Some(other),
        _ => None,
    };
    match op {
        BinaryOp::Sub => is(b, 0).then_some(a),
        BinaryOp::Shl | BinaryOp::Shr => (is(a, 0) || is(b, 0)).then_some(a),
        _ => either_way(a, b).or_else(|| either_way(b, a)),
    }
}

/// The result of `a op b`, if it compares an unsigned integer with the least there is.
pub(super) fn compare<P: Primitive>(op: CompareOp, a: Operand<P>, b: Operand<P>) -> Option<bool> {
    let (least, holds) = match op {
        CompareOp::Lt | CompareOp::Ge => (b, op == CompareOp::Ge),
        CompareOp::Gt | CompareOp::Le => (a, op == CompareOp::Le),
        CompareOp::Eq | CompareOp::Ne => return None,
    };
    (!P::TYPE.is_signed_integer() && is(least, 0)).then_some(holds)
}
