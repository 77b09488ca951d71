//! What a pipeline did in one run: its calls, and what they do to its tables.

use std::collections::BTreeMap;

use super::chain::{Invocation, merge};
use crate::Schema;
use crate::compiler::{Access, Parameter};
use crate::device::trace::{Seen, Trace, Traced, Work};
use crate::kernel::Role;

pub(crate) struct Outline {
    /// The workload's parameters, and then the other tables that have a name.
    pub tables: Vec<Parameter>,
    /// The results among `tables` that the context knows by another name, or by none.
    pub aliases: Vec<usize>,
    /// An argument that is not among `tables` has a greater index.
    pub invocations: Vec<Invocation>,
    pub calls: Vec<Call>,
    /// What the tables that the pipeline makes take as structs.
    pub made_bytes: usize,
    /// How much each row of the input adds to that.
    pub made_row_size: usize,
}

/// A launch or an algorithm of a pipeline.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Call {
    /// The name that the pipeline has given to this part of its work.
    pub step: Option<&'static str>,
    /// That of the kernel, or of the algorithm's method.
    pub name: &'static str,
    /// Whether it is a launch, and so among the workload's invocations.
    pub is_launch: bool,
    /// Its tables and totals, in order.
    pub tables: Vec<CallTable>,
}

/// One table of a [`Call`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CallTable {
    /// The pipeline's name for it, if it has one.
    pub name: Option<&'static str>,
    /// Its record.
    pub schema: &'static Schema,
    /// Whether the call reads any of it.
    pub is_read: bool,
    /// Whether the call writes any of it.
    pub is_written: bool,
}

impl Outline {
    /// The first `inputs` of the `parameters` were there before the run.
    pub(super) fn of(parameters: &[Parameter], inputs: usize, trace: Trace) -> Self {
        let untouched = |p: &Parameter| match p.role {
            Role::Uniform => p.clone(),
            role => Parameter::new(p.name, role, p.schema),
        };
        let mut tables = Vec::from_iter(parameters.iter().map(untouched));
        // Each table's id, with an index into `tables`. One that is returned can have two names.
        let (mut places, mut sizes) = (Vec::new(), BTreeMap::new());
        for &(name, seen) in &trace.names {
            let known = tables.iter().position(|p| (p.name, p.schema) == (name, seen.schema));
            let index = known.unwrap_or_else(|| {
                let role = if seen.is_list { Role::Append } else { Role::RowMut };
                tables.push(Parameter::new(name, role, seen.schema));
                tables.len() - 1
            });
            places.push((seen.id, index));
        }
        // The inputs are named first, and a later table may take the name of one.
        let given = parameters[..inputs].iter().filter(|p| p.role != Role::Uniform).count();
        let given = Vec::from_iter(places.iter().take(given).map(|&(id, _)| id));

        // Each result is named once when it is returned.
        let is_alias = |&index: &usize| places.iter().filter(|place| place.1 == index).count() < 2;
        let aliases = (inputs..parameters.len()).filter(is_alias).collect();

        let (mut invocations, mut calls, mut unnamed) = (Vec::new(), Vec::new(), tables.len()..);
        for Traced { step, work } in trace.work {
            let mut own = Vec::new();
            let mut touch = |seen: Seen, access: &[Access]| {
                let size = sizes.entry(seen.id).or_insert(0);
                *size = (seen.rows * seen.schema.size()).max(*size);
                let mut named = places.iter().filter(|place| place.0 == seen.id).map(|p| p.1);
                named.clone().for_each(|index| merge(&mut tables[index].access, access));
                let index = named.next();
                own.push(CallTable {
                    name: index.map(|index| tables[index].name),
                    schema: seen.schema,
                    is_read: access.iter().any(|leaf| leaf.read),
                    is_written: access.iter().any(|leaf| leaf.written),
                });
                index
            };
            let (name, is_launch) = match work {
                Work::Launch(kernel, arguments) => {
                    let arguments =
                        kernel.parameters.iter().zip(arguments).flat_map(|(p, seen)| {
                            seen.and_then(|seen| touch(seen, &p.access)).or_else(|| unnamed.next())
                        });
                    invocations.push(Invocation { kernel, arguments: arguments.collect() });
                    (kernel.name, true)
                }
                Work::Algorithm(name, arguments) => {
                    for (seen, access) in arguments {
                        touch(seen, &access);
                    }
                    (name, false)
                }
            };
            calls.push(Call { step, name, is_launch, tables: own });
        }
        let made = sizes.iter().filter(|(id, _)| !given.contains(id)).map(|(_, size)| size);
        Self { tables, aliases, invocations, calls, made_bytes: made.sum(), made_row_size: 0 }
    }
}
