//! Compiling without a GPU, which is how tests show the generated source to the real NVRTC.

use std::path::Path;

use super::nvrtc::{Compiled, Nvrtc, Target};
use super::search::{find_nvrtc, load_from};
use crate::kernel::ir::{Pass, Style};
use crate::kernel::print::cuda::CudaSource;
use crate::kernel::{Kernel, Reduction, Role, Routine, steps};
use crate::layout::Mapping;
use crate::{AnyLayout, KernelHandle, Math, Schema};

/// The CUDA C of `routine` with all tables in `layout`, or `None` if a block's size overflows.
/// Totals are AoS, and so are the parameters from `helpers` on.
fn source(routine: &Routine, layout: &AnyLayout, helpers: usize) -> Option<String> {
    let mappings = routine.parameters.iter().enumerate().map(|(index, parameter)| {
        let is_aos = parameter.role.is_total() || index >= helpers;
        let layout = if is_aos { AnyLayout::Aos } else { layout.clone() };
        match parameter.role {
            Role::Uniform => Some(None),
            _ => Mapping::new(parameter.schema, layout, 1).map(Some),
        }
    });
    let mappings: Vec<_> = mappings.collect::<Option<_>>()?;
    let mappings: Vec<_> = mappings.iter().map(Option::as_ref).collect();
    Some(CudaSource::new(routine, &mappings).text)
}

/// The CUDA C of all that a launch of `kernel` may run, its main pass first.
pub(crate) fn cuda_sources(kernel: &Kernel, layout: &AnyLayout, math: Math) -> Option<Vec<String>> {
    let style = if math == Math::Fast { kernel.style(Style::Native) } else { Style::Exact };
    let pass = |pass| (kernel.routine(style, pass), kernel.parameters.len());
    let mut routines = vec![pass(Pass::Write)];
    for parameter in &kernel.parameters {
        let counts = || steps::merge(Reduction::Sum, Schema::of::<u32>());
        routines.extend(match parameter.role {
            Role::Reduce(reduction) => vec![(steps::merge(reduction, parameter.schema), 0)],
            Role::Histogram => vec![(&*steps::CLEAR, 0), (&*steps::ADD_COPIES, 0)],
            Role::Scatter => vec![(&*steps::CLEAR, 0), pass(Pass::Claim)],
            Role::Append if style.keeps_order() => {
                vec![pass(Pass::Claim), (counts(), 0), (&*steps::SPREAD, 0)]
            }
            _ => Vec::new(),
        });
    }
    routines.into_iter().map(|(routine, helpers)| source(routine, layout, helpers)).collect()
}

impl<D> KernelHandle<D> {
    #[doc(hidden)]
    pub fn cuda_source(&self, layout: &AnyLayout) -> Option<String> {
        self.cuda_sources(layout, Math::Exact)?.into_iter().next()
    }

    #[doc(hidden)]
    pub fn cuda_sources(&self, layout: &AnyLayout, math: Math) -> Option<Vec<String>> {
        cuda_sources(self.kernel, layout, math)
    }
}

/// An NVRTC, with the options that an exact device gives it.
pub struct CudaCompiler(Nvrtc);

impl CudaCompiler {
    /// The library at `path` or in that folder, or else the one that a device would find.
    pub fn load(path: Option<&Path>) -> Result<Self, String> {
        path.map_or_else(|| find_nvrtc(i32::MAX), |path| load_from(path, i32::MAX)).map(Self)
    }

    /// Machine code for a compute capability such as 90.
    pub fn cubin(&self, source: &str, architecture: i32) -> Result<Compiled, String> {
        self.0.compile(source, Target::Cubin(architecture), false)
    }

    /// Assembly for a compute capability such as 90.
    pub fn ptx(&self, source: &str, architecture: i32) -> Result<Compiled, String> {
        self.0.compile(source, Target::Ptx(architecture), false)
    }
}
