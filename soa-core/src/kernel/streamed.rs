//! The plan of a GPU's launch on a part of a batch, or with tables that are behind a row cache.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use super::plan::{Operand, Plan};
use super::{Parameter, Role, Routine, Run};
use crate::Schema;

/// The address of a pass's routine, whether it gets a first row, and its parameters that are cached.
type Key = (usize, bool, Vec<usize>);

impl Plan {
    /// Has the `RowIndex` count from `first_row`, and the tables that are `cached` read through their
    /// caches. Each of those is its argument's index, with the length of the whole table.
    pub(crate) fn adapt_to_stream(&mut self, first_row: u32, cached: &[(usize, u32)]) {
        static ROUTINES: Mutex<BTreeMap<Key, &'static Routine>> = Mutex::new(BTreeMap::new());
        if first_row == 0 && cached.is_empty() {
            return;
        }
        for step in self.steps.iter_mut().filter(|step| step.pass.is_some()) {
            let tables = Vec::from_iter(cached.iter().map(|&(table, _)| table));
            let key = (std::ptr::from_ref(step.routine).addr(), first_row > 0, tables);
            let mut routines = ROUTINES.lock().unwrap_or_else(PoisonError::into_inner);
            step.routine = routines.entry(key).or_insert_with_key(|(_, has_first_row, tables)| {
                Box::leak(adapted(step.routine, *has_first_row, tables).into())
            });
            step.operands.extend((first_row > 0).then_some(Operand::Number(first_row)));
            for &(table, rows) in cached {
                step.operands.extend([Operand::Number(rows), Operand::Runs(table)]);
            }
        }
    }
}

fn adapted(routine: &Routine, has_first_row: bool, cached: &[usize]) -> Routine {
    let (mut parameters, mut program) = (routine.parameters.clone(), routine.program.clone());
    let mut add = |name, role, schema| {
        parameters.push(Parameter::new(name, role, schema));
        parameters.len() - 1
    };
    if has_first_row {
        program.count_rows_from(add("first_row", Role::Uniform, Schema::of::<u32>()));
    }
    for &table in cached {
        let len = add("table_rows", Role::Uniform, Schema::of::<u32>());
        program.read_through_cache(table, len, add("runs", Role::Lookup, Schema::of::<Run>()));
    }
    program.find_access(&mut parameters);
    Routine { parameters, program, refusal: routine.refusal.clone(), ..*routine }
}
