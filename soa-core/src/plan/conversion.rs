//! The compiled kernels that copy rows from one table to another on a GPU.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::Mutex;

use crate::compiler::ir::{Expr, ExprKind, LeafId, Program, Stmt, Style, ValueId, ValueInfo};
use crate::compiler::{CompiledKernel, Parameter};
use crate::kernel::Role;
use crate::lock::lock;
use crate::record::Schema;
use crate::scalar::BinaryOp;

/// `(from: Rows<T>, to: &mut Scatter<T>, from_first: u32, to_first: u32)`: copies the `chosen`
/// leaves of a row, which in each table is counted from its `first`.
///
/// It moves bits, so it keeps a NaN as it is, and needs no 64-bit types of a GPU.
pub(crate) fn conversion(schema: &'static Schema, chosen: &[bool]) -> &'static CompiledKernel {
    compiled(schema, chosen, Destination::InOrder)
}

/// `(from: Rows<T>, to: &mut Scatter<T>, places: Rows<u32>)`: as [`conversion`], of whole rows, each
/// to its place. That is not checked.
pub(crate) fn placement(schema: &'static Schema) -> &'static CompiledKernel {
    compiled(schema, &schema.choose_all(), Destination::Listed)
}

/// Where the rows go.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Destination {
    InOrder,
    Listed,
}

fn compiled(
    schema: &'static Schema,
    chosen: &[bool],
    destination: Destination,
) -> &'static CompiledKernel {
    type Key = (TypeId, Vec<bool>, Destination);
    static COMPILED: Mutex<BTreeMap<Key, &'static CompiledKernel>> = Mutex::new(BTreeMap::new());
    let mut compiled = lock(&COMPILED);
    let entry = compiled.entry((schema.id(), chosen.to_vec(), destination));
    entry.or_insert_with(|| Box::leak(Box::new(write(schema, chosen, destination))))
}

fn write(schema: &'static Schema, chosen: &[bool], destination: Destination) -> CompiledKernel {
    let mut parameters = vec![
        Parameter::new("from", Role::Lookup, schema),
        Parameter::new("to", Role::Scatter, schema),
    ];
    let mut add = |name, role| {
        parameters.push(Parameter::new(name, role, Schema::of::<u32>()));
        LeafId { parameter: parameters.len() - 1, leaf: 0 }
    };
    let row = || Box::new(Expr::number(ExprKind::Row));
    let rows = match destination {
        Destination::InOrder => ["from_first", "to_first"].map(|name| {
            let first = Expr::number(ExprKind::Uniform(add(name, Role::Uniform)));
            ExprKind::Binary(BinaryOp::Add, first.into(), row())
        }),
        Destination::Listed => {
            [ExprKind::Row, ExprKind::Gather(add("places", Role::Lookup), row())]
        }
    };
    let rows = rows
        .into_iter()
        .enumerate()
        .map(|(table, row)| Stmt::Let(ValueId(table), Expr::number(row)));
    let copies = (0..chosen.len()).filter(|&leaf| chosen[leaf]).map(|leaf| {
        Stmt::Copy(
            [0, 1].map(|parameter| LeafId { parameter, leaf }),
            [0, 1].map(|table| Expr::number(ExprKind::Value(ValueId(table)))),
        )
    });
    let values =
        ["from_row", "to_row"].map(|name| ValueInfo { name: Some(name.into()), mutable: false });
    let program =
        Program { values: values.into(), body: rows.chain(copies).collect(), ..Program::default() };
    program.find_access(&mut parameters);
    CompiledKernel {
        name: "convert",
        parameters,
        program,
        style: Style::Exact,
        reports_faults: false,
        refusal: None,
    }
}
