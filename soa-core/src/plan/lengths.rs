//! Lengths that only the device knows, and tables that start at a later row than their memory.
//!
//! Steps are planned as if all tables were whole, and as long as their capacities. Once a plan is
//! complete, each step that has a list or a view is rewritten here.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::call::{Call, Given};
use super::same_length::same_length;
use super::value::{Operand, Plan, Step};
use crate::Schema;
use crate::compiler::ir::Target;
use crate::compiler::{CompiledKernel, Parameter, Word};
use crate::kernel::Role;
use crate::lock::lock;

/// What a step does for the table that is its parameter `table`. The other numbers are parameters too.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    Count { table: usize, counter: usize },
    Start { table: usize, first: usize },
}

impl Plan {
    /// The plan that `build` makes for these arguments.
    pub(crate) fn of(target: Target, given: &[Given], build: impl FnOnce(&mut Self)) -> Self {
        let counters = given.iter().filter_map(|one| Some((one.operand, one.counter?)));
        let mut plan = Self { counters: counters.collect(), ..Self::new(target) };
        build(&mut plan);
        let views = Vec::from_iter(given.iter().filter(|one| one.first > 0));
        if !plan.counters.is_empty() || !views.is_empty() {
            let steps = plan.launches.iter_mut().flat_map(|launch| &mut launch.steps);
            steps.for_each(|step| adapt(step, &plan.counters, &views));
        }
        plan.launches.retain(|launch| !launch.steps.is_empty());
        plan
    }

    /// The plan whose only launch is `call`.
    pub(crate) fn of_call(target: Target, call: &Call) -> Self {
        let arguments = call.kernel.parameters.iter().zip(&call.given);
        let per_row = Vec::from_iter(arguments.filter(|(p, _)| p.role.is_per_row()).map(|a| *a.1));
        Self::of(target, &call.given, |plan| {
            plan.begin(call.kernel.name);
            plan.same_length(&per_row);
            if call.rows > 0 {
                let check = plan.launches.remove(0).steps;
                plan.launch(call);
                plan.launches[0].steps.splice(0..0, check);
            }
        })
    }

    /// Gives `scratch` the length of `table` for all steps, if only the device knows that.
    pub(crate) fn count_as(&mut self, scratch: Operand, table: Operand) {
        self.counters.extend(counter_of(&self.counters, table).map(|counter| (scratch, counter)));
    }

    /// Adds a step that checks that `tables` have one length, unless the host knows that. If they
    /// differ, it faults, and all steps take them to be empty. Those that are no lists have one length.
    pub(crate) fn same_length(&mut self, tables: &[Given]) {
        let mut lists = Vec::new();
        for table in tables {
            let list = table.counter.map(|counter| [counter, Operand::Number(table.len as u32)]);
            lists.extend(list.filter(|list| !lists.contains(list)));
        }
        let fixed = tables.iter().find(|table| table.counter.is_none());
        if lists.len() + usize::from(fixed.is_some()) < 2 {
            return;
        }
        let agreed = self.table(Schema::of::<Word>(), 1);
        let mut operands = [&[agreed], lists.as_flattened()].concat();
        operands.extend(fixed.map(|table| Operand::Number(table.len as u32)));
        self.step(same_length(lists.len(), fixed.is_some()), 1, &operands);
        self.counters.extend(tables.iter().map(|table| (table.operand, agreed)));
    }
}

/// The latest entry for `table` counts.
fn counter_of(counters: &[(Operand, Operand)], table: Operand) -> Option<Operand> {
    counters.iter().rfind(|(known, _)| *known == table).map(|&(_, counter)| counter)
}

fn adapt(step: &mut Step, counters: &[(Operand, Operand)], views: &[&Given]) {
    type Key = (usize, Vec<Change>);
    static ADAPTED: Mutex<BTreeMap<Key, &'static CompiledKernel>> = Mutex::new(BTreeMap::new());
    let (compiled, mut changes) = (step.compiled, Vec::new());
    for (table, parameter) in compiled.parameters.iter().enumerate() {
        let operand = step.operands[table];
        if let Some(counter) = counter_of(counters, operand)
            && (has_own_rows(compiled, parameter) || has_live_len(compiled, table))
        {
            // A second binding of a counter that the step writes would be an alias.
            let known = step.operands.iter().position(|&known| known == counter);
            changes.push(Change::Count { table, counter: known.unwrap_or(step.operands.len()) });
            step.operands.extend(known.is_none().then_some(counter));
        }
        if let Some(view) = views.iter().find(|view| view.operand == operand) {
            changes.push(Change::Start { table, first: step.operands.len() });
            step.operands.push(Operand::Number(view.first));
        }
    }
    if !changes.is_empty() {
        step.compiled = lock(&ADAPTED)
            .entry((std::ptr::from_ref(compiled).addr(), changes))
            .or_insert_with_key(|(_, changes)| Box::leak(adapted(compiled, changes).into()));
    }
}

/// Whether each thread works on its own row of `parameter`, and has nothing to do without one.
fn has_own_rows(compiled: &CompiledKernel, parameter: &Parameter) -> bool {
    parameter.role.is_per_row() && compiled.program.block.is_none()
}

/// Appends and the offsets of jagged lists are bounded by a capacity.
fn has_live_len(compiled: &CompiledKernel, table: usize) -> bool {
    let role = compiled.parameters[table].role;
    role != Role::Append && !role.is_list_items() && compiled.program.reads_len(table)
}

fn adapted(compiled: &CompiledKernel, changes: &[Change]) -> CompiledKernel {
    let (mut parameters, mut program) = (compiled.parameters.clone(), compiled.program.clone());
    let mut guards = Vec::new();
    for &change in changes {
        match change {
            Change::Count { table, counter } => {
                if counter == parameters.len() {
                    parameters.push(Parameter::new("count", Role::Lookup, Schema::of::<Word>()));
                }
                program.read_len_from(table, counter);
                if has_own_rows(compiled, &parameters[table]) && !guards.contains(&counter) {
                    program.keep_within(table, counter);
                    guards.push(counter);
                }
            }
            Change::Start { table, first } => {
                parameters.push(Parameter::new("view_start", Role::Uniform, Schema::of::<u32>()));
                program.start_at(table, first);
            }
        }
    }
    program.find_access(&mut parameters);
    CompiledKernel { parameters, program, refusal: compiled.refusal.clone(), ..*compiled }
}
