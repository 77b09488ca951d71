//! A GPU's context, and what lives in it.
//!
//! cust leaves two things to its user: a context is current only on the thread that made it, and
//! buffers, modules and streams do not keep it alive. Both are dealt with here.

use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::ptr;
use std::sync::Arc;

use cust::context::{Context, CurrentContext};
use cust::error::{CudaError, CudaResult};
use cust::stream::{Stream, StreamFlags};
use cust::sys;

use crate::{DeviceInfo, Error};

/// The primary context of a GPU, and the stream that launches go to.
pub(super) struct Gpu {
    pub info: DeviceInfo,
    /// The default stream waits for it, so plain copies are in order with launches.
    stream: ManuallyDrop<Stream>,
    context: Context,
}

impl Gpu {
    pub(super) fn open(device: cust::device::Device, info: DeviceInfo) -> CudaResult<Arc<Self>> {
        let _restore = Restore::current();
        let context = Context::new(device)?;
        let stream = ManuallyDrop::new(Stream::new(StreamFlags::DEFAULT, None)?);
        Ok(Arc::new(Self { info, stream, context }))
    }

    /// Runs `work` with the context current on this thread.
    pub(super) fn enter<R>(&self, work: impl FnOnce(&Stream) -> CudaResult<R>) -> CudaResult<R> {
        let _restore = Restore::current();
        CurrentContext::set_current(&self.context)?;
        work(&self.stream)
    }

    /// The `CUcontext` and the `CUstream`.
    pub(super) fn handles(&self) -> (usize, usize) {
        (self.context.as_raw().expose_provenance(), self.stream.as_inner().expose_provenance())
    }

    /// Makes something that lives in the context.
    pub(super) fn create<T>(
        self: &Arc<Self>,
        make: impl FnOnce() -> CudaResult<T>,
    ) -> CudaResult<Owned<T>> {
        self.enter(|_| Ok(Owned { value: ManuallyDrop::new(make()?), gpu: Arc::clone(self) }))
    }

    /// The error for a driver call that failed while `doing` something.
    pub(super) fn failure(&self, doing: &str, error: CudaError) -> Error {
        let device = self.info.to_string();
        // The `Display` of cust's errors calls the driver, and can panic.
        let cause = format!("{doing} failed with {error:?}");
        let remedy = match error {
            CudaError::OutOfMemory => {
                let free = self.enter(|_| cust::memory::mem_get_info());
                let free = free.map(|(free, all)| format!(" ({free} of {all} bytes are free)"));
                let reason = format!(
                    "{doing}{}; drop other tables on the device, or use fewer rows at a time",
                    free.unwrap_or_default()
                );
                return Error::OutOfMemory { device, reason };
            }
            CudaError::InvalidImage | CudaError::InvalidPtx | CudaError::NoBinaryForGpu => {
                "update the NVIDIA driver, or set SOA_NVRTC to an NVRTC that is no newer than it"
            }
            CudaError::LaunchTimeout => {
                "a GPU that drives a display limits a kernel's time, so launch fewer rows at once"
            }
            _ => "check the GPU with `nvidia-smi`, and start the program again",
        };
        Error::Device { device, reason: format!("{cause}; {remedy}") }
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        let _restore = Restore::current();
        if CurrentContext::set_current(&self.context).is_ok() {
            // SAFETY: the stream is not used again.
            unsafe { ManuallyDrop::drop(&mut self.stream) }
        }
    }
}

/// A buffer or a module. It keeps its context alive, and may be dropped on any thread at any time.
pub(super) struct Owned<T> {
    value: ManuallyDrop<T>,
    gpu: Arc<Gpu>,
}

impl<T> Owned<T> {
    pub(super) fn gpu(&self) -> &Gpu {
        &self.gpu
    }
}

impl<T> Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Owned<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // A failure means a lost context. The next call reports that, and its release frees all.
        let _ = self.gpu.enter(|stream| {
            let waited = stream.synchronize();
            // SAFETY: the value is not used again, and no launch that uses it is still running.
            unsafe { ManuallyDrop::drop(&mut self.value) };
            waited
        });
    }
}

/// Puts back the context that was current, which may belong to the user's own CUDA code.
struct Restore(sys::CUcontext);

impl Restore {
    fn current() -> Self {
        let mut context = ptr::null_mut();
        // SAFETY: the pointer is valid. After a failure the context is null, which means none.
        unsafe { sys::cuCtxGetCurrent(&raw mut context) };
        Self(context)
    }
}

impl Drop for Restore {
    fn drop(&mut self) {
        // SAFETY: the driver gave this handle to this thread.
        unsafe { sys::cuCtxSetCurrent(self.0) };
    }
}
