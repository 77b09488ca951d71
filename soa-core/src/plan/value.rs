//! What a plan is made of.

use crate::compiler::ir::Target;
use crate::compiler::recorder::Pass;
use crate::compiler::{CompiledKernel, LaunchShape};
use crate::record::Schema;

/// Launches that run in order, and the scratch memory that they share.
#[derive(Default)]
pub(crate) struct Plan {
    /// What its block programs may use.
    pub target: Target,
    /// The record and length of each AoS table that the steps need besides the arguments.
    pub scratch: Vec<(&'static Schema, usize)>,
    pub launches: Vec<Launch>,
    /// Each table whose length only the device knows, and the table of one `u32` that holds it.
    pub(super) counters: Vec<(Operand, Operand)>,
}

/// One kernel on its arguments. Its steps share one fault report and one timing event.
pub(crate) struct Launch {
    pub name: &'static str,
    pub steps: Vec<Step>,
}

/// One pass of a compiled kernel over rows.
pub(crate) struct Step {
    pub compiled: &'static CompiledKernel,
    /// At least 1.
    pub rows: usize,
    pub shape: LaunchShape,
    /// One for each parameter.
    pub operands: Vec<Operand>,
    /// Which pass of the user's kernel this is, unless it is one of the library's steps.
    pub pass: Option<Pass>,
}

/// What a step gets for one parameter.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Operand {
    /// The table or uniform with this index among the arguments of a replay.
    Argument(usize),
    /// The counter of that list.
    Counter(usize),
    /// The offsets of that jagged list.
    Offsets(usize),
    /// The runs of that cached table.
    Runs(usize),
    /// That histogram, as [`BinCount`](crate::compiler::BinCount)s.
    Bins(usize),
    /// One of [`Plan::scratch`], and the length that the step is told.
    Scratch {
        index: usize,
        len: usize,
    },
    Number(u32),
    Flag(bool),
}

impl Plan {
    pub(crate) fn new(target: Target) -> Self {
        Self { target, ..Self::default() }
    }

    /// Adds a launch that has no steps yet.
    pub(crate) fn begin(&mut self, name: &'static str) {
        self.launches.push(Launch { name, steps: Vec::new() });
    }

    /// Adds one of the library's steps to the last launch, unless it has no rows.
    pub(crate) fn step(
        &mut self,
        compiled: &'static CompiledKernel,
        rows: usize,
        operands: &[Operand],
    ) {
        assert_eq!(operands.len(), compiled.parameters.len(), "an operand for each parameter");
        let (shape, operands) = (LaunchShape::default(), operands.to_vec());
        let steps = &mut self.launches.last_mut().expect("a launch has begun").steps;
        steps.extend((rows > 0).then_some(Step { compiled, rows, shape, operands, pass: None }));
    }

    /// Adds a scratch table. Its content is arbitrary at the start of each replay.
    pub(crate) fn table(&mut self, schema: &'static Schema, len: usize) -> Operand {
        self.scratch.push((schema, len));
        Operand::Scratch { index: self.scratch.len() - 1, len }
    }
}

impl Operand {
    /// The index of a list, a histogram or a cached table, none of which can be scratch memory.
    pub(crate) fn argument(self) -> usize {
        let Self::Argument(index) = self else {
            unreachable!("scratch memory has only plain tables")
        };
        index
    }
}
