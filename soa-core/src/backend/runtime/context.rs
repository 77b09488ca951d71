//! A GPU's context, and what lives in it.
//!
//! A context is current only on the thread that made it so, and buffers, modules and streams do not
//! keep it alive. Both are dealt with here. Under HIP, the context is the thread's current device.

use std::ffi::c_int;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::api::{Api, Code, Status};
use super::resources::{DeviceMemory, Stream};
use crate::{DeviceInfo, Error};

pub(crate) type Buffer = Owned<DeviceMemory>;

/// The primary context of a GPU, and the stream that one queue's launches go to.
pub(crate) struct Gpu {
    pub info: DeviceInfo,
    /// All copies and launches go to it, so they run in order.
    stream: ManuallyDrop<Stream>,
    context: PrimaryContext,
    is_lost: AtomicBool,
}

/// One use of the context that all code of a process shares on a GPU.
struct PrimaryContext {
    api: &'static Api,
    handle: usize,
    device: c_int,
}

impl PrimaryContext {
    fn retain(api: &'static Api, device: c_int) -> Status<Self> {
        // SAFETY: it takes no pointer.
        let handle = unsafe { (api.retain_context)(device) }?;
        Ok(Self { api, handle, device })
    }

    fn make_current(&self) -> Status<Restore> {
        // SAFETY: the context lives. The old one is null if there was none.
        unsafe {
            let restore = Restore(self.api, (self.api.current_context)()?);
            (self.api.make_current)(self.handle).map(|()| restore)
        }
    }
}

impl Drop for PrimaryContext {
    fn drop(&mut self) {
        // SAFETY: it was retained once, and all that lived in it is gone.
        let _ = unsafe { (self.api.release_context)(self.device) };
    }
}

impl Gpu {
    pub(crate) fn open(api: &'static Api, device: c_int, info: DeviceInfo) -> Status<Arc<Self>> {
        let context = PrimaryContext::retain(api, device)?;
        let _restore = context.make_current()?;
        let stream = ManuallyDrop::new(Stream::new(api, true)?);
        Ok(Arc::new(Self { info, stream, context, is_lost: false.into() }))
    }

    /// The same context, with a stream of its own.
    pub(crate) fn another_queue(&self) -> Status<Arc<Self>> {
        Self::open(self.api(), self.context.device, self.info.clone())
    }

    pub(crate) fn api(&self) -> &'static Api {
        self.context.api
    }

    pub(crate) fn context(&self) -> usize {
        self.context.handle
    }

    /// Runs `work` with the context current on this thread.
    pub(crate) fn enter<R>(&self, work: impl FnOnce(&Stream) -> Status<R>) -> Status<R> {
        let _restore = self.context.make_current()?;
        work(&self.stream)
    }

    /// For destructors, which can report nothing, and so try twice. If that fails the context is
    /// lost: the next call says so, and its release frees all.
    fn make_current_to_drop(&self) -> Option<Restore> {
        self.context.make_current().or_else(|_| self.context.make_current()).ok()
    }

    /// The `CUstream` or the `hipStream_t`.
    pub(crate) fn stream(&self) -> usize {
        self.stream.handle.expose_provenance()
    }

    /// Makes something that lives in the context.
    pub(crate) fn create<T>(
        self: &Arc<Self>,
        make: impl FnOnce(&'static Api) -> Status<T>,
    ) -> Status<Owned<T>> {
        self.enter(|_| {
            Ok(Owned { value: ManuallyDrop::new(make(self.api())?), gpu: Arc::clone(self) })
        })
    }

    /// Refuses a launch of `kernel` that has more threads than the driver can count.
    pub(crate) fn check_grid(&self, kernel: &str, [grid, block]: [u32; 2]) -> Result<(), Error> {
        let &Api { name, most_threads, .. } = self.api();
        let threads = u64::from(grid) * u64::from(block);
        if threads <= most_threads {
            return Ok(());
        }
        let reason = format!(
            "kernel `{kernel}` needs {threads} threads, and a launch on {name} has at most \
             {most_threads}; launch fewer rows at once"
        );
        Err(Error::Unsupported { reason })
    }

    /// Memory that will be zero when later work runs.
    pub(crate) fn zeroed(self: &Arc<Self>, bytes: usize) -> Status<Buffer> {
        let buffer = self.create(|api| DeviceMemory::new(api, bytes))?;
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
        let (api, device) = (self.api(), self.info.to_string());
        let is_lost = (api.is_sticky)(code)
            || ((api.may_stick)(code) && self.enter(Stream::synchronize) == Err(code));
        self.is_lost.fetch_or(is_lost, Ordering::Relaxed);
        let check = format!("check the GPU with `{}`, and start the program again", api.monitor);
        let remedy = match code {
            Code::OUT_OF_MEMORY => {
                let (mut free, mut all) = (0, 0);
                // SAFETY: the pointers are valid.
                let asked = self.enter(|_| unsafe { (api.memory_info)(&mut free, &mut all) });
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
            _ if is_lost => &format!("the device is lost, with all that is on it; {check}"),
            _ if (api.refuses_image)(code) => api.version_advice,
            _ => &check,
        };
        let code = (api.describe)(code);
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

/// Puts back the context that was current, which may belong to the user's own code.
struct Restore(&'static Api, usize);

impl Drop for Restore {
    fn drop(&mut self) {
        // SAFETY: the driver gave this handle to this thread.
        let _ = unsafe { (self.0.make_current)(self.1) };
    }
}
