//! AMD's runtime, as the shared runtime calls it.

use std::ffi::{c_int, c_void};
use std::ptr::{null_mut, with_exposed_provenance_mut};

use super::calls::{self, hipMemcpyKind};
use crate::backend::runtime::{Api, Code, Direction, Handle, Status, Work, answer};

// SAFETY: each call has the promise of whoever calls its closure, and an answer is a number or a pointer.
pub(super) static HIP: Api = unsafe {
    Api {
        name: "HIP",
        monitor: "rocm-smi",
        version_advice: "set SOA_HIPRTC to the hiprtc of the ROCm that the runtime is from",
        // A dispatch counts threads and not blocks.
        most_threads: u32::MAX as u64,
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

        // They give wrong results without an error in some releases: memset nodes in ROCm 7.0
        // (ROCm/rocm-systems#1068), and whole replays in 7.2 (ROCm/clr#279).
        graphs: None,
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
