//! Every operation of the IR on every type, on an adapter and against [`Primitive`].
//!
//! The programs are built by hand, so that the recorder can fold nothing away.

mod harness;
mod rule;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use self::harness::{check, devices, mistakes};
use self::rule::Rule;
use crate::DeviceKind;
use crate::compiler::ir::{Expr, ExprKind, LeafId};
use crate::scalar::PrimitiveType::{self, Bool, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
use crate::scalar::{BinaryOp, CompareOp, Primitive, UnaryOp, with_primitive};

const TYPES: [PrimitiveType; 11] = [Bool, U8, I8, U16, I16, U32, I32, U64, I64, F32, F64];

/// The values at which operations on `ty` are most likely to go wrong.
fn edges(ty: PrimitiveType) -> Vec<u64> {
    let powers = [7, 8, 15, 16, 24, 31, 32, 53, 63, 64].map(|bits| 1i128 << bits);
    let integers = powers.into_iter().flat_map(|p| [p - 1, p, p + 1]).chain([0, 1, 2, 3, 7]);
    let integers = integers.flat_map(|value| [value, -value]);
    let floats = [0.0, 0.1, 0.5, 0.499_999_999_999_999_94, 1.5, 2.5, 255.9, 3e9, 1e-40, 1e-310];
    let extremes = [f32::MAX.into(), f64::MAX, f64::INFINITY, f64::NAN];
    let floats = floats.into_iter().chain(extremes).flat_map(|value| [value, -value]);
    let mut edges: Vec<u64> = with_primitive!(ty, P => if ty.is_float() {
        floats.chain(integers.map(|i| i as f64)).map(|f| f.cast::<P>().to_bits64()).collect()
    } else {
        integers.map(|value| (value as u64).cast::<P>().to_bits64()).collect()
    });
    edges.sort_unstable();
    edges.dedup();
    edges
}

/// All pairs of edges, and pairs of random bits.
fn operands(ty: PrimitiveType) -> Vec<[u64; 2]> {
    let (edges, mut rng) = (edges(ty), Xoshiro256PlusPlus::seed_from_u64(1));
    let mut random = || with_primitive!(ty, P => P::from_bits64(rng.next_u64()).to_bits64());
    let pairs = edges.iter().flat_map(|&a| edges.iter().map(move |&b| [a, b]));
    pairs.chain((0..2000).map(|_| [random(), random()])).collect()
}

fn operand(ty: PrimitiveType, leaf: usize) -> Expr {
    Expr { ty, kind: ExprKind::Load(LeafId { parameter: 0, leaf }) }
}

fn literal(ty: PrimitiveType, bits: u64) -> Expr {
    Expr { ty, kind: ExprKind::Literal(bits) }
}

fn unary(op: UnaryOp, a: &Expr) -> Expr {
    Expr { ty: a.ty, kind: ExprKind::Unary(op, a.clone().into()) }
}

fn binary(op: BinaryOp, a: &Expr, b: &Expr) -> Expr {
    Expr { ty: a.ty, kind: ExprKind::Binary(op, a.clone().into(), b.clone().into()) }
}

fn cast(a: &Expr, ty: PrimitiveType) -> Expr {
    Expr { ty, kind: ExprKind::Cast(a.clone().into()) }
}

fn unary_operations(a: &Expr) -> Vec<Expr> {
    use UnaryOp::{Abs, Ceil, Floor, Neg, Not, RoundTiesEven, Sqrt, Trunc};
    let ops: &[UnaryOp] = match a.ty {
        F32 | F64 => &[Neg, Abs, Sqrt, Floor, Ceil, Trunc, RoundTiesEven],
        I8 | I16 | I32 | I64 => &[Neg, Abs, Not],
        _ => &[Not],
    };
    ops.iter().map(|&op| unary(op, a)).collect()
}

fn binary_operations(a: &Expr, b: &Expr) -> Vec<Expr> {
    use BinaryOp::{Add, And, Copysign, Div, Max, Min, Mul, Or, Rem, Shl, Shr, Sub, Xor};
    let ops: &[BinaryOp] = match a.ty {
        F32 | F64 => &[Add, Sub, Mul, Div, Rem, Min, Max, Copysign],
        Bool => &[And, Or, Xor],
        _ => &[Add, Sub, Mul, Div, Rem, Min, Max, And, Or, Xor],
    };
    let mut results: Vec<Expr> = ops.iter().map(|&op| binary(op, a, b)).collect();
    if a.ty.is_integer() {
        let mask = 8 * a.ty.size() as u64 - 1;
        let count = match b.kind {
            ExprKind::Literal(bits) => literal(b.ty, bits & mask),
            _ => binary(And, b, &literal(b.ty, mask)),
        };
        results.extend([Shl, Shr].map(|op| binary(op, a, &count)));
    }
    results
}

fn comparisons(a: &Expr, b: &Expr) -> Vec<Expr> {
    use CompareOp::{Eq, Ge, Gt, Le, Lt, Ne};
    let kinds = [Eq, Ne, Lt, Le, Gt, Ge]
        .map(|op| ExprKind::Compare(op, a.clone().into(), b.clone().into()));
    let plain = kinds.map(|kind| Expr { ty: Bool, kind });
    plain.iter().map(|test| unary(UnaryOp::Not, test)).chain(plain.clone()).collect()
}

#[test]
fn rough_division_and_roots_keep_the_rule_for_hardware_and_break_that_for_software() {
    let rough = super::WgpuRestrictions { rough_arithmetic: true, ..Default::default() };
    let Some(best) = devices().into_iter().next() else { return };
    if best.info().kind != DeviceKind::Software {
        return super::skip("only a software adapter can be made rough; use lavapipe");
    }
    let device = rough.open().unwrap();
    let build = |a: &Expr, b: &Expr| [unary_operations(a), binary_operations(a, b)].concat();
    assert_eq!(mistakes(&device, Rule::of(&device), &[F32, F64], build), [""; 0]);
    assert_eq!(mistakes(&device, Rule::Flushing, &[F32], build).len(), 2);
}

#[test]
fn operators_mean_what_they_mean_in_rust() {
    check(&TYPES, |a, b| {
        let test = comparisons(a, b).pop().unwrap();
        let kind = ExprKind::Select(test.into(), a.clone().into(), b.clone().into());
        let select = vec![Expr { ty: a.ty, kind }];
        [unary_operations(a), binary_operations(a, b), comparisons(a, b), select].concat()
    });
}

#[test]
fn narrow_results_wrap_before_they_are_used() {
    check(&[U8, I8, U16, I16], |a, b| {
        let casts = [U8, I8, U16, I16].into_iter().filter(|&ty| ty != a.ty).map(|ty| cast(a, ty));
        let results = [unary_operations(a), binary_operations(a, b), casts.collect()].concat();
        results.iter().map(|result| cast(result, I32)).collect()
    });
}

#[test]
fn casts_mean_what_they_mean_in_rust() {
    check(&TYPES, |a, _| {
        let targets = TYPES.into_iter().filter(|&ty| ty != Bool && ty != a.ty);
        let same_width = [(F32, U32), (U32, F32), (F64, U64), (U64, F64)].into_iter();
        let bitcast = |(_, ty)| Expr { ty, kind: ExprKind::Bitcast(a.clone().into()) };
        let bitcasts = same_width.filter(|(from, _)| *from == a.ty).map(bitcast);
        targets.map(|ty| cast(a, ty)).chain(bitcasts).collect()
    });
}

#[test]
fn literals_keep_their_bits() {
    check(&TYPES, |a, _| edges(a.ty).into_iter().map(|bits| literal(a.ty, bits)).collect());
}

#[test]
fn a_literal_operand_is_neither_refused_nor_folded() {
    check(&TYPES, |a, _| {
        let values = [0.0, -1.0, 3.0, f64::NEG_INFINITY];
        let values = values.map(|f| with_primitive!(a.ty, P => f.cast::<P>().to_bits64()));
        let both_ways = |b: Expr| [binary_operations(a, &b), binary_operations(&b, a)].concat();
        values.into_iter().flat_map(|bits| both_ways(literal(a.ty, bits))).collect()
    });
}

#[test]
fn comparisons_with_a_literal_mean_what_they_mean_in_rust() {
    check(&[F32, F64], |a, _| {
        let values = [0.0, -1.5, f32::MIN_POSITIVE.into(), f32::MAX.into(), f64::NAN];
        let values = values.map(|f| with_primitive!(a.ty, P => f.cast::<P>().to_bits64()));
        let both_ways = |b: Expr| {
            let tests = [comparisons(a, &b), comparisons(&b, a)].concat();
            let choice = |test: &Expr| {
                let kind =
                    ExprKind::Select(test.clone().into(), a.clone().into(), b.clone().into());
                Expr { ty: a.ty, kind }
            };
            [tests.iter().map(choice).collect(), tests].concat()
        };
        values.into_iter().flat_map(|bits| both_ways(literal(a.ty, bits))).collect()
    });
}

#[test]
fn the_driver_does_not_rewrite_float_arithmetic() {
    use BinaryOp::{Add, Div, Mul, Sub};
    check(&[F32, F64], |a, b| {
        let one = literal(a.ty, with_primitive!(a.ty, P => 1u8.cast::<P>().to_bits64()));
        let root = unary(UnaryOp::Sqrt, a);
        let rewritable = vec![
            binary(Sub, &binary(Add, a, b), a),
            binary(Add, &binary(Mul, a, b), b),
            binary(Div, &binary(Mul, a, b), b),
            binary(Add, &binary(Add, a, &one), &one),
            binary(Add, a, &unary(UnaryOp::Neg, a)),
            binary(Div, &one, &root),
            binary(Mul, &root, &root),
            cast(&cast(a, I32), a.ty),
            cast(&cast(a, if a.ty == F32 { F64 } else { F32 }), a.ty),
        ];
        [rewritable, binary_operations(a, a), comparisons(a, a)].concat()
    });
}
