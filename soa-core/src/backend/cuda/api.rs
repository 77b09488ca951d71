//! CUDA's driver, as the shared runtime calls it.

use std::ffi::c_void;
use std::ptr::{null, null_mut, with_exposed_provenance_mut};

use cust::sys::CUevent_flags::{CU_EVENT_DEFAULT, CU_EVENT_DISABLE_TIMING};
use cust::sys::CUmemorytype::{CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_HOST};
use cust::sys::{self, CUstream_flags::*};

use super::calls;
use crate::backend::runtime::{Api, Code, Direction, GraphApi, Handle, Status, Work, answer};

// SAFETY: each call has the promise of whoever calls its closure, and an answer is a number or a pointer.
pub(super) static CUDA: Api = unsafe {
    Api {
        name: "CUDA",
        monitor: "nvidia-smi",
        version_advice: "update the NVIDIA driver, or set SOA_NVRTC to an NVRTC that is no newer than it",
        most_threads: u64::MAX,
        clock: ("clock64", 200_000_000),

        describe: calls::describe,
        // INVALID_IMAGE, NO_BINARY_FOR_GPU, INVALID_PTX and UNSUPPORTED_PTX_VERSION.
        refuses_image: |code| matches!(code.0, 200 | 209 | 218 | 222),
        // The codes of which `cuda.h` 13.5 says so, those of uncorrectable hardware errors, and those
        // of a context that is gone.
        is_sticky: |code| {
            matches!(
                code.0,
                4 | 214 | 220 | 226 | 700 | 702 | 709 | 710 | 714..=719 | 721 | 810 | 911
            )
        },
        // A GPU that has fallen off the bus gives no code of its own, but goes on failing.
        may_stick: |code| code == Code::UNKNOWN,

        retain_context: |device| {
            answer(|to| calls::cuDevicePrimaryCtxRetain(to, device))
                .map(<*mut _>::expose_provenance)
        },
        release_context: calls::cuDevicePrimaryCtxRelease_v2,
        current_context: || {
            answer(|to| calls::cuCtxGetCurrent(to)).map(<*mut _>::expose_provenance)
        },
        make_current: |context| calls::cuCtxSetCurrent(with_exposed_provenance_mut(context)),

        create_stream: |is_blocking| {
            let flags = if is_blocking { CU_STREAM_DEFAULT } else { CU_STREAM_NON_BLOCKING };
            answer(|to: *mut Handle| calls::cuStreamCreateWithPriority(to.cast(), flags as u32, 0))
        },
        destroy_stream: |stream| calls::cuStreamDestroy_v2(stream.cast()),
        synchronize_stream: |stream| calls::cuStreamSynchronize(stream.cast()),
        start,

        create_event: |is_timed| {
            let flags = if is_timed { CU_EVENT_DEFAULT } else { CU_EVENT_DISABLE_TIMING };
            answer(|to: *mut Handle| calls::cuEventCreate(to.cast(), flags as u32))
        },
        destroy_event: |event| calls::cuEventDestroy_v2(event.cast()),
        record_event: |event, stream| calls::cuEventRecord(event.cast(), stream.cast()),
        synchronize_event: |event| calls::cuEventSynchronize(event.cast()),
        milliseconds: |start, end| {
            answer(|to| calls::cuEventElapsedTime(to, start.cast(), end.cast()))
        },

        allocate: |bytes| answer(|to| calls::cuMemAlloc_v2(to, bytes)),
        free: calls::cuMemFree_v2,
        memory_info: |free, all| calls::cuMemGetInfo_v2(free, all),
        allocate_pinned: |bytes| answer(|to| calls::cuMemAllocHost_v2(to, bytes)),
        free_pinned: calls::cuMemFreeHost,

        load_module: |image| {
            answer(|to: *mut Handle| {
                calls::cuModuleLoadDataEx(to.cast(), image, 0, null_mut(), null_mut())
            })
        },
        unload_module: |module| calls::cuModuleUnload(module.cast()),
        find_function: |module, name| {
            answer(|to: *mut Handle| {
                calls::cuModuleGetFunction(to.cast(), module.cast(), name.as_ptr())
            })
        },

        graphs: Some(&GRAPHS),
    }
};

// SAFETY: as above.
static GRAPHS: GraphApi = unsafe {
    GraphApi {
        create_graph: || answer(|to: *mut Handle| calls::cuGraphCreate(to.cast(), 0)),
        destroy_graph: |graph| calls::cuGraphDestroy(graph.cast()),
        add_node,
        instantiate: |graph| {
            answer(|to: *mut Handle| calls::cuGraphInstantiateWithFlags(to.cast(), graph.cast(), 0))
        },
        destroy_executable: |graph| calls::cuGraphExecDestroy(graph.cast()),
        update_node,
        launch_graph: |graph, stream| calls::cuGraphLaunch(graph.cast(), stream.cast()),
    }
};

fn on_host(address: u64) -> *mut c_void {
    with_exposed_provenance_mut(address as usize)
}

