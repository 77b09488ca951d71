//! Calls into the driver through cust's bindings, with the result as an integer.
//!
//! cust declares the result as an enum that lacks newer codes, such as 46 and 226, and making an
//! enum of such a code is undefined. Any call can return one, so none goes through cust's wrappers.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::fmt;
use std::mem::transmute;

use cust::sys::{self, CUcontext, CUdevice, CUevent, CUfunction, CUmodule, CUresult, CUstream};

/// A `CUresult` other than success.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Code(pub c_int);

pub(crate) type CudaResult<T> = Result<T, Code>;

impl Code {
    pub(crate) const OUT_OF_MEMORY: Self = Self(2);
    pub(crate) const LAUNCH_TIMEOUT: Self = Self(702);
    pub(crate) const UNKNOWN: Self = Self(999);

    /// Whether the driver cannot run what the compiler made.
    pub(crate) fn refuses_image(self) -> bool {
        // INVALID_IMAGE, NO_BINARY_FOR_GPU, INVALID_PTX and UNSUPPORTED_PTX_VERSION.
        matches!(self.0, 200 | 209 | 218 | 222)
    }

    /// Whether all later work in the context fails too. These are the codes of which `cuda.h` 13.5
    /// says so, those of uncorrectable hardware errors, and those of a context that is gone.
    pub(crate) fn is_sticky(self) -> bool {
        matches!(self.0, 4 | 214 | 220 | 226 | 700 | 702 | 709 | 710 | 714..=719 | 721 | 810 | 911)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        type Declared = unsafe extern "C" fn(CUresult, *mut *const c_char) -> CUresult;
        type WithIntegers = unsafe extern "C" fn(c_int, *mut *const c_char) -> c_int;
        let mut name = std::ptr::null();
        // SAFETY: `CUresult` is an `int` in C. A name is a static string, and an unknown code has none.
        let name = unsafe {
            let name_of = transmute::<Declared, WithIntegers>(sys::cuGetErrorName);
            (name_of(self.0, &raw mut name) == 0 && !name.is_null()).then(|| CStr::from_ptr(name))
        };
        match name {
            Some(name) => write!(f, "{} ({})", name.to_string_lossy(), self.0),
            None => write!(f, "CUDA error {}", self.0),
        }
    }
}

/// Each is the function of that name in `cust::sys`, whose parameters these must be, and is as unsafe.
macro_rules! with_integer_results {
    ($($name:ident($($argument:ident: $type:ty),+);)+) => {$(
        #[allow(non_snake_case, clippy::too_many_arguments, reason = "as in `cuda.h`")]
        pub(crate) unsafe fn $name($($argument: $type),+) -> CudaResult<()> {
            type Declared = unsafe extern "C" fn($($type),+) -> CUresult;
            type WithInteger = unsafe extern "C" fn($($type),+) -> c_int;
            // SAFETY: `CUresult` is an `int` in C, and the caller's promise.
            match unsafe { transmute::<Declared, WithInteger>(sys::$name)($($argument),+) } {
                0 => Ok(()),
                code => Err(Code(code)),
            }
        }
    )+};
}

