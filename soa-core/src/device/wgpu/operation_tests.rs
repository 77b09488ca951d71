//! Every operation of the IR on every type, on an adapter and against [`Primitive`].
//!
//! The programs are built by hand, so that the recorder can fold nothing away.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use super::driver::Wgpu;
use crate::device::gpu::{Dispatch, Dispatcher, GpuDriver};
use crate::device::{Argument, RawDeviceTable};
use crate::kernel::ir::{Expr, ExprKind, LeafId, Program, Stmt, Style};
use crate::kernel::{Access, Parameter, Role, Routine};
use crate::scalar::ScalarType::{self, Bool, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
use crate::scalar::{BinaryOp, CompareOp, Primitive, UnaryOp, with_primitive};
use crate::table::RawTable;
use crate::{AnyLayout, Device, DeviceKind, Schema};

const TYPES: [ScalarType; 11] = [Bool, U8, I8, U16, I16, U32, I32, U64, I64, F32, F64];

/// The results that one kernel stores.
const RESULTS: usize = 32;

/// A software adapter, since WGSL lets a GPU round division and roots less well.
fn device() -> Option<Device> {
    let adapters = super::list().unwrap_or_default();
    let software = adapters.iter().find(|info| info.kind == DeviceKind::Software);
    if software.is_none() {
        super::skip("no software wgpu adapter; install mesa-vulkan-drivers");
    }
    software.map(|info| Device::open(&info.id).unwrap())
}

/// The values at which operations on `ty` are most likely to go wrong.
fn edges(ty: ScalarType) -> Vec<u64> {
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
fn operands(ty: ScalarType) -> Vec<[u64; 2]> {
    let (edges, mut rng) = (edges(ty), Xoshiro256PlusPlus::seed_from_u64(1));
    let mut random = || with_primitive!(ty, P => P::from_bits64(rng.next_u64()).to_bits64());
    let pairs = edges.iter().flat_map(|&a| edges.iter().map(move |&b| [a, b]));
    pairs.chain((0..2000).map(|_| [random(), random()])).collect()
}

fn operand(ty: ScalarType, leaf: usize) -> Expr {
    Expr { ty, kind: ExprKind::Load(LeafId { parameter: 0, leaf }) }
}

fn literal(ty: ScalarType, bits: u64) -> Expr {
    Expr { ty, kind: ExprKind::Literal(bits) }
}

fn unary(op: UnaryOp, a: &Expr) -> Expr {
    Expr { ty: a.ty, kind: ExprKind::Unary(op, a.clone().into()) }
}

fn binary(op: BinaryOp, a: &Expr, b: &Expr) -> Expr {
    Expr { ty: a.ty, kind: ExprKind::Binary(op, a.clone().into(), b.clone().into()) }
}

fn cast(a: &Expr, ty: ScalarType) -> Expr {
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

/// What Rust makes of `expr`. `None` where it would panic, or an adapter that `flushes` subnormal
/// numbers to zero would meet one.
fn evaluate(expr: &Expr, row: [u64; 2], flushes: bool) -> Option<u64> {
    use BinaryOp::{Copysign, Max, Min, Rem};
    let operands = expr.operands().map(|operand| evaluate(operand, row, flushes));
    let bits: Vec<u64> = operands.collect::<Option<_>>()?;
    let result = apply(expr, &bits, row)?;
    let works_on_bits = matches!(
        expr.kind,
        ExprKind::Literal(_)
            | ExprKind::Load(_)
            | ExprKind::Bitcast(_)
            | ExprKind::Select(..)
            | ExprKind::Unary(UnaryOp::Neg | UnaryOp::Abs, _)
            | ExprKind::Binary(Min | Max | Rem | Copysign, ..)
    );
    let mut values = expr.operands().map(|e| e.ty).zip(bits).chain([(expr.ty, result)]);
    let is_subnormal = |(ty, bits)| match ty {
        F32 => f32::from_bits64(bits).is_subnormal(),
        _ => ty == F64 && f64::from_bits(bits).is_subnormal(),
    };
    (!flushes || works_on_bits || !values.any(is_subnormal)).then_some(result)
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
fn panics(ty: ScalarType, operands: &[u64]) -> bool {
    let minus_one = u64::MAX >> (64 - 8 * ty.size());
    let overflows = ty.is_signed_integer() && operands == [minus_one / 2 + 1, minus_one];
    ty.is_integer() && (operands[1] == 0 || overflows)
}

fn table(schema: &'static Schema, rows: usize) -> RawTable {
    let mut table = RawTable::with_capacity(schema, AnyLayout::Soa, rows).unwrap();
    table.push_defaults(rows).unwrap();
    table
}

/// The table in which a kernel has stored `results`, which have one type.
fn run(device: &Device, input: &RawDeviceTable, results: &[Expr]) -> RawTable {
    let schema = with_primitive!(results[0].ty, P => Schema::of::<[P; RESULTS]>());
    let parameter = |name, role, schema: &'static Schema| {
        let written = role == Role::RowMut;
        let access = Access { read: !written, loaded: !written, written, atomic: false };
        Parameter {
            access: vec![access; schema.leaves().len()],
            ..Parameter::new(name, role, schema)
        }
    };
    let stores = results.iter().cloned().enumerate();
    let body =
        stores.map(|(leaf, expr)| Stmt::Store(LeafId { parameter: 1, leaf }, expr)).collect();
    let routine = Box::leak(Box::new(Routine {
        refusal: None,
        name: "operations",
        parameters: vec![
            parameter("input", Role::Row, input.mapping().schema()),
            parameter("output", Role::RowMut, schema),
        ],
        program: Program { values: Vec::new(), body },
        style: Style::Exact,
        reports_faults: true,
    }));
    let output = RawDeviceTable::upload(device, &table(schema, input.len())).unwrap();
    let wgpu: &GpuDriver<Wgpu> = (&*device.driver as &dyn std::any::Any).downcast_ref().unwrap();
    let arguments = [input, &output].map(|table| Argument::Table(table.stored())).into();
    let dispatch =
        Dispatch { routine, rows: input.len() as u32, shape: Default::default(), arguments };
    // SAFETY: both tables have these rows.
    unsafe { wgpu.gpu.dispatch("operations", &[dispatch], false) }.unwrap();
    output.download().unwrap()
}

fn upload(device: &Device, ty: ScalarType, rows: &[[u64; 2]]) -> RawDeviceTable {
    let mut table = table(with_primitive!(ty, P => Schema::of::<[P; 2]>()), rows.len());
    for (index, row) in rows.iter().enumerate() {
        (0..2).for_each(|leaf| table.set_bits(index, leaf, row[leaf]));
    }
    RawDeviceTable::upload(device, &table).unwrap()
}

/// Whether the adapter takes subnormal numbers for zero, as Mesa 26 does and Mesa 22 does not.
fn flushes(device: &Device) -> bool {
    let sum = binary(BinaryOp::Add, &operand(F32, 0), &operand(F32, 1));
    run(device, &upload(device, F32, &[[1, 1]]), &[sum]).bits(0, 0) == 0
}

/// Checks the expressions that `build` makes of two operands, for each of `types`.
fn check(types: &[ScalarType], build: impl Fn(&Expr, &Expr) -> Vec<Expr>) {
    let Some(device) = device() else { return };
    let (flushes, mut wrong) = (flushes(&device), Vec::new());
    for &ty in types {
        let rows = operands(ty);
        let input = upload(&device, ty, &rows);
        let mut results = build(&operand(ty, 0), &operand(ty, 1));
        results.sort_by_key(|expr| expr.ty as u8);
        for results in results.chunk_by(|a, b| a.ty == b.ty).flat_map(|all| all.chunks(RESULTS)) {
            let output = run(&device, &input, results);
            wrong.extend(results.iter().enumerate().filter_map(|(leaf, expr)| {
                rows.iter().enumerate().find_map(|(index, &row)| {
                    let (got, want) = (output.bits(index, leaf), evaluate(expr, row, flushes)?);
                    let same = got == want || is_nan(expr.ty, got) && is_nan(expr.ty, want);
                    (!same).then(|| format!("{expr:x?} of {row:x?}: {got:x}, not {want:x}"))
                })
            }));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn is_nan(ty: ScalarType, bits: u64) -> bool {
    with_primitive!(ty, P => P::from_bits64(bits).cast::<f64>().is_nan())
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
        let twins = [(F32, U32), (U32, F32), (F64, U64), (U64, F64)].into_iter();
        let bitcast = |(_, ty)| Expr { ty, kind: ExprKind::Bitcast(a.clone().into()) };
        let bitcasts = twins.filter(|(from, _)| *from == a.ty).map(bitcast);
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
