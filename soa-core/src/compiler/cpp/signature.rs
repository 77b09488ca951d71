//! The parameters of a `__global__` function. It has only those that its body uses.

use crate::compiler::CompiledKernel;
use crate::compiler::ir::LeafId;
use crate::compiler::print::identifier;
use crate::scalar::PrimitiveType;

/// What the host passes for one parameter of the function. A `usize` is the index of a parameter of
/// the Rust kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Input {
    /// The number of rows of the launch.
    Rows,
    /// The address of a table.
    Table(usize),
    /// A table's `Mapping::scale` in steps of `Mapping::SCALE_STEP`. That fits in 32 bits, so a column's
    /// address takes one instruction in place of two.
    Steps(usize),
    /// The same again, for stores in branches. A compiler that knows the two to be equal keeps the address of
    /// each column in two registers from its load to its store, which nearly doubles their number.
    StoreSteps(usize),
    /// The scale itself, for stores that may come in a long run at the end of a row. The compiler then
    /// steps from one address to the next, where it would compute all ahead, in more registers.
    StoreLanes(usize),
    /// The number of rows of a lookup table.
    Len(usize),
    Uniform(LeafId),
    /// The address of the launch's [report](crate::compiler::report).
    Report,
}

impl Input {
    /// The type of the value. An address is a `u64`.
    pub(crate) fn ty(self, compiled: &CompiledKernel) -> PrimitiveType {
        match self {
            Self::Rows | Self::Len(_) | Self::Steps(_) | Self::StoreSteps(_) => PrimitiveType::U32,
            Self::Table(_) | Self::StoreLanes(_) | Self::Report => PrimitiveType::U64,
            Self::Uniform(at) => compiled.leaf(at).ty().primitive(),
        }
    }
}

pub(super) struct Signature<'a> {
    pub compiled: &'a CompiledKernel,
    /// Each with its name, in the order of first use.
    pub inputs: Vec<(Input, String)>,
}

impl<'a> Signature<'a> {
    pub(super) fn new(compiled: &'a CompiledKernel) -> Self {
        Self { compiled, inputs: vec![(Input::Rows, "rows".into())] }
    }

    /// The name of `input`, which from now on is a parameter.
    pub(super) fn name(&mut self, input: Input) -> String {
        if let Some((_, name)) = self.inputs.iter().find(|(known, _)| *known == input) {
            return name.clone();
        }
        let parameter = |index: usize| identifier(self.compiled.parameters[index].name);
        let mut name = match input {
            Input::Rows => "rows".into(),
            Input::Table(index) => format!("{}_table", parameter(index)),
            Input::Steps(index) => format!("{}_warps", parameter(index)),
            Input::StoreSteps(index) => format!("{}_store_warps", parameter(index)),
            Input::StoreLanes(index) => format!("{}_store_lanes", parameter(index)),
            Input::Len(index) => format!("{}_len", parameter(index)),
            Input::Uniform(leaf) => format!("{}_arg", identifier(&self.compiled.path(leaf))),
            Input::Report => "report".into(),
        };
        if self.inputs.iter().any(|(_, taken)| *taken == name) {
            name += &self.inputs.len().to_string();
        }
        self.inputs.push((input, name.clone()));
        name
    }

    /// The parameter list, one to a line.
    pub(super) fn declarations(&self) -> String {
        let lines = self.inputs.iter().map(|(input, name)| match *input {
            Input::Table(index) if self.compiled.parameters[index].is_written() => {
                // The promise would let a load move across a barrier, past another thread's store.
                let is_block = self.compiled.program.block.is_some();
                format!("    char* {}{name}", if is_block { "" } else { "__restrict__ " })
            }
            Input::Table(_) => format!("    const char* __restrict__ {name}"),
            Input::Report => format!("    u32* __restrict__ {name}"),
            _ => format!("    const {} {name}", input.ty(self.compiled)),
        });
        lines.collect::<Vec<_>>().join(",\n")
    }
}
