//! The records, kernels and devices that these tests share.

use std::fmt::Display;

use soa_core::prelude::*;
use soa_core::raw::cuda::CudaCompiler;
use soa_core::raw::hip::HipCompiler;

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[repr(C)]
pub struct Hit {
    pub x: f32,
    pub y: f32,
    pub module: u32,
    pub charge: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Module {
    pub dx: f32,
    pub gain: i32,
}

/// Cannot fault.
#[kernel]
pub fn shift(hit: &mut Hit, step: f32) {
    hit.x += step;
}

/// Faults on a missing module, and on a gain of zero.
#[kernel]
pub fn calibrate(hit: &mut Hit, modules: Rows<Module>) {
    let module = modules.get(hit.module);
    hit.x += module.dx;
    hit.charge /= module.gain;
}

/// Adds up `x`, and lists the hits where it is over 10.
#[kernel]
pub fn select(hit: &Hit, far: &mut Append<Hit>, sum: &mut Sum<f32>) {
    sum.add(hit.x);
    if hit.x > 10.0 {
        far.push(*hit);
    }
}

/// Hit `i` is at `x = i`, in module 0.
pub fn hits(rows: usize) -> Vec<Hit> {
    (0..rows).map(|row| Hit { x: row as f32, y: 1.0, module: 0, charge: 12 }).collect()
}

pub fn upload<T: Record>(device: &Device, rows: &[T]) -> DeviceTable<T, Soa> {
    device.upload(&rows.iter().copied().collect()).unwrap()
}

pub fn xs<L: soa_core::Layout>(table: &DeviceTable<Hit, L>) -> Vec<f32> {
    table.download().unwrap().to_vec().iter().map(|hit| hit.x).collect()
}

/// The first device of CUDA and that of HIP, opened anew, but for those that are skipped.
pub fn gpus() -> Vec<Device> {
    soa_testing::cuda_and_hip().into_iter().filter_map(first_of).collect()
}

/// As [`gpus`], but only one of the stand-ins where a run has both.
pub fn one_gpu() -> Vec<Device> {
    soa_testing::cuda_or_hip().into_iter().filter_map(first_of).collect()
}

fn first_of(backend: soa_core::Backend) -> Option<Device> {
    let skip = |error: &_| soa_testing::skip(&format!("{error}; or run through .ci/with-cuda"));
    Device::open(&backend.to_string()).inspect_err(skip).ok()
}

/// NVIDIA's compiler, or a skip.
pub fn real_nvrtc() -> Option<CudaCompiler> {
    soa_testing::real_nvrtc().map(|path| CudaCompiler::load(&path).unwrap())
}

/// AMD's compiler, or a skip.
pub fn real_hiprtc() -> Option<HipCompiler> {
    soa_testing::real_rocm().map(|path| HipCompiler::load(&path).unwrap())
}

#[track_caller]
pub fn assert_mentions(message: impl Display, words: &[&str]) {
    let message = message.to_string();
    for word in words {
        assert!(message.contains(word), "`{word}` is not in: {message}");
    }
}
