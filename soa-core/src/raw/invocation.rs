//! What can be learnt of one kernel of a workload without running it.

use super::{Count, Form, Input, Invocation, Parameter, Role, Spread};
use crate::compiler::cpp::{CUDA, Vendor};
use crate::compiler::ir::{Expr, ExprKind, LeafId, Program, Style, Target};
use crate::compiler::recorder::Pass;
use crate::compiler::wgsl::{Capabilities, Segments, Shader, Workgroup};
use crate::plan::sources::{CudaText, cpp_sources, print_all, steps_of};
use crate::scalar::PrimitiveType;
use crate::{AnyLayout, Error, LaunchShape, Math, Tuning};

/// How a kernel finds the rows of a table that it looks up or scatters to. A leaf is given by the
/// index of the workload's parameter and its own.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Indexing {
    /// The leaves that some index is computed from.
    pub leaves: Vec<(usize, usize)>,
    /// Those that are compared with an index, as `end` is in `start..end`.
    pub ends: Vec<(usize, usize)>,
    /// The most that is done to a leaf to get an index.
    pub form: Form,
}

impl Invocation {
    /// The kernel's name.
    pub fn name(&self) -> &'static str {
        self.kernel.name
    }

    /// The kernel's own parameters, each after the index of the workload's that it is given. In a
    /// pipeline, the index is into its [`tables`](crate::workload::Workload::tables), and past their
    /// end for a uniform or a table without a name.
    pub fn parameters(&self) -> impl Iterator<Item = (usize, &'static Parameter)> {
        self.arguments.iter().copied().zip(&self.kernel.parameters)
    }

    /// Whether the kernel also takes a [`RowIndex`](crate::RowIndex).
    pub fn takes_row_index(&self) -> bool {
        self.kernel.takes_row_index
    }

    /// Where the rows lie that a warp reaches in the workload's parameter `table`. Nothing unless the
    /// kernel looks it up, scatters to it, or has its lists there.
    pub fn spread(&self, table: usize) -> Option<Spread> {
        Some(self.program().spread(self.indexed(table)?))
    }

    /// Where the indices into that table come from. Leaves for which `varies` is false count as
    /// constants. Nothing as for [`spread`](Self::spread).
    pub fn indexing(
        &self,
        table: usize,
        varies: impl Fn((usize, usize)) -> bool,
    ) -> Option<Indexing> {
        // A GPU's pass has helper tables after the kernel's own.
        let outer = |at: LeafId| Some((*self.arguments.get(at.parameter)?, at.leaf));
        let own =
            self.program().indexing(self.indexed(table)?, |at| outer(at).is_some_and(&varies));
        let [leaves, ends] =
            [own.leaves, own.ends].map(|all| all.into_iter().filter_map(outer).collect());
        Some(Indexing { leaves, ends, form: own.form })
    }

    fn indexed(&self, table: usize) -> Option<usize> {
        self.parameters().position(|(index, p)| {
            index == table && (p.role.is_indexed() || p.role.is_list_items())
        })
    }

    /// The floating-point operations of a row, in exact arithmetic. Nothing if some are in a loop
    /// whose rounds are neither constant nor the length of its first lookup table.
    pub fn operations(&self) -> Option<Count> {
        self.program().count(self.lookup(), &Expr::is_float_operation)
    }

    /// Whether any of those is in `f64`.
    pub fn computes_in_f64(&self) -> bool {
        let is_f64 = |expr: &Expr| expr.is_float_operation() && expr.ty == PrimitiveType::F64;
        self.program().count(self.lookup(), &is_f64) != Some(Count::default())
    }

    /// How often a row reads its first lookup table, by the leaf that it reads most. Nothing as for
    /// [`operations`](Self::operations), or if it has no such table.
    pub fn lookups(&self) -> Option<Count> {
        let parameter = self.lookup()?;
        (0..self.kernel.parameters[parameter].access.len()).try_fold(
            Count::default(),
            |most, leaf| {
                let leaf = LeafId { parameter, leaf };
                let reads =
                    |expr: &Expr| matches!(expr.kind, ExprKind::Gather(read, _) if read == leaf);
                Some(most.or(self.program().count(Some(parameter), &reads)?))
            },
        )
    }

    fn lookup(&self) -> Option<usize> {
        self.kernel.parameters.iter().position(|parameter| parameter.role == Role::Lookup)
    }

    fn program(&self) -> &'static Program {
        &self.kernel.compiled(Style::Exact, Pass::Write).program
    }

    /// The CUDA C of its main pass, and then of the other compiled kernels that it runs, with all
    /// tables in `layout`. It is an error if that does not suit one of them.
    pub fn cuda(
        &self,
        layout: &AnyLayout,
        math: Math,
        shape: LaunchShape,
    ) -> Result<Vec<CudaText>, Error> {
        self.cuda_each(&vec![layout.clone(); self.arguments.len()], math, shape)
    }

    /// As [`cuda`](Self::cuda), with a layout for each parameter. Panics if `layouts` has fewer.
    pub fn cuda_each(
        &self,
        layouts: &[AnyLayout],
        math: Math,
        shape: LaunchShape,
    ) -> Result<Vec<CudaText>, Error> {
        cpp_sources(&CUDA, self.kernel, layouts, math, shape)
    }

    /// The same for HIP, with the waves of a processor such as `gfx90a`.
    pub fn hip(
        &self,
        gfx: &str,
        layouts: &[AnyLayout],
        math: Math,
        shape: LaunchShape,
    ) -> Result<Vec<CudaText>, Error> {
        cpp_sources(Vendor::of_gfx(gfx), self.kernel, layouts, math, shape)
    }

    /// The same in WGSL, for a real GPU with wgpu's default limits.
    pub fn wgsl(&self, layouts: &[AnyLayout], math: Math) -> Result<Vec<String>, Error> {
        let capabilities =
            Capabilities { workgroup_bytes: 16 << 10, may_cut_loops: false, is_rough: false };
        let style = Style::of(math, Style::Guarded);
        print_all(
            self.kernel,
            steps_of(self.kernel, (style, Target::default()), LaunchShape::default()),
            layouts,
            |step, mappings| {
                let (segments, workgroup) =
                    (vec![Segments::One; mappings.len()], Workgroup::of(LaunchShape::default()));
                Shader::new(step.compiled, mappings, &segments, workgroup, capabilities).source
            },
        )
    }

    /// The dispatches that CUDA or HIP takes for it at a million rows, with its lists in order, on a
    /// GPU with `warp` threads to a warp.
    pub fn dispatches(&self, math: Math, shape: LaunchShape, warp: u32) -> usize {
        let target = Target { warp: Some(warp), ..Target::CUDA };
        steps_of(self.kernel, (Style::of(math, Style::Native), target), shape).len()
    }

    /// Its rows, if it is launched on `input`. If it walks a list or a table that a pipeline makes,
    /// those of the input stand in.
    pub fn rows(&self, input: &Input<'_>) -> usize {
        let leading = self.kernel.leading_table().map(|index| self.arguments[index]);
        let given = leading.and_then(|index| input.arguments().nth(index));
        given.filter(|(p, _)| p.role != Role::Append).map_or(input.rows(), |(_, table)| table.len())
    }

    /// Of `layouts`, which has one for each parameter, the one that its shapes are stored under.
    pub fn leading_layout<'a>(&self, layouts: &'a [AnyLayout]) -> &'a AnyLayout {
        &layouts[self.kernel.leading_table().unwrap_or(0)]
    }

    /// As [`Tuning::set`], for as many rows as it has on `input`.
    pub fn tune(
        &self,
        tuning: &mut Tuning,
        input: &Input<'_>,
        (layout, math): (&AnyLayout, Math),
        shape: LaunchShape,
    ) -> Result<(), Error> {
        tuning.set_for(self.kernel, layout, math, self.rows(input), shape)
    }

    /// The shape that `tuning` gives it on `input`.
    pub fn shape(
        &self,
        tuning: &Tuning,
        input: &Input<'_>,
        (layout, math): (&AnyLayout, Math),
    ) -> LaunchShape {
        tuning.shape_of(self.kernel, layout, math, self.rows(input)).unwrap_or_default()
    }
}
