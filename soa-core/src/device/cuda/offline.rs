//! Compiling without a GPU, which is how tests show the generated source to the real NVRTC.

use std::path::Path;

use super::nvrtc::{Compiled, Nvrtc, Target};
use super::search::{find_nvrtc, load_from};
use crate::kernel::print::cuda::CudaSource;
use crate::kernel::{Kernel, Role};
use crate::layout::Mapping;
use crate::{AnyLayout, KernelHandle};

/// The CUDA C of `kernel` with all tables in `layout`, or `None` if a block's size overflows.
pub(crate) fn cuda_source(kernel: &Kernel, layout: &AnyLayout) -> Option<String> {
    let mappings = kernel.parameters.iter().map(|parameter| match parameter.role {
        Role::Uniform => Some(None),
        _ => Mapping::new(parameter.schema, layout.clone(), 1).map(Some),
    });
    let mappings: Vec<_> = mappings.collect::<Option<_>>()?;
    let mappings: Vec<_> = mappings.iter().map(Option::as_ref).collect();
    Some(CudaSource::new(kernel, &mappings).text)
}

impl<D> KernelHandle<D> {
    #[doc(hidden)]
    pub fn cuda_source(&self, layout: &AnyLayout) -> Option<String> {
        cuda_source(self.kernel, layout)
    }
}

/// An NVRTC, with the options that a device gives it.
pub struct CudaCompiler(Nvrtc);

impl CudaCompiler {
    /// The library at `path` or in that folder, or else the one that a device would find.
    pub fn load(path: Option<&Path>) -> Result<Self, String> {
        path.map_or_else(|| find_nvrtc(i32::MAX), |path| load_from(path, i32::MAX)).map(Self)
    }

    /// Machine code for a compute capability such as 90.
    pub fn cubin(&self, source: &str, architecture: i32) -> Result<Compiled, String> {
        self.0.compile(source, Target::Cubin(architecture))
    }

    /// Assembly for a compute capability such as 90.
    pub fn ptx(&self, source: &str, architecture: i32) -> Result<Compiled, String> {
        self.0.compile(source, Target::Ptx(architecture))
    }
}
