//! The driver's streams, events, memory, graphs and modules, each freed when it is dropped.
//!
//! All need their context to be current, which [`Owned`](super::context::Owned) and
//! [`Gpu::enter`](super::context::Gpu::enter) see to.

use std::ffi::CString;
use std::ptr::null_mut;
use std::time::Duration;

use super::api::{Api, Direction, GraphApi, Handle, Status, Work};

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
                let _ = $handle.map(|handle| unsafe { ($this.api.$free)(handle) });
            }
        }
    };
}

pub(crate) struct Stream {
    api: &'static Api,
    pub handle: Handle,
}
resource!(Stream, destroy_stream, |stream| Some(stream.handle));

impl Stream {
    /// The user's work on the default stream waits for one that `is_blocking`.
    pub(crate) fn new(api: &'static Api, is_blocking: bool) -> Status<Self> {
        // SAFETY: it takes no pointer.
        unsafe { (api.create_stream)(is_blocking) }.map(|handle| Self { api, handle })
    }

    pub(crate) fn synchronize(&self) -> Status {
        // SAFETY: the stream lives.
        unsafe { (self.api.synchronize_stream)(self.handle) }
    }

    /// # Safety
    ///
    /// A kernel's values suit it. It and all memory that `work` touches live until that has run.
    pub(crate) unsafe fn start(&self, work: &Work) -> Status {
        // SAFETY: the caller's promise.
        unsafe { (self.api.start)(work, self.handle) }
    }

    /// # Safety
    ///
    /// `from` is pinned. Both have that many `bytes` until the stream has got here.
    pub(crate) unsafe fn upload(&self, to: u64, from: *const u8, bytes: usize) -> Status {
        let (from, direction) = (from.expose_provenance() as u64, Direction::Upload);
        // SAFETY: the caller's promise.
        unsafe { self.start(&Work::Copy { to, from, bytes, direction }) }
    }

    /// # Safety
    ///
    /// `to` is pinned. Both have that many `bytes` until the stream has got here.
    pub(crate) unsafe fn download(&self, to: *mut u8, from: u64, bytes: usize) -> Status {
        let (to, direction) = (to.expose_provenance() as u64, Direction::Download);
        // SAFETY: the caller's promise.
        unsafe { self.start(&Work::Copy { to, from, bytes, direction }) }
    }
}

pub(crate) struct Event {
    api: &'static Api,
    handle: Handle,
}
resource!(Event, destroy_event, |event| Some(event.handle));

impl Event {
    pub(crate) fn new(api: &'static Api, is_timed: bool) -> Status<Self> {
        // SAFETY: it takes no pointer.
        unsafe { (api.create_event)(is_timed) }.map(|handle| Self { api, handle })
    }

    pub(crate) fn record(&self, stream: &Stream) -> Status {
        // SAFETY: both live.
        unsafe { (self.api.record_event)(self.handle, stream.handle) }
    }

    pub(crate) fn synchronize(&self) -> Status {
        // SAFETY: the event lives.
        unsafe { (self.api.synchronize_event)(self.handle) }
    }

    /// Both have happened. Nothing if the reading is negative.
    pub(crate) fn since(&self, start: &Self) -> Status<Option<Duration>> {
        // SAFETY: both live.
        let ms = unsafe { (self.api.milliseconds)(start.handle, self.handle) }?;
        Ok(Duration::try_from_secs_f64(f64::from(ms) / 1e3).ok())
    }
}

/// Memory on the GPU. The address is 0 if there are no bytes.
pub(crate) struct DeviceMemory {
    api: &'static Api,
    pub address: u64,
    pub bytes: usize,
}
resource!(DeviceMemory, free, |memory| (memory.bytes > 0).then_some(memory.address));

impl DeviceMemory {
    /// Its content is unspecified.
    pub(crate) fn new(api: &'static Api, bytes: usize) -> Status<Self> {
        let address = match bytes {
            0 => 0,
            // SAFETY: it takes no pointer.
            _ => unsafe { (api.allocate)(bytes) }?,
        };
        Ok(Self { api, address, bytes })
    }

