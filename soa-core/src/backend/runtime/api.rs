//! All that differs between CUDA and HIP once a GPU is open, as one table.

use std::ffi::{CStr, c_int, c_void};

/// A `CUresult` or a `hipError_t` other than success.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Code(pub c_int);

/// These mean the same to both.
impl Code {
    pub(crate) const OUT_OF_MEMORY: Self = Self(2);
    pub(crate) const LAUNCH_TIMEOUT: Self = Self(702);
    pub(crate) const UNKNOWN: Self = Self(999);
}

pub(crate) type Status<T = ()> = Result<T, Code>;

/// A stream, an event, a module, a function, a graph or a node.
pub(crate) type Handle = *mut c_void;

/// What a stream or a graph's node does.
pub(crate) enum Work {
    /// Each of `values` points to a parameter, which the driver copies.
    Kernel { function: Handle, grid: u32, block: u32, values: Vec<*mut c_void> },
    /// In a graph, both are multiples of 4.
    Zero { address: u64, bytes: usize },
    /// The host's side is pinned, and its address is exposed. A graph has no copy within the device.
    Copy { to: u64, from: u64, bytes: usize, direction: Direction },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Upload,
    Download,
    Within,
}

/// One vendor's driver. Each function is as unsafe as the call that it makes.
///
/// A *context* is a `CUcontext`, or the number of a device under HIP. All but the first four
/// functions need theirs to be current.
pub(crate) struct Api {
    /// As messages call it.
    pub name: &'static str,
    /// The program that shows the state of the GPUs.
    pub monitor: &'static str,
    /// What to do when [`refuses_image`](Self::refuses_image) holds.
    pub version_advice: &'static str,
    /// The most threads in all blocks of a launch.
    pub most_threads: u64,
    /// A kernel's function for a clock, and its ticks in about a tenth of a second.
    pub clock: (&'static str, u64),

    pub describe: fn(Code) -> String,
    /// Whether the driver cannot run what the compiler made.
    pub refuses_image: fn(Code) -> bool,
    /// Whether all later work in the context fails too.
    pub is_sticky: fn(Code) -> bool,
    /// Whether that may be so, which only another call shows.
    pub may_stick: fn(Code) -> bool,

    pub retain_context: unsafe fn(device: c_int) -> Status<usize>,
    pub release_context: unsafe fn(device: c_int) -> Status,
    pub current_context: unsafe fn() -> Status<usize>,
    pub make_current: unsafe fn(context: usize) -> Status,

    /// The default stream waits for one that `is_blocking`.
    pub create_stream: unsafe fn(is_blocking: bool) -> Status<Handle>,
    pub destroy_stream: unsafe fn(Handle) -> Status,
    pub synchronize_stream: unsafe fn(Handle) -> Status,
    pub start: unsafe fn(&Work, stream: Handle) -> Status,

    pub create_event: unsafe fn(is_timed: bool) -> Status<Handle>,
    pub destroy_event: unsafe fn(Handle) -> Status,
    pub record_event: unsafe fn(Handle, stream: Handle) -> Status,
    pub synchronize_event: unsafe fn(Handle) -> Status,
    pub milliseconds: unsafe fn(start: Handle, end: Handle) -> Status<f32>,

    pub allocate: unsafe fn(bytes: usize) -> Status<u64>,
    pub free: unsafe fn(address: u64) -> Status,
    pub memory_info: unsafe fn(free: &mut usize, all: &mut usize) -> Status,
    /// A running kernel sees what the host writes there.
    pub allocate_pinned: unsafe fn(bytes: usize) -> Status<*mut c_void>,
    pub free_pinned: unsafe fn(*mut c_void) -> Status,

    pub load_module: unsafe fn(image: *const c_void) -> Status<Handle>,
    pub unload_module: unsafe fn(Handle) -> Status,
    pub find_function: unsafe fn(module: Handle, &CStr) -> Status<Handle>,

    /// Without them, a pipeline's work goes to the stream one piece at a time.
    pub graphs: Option<&'static GraphApi>,
}

/// As [`Api`], for graphs.
pub(crate) struct GraphApi {
    pub create_graph: unsafe fn() -> Status<Handle>,
    pub destroy_graph: unsafe fn(Handle) -> Status,
    pub add_node:
        unsafe fn(graph: Handle, after: &[Handle], &Work, context: usize) -> Status<Handle>,
    pub instantiate: unsafe fn(graph: Handle) -> Status<Handle>,
    pub destroy_executable: unsafe fn(Handle) -> Status,
    pub update_node: unsafe fn(executable: Handle, node: Handle, &Work, context: usize) -> Status,
    pub launch_graph: unsafe fn(executable: Handle, stream: Handle) -> Status,
}

/// What `get` writes through the pointer that it is given.
///
/// # Safety
///
/// All zeros are a valid `T`.
pub(crate) unsafe fn answer<T>(get: impl FnOnce(*mut T) -> Status) -> Status<T> {
    // SAFETY: the caller's promise.
    let mut value = unsafe { std::mem::zeroed() };
    get(&raw mut value).map(|()| value)
}