unsafe fn start(work: &Work, stream: Handle) -> Status {
    let stream = stream.cast();
    // SAFETY: the caller's promise.
    unsafe {
        match *work {
            Work::Kernel { function, grid, block, ref values } => {
                let (kernel, values) = (function.cast(), values.as_ptr().cast_mut());
                calls::cuLaunchKernel(
                    kernel,
                    grid,
                    1,
                    1,
                    block,
                    1,
                    1,
                    0,
                    stream,
                    values,
                    null_mut(),
                )
            }
            Work::Zero { address, bytes } => calls::cuMemsetD8Async(address, 0, bytes, stream),
            Work::Copy { to, from, bytes, direction } => match direction {
                Direction::Upload => calls::cuMemcpyHtoDAsync_v2(to, on_host(from), bytes, stream),
                Direction::Download => {
                    calls::cuMemcpyDtoHAsync_v2(on_host(to), from, bytes, stream)
                }
                Direction::Within => calls::cuMemcpyDtoDAsync_v2(to, from, bytes, stream),
            },
        }
    }
}

unsafe fn add_node(graph: Handle, after: &[Handle], work: &Work, context: usize) -> Status<Handle> {
    let (graph, context, count) = (graph.cast(), with_exposed_provenance_mut(context), after.len());
    let after = if count == 0 { null() } else { after.as_ptr().cast() };
    // SAFETY: the caller's promise, and the driver copies what the pointers point to.
    let node = unsafe {
        answer(|to| match &Parameters::of(work) {
            Parameters::Kernel(one) => calls::cuGraphAddKernelNode(to, graph, after, count, one),
            Parameters::Memset(one) => {
                calls::cuGraphAddMemsetNode(to, graph, after, count, one, context)
            }
            Parameters::Memcpy(one) => {
                calls::cuGraphAddMemcpyNode(to, graph, after, count, one, context)
            }
        })
    };
    node.map(<*mut _>::cast)
}

unsafe fn update_node(graph: Handle, node: Handle, work: &Work, context: usize) -> Status {
    let (graph, node, context) = (graph.cast(), node.cast(), with_exposed_provenance_mut(context));
    // SAFETY: as above.
    unsafe {
        match &Parameters::of(work) {
            Parameters::Kernel(one) => calls::cuGraphExecKernelNodeSetParams(graph, node, one),
            Parameters::Memset(one) => {
                calls::cuGraphExecMemsetNodeSetParams(graph, node, one, context)
            }
            Parameters::Memcpy(one) => {
                calls::cuGraphExecMemcpyNodeSetParams(graph, node, one, context)
            }
        }
    }
}

/// A node as the driver takes it. It points into its [`Work`].
enum Parameters {
    Kernel(sys::CUDA_KERNEL_NODE_PARAMS),
    Memset(sys::CUDA_MEMSET_NODE_PARAMS),
    Memcpy(sys::CUDA_MEMCPY3D),
}

impl Parameters {
    fn of(work: &Work) -> Self {
        match *work {
            Work::Kernel { function, grid, block, ref values } => {
                Self::Kernel(sys::CUDA_KERNEL_NODE_PARAMS {
                    func: function.cast(),
                    gridDimX: grid,
                    gridDimY: 1,
                    gridDimZ: 1,
                    blockDimX: block,
                    blockDimY: 1,
                    blockDimZ: 1,
                    sharedMemBytes: 0,
                    kernelParams: values.as_ptr().cast_mut(),
                    extra: null_mut(),
                })
            }
            Work::Zero { address, bytes } => Self::Memset(sys::CUDA_MEMSET_NODE_PARAMS {
                dst: address,
                pitch: 0,
                value: 0,
                elementSize: 4,
                width: bytes / 4,
                height: 1,
            }),
            Work::Copy { to, from, bytes, direction } => {
                let side = |address, is_host| match is_host {
                    true => (CU_MEMORYTYPE_HOST, on_host(address), 0),
                    false => (CU_MEMORYTYPE_DEVICE, null_mut(), address),
                };
                let from = side(from, direction == Direction::Upload);
                let to = side(to, direction == Direction::Download);
                Self::Memcpy(sys::CUDA_MEMCPY3D {
                    srcXInBytes: 0,
                    srcY: 0,
                    srcZ: 0,
                    srcLOD: 0,
                    srcMemoryType: from.0,
                    srcHost: from.1,
                    srcDevice: from.2,
                    srcArray: null_mut(),
                    reserved0: null_mut(),
                    srcPitch: bytes,
                    srcHeight: 1,
                    dstXInBytes: 0,
                    dstY: 0,
                    dstZ: 0,
                    dstLOD: 0,
                    dstMemoryType: to.0,
                    dstHost: to.1,
                    dstDevice: to.2,
                    dstArray: null_mut(),
                    reserved1: null_mut(),
                    dstPitch: bytes,
                    dstHeight: 1,
                    WidthInBytes: bytes,
                    Height: 1,
                    Depth: 1,
                })
            }
        }
    }
}
