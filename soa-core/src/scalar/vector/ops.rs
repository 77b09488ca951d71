//! The operations on one hardware register.

use fearless_simd::prelude::*;

use crate::scalar::{BinaryOp, CompareOp, UnaryOp};

#[inline(always)]
pub(super) fn compare<S: Simd, V: SimdBase<S>>(op: CompareOp, a: V, b: V) -> V::Mask {
    match op {
        CompareOp::Eq => a.simd_eq(b),
        CompareOp::Ne => a.simd_ne(b),
        CompareOp::Lt => a.simd_lt(b),
        CompareOp::Le => a.simd_le(b),
        CompareOp::Gt => a.simd_gt(b),
        CompareOp::Ge => a.simd_ge(b),
    }
}

#[inline(always)]
pub(super) fn float_unary<S: Simd, V: SimdFloat<S>>(op: UnaryOp, a: V) -> V {
    match op {
        UnaryOp::Neg => -a,
        UnaryOp::Abs => a.abs(),
        UnaryOp::Sqrt => a.sqrt(),
        UnaryOp::Floor => a.floor(),
        UnaryOp::Ceil => a.ceil(),
        UnaryOp::Trunc => a.trunc(),
        UnaryOp::RoundTiesEven => a.round_ties_even(),
        UnaryOp::Not => unreachable!("a bit operation on a float"),
    }
}

#[inline(always)]
pub(super) fn float_binary<S: Simd, V: SimdFloat<S>>(op: BinaryOp, a: V, b: V) -> Option<V> {
    Some(match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a * b,
        BinaryOp::Div => a / b,
        BinaryOp::Copysign => a.copysign(b),
        // The instructions of these names differ between processors on NaN and on the zeros.
        BinaryOp::Min => {
            let tie = V::from_bits(a.to_bits() | b.to_bits());
            a.simd_eq(b).select(tie, (a.simd_lt(b) | b.is_nan()).select(a, b))
        }
        BinaryOp::Max => {
            let tie = V::from_bits(a.to_bits() & b.to_bits());
            a.simd_eq(b).select(tie, (a.simd_gt(b) | b.is_nan()).select(a, b))
        }
        _ => return None,
    })
}

#[inline(always)]
pub(super) fn integer_unary<S: Simd, V: SimdInt<S>>(op: UnaryOp, a: V) -> V {
    match op {
        UnaryOp::Neg => V::splat(a.token(), V::Element::default()) - a,
        UnaryOp::Not => !a,
        UnaryOp::Abs => a.abs(),
        _ => unreachable!("a float operation on an integer"),
    }
}

#[inline(always)]
pub(super) fn integer_binary<S: Simd, V: SimdInt<S>>(op: BinaryOp, a: V, b: V) -> Option<V> {
    Some(match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a * b,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::Shl => a << b,
        BinaryOp::Shr => a >> b,
        BinaryOp::Min => a.min(b),
        BinaryOp::Max => a.max(b),
        _ => return None,
    })
}
