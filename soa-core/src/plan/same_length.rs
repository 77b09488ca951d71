//! The step that compares lengths which only the device knows.

use std::collections::BTreeMap;
use std::sync::Mutex;

use crate::compiler::ir::{Expr, ExprKind, LeafId, Program, Stmt, Style};
use crate::compiler::{CompiledKernel, Parameter, Word};
use crate::kernel::Role;
use crate::lock::lock;
use crate::scalar::{BinaryOp, CompareOp, PrimitiveType};
use crate::{Fault, Schema};

/// `(agreed: &mut Word, [count: Rows<Word>, capacity: u32; lists], [len: u32; has_table])`, for one
/// row: stores the length that all have, or else 0, and then faults.
pub(super) fn same_length(lists: usize, has_table: bool) -> &'static CompiledKernel {
    type Key = (usize, bool);
    static COMPILED: Mutex<BTreeMap<Key, &'static CompiledKernel>> = Mutex::new(BTreeMap::new());
    let mut compiled = lock(&COMPILED);
    compiled.entry((lists, has_table)).or_insert_with(|| Box::leak(write(lists, has_table).into()))
}

fn write(lists: usize, has_table: bool) -> CompiledKernel {
    let mut parameters = Vec::new();
    let mut add = |name, role| {
        let schema = if role == Role::Uniform { Schema::of::<u32>() } else { Schema::of::<Word>() };
        parameters.push(Parameter::new(name, role, schema));
        LeafId { parameter: parameters.len() - 1, leaf: 0 }
    };
    let (agreed, zero) = (add("agreed", Role::Scatter), || Expr::number(ExprKind::Literal(0)));
    let mut lens = Vec::from_iter((0..lists).map(|_| {
        let count = Expr::number(ExprKind::Gather(add("count", Role::Lookup), zero().into()));
        let capacity = Expr::number(ExprKind::Uniform(add("capacity", Role::Uniform)));
        Expr::number(ExprKind::Binary(BinaryOp::Min, count.into(), capacity.into()))
    }));
    lens.extend(has_table.then(|| Expr::number(ExprKind::Uniform(add("len", Role::Uniform)))));

    let test = |kind| Expr { ty: PrimitiveType::Bool, kind };
    let differ = lens[1..]
        .iter()
        .map(|len| {
            test(ExprKind::Compare(CompareOp::Ne, len.clone().into(), lens[0].clone().into()))
        })
        .reduce(|a, b| test(ExprKind::Binary(BinaryOp::Or, a.into(), b.into())))
        .expect("there are two lengths");
    let store = |len| Stmt::StoreAt(agreed, [zero(), len]);
    let refuse = vec![store(zero()), Stmt::Fault(Fault::LengthsDiffer)];
    let body = vec![Stmt::If(differ, refuse, vec![store(lens[0].clone())])];
    let program = Program { body, ..Program::default() };
    program.find_access(&mut parameters);
    CompiledKernel {
        name: "same_length",
        parameters,
        program,
        style: Style::Exact,
        reports_faults: true,
        refusal: None,
    }
}