    /// The address of `len` bytes from `first` on.
    pub(crate) fn part(&self, first: usize, len: usize) -> u64 {
        assert!(first + len <= self.bytes);
        self.address + first as u64
    }

    /// # Safety
    ///
    /// The memory lives until the stream has got here.
    pub(crate) unsafe fn zero(&self, stream: &Stream) -> Status {
        match self.bytes {
            0 => Ok(()),
            // SAFETY: the caller's promise.
            bytes => unsafe { stream.start(&Work::Zero { address: self.address, bytes }) },
        }
    }
}

/// Zeroed memory of the host that a GPU can reach by itself, at the same address.
pub(crate) struct PinnedMemory {
    api: &'static Api,
    pub start: *mut u8,
    bytes: usize,
}
resource!(PinnedMemory, free_pinned, |memory| Some(memory.start.cast()));

impl PinnedMemory {
    pub(crate) fn new(api: &'static Api, bytes: usize) -> Status<Self> {
        // SAFETY: the memory that the driver gives is valid.
        unsafe {
            let start = (api.allocate_pinned)(bytes)?.cast::<u8>();
            start.write_bytes(0, bytes);
            Ok(Self { api, start, bytes })
        }
    }

    /// The address of `len` bytes from `first` on.
    pub(crate) fn part(&self, first: usize, len: usize) -> *mut u8 {
        assert!(first + len <= self.bytes);
        self.start.wrapping_add(first)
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

pub(crate) struct Graph {
    api: &'static GraphApi,
    pub handle: Handle,
}
resource!(Graph, destroy_graph, |graph| Some(graph.handle));

impl Graph {
    pub(crate) fn new(api: &'static GraphApi) -> Status<Self> {
        // SAFETY: it takes no pointer.
        unsafe { (api.create_graph)() }.map(|handle| Self { api, handle })
    }

    pub(crate) fn instantiate(&self) -> Status<ExecutableGraph> {
        // SAFETY: the graph lives.
        let handle = unsafe { (self.api.instantiate)(self.handle) }?;
        Ok(ExecutableGraph { api: self.api, handle })
    }
}

pub(crate) struct ExecutableGraph {
    api: &'static GraphApi,
    pub handle: Handle,
}
resource!(ExecutableGraph, destroy_executable, |graph| Some(graph.handle));

/// A module, and the one function of it that is used.
pub(crate) struct LoadedKernel {
    api: &'static Api,
    module: Handle,
    pub function: Handle,
    /// HIP keeps its address, and does not promise to have copied it.
    _image: Vec<u8>,
}
resource!(LoadedKernel, unload_module, |kernel| Some(kernel.module));

impl LoadedKernel {
    /// `image` is machine code or PTX, from the compiler of that `api`.
    pub(crate) fn new(api: &'static Api, mut image: Vec<u8>, entry: &str) -> Status<Self> {
        // PTX must end in a NUL.
        image.push(0);
        // SAFETY: the image is whole, and stays where it is.
        unsafe {
            let module = (api.load_module)(image.as_ptr().cast())?;
            let mut kernel = Self { api, module, function: null_mut(), _image: image };
            kernel.function =
                (api.find_function)(module, &CString::new(entry).unwrap_or_default())?;
            Ok(kernel)
        }
    }

    /// `grid` blocks of `block` threads. It points to one of `values` for each parameter, of which
    /// the driver reads as many bytes as the parameter has.
    pub(crate) fn on<'a>(
        &self,
        [grid, block]: [u32; 2],
        values: impl IntoIterator<Item = &'a [u64]>,
    ) -> Work {
        let values = values.into_iter().map(|value| value.as_ptr().cast_mut().cast()).collect();
        Work::Kernel { function: self.function, grid, block, values }
    }
}
