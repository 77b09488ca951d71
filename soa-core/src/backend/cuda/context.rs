//! A GPU's context, and what lives in it.
//!
//! A context is current only on the thread that made it so, and buffers, modules and streams do not
//! keep it alive. Both are dealt with here.

use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use cust::sys::{self, CUstream_flags};

use super::calls::{self, Code, CudaResult, answer};
use super::resources::{DeviceMemory, Stream};
use crate::{DeviceInfo, Error};

pub(crate) type Buffer = Owned<DeviceMemory>;

/// The primary context of a GPU, and the stream that one queue's launches go to.
pub(crate) struct Gpu {
    pub info: DeviceInfo,
    /// The threads in a warp.
    pub warp: u32,
    /// All copies and launches go to it, so they run in order.
    stream: ManuallyDrop<Stream>,
    context: PrimaryContext,
    is_lost: AtomicBool,
}

/// One use of the context that all CUDA code of a process shares on a GPU.
struct PrimaryContext {
    handle: sys::CUcontext,
    device: sys::CUdevice,
}

// SAFETY: any thread may make a context current, also several at once.
unsafe impl Send for PrimaryContext {}
// SAFETY: as above.
unsafe impl Sync for PrimaryContext {}

impl PrimaryContext {
    fn retain(device: sys::CUdevice) -> CudaResult<Self> {
        // SAFETY: the pointer is valid.
        let handle = unsafe { answer(|handle| calls::cuDevicePrimaryCtxRetain(handle, device)) }?;
        Ok(Self { handle, device })
    }

    fn make_current(&self) -> CudaResult<Restore> {
        // SAFETY: the pointer is valid, and the context lives. The old one is null if there was none.
        unsafe {
            let restore = Restore(answer(|old| calls::cuCtxGetCurrent(old))?);
            calls::cuCtxSetCurrent(self.handle).map(|()| restore)
        }
    }
}

impl Drop for PrimaryContext {
    fn drop(&mut self) {
        // SAFETY: it was retained once, and all that lived in it is gone.
        let _ = unsafe { calls::cuDevicePrimaryCtxRelease_v2(self.device) };
    }
}

impl Gpu {
    pub(crate) fn open(device: sys::CUdevice, info: DeviceInfo) -> CudaResult<Arc<Self>> {
        let which = sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_WARP_SIZE;
        // SAFETY: the pointer is valid.
        let warp = unsafe { answer(|to| calls::cuDeviceGetAttribute(to, which, device)) }? as u32;
        let context = PrimaryContext::retain(device)?;
        let _restore = context.make_current()?;
        let stream = ManuallyDrop::new(Stream::new(CUstream_flags::CU_STREAM_DEFAULT)?);
        Ok(Arc::new(Self { info, warp, stream, context, is_lost: false.into() }))
    }

    /// The same context, with a stream of its own.
    pub(crate) fn another_queue(&self) -> CudaResult<Arc<Self>> {
        Self::open(self.context.device, self.info.clone())
    }

    pub(crate) fn context(&self) -> sys::CUcontext {
        self.context.handle
    }

    /// Runs `work` with the context current on this thread.
    pub(crate) fn enter<R>(&self, work: impl FnOnce(&Stream) -> CudaResult<R>) -> CudaResult<R> {
        let _restore = self.context.make_current()?;
        work(&self.stream)
    }

    /// For destructors, which can report nothing, and so try twice. If that fails the context is
    /// lost: the next call says so, and its release frees all.
    fn make_current_to_drop(&self) -> Option<Restore> {
        self.context.make_current().or_else(|_| self.context.make_current()).ok()
    }

    /// The `CUcontext` and the `CUstream`.
    pub(crate) fn handles(&self) -> (usize, usize) {
        (self.context.handle.expose_provenance(), self.stream.0.expose_provenance())
    }

    /// Makes something that lives in the context.
    pub(crate) fn create<T>(
        self: &Arc<Self>,
        make: impl FnOnce(&Stream) -> CudaResult<T>,
    ) -> CudaResult<Owned<T>> {
        self.enter(|stream| {
            Ok(Owned { value: ManuallyDrop::new(make(stream)?), gpu: Arc::clone(self) })
        })
    }

    /// Memory that will be zero when later work runs.
    pub(crate) fn zeroed(self: &Arc<Self>, bytes: usize) -> CudaResult<Buffer> {
        let buffer = self.create(|_| DeviceMemory::new(bytes))?;
        // SAFETY: freeing it waits for the stream.
        self.enter(|stream| unsafe { buffer.zero(stream) }).map(|()| buffer)
    }

    /// Whether [`failure`](Self::failure) has seen a sticky error.
    pub(crate) fn is_lost(&self) -> bool {
        self.is_lost.load(Ordering::Relaxed)
    }

    /// The error for a failure to pin the host's memory.
    pub(crate) fn no_pinned_memory(&self, bytes: usize, code: Code) -> Error {
        let doing = format!("pinning {bytes} bytes for transfers to {}", self.info);
        if code != Code::OUT_OF_MEMORY {
            return self.failure(&doing, code);
        }
        let reason = format!("{doing}; free some memory, or raise `ulimit -l`");
        Error::out_of_host_memory(reason)
    }

    /// The error for a driver call that failed while `doing` something.
    pub(crate) fn failure(&self, doing: &str, code: Code) -> Error {
        let device = self.info.to_string();
        // A GPU that has fallen off the bus gives no code of its own, but goes on failing.
        let is_lost = code.is_sticky()
            || (code == Code::UNKNOWN && self.enter(Stream::synchronize) == Err(Code::UNKNOWN));
        self.is_lost.fetch_or(is_lost, Ordering::Relaxed);
        let remedy = match code {
            Code::OUT_OF_MEMORY => {
                let (mut free, mut all) = (0, 0);
                // SAFETY: the pointers are valid.
                let asked =
                    self.enter(|_| unsafe { calls::cuMemGetInfo_v2(&raw mut free, &raw mut all) });
                let free = asked.map(|()| format!(" ({free} of {all} bytes are free)"));
                let reason = format!(
                    "{doing}{}; drop other tables on the device, or use fewer rows at a time",
                    free.unwrap_or_default()
                );
                return Error::OutOfMemory { device, reason };
            }
            Code::LAUNCH_TIMEOUT => {
                "the device is lost, since a GPU that drives a display limits a kernel's time; start \
                 the program again, and launch fewer rows at once"
            }
            _ if is_lost => {
                "the device is lost, with all that is on it; check the GPU with `nvidia-smi`, and \
                 start the program again"
            }
            _ if code.refuses_image() => {
                "update the NVIDIA driver, or set SOA_NVRTC to an NVRTC that is no newer than it"
            }
            _ => "check the GPU with `nvidia-smi`, and start the program again",
        };
        Error::Device { device, reason: format!("{doing} failed with {code}; {remedy}") }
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
pub(crate) struct Owned<T> {
    value: ManuallyDrop<T>,
    gpu: Arc<Gpu>,
}

impl<T> Owned<T> {
    pub(crate) fn gpu(&self) -> &Gpu {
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

impl Drop for Restore {
    fn drop(&mut self) {
        // SAFETY: the driver gave this handle to this thread.
        let _ = unsafe { calls::cuCtxSetCurrent(self.0) };
    }
}
