//! Finding and opening CUDA GPUs.

use std::ffi::CStr;
use std::sync::Arc;

use cust::sys::{CUdevice, CUdevice_attribute as Attribute};

use super::calls::{self, Code, CudaResult, answer};
use super::context::Gpu;
use super::driver::Cuda;
use super::late_driver;
use super::modules::Modules;
use crate::backend::Driver;
use crate::backend::gpu::GpuDriver;
use crate::backend::rtc::Compiler;
use crate::{Backend, DeviceInfo, DeviceKind};

/// The GPUs that there is a compiler for, in the driver's order, which is fastest first unless
/// `CUDA_DEVICE_ORDER` is set.
pub(crate) fn list() -> Result<Vec<DeviceInfo>, String> {
    Ok(usable()?.into_iter().map(|found| found.info).collect())
}

/// Opens the GPU at `index` in [`list`].
pub(crate) fn open(index: usize) -> Result<Arc<dyn Driver>, String> {
    let Found { device, compiler, info } = usable()?.into_iter().nth(index).ok_or(NO_GPU)?;
    // SAFETY: the pointer is valid.
    let memory = unsafe { answer(|bytes| calls::cuDeviceTotalMem_v2(bytes, device)) };
    let memory = memory.map_err(unanswered)?;
    let gpu = Gpu::open(device, info).map_err(|code| {
        format!(
            "opening it failed with {code}; `nvidia-smi` shows whether another process has \
             filled it or holds it exclusively"
        )
    })?;
    Ok(Arc::new(GpuDriver::new(Cuda::new(gpu, Modules::new(compiler).into()), memory as u64)))
}

fn usable() -> Result<Vec<Found>, String> {
    start_driver()?;
    let (mut usable, mut reason) = (Vec::new(), NO_GPU.to_owned());
    // SAFETY: the pointer is valid.
    let count = unsafe { answer(|count| calls::cuDeviceGetCount(count)) };
    for index in 0..count.map_err(unanswered)? {
        match Found::at(index) {
            Ok(found) => usable.push(found),
            Err(why) => reason = why,
        }
    }
    if usable.is_empty() { Err(reason) } else { Ok(usable) }
}

const NO_GPU: &str = "the NVIDIA driver finds no GPU; check `nvidia-smi` and CUDA_VISIBLE_DEVICES";

fn start_driver() -> Result<(), String> {
    // SAFETY: it may be called at any time, from any thread.
    let Err(code) = (unsafe { calls::cuInit(0) }) else { return Ok(()) };
    let reason = match code.0 {
        34 => "the libcuda that was loaded is the toolkit's stub; install the NVIDIA driver, and \
               take `stubs` out of LD_LIBRARY_PATH"
            .into(),
        100 => late_driver::absence().unwrap_or_else(|| NO_GPU.into()),
        803 | 804 => "libcuda does not match the NVIDIA kernel module; reboot after a driver \
                      update, or take the other libcuda out of LD_LIBRARY_PATH"
            .into(),
        _ => format!("the NVIDIA driver does not start: {code}; check `nvidia-smi`"),
    };
    Err(reason)
}

fn unanswered(code: Code) -> String {
    format!("asking the NVIDIA driver for its GPUs failed with {code}; check `nvidia-smi`")
}

/// A GPU, and a compiler for it, without which it is of no use.
struct Found {
    device: CUdevice,
    compiler: Compiler,
    info: DeviceInfo,
}

impl Found {
    fn at(index: i32) -> Result<Self, String> {
        let ask = || -> CudaResult<_> {
            // SAFETY: the pointers are valid, and the last byte of the name stays a NUL.
            unsafe {
                let device = answer(|device| calls::cuDeviceGet(device, index))?;
                let attribute = |which| answer(|to| calls::cuDeviceGetAttribute(to, which, device));
                let architecture = 10
                    * attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
                    + attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
                let cache = attribute(Attribute::CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)?;
                let mut name = [0; 256];
                calls::cuDeviceGetName(name.as_mut_ptr(), 255, device)?;
                let name = CStr::from_ptr(name.as_ptr()).to_string_lossy().into_owned();
                let version = answer(|version| calls::cuDriverGetVersion(version))?;
                Ok((device, name, architecture, cache, (version / 1000, version % 1000 / 10)))
            }
        };
        let (device, name, architecture, cache, (major, minor)) = ask().map_err(unanswered)?;
        let compiler = Compiler::for_cuda(major, architecture)?;
        let info = DeviceInfo {
            id: format!("cuda:{index}"),
            backend: Backend::Cuda,
            kind: if name.contains("stand-in") { DeviceKind::StandIn } else { DeviceKind::Gpu },
            name,
            detail: format!("sm_{architecture}, CUDA {major}.{minor}, {compiler}"),
            cache_bytes: u64::try_from(cache).ok().filter(|&bytes| bytes > 0),
        };
        Ok(Self { device, compiler, info })
    }
}
