//! Calls into the driver through cust's bindings, with the result as an integer.
//!
//! cust declares the result as an enum that lacks newer codes, such as 46 and 226, and making an
//! enum of such a code is undefined. Any call can return one, so none goes through cust's wrappers.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::mem::transmute;

use cust::sys::{self, CUcontext, CUdevice, CUevent, CUfunction, CUmodule, CUresult, CUstream};

use crate::backend::runtime::{Code, Status};

pub(super) fn describe(code: Code) -> String {
    type Declared = unsafe extern "C" fn(CUresult, *mut *const c_char) -> CUresult;
    type WithIntegers = unsafe extern "C" fn(c_int, *mut *const c_char) -> c_int;
    let mut name = std::ptr::null();
    // SAFETY: `CUresult` is an `int` in C. A name is a static string, and an unknown code has none.
    let name = unsafe {
        let name_of = transmute::<Declared, WithIntegers>(sys::cuGetErrorName);
        (name_of(code.0, &raw mut name) == 0 && !name.is_null()).then(|| CStr::from_ptr(name))
    };
    match name {
        Some(name) => format!("{} ({})", name.to_string_lossy(), code.0),
        None => format!("CUDA error {}", code.0),
    }
}

/// Each is the function of that name in `cust::sys`, whose parameters these must be, and is as unsafe.
macro_rules! with_integer_results {
    ($($name:ident($($argument:ident: $type:ty),+);)+) => {$(
        #[allow(non_snake_case, clippy::too_many_arguments, reason = "as in `cuda.h`")]
        pub(super) unsafe fn $name($($argument: $type),+) -> Status {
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
