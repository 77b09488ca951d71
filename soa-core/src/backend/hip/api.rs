//! AMD's runtime, as the shared runtime calls it.

use std::ffi::{c_int, c_void};
use std::ptr::{null, null_mut, with_exposed_provenance_mut};

use super::calls::{self, dim3, hipKernelNodeParams, hipMemcpyKind, hipMemsetParams};
use crate::backend::runtime::{Api, Code, Direction, Handle, Status, Work, answer};

// SAFETY: each call has the promise of whoever calls its closure, and an answer is a number or a pointer.
pub(super) static HIP: Api = unsafe {
    Api {
        name: "HIP",
        monitor: "rocm-smi",
        version_advice: "set SOA_HIPRTC to the hiprtc of the ROCm that the runtime is from",
        // A dispatch counts threads and not blocks, and a graph's node cuts off the higher bits unasked.
        most_threads: u32::MAX as u64,
        // Each update takes a few KiB of the GPU's memory, until the graph is destroyed.
        most_updates: 4096,
        // `clock64` has only 20 bits on RDNA 3. This one runs at 25 to 100 MHz.
        clock: ("wall_clock64", 10_000_000),

        describe: calls::describe,
        refuses_image: |Code(code)| {
            use calls::{hipErrorInvalidImage, hipErrorInvalidKernelFile, hipErrorNoBinaryForGpu};
            [hipErrorInvalidImage, hipErrorNoBinaryForGpu, hipErrorInvalidKernelFile]
                .contains(&code)
                || code == calls::hipErrorSharedObjectInitFailed
        },
        is_sticky: |Code(code)| STICKY.contains(&code),
        // ROCm 7 gives a queue's error to every later call, and some have the codes of a bad argument.
        may_stick: |code| code != Code::OUT_OF_MEMORY,

        // HIP's contexts are deprecated, and only stand for devices.
        retain_context: |device| Ok(device as usize),
        release_context: |_| Ok(()),
        current_context: || answer(|to| calls::hipGetDevice(to)).map(|device| device as usize),
        make_current: |device| calls::hipSetDevice(device as c_int),

        create_stream: |is_blocking| {
            let flags =
                if is_blocking { calls::hipStreamDefault } else { calls::hipStreamNonBlocking };
            answer(|to: *mut Handle| calls::hipStreamCreateWithFlags(to.cast(), flags))
        },
        destroy_stream: |stream| calls::hipStreamDestroy(stream.cast()),
        synchronize_stream: |stream| calls::hipStreamSynchronize(stream.cast()),
        start,

        create_event: |is_timed| {
            let flags =
                if is_timed { calls::hipEventDefault } else { calls::hipEventDisableTiming };
            answer(|to: *mut Handle| calls::hipEventCreateWithFlags(to.cast(), flags))
        },
        destroy_event: |event| calls::hipEventDestroy(event.cast()),
        record_event: |event, stream| calls::hipEventRecord(event.cast(), stream.cast()),
        synchronize_event: |event| calls::hipEventSynchronize(event.cast()),
        milliseconds: |start, end| {
            answer(|to| calls::hipEventElapsedTime(to, start.cast(), end.cast()))
        },

        allocate: |bytes| {
            answer(|to| calls::hipMalloc(to, bytes)).map(|start| start.expose_provenance() as u64)
        },
        free: |address| calls::hipFree(pointer(address)),
        memory_info: |free, all| calls::hipMemGetInfo(free, all),
        allocate_pinned: |bytes| {
            answer(|to| calls::hipHostMalloc(to, bytes, calls::hipHostMallocCoherent))
        },
        free_pinned: calls::hipHostFree,

        load_module: |image| answer(|to: *mut Handle| calls::hipModuleLoadData(to.cast(), image)),
        unload_module: |module| calls::hipModuleUnload(module.cast()),
        find_function: |module, name| {
            answer(|to: *mut Handle| {
                calls::hipModuleGetFunction(to.cast(), module.cast(), name.as_ptr())
            })
        },

        create_graph: || answer(|to: *mut Handle| calls::hipGraphCreate(to.cast(), 0)),
        destroy_graph: |graph| calls::hipGraphDestroy(graph.cast()),
        add_node,
        instantiate: |graph| {
            answer(|to: *mut Handle| {
                calls::hipGraphInstantiateWithFlags(to.cast(), graph.cast(), 0)
            })
        },
        destroy_executable: |graph| calls::hipGraphExecDestroy(graph.cast()),
        update_node,
        launch_graph: |graph, stream| calls::hipGraphLaunch(graph.cast(), stream.cast()),
    }
};

