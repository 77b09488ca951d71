//! Kernels that are compiled and loaded, one for each combination of layouts.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::context::{Gpu, Owned};
use super::resources::LoadedKernel;
use crate::backend::gpu::Dispatch;
use crate::backend::rtc::Compiler;
use crate::compiler::CompiledKernel;
use crate::compiler::cpp::{CppSource, Input, Variant};
use crate::compiler::ir::Target;
use crate::lock::lock;
use crate::{AnyLayout, Error};

/// What every GPU and driver accepts for the parameters of a kernel.
const MAX_PARAMETER_BYTES: usize = 4096;

pub(super) struct Loaded {
    pub kernel: Owned<LoadedKernel>,
    pub inputs: Vec<Input>,
}

/// A compiled kernel's address, the layout of each of its tables, and what its shape asks of the source.
type Key = (usize, Vec<AnyLayout>, Variant);

/// Has a lock of its own, so that a compile holds up only the threads that need its result.
type Entry = Mutex<Option<Arc<Loaded>>>;

pub(super) struct Modules {
    compiler: Compiler,
    entries: Mutex<HashMap<Key, Arc<Entry>>>,
}

impl Modules {
    pub(super) fn new(compiler: Compiler) -> Self {
        Self { compiler, entries: Mutex::default() }
    }

    /// What the GPU offers to a block program, if its warps have the usual width.
    pub(super) fn target(&self) -> Target {
        self.compiler.vendor().target
    }

    /// The module for `dispatch`, which is part of a launch of `kernel`.
    pub(super) fn get(
        &self,
        gpu: &Arc<Gpu>,
        kernel: &str,
        dispatch: &Dispatch<'_>,
    ) -> Result<Arc<Loaded>, Error> {
        let compiled = std::ptr::from_ref(dispatch.compiled).addr();
        let key = (compiled, dispatch.layouts(), Variant::of(dispatch.shape));
        let entry = Arc::clone(lock(&self.entries).entry(key).or_default());
        let mut entry = lock(&entry);
        Ok(Arc::clone(match &mut *entry {
            Some(loaded) => loaded,
            none => none.insert(Arc::new(self.load(gpu, kernel, dispatch)?)),
        }))
    }

    fn load(&self, gpu: &Arc<Gpu>, kernel: &str, dispatch: &Dispatch<'_>) -> Result<Loaded, Error> {
        self.compiler.check(dispatch.compiled)?;
        let CppSource { text, entry, inputs, fuses } = CppSource::new(
            self.compiler.vendor(),
            dispatch.compiled,
            &dispatch.mappings(),
            Variant::of(dispatch.shape),
        );
        check_parameters(gpu.api().name, dispatch.compiled, &inputs)?;
        Ok(Loaded { kernel: self.load_source(gpu, kernel, (&text, &entry), fuses)?, inputs })
    }

    /// Compiles and loads the function `entry` of `source`. Errors call it `kernel`.
    pub(super) fn load_source(
        &self,
        gpu: &Arc<Gpu>,
        kernel: &str,
        (source, entry): (&str, &str),
        fuses: bool,
    ) -> Result<Owned<LoadedKernel>, Error> {
        let image = self.compiler.image(source, fuses).map_err(|cause| Error::Device {
            device: gpu.info.to_string(),
            reason: format!(
                "{} cannot compile kernel `{kernel}`; unless its install is incomplete, this is a bug \
                 in soa-core, so please report it and use another device: {cause}",
                self.compiler
            ),
        })?;
        gpu.create(|api| LoadedKernel::new(api, image, entry))
            .map_err(|code| gpu.failure(&format!("loading kernel `{kernel}`"), code))
    }
}

fn check_parameters(api: &str, compiled: &CompiledKernel, inputs: &[Input]) -> Result<(), Error> {
    let sizes = inputs.iter().map(|input| input.ty(compiled).size());
    let bytes = sizes.fold(0, |end: usize, size| end.next_multiple_of(size) + size);
    if bytes <= MAX_PARAMETER_BYTES {
        return Ok(());
    }
    let reason = format!(
        "kernel `{}` has {bytes} bytes of arguments, and {api} takes {MAX_PARAMETER_BYTES}; pass the \
         large ones as `Rows<T>`",
        compiled.name
    );
    Err(Error::Unsupported { reason })
}
