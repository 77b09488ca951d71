//! What the stand-in shows of a block program's mistakes.

use std::ffi::c_void;

use cust::error::{CudaError, CudaResult};
use cust::memory::DeviceBuffer;
use cust::module::Module;
use cust::stream::{Stream, StreamFlags};
use soa_core::Backend::Cuda;
use soa_core::raw::cuda::CudaCompiler;

use crate::isolation::{isolated_on, rejected};

const THREADS: u32 = 128;
const BLOCKS: u32 = 8;

/// What each thread leaves in `result`. The `body` also has its number `t`, and shared `cells`.
fn run_blocks(body: &str) -> CudaResult<Vec<u32>> {
    let _context = cust::quick_init().unwrap();
    let source = format!(
        "extern \"C\" __global__ void test(unsigned* results) {{
            __shared__ unsigned cells[{THREADS}];
            unsigned t = threadIdx.x, result = 0;
            {body}
            results[blockIdx.x * {THREADS} + t] = result;
        }}"
    );
    let image = CudaCompiler::find(90).unwrap().cubin(&source, 90).unwrap().image;
    let module = Module::from_cubin(image, &[]).unwrap();
    let stream = Stream::new(StreamFlags::DEFAULT, None).unwrap();
    let results = DeviceBuffer::from_slice(&[0u32; (BLOCKS * THREADS) as usize]).unwrap();
    let mut address = results.as_device_ptr().as_raw();
    let (test, arguments) =
        (module.get_function("test").unwrap(), [(&raw mut address).cast::<c_void>()]);
    // SAFETY: the argument is the kernel's, and has a word for each thread.
    unsafe { stream.launch(&test, BLOCKS, THREADS, 0, &arguments) }.unwrap();
    stream.synchronize()?;
    results.as_host_vec()
}

/// Whether each thread of `body` ends with what is `expected` of its number.
fn gives(body: &str, expected: impl Fn(u32) -> u32) -> bool {
    run_blocks(body).unwrap().into_iter().eq((0..BLOCKS * THREADS).map(|t| expected(t % THREADS)))
}

#[test]
fn a_missing_barrier_gives_a_wrong_result() {
    isolated_on(Cuda, &[], || {
        for (barrier, other) in [("__syncthreads();", 64), ("__syncwarp();", 1)] {
            let swap = |before: &str, after: &str| {
                let body = format!(
                    "cells[t] = t; {before} result = cells[t ^ {other}]; {after} cells[t] = 0;"
                );
                gives(&body, |t| t ^ other)
            };
            assert!(swap(barrier, barrier), "{barrier}");
            assert!(!swap("", barrier), "a read before the write, with {barrier}");
            assert!(!swap(barrier, ""), "a write before the read, with {barrier}");
        }
        let body = "cells[t] = t; __syncwarp(); result = cells[t ^ 32];";
        assert!(!gives(body, |t| t ^ 32), "a warp's barrier holds no other warp");
    });
}

#[test]
fn shared_memory_does_not_start_as_zeros() {
    isolated_on(Cuda, &[], || {
        assert!(gives("__syncthreads(); result = cells[t];", |_| 0xA5A5_A5A5))
    });
}

#[track_caller]
fn assert_diverges(body: &str) {
    rejected("only some threads get to a barrier or a warp operation", || {
        assert_eq!(run_blocks(body), Err(CudaError::LaunchFailed));
    });
}

#[test]
fn a_barrier_that_some_threads_pass_by_is_rejected() {
    assert_diverges("if (t < 64) __syncthreads();");
}

#[test]
fn threads_at_different_barriers_are_rejected() {
    assert_diverges("if (t < 64) __syncthreads();\n else __syncthreads();");
}

#[test]
fn a_shuffle_that_some_lanes_pass_by_is_rejected() {
    assert_diverges("if (t != 5) result = __shfl_sync(~0u, t, 0);");
}

#[test]
fn a_warp_may_have_64_threads() {
    isolated_on(Cuda, &[("SOA_STAND_IN_WARP", "64")], || {
        assert!(gives("result = __shfl_sync(~0u, t, 63);", |t| t | 63));
    });
}
