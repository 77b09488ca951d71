//! What the functions cost a GPU. What they compute is tested by running them.

use crate::compiler::ir::{ExprKind, Program, Stmt, Style};
use crate::compiler::recorder::{Pass, Recorder};
use crate::kernel::domain::{ArgumentAccess, Arithmetic, Domain};
use crate::kernel::lifted::{Val, lit};
use crate::record::At;
use crate::scalar::{BinaryOp, PrimitiveType};

use super::*;

type Single = Val<f32, Recorder>;

fn recorded(function: impl Fn(&Recorder, Single) -> Single) -> Program {
    let cx = Recorder::new(Style::Exact, Pass::Write, &mut Vec::new());
    let result = function(&cx, Val(cx.uniform::<f32>(0, At::START)));
    let mut leaf = cx.load_leaf::<f32>(1, At::START);
    cx.assign(&mut leaf, result.0);
    cx.store_leaf(1, At::START, leaf);
    cx.finish()
}

/// All that computes, with `None` for what is not a binary operation.
fn operations(program: &Program) -> Vec<Option<BinaryOp>> {
    let mut found = Vec::new();
    Stmt::walk(&program.body, &mut |stmt| {
        for expr in stmt.exprs() {
            expr.walk(&mut |inner| match inner.kind {
                ExprKind::Binary(op, ..) => found.push(Some(op)),
                _ => found.extend(inner.operands().next().map(|_| None)),
            });
        }
    });
    found
}

#[test]
fn a_small_literal_power_is_only_its_products() {
    use BinaryOp::{Div, Mul};
    let cases: [(i32, &[BinaryOp]); 7] = [
        (-2, &[Div, Div]),
        (-1, &[Div]),
        (0, &[]),
        (1, &[]),
        (2, &[Mul]),
        (3, &[Mul, Mul]),
        (4, &[Mul, Mul]),
    ];
    for (n, expected) in cases {
        let program = recorded(|cx, x| powi::__soa_lifted(cx, x, lit(cx, n)));
        assert_eq!(operations(&program), Vec::from_iter(expected.iter().copied().map(Some)), "{n}");
    }
}

#[test]
fn f32_functions_need_no_wide_type_no_loop_and_no_check() {
    macro_rules! programs {
        ($x:ident; $($name:ident($($argument:ident),*)),*) => {
            [$((stringify!($name), recorded(|cx, $x| $name::__soa_lifted(cx, $($argument),*)))),*]
        };
    }
    let floats = programs!(x; sin(x), cos(x), tan(x), asin(x), acos(x), atan(x), atan2(x, x), exp(x),
        exp2(x), ln(x), log2(x), log10(x), powf(x, x), sinh(x), cosh(x), tanh(x), asinh(x), atanh(x),
        hypot(x, x), cbrt(x), acosh(x), ln_1p(x), exp_m1(x));
    let any_power = recorded(|cx, x| powi::__soa_lifted(cx, x, Val(cx.cast::<f32, i32>(x.0))));
    for (name, program) in floats.into_iter().chain([("powi", any_power)]) {
        assert!(program.uses(PrimitiveType::F32), "{name}");
        for wide in [PrimitiveType::F64, PrimitiveType::U64, PrimitiveType::I64] {
            assert!(!program.uses(wide), "{name} uses {wide}");
        }
        assert!(!program.can_fault(), "{name} can fault");
        assert!(!program.any_stmt(|stmt| matches!(stmt, Stmt::Loop(_))), "{name} loops");
    }
}