const STICKY: [c_int; 7] = [
    calls::hipErrorDeinitialized,
    calls::hipErrorECCNotCorrectable,
    calls::hipErrorIllegalAddress,
    calls::hipErrorLaunchTimeOut,
    calls::hipErrorContextIsDestroyed,
    calls::hipErrorAssert,
    calls::hipErrorLaunchFailure,
];

unsafe fn start(work: &Work, stream: Handle) -> Status {
    let stream = stream.cast();
    // SAFETY: the caller's promise.
    unsafe {
        match *work {
            Work::Kernel { function, grid, block, ref values } => {
                let (kernel, values, none) =
                    (function.cast(), values.as_ptr().cast_mut(), null_mut());
                calls::hipModuleLaunchKernel(
                    kernel, grid, 1, 1, block, 1, 1, 0, stream, values, none,
                )
            }
            Work::Zero { address, bytes } => {
                calls::hipMemsetAsync(pointer(address), 0, bytes, stream)
            }
            Work::Copy { to, from, bytes, direction } => {
                calls::hipMemcpyAsync(pointer(to), pointer(from), bytes, kind(direction), stream)
            }
        }
    }
}

unsafe fn add_node(graph: Handle, after: &[Handle], work: &Work, _: usize) -> Status<Handle> {
    let (graph, count) = (graph.cast(), after.len());
    let after = if count == 0 { null() } else { after.as_ptr().cast() };
    // SAFETY: the caller's promise, and the runtime copies what the pointers point to.
    let node = unsafe {
        answer(|node| match *work {
            Work::Kernel { function, grid, block, ref values } => {
                let kernel = kernel(function, [grid, block], values);
                calls::hipGraphAddKernelNode(node, graph, after, count, &raw const kernel)
            }
            Work::Zero { address, bytes } => {
                calls::hipGraphAddMemsetNode(node, graph, after, count, &memset(address, bytes))
            }
            Work::Copy { to, from, bytes, direction } => {
                let (to, from, kind) = (pointer(to), pointer(from), kind(direction));
                calls::hipGraphAddMemcpyNode1D(node, graph, after, count, to, from, bytes, kind)
            }
        })
    };
    node.map(<*mut _>::cast)
}

unsafe fn update_node(graph: Handle, node: Handle, work: &Work, _: usize) -> Status {
    let (graph, node) = (graph.cast(), node.cast());
    // SAFETY: as above.
    unsafe {
        match *work {
            Work::Kernel { function, grid, block, ref values } => {
                let kernel = kernel(function, [grid, block], values);
                calls::hipGraphExecKernelNodeSetParams(graph, node, &raw const kernel)
            }
            Work::Zero { address, bytes } => {
                calls::hipGraphExecMemsetNodeSetParams(graph, node, &memset(address, bytes))
            }
            Work::Copy { to, from, bytes, direction } => {
                let (to, from, kind) = (pointer(to), pointer(from), kind(direction));
                calls::hipGraphExecMemcpyNodeSetParams1D(graph, node, to, from, bytes, kind)
            }
        }
    }
}

/// A node takes a module's function in the place of a `__global__` one. It points to `values`.
fn kernel(func: Handle, [grid, block]: [u32; 2], values: &[*mut c_void]) -> hipKernelNodeParams {
    hipKernelNodeParams {
        blockDim: dim3 { x: block, y: 1, z: 1 },
        extra: null_mut(),
        func,
        gridDim: dim3 { x: grid, y: 1, z: 1 },
        kernelParams: values.as_ptr().cast_mut(),
        sharedMemBytes: 0,
    }
}

fn memset(address: u64, bytes: usize) -> hipMemsetParams {
    let (dst, width) = (pointer(address), bytes / 4);
    hipMemsetParams { dst, elementSize: 4, height: 1, pitch: 0, value: 0, width }
}

fn kind(direction: Direction) -> hipMemcpyKind {
    hipMemcpyKind(match direction {
        Direction::Upload => calls::hipMemcpyHostToDevice,
        Direction::Download => calls::hipMemcpyDeviceToHost,
        Direction::Within => calls::hipMemcpyDeviceToDevice,
    })
}

fn pointer(address: u64) -> *mut c_void {
    with_exposed_provenance_mut(address as usize)
}
