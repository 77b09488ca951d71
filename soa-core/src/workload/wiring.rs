//! A pipeline's function, with names for what it takes and returns.

use std::collections::BTreeMap;
use std::sync::{Mutex, OnceLock};

use super::outline::Outline;
use super::signature::{Declared, Given};
use super::{Context, PipelineFn};
use crate::compiler::{Access, Parameter};
use crate::device::RawDeviceTable;
use crate::kernel::Role;
use crate::lock::lock;
use crate::{Error, Offsets, Schema};

type Function =
    dyn Fn(&Context, Given<'_>, &mut Vec<RawDeviceTable>) -> Result<(), Error> + Send + Sync;

pub(crate) struct Wiring {
    pub(super) function: Box<Function>,
    /// How many of the workload's parameters it takes. It returns the others.
    pub inputs: usize,
    /// For each jagged table among them all, the indices of its offsets and of its items.
    pub lists: Vec<[usize; 2]>,
    /// Or why it cannot be made.
    pub(super) outline: OnceLock<Result<Outline, String>>,
}

impl Wiring {
    /// Also gives the workload's parameters.
    pub(super) fn new<S: 'static, F: PipelineFn<S>>(
        function: F,
        names: &[&'static str],
    ) -> (Self, Vec<Parameter>) {
        let call = move |context: &Context, given: Given<'_>, returned: &mut _| {
            function.call(context, given, returned)
        };
        Self::of(Box::new(call), F::declare(), names)
    }

    fn of(
        function: Box<Function>,
        [taken, returned]: [Vec<Declared>; 2],
        names: &[&'static str],
    ) -> (Self, Vec<Parameter>) {
        assert!(
            names.len() == taken.len() + returned.len(),
            "the pipeline takes {} arguments and returns {} tables, and each needs one of the names {names:?}",
            taken.len(),
            returned.len(),
        );
        let (mut parameters, mut lists, mut inputs) = (Vec::<Parameter>::new(), Vec::new(), 0);
        for (nth, (&Declared(role, schema), &name)) in
            taken.iter().chain(&returned).zip(names).enumerate()
        {
            assert!(!names[..nth].contains(&name), "the name `{name}` is twice in {names:?}");
            // What is returned starts without rows, and gets as many as the run gives it.
            let unless_returned = |role| if nth < taken.len() { role } else { Role::Append };
            if role == Role::List {
                parameters.push(parameter(
                    name_of_offsets(name),
                    unless_returned(Role::Row),
                    Schema::of::<Offsets>(),
                ));
                lists.push([parameters.len() - 1, parameters.len()]);
            }
            // Only the first table gives the rows, and a later one may have any length.
            let is_later = role == Role::Row && parameters.iter().any(|p| p.role.is_per_row());
            let role = if is_later { Role::Lookup } else { role };
            parameters.push(parameter(name, unless_returned(role), schema));
            if nth < taken.len() {
                inputs = parameters.len();
            }
        }
        (Self { function, inputs, lists, outline: OnceLock::new() }, parameters)
    }
}

/// It is made once, however many workloads have such lists.
fn name_of_offsets(lists: &'static str) -> &'static str {
    static NAMES: Mutex<BTreeMap<&str, &str>> = Mutex::new(BTreeMap::new());
    lock(&NAMES).entry(lists).or_insert_with(|| format!("{lists}.offsets").leak())
}

/// The function may do to each leaf all that its type allows.
fn parameter(name: &'static str, role: Role, schema: &'static Schema) -> Parameter {
    let (read, written) = (!role.is_accumulator(), role == Role::RowMut || role.is_accumulator());
    let mut parameter = Parameter::new(name, role, schema);
    parameter.access.fill(Access { read, loaded: read, written, ..Access::default() });
    parameter
}
