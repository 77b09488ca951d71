//! Kernels that are compiled and loaded, one for each combination of layouts.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use super::context::{Gpu, Owned};
use super::resources::LoadedKernel;
use crate::backend::gpu::Dispatch;
use crate::backend::nvrtc::{Cache, Nvrtc, Options, Target};
use crate::compiler::CompiledKernel;
use crate::compiler::cpp::{CUDA, CppSource, Input, Variant};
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
    nvrtc: Nvrtc,
    target: Target,
    /// The cache and the compiler's identity, if there are both.
    cache: OnceLock<Option<(Cache, Vec<u8>)>>,
    entries: Mutex<HashMap<Key, Arc<Entry>>>,
}

impl Modules {
    pub(super) fn new(nvrtc: Nvrtc, target: Target) -> Self {
        Self { nvrtc, target, cache: OnceLock::new(), entries: Mutex::default() }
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
        let CppSource { text, entry, inputs, fuses } = CppSource::new(
            &CUDA,
            dispatch.compiled,
            &dispatch.mappings(),
            Variant::of(dispatch.shape),
        );
        check_parameters(dispatch.compiled, &inputs)?;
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
        let options = Options { target: self.target, fuses, verbose: false };
        let image = self.image(source, options).map_err(|cause| Error::Device {
            device: gpu.info.to_string(),
            reason: format!(
                "{} cannot compile kernel `{kernel}`; unless its install is incomplete, this is a bug \
                 in soa-core, so please report it and use another device: {cause}",
                self.nvrtc
            ),
        })?;
        gpu.create(|_| LoadedKernel::new(&image, entry))
            .map_err(|code| gpu.failure(&format!("loading kernel `{kernel}`"), code))
    }

    fn image(&self, source: &str, options: Options) -> Result<Vec<u8>, String> {
        let compile = || Ok(self.nvrtc.compile(source, options)?.image);
        match self.cache.get_or_init(|| Cache::of_user().zip(self.nvrtc.identity())) {
            Some((cache, compiler)) => {
                // The architecture is among the options.
                let options = self.nvrtc.words(options).join(" ");
                cache.get(&[compiler, options.as_bytes(), source.as_bytes()], compile)
            }
            None => compile(),
        }
    }
}

fn check_parameters(compiled: &CompiledKernel, inputs: &[Input]) -> Result<(), Error> {
    let sizes = inputs.iter().map(|input| input.ty(compiled).size());
    let bytes = sizes.fold(0, |end: usize, size| end.next_multiple_of(size) + size);
    if bytes <= MAX_PARAMETER_BYTES {
        return Ok(());
    }
    let reason = format!(
        "kernel `{}` has {bytes} bytes of arguments, and CUDA takes {MAX_PARAMETER_BYTES}; pass the \
         large ones as `Rows<T>`",
        compiled.name
    );
    Err(Error::Unsupported { reason })
}
