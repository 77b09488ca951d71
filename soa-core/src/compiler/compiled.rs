//! What a GPU runs in one dispatch: a pass of a kernel, or a step that serves its accumulators.

use super::parameter::Parameter;
use crate::compiler::ir::{LeafId, Program, Style};
use crate::compiler::passes::unread_stores;
use crate::compiler::recorder::{Pass, Recorder};
use crate::kernel::domain::Probe;
use crate::kernel::{Bindings, Description, MOST_PARAMETERS, Role};
use crate::record::Leaf;

/// A recorded program and its parameters. There is one of each, so its address identifies it.
pub(crate) struct CompiledKernel {
    pub name: &'static str,
    /// The kernel's own, and then a [helper](Recorder::new) table for some of its accumulators.
    pub parameters: Vec<Parameter>,
    pub program: Program,
    pub style: Style,
    /// If not, a fault only ends its row: another pass will report it.
    pub reports_faults: bool,
    /// Why it cannot run, as the rest of a sentence about the kernel. The program is then empty.
    pub refusal: Option<String>,
}

impl CompiledKernel {
    /// Records `body`, whose parameters are `B` and have these `names` and this `description`.
    pub(crate) fn record<B: Bindings>(
        name: &'static str,
        (names, description): (&[&'static str], Description),
        style: Style,
        pass: Pass,
        body: impl FnOnce(&Recorder, &mut B::Values<Recorder>),
    ) -> Self {
        let describe = |(&name, (role, schema))| Parameter::new(name, role, schema);
        let parameters = names.iter().zip(description).map(describe).collect();
        Self::record_unbound(name, parameters, style, pass, |recorder| {
            let cursors = std::array::from_fn(|parameter| parameter);
            let mut values = B::bind(recorder, &cursors, names);
            body(recorder, &mut values);
            let unprobed = B::bind(&Probe::new(), &[(); MOST_PARAMETERS], names);
            B::store(recorder, &cursors, &mut values, &unprobed);
        })
    }

    /// Records `body`, which loads and stores by itself.
    pub(crate) fn record_unbound(
        name: &'static str,
        mut parameters: Vec<Parameter>,
        style: Style,
        pass: Pass,
        body: impl FnOnce(&Recorder),
    ) -> Self {
        let recorder = Recorder::new(style, pass, &mut parameters);
        let (mut program, refusal) = match recorder.record(body) {
            Ok(program) => (program, None),
            Err(reason) => (Program::default(), Some(reason)),
        };
        let lists = (0..parameters.len()).filter(|&nth| parameters[nth].role == Role::ListMut);
        let lists = Vec::from_iter(lists);
        if pass == Pass::Count && !lists.is_empty() {
            program = unread_stores::remove(&program, &lists);
        }
        program.find_access(&mut parameters);
        Self { name, parameters, program, style, reports_faults: pass.writes(), refusal }
    }

    pub(crate) fn leaf(&self, at: LeafId) -> &'static Leaf {
        &self.parameters[at.parameter].schema.leaves()[at.leaf]
    }

    /// A leaf as Rust spells it, such as `track.c[3]`.
    pub(crate) fn path(&self, at: LeafId) -> String {
        self.leaf(at).path_from(self.parameters[at.parameter].name)
    }
}
