//! A kernel's pass on a part of a batch, or with tables that are behind a row cache.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::value::{Operand, Step};
use crate::Schema;
use crate::compiler::{CachedRun, CompiledKernel, Parameter};
use crate::kernel::Role;
use crate::lock::lock;

/// The address of a compiled pass, whether it gets a first row, and its parameters that are cached.
type Key = (usize, bool, Vec<usize>);

/// Has the `RowIndex` count from `first_row`, and the tables that are `cached` read through their
/// caches. Each of those is its parameter's index, the length of the whole table, and its runs.
pub(super) fn adapt_to_stream(
    mut step: Step,
    first_row: u32,
    cached: &[(usize, u32, Operand)],
) -> Step {
    static ADAPTED: Mutex<BTreeMap<Key, &'static CompiledKernel>> = Mutex::new(BTreeMap::new());
    if first_row == 0 && cached.is_empty() {
        return step;
    }
    let tables = Vec::from_iter(cached.iter().map(|&(table, ..)| table));
    let key = (std::ptr::from_ref(step.compiled).addr(), first_row > 0, tables);
    step.compiled = lock(&ADAPTED).entry(key).or_insert_with_key(|(_, has_first_row, tables)| {
        Box::leak(adapted(step.compiled, *has_first_row, tables).into())
    });
    step.operands.extend((first_row > 0).then_some(Operand::Number(first_row)));
    step.operands.extend(cached.iter().flat_map(|&(_, rows, runs)| [Operand::Number(rows), runs]));
    step
}

fn adapted(compiled: &CompiledKernel, has_first_row: bool, cached: &[usize]) -> CompiledKernel {
    let (mut parameters, mut program) = (compiled.parameters.clone(), compiled.program.clone());
    let mut add = |name, role, schema| {
        parameters.push(Parameter::new(name, role, schema));
        parameters.len() - 1
    };
    if has_first_row {
        program.count_rows_from(add("first_row", Role::Uniform, Schema::of::<u32>()));
    }
    for &table in cached {
        let len = add("table_rows", Role::Uniform, Schema::of::<u32>());
        program.read_through_cache(
            table,
            len,
            add("runs", Role::Lookup, Schema::of::<CachedRun>()),
        );
    }
    program.find_access(&mut parameters);
    CompiledKernel { parameters, program, refusal: compiled.refusal.clone(), ..*compiled }
}
