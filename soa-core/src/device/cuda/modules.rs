//! Kernels that are compiled and loaded, one for each combination of layouts.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use cust::module::Module;

use super::context::{Gpu, Owned};
use super::nvrtc::{Nvrtc, Target};
use crate::kernel::Routine;
use crate::kernel::print::cuda::{CudaSource, Input};
use crate::layout::Mapping;
use crate::{AnyLayout, Error};

/// What every GPU and driver accepts for the parameters of a kernel.
const MAX_PARAMETER_BYTES: usize = 4096;

pub(super) struct Loaded {
    pub module: Owned<Module>,
    pub entry: String,
    pub inputs: Vec<Input>,
}

// SAFETY: a module is a handle that the driver accepts from any thread, and `Owned` drops it in its
// context.
unsafe impl Send for Loaded {}
// SAFETY: as above; a loaded module does not change.
unsafe impl Sync for Loaded {}

/// A routine's address, and the layout of each of its tables.
type Key = (usize, Vec<AnyLayout>);

/// Has a lock of its own, so that a compile holds up only the threads that need its result.
type Slot = Mutex<Option<Arc<Loaded>>>;

pub(super) struct Modules {
    nvrtc: Nvrtc,
    target: Target,
    slots: Mutex<HashMap<Key, Arc<Slot>>>,
}

impl Modules {
    pub(super) fn new(nvrtc: Nvrtc, target: Target) -> Self {
        Self { nvrtc, target, slots: Mutex::default() }
    }

    /// `mappings` has one for each parameter that is a table.
    pub(super) fn get(
        &self,
        gpu: &Arc<Gpu>,
        routine: &'static Routine,
        mappings: &[Option<&Mapping>],
    ) -> Result<Arc<Loaded>, Error> {
        let layouts = mappings.iter().flatten().map(|mapping| mapping.layout().clone());
        let key = (std::ptr::from_ref(routine).addr(), layouts.collect());
        let slot = Arc::clone(
            self.slots.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default(),
        );
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(Arc::clone(match &mut *slot {
            Some(loaded) => loaded,
            none => none.insert(Arc::new(self.load(gpu, routine, mappings)?)),
        }))
    }

    fn load(
        &self,
        gpu: &Arc<Gpu>,
        routine: &Routine,
        mappings: &[Option<&Mapping>],
    ) -> Result<Loaded, Error> {
        let CudaSource { text, entry, inputs, fuses } = CudaSource::new(routine, mappings);
        check_parameters(routine, &inputs)?;
        let compiled = self.nvrtc.compile(&text, self.target, fuses).map_err(|cause| Error::Device {
            device: gpu.info.to_string(),
            reason: format!(
                "{} cannot compile kernel `{}`; unless its install is incomplete, this is a bug in \
                 soa-core, so please report it and use another device: {cause}",
                self.nvrtc, routine.name
            ),
        })?;
        // This takes PTX too, and unlike `from_ptx` does not panic on NVRTC's final NUL.
        let module = gpu
            .create(|| Module::from_cubin(&compiled.image, &[]))
            .map_err(|error| gpu.failure(&format!("loading kernel `{}`", routine.name), error))?;
        Ok(Loaded { module, entry, inputs })
    }
}

fn check_parameters(routine: &Routine, inputs: &[Input]) -> Result<(), Error> {
    let sizes = inputs.iter().map(|input| input.ty(routine).size());
    let bytes = sizes.fold(0, |end: usize, size| end.next_multiple_of(size) + size);
    if bytes <= MAX_PARAMETER_BYTES {
        return Ok(());
    }
    let reason = format!(
        "kernel `{}` has {bytes} bytes of arguments, and CUDA takes {MAX_PARAMETER_BYTES}; pass the \
         large ones as `Rows<T>`",
        routine.name
    );
    Err(Error::Unsupported { reason })
}
