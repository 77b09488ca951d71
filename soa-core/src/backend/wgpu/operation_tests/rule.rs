//! What an expression must give: Rust's result, as closely as the adapter is held to it.

use super::harness::{run, upload};
use super::{binary, operand};
use crate::compiler::ir::{Expr, ExprKind};
use crate::scalar::PrimitiveType::{self, F32, F64};
use crate::scalar::{BinaryOp, Primitive, UnaryOp, with_primitive};
use crate::{Device, DeviceKind};

/// What is asked of an adapter's floats.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rule {
    /// The CPU's bits.
    Bits,
    /// The same, unless a number is subnormal.
    Flushing,
    /// What WGSL promises of hardware. That is nothing where an infinity or a NaN is computed with.
    Wgsl,
}

impl Rule {
    pub(super) fn of(device: &Device) -> Self {
        if device.info().kind != DeviceKind::Software {
            return Self::Wgsl;
        }
        // Mesa 26 takes subnormal numbers for zero, and Mesa 22 does not.
        let sum = binary(BinaryOp::Add, &operand(F32, 0), &operand(F32, 1));
        let flushes = run(device, &upload(device, F32, &[[1, 1]]), &[sum]).bits(0, 0) == 0;
        if flushes { Self::Flushing } else { Self::Bits }
    }

    /// Whether `got` will do for `expr`, of which Rust makes `want`.
    pub(super) fn accepts(self, expr: &Expr, got: u64, want: u64) -> bool {
        if got == want {
            return true;
        }
        let [x, y] = [got, want].map(|bits| value(expr.ty, bits));
        let is_rounded = self == Self::Wgsl && expr.ty.is_float() && !works_on_bits(expr);
        // Vulkan asks no more of `f64` than of `f32`, and `want` is itself rounded.
        let allowed = rough_ulps(expr).map_or(0.0, |ulps| (ulps + 0.5) * f64::from(f32::EPSILON));
        (x.is_nan() && y.is_nan()) || (is_rounded && (x - y).abs() <= allowed * y.abs())
    }
}

/// How far WGSL lets the outermost operation be off, if it need not be rounded correctly.
fn rough_ulps(expr: &Expr) -> Option<f64> {
    match expr.kind {
        ExprKind::Binary(BinaryOp::Div, ..) if expr.ty.is_float() => Some(2.5),
        ExprKind::Unary(UnaryOp::Sqrt, _) => Some(4.5),
        _ => None,
    }
}

fn works_on_bits(expr: &Expr) -> bool {
    use BinaryOp::{Copysign, Max, Min, Rem};
    matches!(
        expr.kind,
        ExprKind::Literal(_)
            | ExprKind::Load(_)
            | ExprKind::Bitcast(_)
            | ExprKind::Select(..)
            | ExprKind::Unary(UnaryOp::Neg | UnaryOp::Abs, _)
            | ExprKind::Binary(Min | Max | Rem | Copysign, ..)
    )
}

fn value(ty: PrimitiveType, bits: u64) -> f64 {
    with_primitive!(ty, P => P::from_bits64(bits).cast::<f64>())
}

/// What Rust makes of `expr`. `None` where it would panic, or `rule` leaves the result open.
pub(super) fn evaluate(expr: &Expr, row: [u64; 2], rule: Rule) -> Option<u64> {
    let operands = expr.operands().map(|operand| evaluate(operand, row, rule));
    let bits: Vec<u64> = operands.collect::<Option<_>>()?;
    let result = apply(expr, &bits, row)?;
    if rule == Rule::Bits || works_on_bits(expr) {
        return Some(result);
    }
    let values = expr.operands().map(|e| e.ty).zip(bits.iter().copied()).chain([(expr.ty, result)]);
    let values = Vec::from_iter(values);
    let is_flushed = values.iter().any(|&(ty, bits)| match ty {
        F32 => f32::from_bits64(bits).is_subnormal(),
        _ => ty == F64 && f64::from_bits(bits).is_subnormal(),
    });
    // Comparisons and casts to integers test for a NaN on its bits.
    let is_special = expr.ty.is_float() && values.iter().any(|&(ty, x)| !value(ty, x).is_finite());
    let is_divisor_out_of_range = || {
        let (limit, size) = (2f64.powi(126), value(expr.ty, bits[bits.len() - 1]).abs());
        bits.len() == 2 && !(1.0 / limit..=limit).contains(&size)
    };
    let is_open = is_special
        || expr.operands().any(|operand| rough_ulps(operand).is_some())
        || (rough_ulps(expr).is_some() && is_divisor_out_of_range());
    (!is_flushed && (rule == Rule::Flushing || !is_open)).then_some(result)
}

/// The outermost operation of `expr`, on operands with these `bits`.
fn apply(expr: &Expr, bits: &[u64], row: [u64; 2]) -> Option<u64> {
    with_primitive!(expr.operands().next().unwrap_or(expr).ty, P => {
        let value = |index: usize| P::from_bits64(bits[index]);
        Some(match expr.kind {
            ExprKind::Literal(bits) => bits,
            ExprKind::Load(leaf) => row[leaf.leaf],
            ExprKind::Unary(op, _) => value(0).unary(op).to_bits64(),
            ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem, ..) if panics(expr.ty, bits) => {
                return None;
            }
            ExprKind::Binary(op, ..) => value(0).binary(op, value(1)).to_bits64(),
            ExprKind::Compare(op, ..) => value(0).compare(op, value(1)).into(),
            ExprKind::Cast(_) => with_primitive!(expr.ty, Q => value(0).cast::<Q>().to_bits64()),
            ExprKind::Bitcast(_) => bits[0],
            ExprKind::Select(..) => bits[2 - bits[0] as usize],
            _ => unreachable!("not used here"),
        })
    })
}

/// Whether a division of these operands would panic.
fn panics(ty: PrimitiveType, operands: &[u64]) -> bool {
    let minus_one = u64::MAX >> (64 - 8 * ty.size());
    let overflows = ty.is_signed_integer() && operands == [minus_one / 2 + 1, minus_one];
    ty.is_integer() && (operands[1] == 0 || overflows)
}
