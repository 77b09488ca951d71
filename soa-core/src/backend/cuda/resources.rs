//! The driver's streams, events, memory, graphs and modules, each freed when it is dropped.
//!
//! All need their context to be current, which [`Owned`](super::context::Owned) and
//! [`Gpu::enter`](super::context::Gpu::enter) see to. Without it a call fails, and does no harm.

use std::ffi::{CString, c_void};
use std::ptr::null_mut;
use std::time::Duration;

use cust::sys::{self, CUevent_flags, CUstream_flags};

use super::calls::{self, CudaResult, answer};

/// Frees the resource with `$free`, and lets any thread use it, as the driver does.
macro_rules! resource {
    ($type:ty, $free:ident, |$this:ident| $handle:expr) => {
        // SAFETY: the driver's handles may be used on any thread, also on several at once.
        unsafe impl Send for $type {}
        // SAFETY: as above.
        unsafe impl Sync for $type {}

        impl Drop for $type {
            fn drop(&mut self) {
                let $this = self;
                // SAFETY: the handle is not used again. A failure is earlier work's, which the next call reports.
                let _ = $handle.map(|handle| unsafe { calls::$free(handle) });
            }
        }
    };
}

pub(crate) struct Stream(pub sys::CUstream);
resource!(Stream, cuStreamDestroy_v2, |stream| Some(stream.0));

impl Stream {
    pub(crate) fn new(flags: CUstream_flags) -> CudaResult<Self> {
        // SAFETY: the pointer is valid.
        unsafe { answer(|stream| calls::cuStreamCreateWithPriority(stream, flags as u32, 0)) }
            .map(Self)
    }

    pub(crate) fn synchronize(&self) -> CudaResult<()> {
        // SAFETY: the stream lives.
        unsafe { calls::cuStreamSynchronize(self.0) }
    }

    /// Queues `grid` blocks of `block` threads, with one of `values` for each parameter. The driver
    /// reads as many bytes as a parameter has, and copies them before this returns.
    ///
    /// # Safety
    ///
    /// The values suit the kernel. It and all that it touches live until it has run.
    pub(crate) unsafe fn launch<'a>(
        &self,
        kernel: &LoadedKernel,
        [grid, block]: [u32; 2],
        values: impl IntoIterator<Item = &'a [u64]>,
    ) -> CudaResult<()> {
        let mut pointers: Vec<*mut c_void> =
            values.into_iter().map(|value| value.as_ptr().cast_mut().cast()).collect();
        let (function, pointers) = (kernel.function, pointers.as_mut_ptr());
        // SAFETY: the caller's promise.
        unsafe {
            calls::cuLaunchKernel(
                function,
                grid,
                1,
                1,
                block,
                1,
                1,
                0,
                self.0,
                pointers,
                null_mut(),
            )
        }
    }
}

pub(crate) struct Event(sys::CUevent);
resource!(Event, cuEventDestroy_v2, |event| Some(event.0));

impl Event {
    pub(crate) fn new(flags: CUevent_flags) -> CudaResult<Self> {
        // SAFETY: the pointer is valid.
        unsafe { answer(|event| calls::cuEventCreate(event, flags as u32)) }.map(Self)
    }

    pub(crate) fn record(&self, stream: &Stream) -> CudaResult<()> {
        // SAFETY: both live.
        unsafe { calls::cuEventRecord(self.0, stream.0) }
    }

    pub(crate) fn synchronize(&self) -> CudaResult<()> {
        // SAFETY: the event lives.
        unsafe { calls::cuEventSynchronize(self.0) }
    }

    /// Both have happened. Nothing if the reading is negative.
    pub(crate) fn since(&self, start: &Self) -> CudaResult<Option<Duration>> {
        // SAFETY: both live, and the pointer is valid.
        let ms = unsafe { answer(|ms| calls::cuEventElapsedTime(ms, start.0, self.0)) }?;
        Ok(Duration::try_from_secs_f64(f64::from(ms) / 1e3).ok())
    }
}

/// Memory on the GPU. The address is 0 if there are no bytes.
pub(crate) struct DeviceMemory {
    pub address: u64,
    pub bytes: usize,
}
resource!(DeviceMemory, cuMemFree_v2, |memory| (memory.bytes > 0).then_some(memory.address));

