//! The routine that copies rows from one layout to another on a GPU.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use super::ir::{Expr, ExprKind, LeafId, Program, Stmt, Style, ValueId, ValueInfo};
use super::{Parameter, Role, Routine};
use crate::record::Schema;
use crate::scalar::{BinaryOp, ScalarType};

/// `(from: Rows<T>, to: &mut Scatter<T>, from_first: u32, to_first: u32)`: copies the `chosen`
/// leaves of a row, which in each table is counted from its `first`.
///
/// It moves bits, so it keeps a NaN as it is, and needs no 64-bit types of a GPU.
pub(crate) fn conversion(schema: &'static Schema, chosen: &[bool]) -> &'static Routine {
    type Key = (TypeId, Vec<bool>);
    static ROUTINES: Mutex<BTreeMap<Key, &'static Routine>> = Mutex::new(BTreeMap::new());
    let mut routines = ROUTINES.lock().unwrap_or_else(PoisonError::into_inner);
    let entry = routines.entry((schema.id(), chosen.to_vec()));
    entry.or_insert_with(|| Box::leak(Box::new(write(schema, chosen))))
}

fn write(schema: &'static Schema, chosen: &[bool]) -> Routine {
    let mut parameters = vec![
        Parameter::new("from", Role::Lookup, schema),
        Parameter::new("to", Role::Scatter, schema),
        Parameter::new("from_first", Role::Uniform, Schema::of::<u32>()),
        Parameter::new("to_first", Role::Uniform, Schema::of::<u32>()),
    ];
    let number = |kind| Expr { ty: ScalarType::U32, kind };
    let rows = [0, 1].map(|table| {
        let first = number(ExprKind::Uniform(LeafId { parameter: 2 + table, leaf: 0 }));
        let sum = ExprKind::Binary(BinaryOp::Add, first.into(), number(ExprKind::Row).into());
        Stmt::Let(ValueId(table), number(sum))
    });
    let copies = (0..chosen.len()).filter(|&leaf| chosen[leaf]).map(|leaf| {
        Stmt::Copy(
            [0, 1].map(|parameter| LeafId { parameter, leaf }),
            [0, 1].map(|table| number(ExprKind::Value(ValueId(table)))),
        )
    });
    let values =
        ["from_row", "to_row"].map(|name| ValueInfo { name: Some(name.into()), mutable: false });
    let program = Program { values: values.into(), body: rows.into_iter().chain(copies).collect() };
    program.find_access(&mut parameters);
    Routine { name: "convert", parameters, program, style: Style::Exact, reports_faults: false }
}
