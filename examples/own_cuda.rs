//! A hand-written CUDA kernel and a `#[kernel]` take turns on one table, on one stream.
//!
//! `cargo run --example own_cuda --features cuda`

use std::error::Error;
use std::ffi::{CString, c_char, c_int, c_void};
use std::path::PathBuf;
use std::ptr::{null, null_mut};

use cust::sys;
use soa_core::interop::Accessors;
use soa_core::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Hit {
    charges: [f32; 3],
    total: f32,
}

#[kernel]
fn amplify(hit: &mut Hit, gain: f32) {
    hit.total *= gain;
}

const KERNEL: &str = r#"
extern "C" __global__ void add_up(void* bytes, unsigned long long column_len, unsigned rows) {
    const Hits hits(bytes, column_len);
    const unsigned row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    for (int pad = 0; pad < 3; ++pad) {
        hits.ref_total(row) += hits.get_charges(row, pad);
    }
}"#;

fn main() -> Result<(), Box<dyn Error>> {
    let gpu = Device::open("cuda")?;
    // The kernel stays as it is if this layout changes.
    let host: Table<Hit, Soa> =
        (0..1000).map(|row| Hit { charges: [row as f32, 2.0, 3.0], total: 1.0 }).collect();
    let ptx = compile(Accessors::new::<Hit>("Hits", host.layout())?.cpp() + KERNEL)?;

    let mut hits = gpu.upload(&host)?;
    amplify::launch(&gpu, &mut hits, 4.0)?;
    let segments = hits.cuda_segments_mut()?;
    let (mut module, mut function) = (null_mut(), null_mut());
    // SAFETY: the context is the table's, and the PTX ends in a NUL.
    unsafe {
        check(sys::cuCtxSetCurrent(segments[0].context as _))?;
        check(sys::cuModuleLoadDataEx(
            &mut module,
            ptx.as_ptr().cast(),
            0,
            null_mut(),
            null_mut(),
        ))?;
        check(sys::cuModuleGetFunction(&mut function, module, c"add_up".as_ptr()))?;
    }
    for segment in segments {
        let (mut bytes, mut column_len) = (segment.address, segment.column_len as u64);
        let mut rows = segment.rows.len() as u32;
        let (blocks, stream) = (rows.div_ceil(256), segment.stream as _);
        let mut values =
            [(&raw mut bytes).cast(), (&raw mut column_len).cast(), (&raw mut rows).cast()];
        let values = values.as_mut_ptr();
        // SAFETY: the values match the kernel's parameters, and it keeps to the segment's rows.
        check(unsafe {
            sys::cuLaunchKernel(function, blocks, 1, 1, 256, 1, 1, 0, stream, values, null_mut())
        })?;
    }
    amplify::launch(&gpu, &mut hits, 0.5)?;

    let last = hits.download()?.read(999);
    // SAFETY: the download has waited for the module's launches.
    check(unsafe { sys::cuModuleUnload(module) })?;
    println!("{last:?} on {}", gpu.info());
    assert_eq!(last.total, (4.0 + 999.0 + 2.0 + 3.0) * 0.5);
    Ok(())
}

fn check(result: sys::CUresult) -> Result<(), String> {
    (result == sys::CUresult::CUDA_SUCCESS).then_some(()).ok_or_else(|| format!("{result:?}"))
}

/// PTX from NVRTC. A project that builds with nvcc writes the header to a file instead.
fn compile(source: String) -> Result<Vec<u8>, Box<dyn Error>> {
    type Program = *mut c_void;
    type Create =
        unsafe extern "C" fn(*mut Program, Text, Text, c_int, *const Text, *const Text) -> c_int;
    type Text = *const c_char;
    type Get<T> = unsafe extern "C" fn(Program, *mut T) -> c_int;
    type Compile = unsafe extern "C" fn(Program, c_int, *const Text) -> c_int;
    type Destroy = unsafe extern "C" fn(*mut Program) -> c_int;

    let named = std::env::var_os("SOA_NVRTC").map(PathBuf::from).filter(|path| path.is_file());
    let path = named.unwrap_or_else(|| libloading::library_filename("nvrtc").into());
    let check = |status| (status == 0).then_some(()).ok_or(format!("NVRTC error {status}"));
    let (source, mut program, mut size) = (CString::new(source)?, null_mut(), 0);
    // SAFETY: the signatures are those of `nvrtc.h`, and the buffer has the size that it asks for.
    unsafe {
        let nvrtc = libloading::Library::new(&path)
            .map_err(|_| format!("{path:?} does not load; set SOA_NVRTC to NVRTC's file"))?;
        let create = nvrtc.get::<Create>("nvrtcCreateProgram")?;
        check(create(&mut program, source.as_ptr(), null(), 0, null(), null()))?;
        check(nvrtc.get::<Compile>("nvrtcCompileProgram")?(program, 0, null()))?;
        check(nvrtc.get::<Get<usize>>("nvrtcGetPTXSize")?(program, &mut size))?;
        let mut ptx = vec![0; size];
        check(nvrtc.get::<Get<u8>>("nvrtcGetPTX")?(program, ptx.as_mut_ptr()))?;
        check(nvrtc.get::<Destroy>("nvrtcDestroyProgram")?(&mut program))?;
        Ok(ptx)
    }
}

#[test]
fn runs() {
    if soa_testing::device(soa_core::Backend::Cuda).is_some() {
        main().unwrap();
    }
}