impl DeviceMemory {
    /// Its content is unspecified.
    pub(crate) fn new(bytes: usize) -> CudaResult<Self> {
        let address = match bytes {
            0 => 0,
            // SAFETY: the pointer is valid.
            _ => unsafe { answer(|address| calls::cuMemAlloc_v2(address, bytes)) }?,
        };
        Ok(Self { address, bytes })
    }

    /// The address of `len` bytes from `first` on.
    pub(crate) fn part(&self, first: usize, len: usize) -> u64 {
        assert!(first + len <= self.bytes);
        self.address + first as u64
    }

    /// # Safety
    ///
    /// The memory lives until the stream has got here.
    pub(crate) unsafe fn zero(&self, stream: &Stream) -> CudaResult<()> {
        match self.bytes {
            0 => Ok(()),
            // SAFETY: the caller's promise.
            bytes => unsafe { calls::cuMemsetD8Async(self.address, 0, bytes, stream.0) },
        }
    }
}

/// Zeroed memory of the host that a GPU can reach by itself, at the same address, and its size.
pub(crate) struct PinnedMemory(pub *mut u8, usize);
resource!(PinnedMemory, cuMemFreeHost, |memory| Some(memory.0.cast()));

impl PinnedMemory {
    pub(crate) fn new(bytes: usize) -> CudaResult<Self> {
        // SAFETY: the pointer is valid, and so is the memory that the driver gives.
        unsafe {
            let start = answer(|start| calls::cuMemAllocHost_v2(start, bytes))?.cast::<u8>();
            start.write_bytes(0, bytes);
            Ok(Self(start, bytes))
        }
    }

    /// The address of `len` bytes from `first` on.
    pub(crate) fn part(&self, first: usize, len: usize) -> *mut u8 {
        assert!(first + len <= self.1);
        self.0.wrapping_add(first)
    }

    /// Fills `to` with the bytes from `first` on.
    ///
    /// # Safety
    ///
    /// Nothing is writing to them.
    pub(crate) unsafe fn read(&self, first: usize, to: &mut [u8]) {
        // SAFETY: they are within the allocation, and the caller's promise.
        unsafe { self.part(first, to.len()).copy_to_nonoverlapping(to.as_mut_ptr(), to.len()) }
    }
}

pub(crate) struct Graph(pub sys::CUgraph);
resource!(Graph, cuGraphDestroy, |graph| Some(graph.0));

impl Graph {
    pub(crate) fn new() -> CudaResult<Self> {
        // SAFETY: the pointer is valid.
        unsafe { answer(|graph| calls::cuGraphCreate(graph, 0)) }.map(Self)
    }

    pub(crate) fn instantiate(&self) -> CudaResult<ExecutableGraph> {
        // SAFETY: the pointer is valid, and the graph lives.
        unsafe { answer(|to| calls::cuGraphInstantiateWithFlags(to, self.0, 0)) }
            .map(ExecutableGraph)
    }
}

pub(crate) struct ExecutableGraph(pub sys::CUgraphExec);
resource!(ExecutableGraph, cuGraphExecDestroy, |graph| Some(graph.0));

/// A module, and the one function of it that is used.
pub(crate) struct LoadedKernel {
    module: sys::CUmodule,
    pub function: sys::CUfunction,
}
resource!(LoadedKernel, cuModuleUnload, |kernel| Some(kernel.module));

impl LoadedKernel {
    /// `image` is machine code or PTX, from NVRTC.
    pub(crate) fn new(image: &[u8], entry: &str) -> CudaResult<Self> {
        // PTX must end in a NUL.
        let image = [image, &[0]].concat();
        let (image, entry) = (image.as_ptr().cast(), CString::new(entry).unwrap_or_default());
        // SAFETY: the image is whole, there are no options, and the pointers are valid.
        unsafe {
            let module =
                answer(|to| calls::cuModuleLoadDataEx(to, image, 0, null_mut(), null_mut()))?;
            let mut kernel = Self { module, function: null_mut() };
            calls::cuModuleGetFunction(&raw mut kernel.function, module, entry.as_ptr())?;
            Ok(kernel)
        }
    }
}
