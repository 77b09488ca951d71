//! A GPU's context, and what lives in it.
//!
//! cust leaves two things to its user: a context is current only on the thread that made it, and
//! buffers, modules and streams do not keep it alive. Both are dealt with here.

use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use cust::context::{Context, CurrentContext};
use cust::error::{CudaError, CudaResult};
use cust::memory::DeviceBuffer;
use cust::stream::{Stream, StreamFlags};
use cust::sys;

use crate::device::gpu::PIECE;
use crate::{DeviceInfo, Error};

/// cust makes an empty one a null pointer.
pub(super) type Buffer = Owned<DeviceBuffer<u8>>;

/// The primary context of a GPU, and the stream that launches go to.
pub(super) struct Gpu {
    pub info: DeviceInfo,
    /// All copies and launches go to it, so they run in order.
    stream: ManuallyDrop<Stream>,
    context: Context,
}

impl Gpu {
    pub(super) fn open(device: cust::device::Device, info: DeviceInfo) -> CudaResult<Arc<Self>> {
        let _restore = Restore::current()?;
        let context = Context::new(device)?;
        // `new` tries that too, but ignores a failure.
        CurrentContext::set_current(&context)?;
        let stream = ManuallyDrop::new(Stream::new(StreamFlags::DEFAULT, None)?);
        Ok(Arc::new(Self { info, stream, context }))
    }

    /// Runs `work` with the context current on this thread.
    pub(super) fn enter<R>(&self, work: impl FnOnce(&Stream) -> CudaResult<R>) -> CudaResult<R> {
        let _restore = self.make_current()?;
        work(&self.stream)
    }

    fn make_current(&self) -> CudaResult<Restore> {
        let restore = Restore::current()?;
        CurrentContext::set_current(&self.context).map(|()| restore)
    }

    /// For destructors, which can report nothing, and so try twice. If that fails the context is
    /// lost: the next call says so, and its release frees all.
    fn make_current_to_drop(&self) -> Option<Restore> {
        self.make_current().or_else(|_| self.make_current()).ok()
    }

    /// The `CUcontext` and the `CUstream`.
    pub(super) fn handles(&self) -> (usize, usize) {
        (self.context.as_raw().expose_provenance(), self.stream.as_inner().expose_provenance())
    }

    /// Makes something that lives in the context.
    pub(super) fn create<T>(
        self: &Arc<Self>,
        make: impl FnOnce(&Stream) -> CudaResult<T>,
    ) -> CudaResult<Owned<T>> {
        self.enter(|stream| {
            Ok(Owned { value: ManuallyDrop::new(make(stream)?), gpu: Arc::clone(self) })
        })
    }

    /// Memory in which every byte will be `byte` when later work runs.
    pub(super) fn filled(self: &Arc<Self>, bytes: usize, byte: u8) -> CudaResult<Buffer> {
        // SAFETY: all that reads the memory comes later in the stream, and freeing it waits.
        unsafe {
            let mut buffer = self.create(|_| DeviceBuffer::uninitialized(bytes))?;
            self.enter(|stream| buffer.set_8_async(byte, stream)).map(|()| buffer)
        }
    }

    /// The error for a failure to pin the host's memory.
    pub(super) fn no_pinned_memory(&self, error: CudaError) -> Error {
        let doing = format!("pinning {} bytes for transfers to {}", 2 * PIECE, self.info);
        if error != CudaError::OutOfMemory {
            return self.failure(&doing, error);
        }
        let reason = format!("{doing}; free some memory, or raise `ulimit -l`");
        Error::out_of_host_memory(reason)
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
                "the device is lost, since a GPU that drives a display limits a kernel's time; start \
                 the program again, and launch fewer rows at once"
            }
            CudaError::IllegalAddress
            | CudaError::LaunchFailed
            | CudaError::EccUncorrectable
            | CudaError::ContextIsDestroyed
            | CudaError::Deinitialized => {
                "the device is lost, with all that is on it; check the GPU with `nvidia-smi`, and \
                 start the program again"
            }
            _ => "check the GPU with `nvidia-smi`, and start the program again",
        };
        Error::Device { device, reason: format!("{cause}; {remedy}") }
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        if let Some(_restore) = self.make_current_to_drop() {
            // SAFETY: the stream is not used again.
            unsafe { ManuallyDrop::drop(&mut self.stream) }
        }
    }
}

/// Memory, an event or a module. It keeps its context alive, and may be dropped on any thread at any time.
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
        if let Some(_restore) = self.gpu.make_current_to_drop() {
            // A wait that fails has ended the work too. The next call reports a lost context.
            let _ = self.gpu.stream.synchronize();
            // SAFETY: the value is not used again, and no work that uses it is still running.
            unsafe { ManuallyDrop::drop(&mut self.value) };
        }
    }
}

/// Puts back the context that was current, which may belong to the user's own CUDA code.
struct Restore(sys::CUcontext);

impl Restore {
    fn current() -> CudaResult<Self> {
        let mut context = std::ptr::null_mut();
        // SAFETY: the pointer is valid. The context is null if there is none.
        match unsafe { sys::cuCtxGetCurrent(&raw mut context) } {
            sys::CUresult::CUDA_SUCCESS => Ok(Self(context)),
            sys::CUresult::CUDA_ERROR_DEINITIALIZED => Err(CudaError::Deinitialized),
            _ => Err(CudaError::UnknownError),
        }
    }
}

impl Drop for Restore {
    fn drop(&mut self) {
        // SAFETY: the driver gave this handle to this thread.
        unsafe { sys::cuCtxSetCurrent(self.0) };
    }
}