/// Gives the macro `$with` the functions of the driver that this crate calls, all but `cuGetErrorName`.
#[doc(hidden)]
#[macro_export]
macro_rules! __cuda_functions {
    ($with:path) => {
        $with! {
            cuCtxGetCurrent(context: *mut CUcontext);
            cuCtxSetCurrent(context: CUcontext);
            cuDeviceGet(device: *mut CUdevice, index: c_int);
            cuDeviceGetAttribute(value: *mut c_int, which: sys::CUdevice_attribute, device: CUdevice);
            cuDeviceGetCount(count: *mut c_int);
            cuDeviceGetName(name: *mut c_char, room: c_int, device: CUdevice);
            cuDevicePrimaryCtxRelease_v2(device: CUdevice);
            cuDevicePrimaryCtxRetain(context: *mut CUcontext, device: CUdevice);
            cuDeviceTotalMem_v2(bytes: *mut usize, device: CUdevice);
            cuDriverGetVersion(version: *mut c_int);
            cuEventCreate(event: *mut CUevent, flags: u32);
            cuEventDestroy_v2(event: CUevent);
            cuEventElapsedTime(milliseconds: *mut f32, start: CUevent, end: CUevent);
            cuEventRecord(event: CUevent, stream: CUstream);
            cuEventSynchronize(event: CUevent);
            cuGraphAddKernelNode(
                node: *mut sys::CUgraphNode, graph: sys::CUgraph, after: *const sys::CUgraphNode, count: usize,
                parameters: *const sys::CUDA_KERNEL_NODE_PARAMS
            );
            cuGraphAddMemcpyNode(
                node: *mut sys::CUgraphNode, graph: sys::CUgraph, after: *const sys::CUgraphNode, count: usize,
                parameters: *const sys::CUDA_MEMCPY3D, context: CUcontext
            );
            cuGraphAddMemsetNode(
                node: *mut sys::CUgraphNode, graph: sys::CUgraph, after: *const sys::CUgraphNode, count: usize,
                parameters: *const sys::CUDA_MEMSET_NODE_PARAMS, context: CUcontext
            );
            cuGraphCreate(graph: *mut sys::CUgraph, flags: u32);
            cuGraphDestroy(graph: sys::CUgraph);
            cuGraphExecDestroy(graph: sys::CUgraphExec);
            cuGraphExecKernelNodeSetParams(
                graph: sys::CUgraphExec, node: sys::CUgraphNode, parameters: *const sys::CUDA_KERNEL_NODE_PARAMS
            );
            cuGraphExecMemcpyNodeSetParams(
                graph: sys::CUgraphExec, node: sys::CUgraphNode, parameters: *const sys::CUDA_MEMCPY3D, context: CUcontext
            );
            cuGraphExecMemsetNodeSetParams(
                graph: sys::CUgraphExec, node: sys::CUgraphNode, parameters: *const sys::CUDA_MEMSET_NODE_PARAMS, context: CUcontext
            );
            cuGraphInstantiateWithFlags(executable: *mut sys::CUgraphExec, graph: sys::CUgraph, flags: u64);
            cuGraphLaunch(graph: sys::CUgraphExec, stream: CUstream);
            cuInit(flags: u32);
            cuLaunchKernel(
                function: CUfunction, grid_x: u32, grid_y: u32, grid_z: u32, block_x: u32, block_y: u32, block_z: u32,
                shared_bytes: u32, stream: CUstream, values: *mut *mut c_void, extra: *mut *mut c_void
            );
            cuMemAllocHost_v2(start: *mut *mut c_void, bytes: usize);
            cuMemAlloc_v2(address: *mut u64, bytes: usize);
            cuMemFreeHost(start: *mut c_void);
            cuMemFree_v2(address: u64);
            cuMemGetInfo_v2(free: *mut usize, all: *mut usize);
            cuMemcpyDtoDAsync_v2(to: u64, from: u64, bytes: usize, stream: CUstream);
            cuMemcpyDtoHAsync_v2(to: *mut c_void, from: u64, bytes: usize, stream: CUstream);
            cuMemcpyHtoDAsync_v2(to: u64, from: *const c_void, bytes: usize, stream: CUstream);
            cuMemsetD8Async(address: u64, byte: u8, bytes: usize, stream: CUstream);
            cuModuleGetFunction(function: *mut CUfunction, module: CUmodule, name: *const c_char);
            cuModuleLoadDataEx(
                module: *mut CUmodule, image: *const c_void, count: u32, options: *mut sys::CUjit_option, values: *mut *mut c_void
            );
            cuModuleUnload(module: CUmodule);
            cuStreamCreateWithPriority(stream: *mut CUstream, flags: u32, priority: c_int);
            cuStreamDestroy_v2(stream: CUstream);
            cuStreamSynchronize(stream: CUstream);
        }
    };
}

__cuda_functions!(with_integer_results);

/// What `get` writes through the pointer that it is given.
///
/// # Safety
///
/// All zeros are a valid `T`.
pub(crate) unsafe fn answer<T>(get: impl FnOnce(*mut T) -> CudaResult<()>) -> CudaResult<T> {
    // SAFETY: the caller's promise.
    let mut value = unsafe { std::mem::zeroed() };
    get(&raw mut value).map(|()| value)
}
