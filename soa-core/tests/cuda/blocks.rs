//! Block programs: what the stand-in shows of their mistakes, and the library's own on other warps
//! and in other orders.

use std::ffi::c_void;

use cust::error::{CudaError, CudaResult};
use cust::memory::DeviceBuffer;
use cust::module::Module;
use cust::stream::{Stream, StreamFlags};
use soa_core::prelude::*;
use soa_core::raw::cuda::CudaCompiler;

use crate::fixtures::upload;
use crate::isolation::{isolated, rejected};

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
    isolated(&[], || {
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
    isolated(&[], || assert!(gives("__syncthreads(); result = cells[t];", |_| 0xA5A5_A5A5)));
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

/// Runs prefix sums, runs and reductions on one tile and on many, and checks the results.
pub fn run_algorithms(device: &Device) {
    for len in [5u32, 9001] {
        let keys = Vec::from_iter((0..len).map(|row| (row / 700, row as f32)));
        let rows = upload(device, &keys);
        let sums = rows.inclusive_sum::<u32>("0").unwrap().download().unwrap();
        assert_eq!(sums.read(keys.len() - 1), keys.iter().map(|key| key.0).sum::<u32>());
        let sums = rows.exclusive_sum::<f64>("1").unwrap().download().unwrap().to_vec();
        assert!(sums.into_iter().eq((0..len).map(|row| f64::from((row * row - row) / 2))));

        let runs = rows.into_runs_by_fields(&["0"]).unwrap();
        let lists = || keys.chunks(700);
        let counts = runs.count_each().unwrap().download().unwrap().to_vec();
        assert!(counts.into_iter().eq(lists().map(|list| list.len() as u32)));
        let last = runs.max_each::<f32>("1").unwrap().download().unwrap().to_vec();
        assert!(last.into_iter().eq(lists().map(|list| list[list.len() - 1].1)));
        let sums = runs.sum_each::<u64>("0").unwrap().download().unwrap().to_vec();
        assert!(sums.into_iter().eq(lists().map(|list| list.len() as u64 * u64::from(list[0].0))));
    }
}

#[test]
fn algorithms_run_on_warps_of_64_threads() {
    isolated(&[("SOA_STAND_IN_WARP", "64"), ("SOA_STAND_IN_SEED", "7")], || {
        assert!(gives("result = __shfl_sync(~0u, t, 63);", |t| t | 63));
        run_algorithms(&Device::open("cuda").unwrap());
    });
}

/// More tiles are unfinished at once than a warp looks back at.
#[test]
fn a_scan_looks_back_over_many_running_blocks() {
    isolated(&[("SOA_STAND_IN_BLOCKS", "48"), ("SOA_STAND_IN_SEED", "3")], || {
        let ones = upload(&Device::open("cuda").unwrap(), &vec![1u32; 50 << 12]);
        let sums = ones.exclusive_sum::<u32>("value").unwrap().download().unwrap();
        assert!(sums.to_vec().into_iter().eq(0..50 << 12));
    });
}

#[test]
fn a_sort_looks_back_over_many_running_blocks_with_warps_of_64_threads() {
    isolated(&[("SOA_STAND_IN_BLOCKS", "12"), ("SOA_STAND_IN_WARP", "64")], || {
        let keys = Vec::from_iter((0..50_000_u32).map(|row| (row.wrapping_mul(row) >> 9) as u16));
        let mut expected = Vec::from_iter(0..keys.len() as u32);
        expected.sort_by_key(|&row| keys[row as usize]);
        let found = upload(&Device::open("cuda").unwrap(), &keys).argsort_by_fields(&["value"]);
        assert!(found.unwrap().download().unwrap().to_vec() == expected);
    });
}
