//! What `soa-bench` shows of a kernel without running it.

use super::{Arguments, Input, Output, Workload};
use crate::compiler::Kernel;
use crate::compiler::ir::{Count, Expr, ExprKind, LeafId, Program, Spread, Style};
use crate::compiler::recorder::Pass;
use crate::compiler::wgsl::{Capabilities, Segments, Shader, Workgroup};
use crate::kernel::Role;
use crate::layout::Mapping;
use crate::plan::sources::{CudaText, cuda_sources, print_all};
use crate::scalar::PrimitiveType;
use crate::{AnyLayout, Error, LaunchShape, Leaf, Math, Schema, Tuning};

/// One launch of a workload.
#[derive(Clone, Copy)]
pub struct Launch<'a> {
    kernel: &'static Kernel,
    /// For each of its parameters, the index of the workload's.
    arguments: &'a [usize],
}

/// What a launch does with a table that has a layout.
pub struct TableUse {
    /// The parameter's name.
    pub name: &'static str,
    /// Its type, as the kernel spells it.
    pub spelled_type: String,
    /// Its record.
    pub schema: &'static Schema,
    /// How rows reach it.
    pub walk: Walk,
    /// Where the rows are that a warp reaches. They are consecutive unless the table is indexed.
    pub spread: Spread,
    /// In the order of the schema.
    pub leaves: Vec<LeafUse>,
}

/// How the rows of a launch reach a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Walk {
    /// Each has its own row.
    PerRow,
    /// By an index that they compute.
    Indexed,
    /// They add rows to its end.
    Appended,
}

/// What a launch does with one leaf.
#[derive(Clone, Copy)]
pub struct LeafUse {
    /// The leaf.
    pub leaf: &'static Leaf,
    /// Whether a result depends on its value.
    pub read: bool,
    /// Whether it is fetched: it is read, or some rows store it back unchanged.
    pub loaded: bool,
    /// Whether it is stored.
    pub written: bool,
}

impl Workload {
    #[doc(hidden)]
    pub fn launches(&self) -> Vec<Launch<'_>> {
        let all = self.chain.launches.iter();
        all.map(|launch| Launch { kernel: launch.kernel, arguments: &launch.arguments }).collect()
    }
}

impl Input<'_> {
    /// The arguments, for the plain function. Panics unless they are `D`.
    #[doc(hidden)]
    pub fn typed<D: Arguments>(&self) -> D {
        D::from_tables(&Vec::from_iter(self.arguments().map(|(_, table)| table)))
    }

    /// What the plain function has made of [`typed`](Self::typed), to be checked.
    #[doc(hidden)]
    pub fn output_of<D: Arguments>(&self, after: &D) -> Result<Output<'_>, Error> {
        Ok(Output::new(self, after.to_tables()?.into_iter().map(Some).collect()))
    }
}

impl Launch<'_> {
    /// The kernel's name.
    pub fn name(&self) -> &'static str {
        self.kernel.name
    }

    /// Its tables, in the order of its parameters.
    pub fn tables(&self) -> Vec<TableUse> {
        let tables = self.kernel.parameters.iter().enumerate().filter_map(|(index, parameter)| {
            let walk = match parameter.role {
                Role::Row | Role::RowMut => Walk::PerRow,
                Role::Lookup | Role::Scatter => Walk::Indexed,
                Role::Append => Walk::Appended,
                Role::Uniform | Role::Reduce(_) | Role::Histogram => return None,
            };
            let leaves = parameter.schema.leaves().iter().zip(&parameter.access);
            let leaves = leaves.map(|(leaf, access)| LeafUse {
                leaf,
                read: access.read,
                loaded: access.loaded,
                written: access.written,
            });
            Some(TableUse {
                name: parameter.name,
                spelled_type: parameter.spelled_type(),
                schema: parameter.schema,
                walk,
                spread: match walk {
                    Walk::Indexed => self.program().spread(index),
                    Walk::PerRow | Walk::Appended => Spread::Consecutive,
                },
                leaves: leaves.collect(),
            })
        });
        tables.collect()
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

    /// The CUDA C of its main pass, and then of the other compiled kernels that it runs.
    pub fn cuda(
        &self,
        layout: &AnyLayout,
        math: Math,
        shape: LaunchShape,
    ) -> Result<Vec<CudaText>, Error> {
        cuda_sources(self.kernel, layout, math, shape)
    }

    /// The same in WGSL, for a real GPU with wgpu's default limits.
    pub fn wgsl(&self, layout: &AnyLayout, math: Math) -> Result<Vec<String>, Error> {
        let target =
            Capabilities { workgroup_bytes: 16 << 10, may_cut_loops: false, is_rough: false };
        print_all(self.kernel, Style::of(math, Style::Guarded), layout, |step, mappings| {
            let (segments, workgroup) =
                (vec![Segments::One; mappings.len()], Workgroup::of(LaunchShape::default()));
            Shader::new(step.compiled, mappings, &segments, workgroup, target).source
        })
    }

    /// Its rows, if it is launched on `input`.
    pub fn rows(&self, input: &Input<'_>) -> usize {
        let leading = self.kernel.leading_table().map(|index| self.arguments[index]);
        leading.and_then(|index| input.arguments().nth(index)).map_or(0, |(_, table)| table.len())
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

impl TableUse {
    /// A function from a row and the index of a leaf to its byte in a table of `rows` rows.
    pub fn offsets(
        &self,
        layout: &AnyLayout,
        rows: usize,
    ) -> Result<impl Fn(usize, usize) -> usize + use<>, Error> {
        let mapping = Mapping::checked(self.schema, layout, rows)?;
        Ok(move |row, leaf| mapping.offset(row, leaf))
    }
}
