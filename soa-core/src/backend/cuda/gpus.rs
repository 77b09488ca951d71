//! Finding and opening CUDA GPUs.

use std::ffi::CStr;
use std::sync::Arc;

use cust::sys::CUdevice_attribute as Attribute;

use super::api::CUDA;
use super::calls::{self, describe};
use super::late_driver;
use crate::backend::Driver;
use crate::backend::rtc::Compiler;
use crate::backend::runtime::{self, Code, Found, Status, answer, kind_of};
use crate::{Backend, DeviceInfo};

/// The GPUs that there is a compiler for, in the driver's order, which is fastest first unless
/// `CUDA_DEVICE_ORDER` is set.
pub(crate) fn list() -> Result<Vec<DeviceInfo>, String> {
    Ok(usable()?.into_iter().map(|found| found.info).collect())
}

/// Opens the GPU at `index` in [`list`].
pub(crate) fn open(index: usize) -> Result<Arc<dyn Driver>, String> {
    usable()?.into_iter().nth(index).ok_or(NO_GPU)?.open(&CUDA)
}

fn usable() -> Result<Vec<Found>, String> {
    start_driver()?;
    // SAFETY: the pointer is valid.
    let count = unsafe { answer(|count| calls::cuDeviceGetCount(count)) };
    runtime::usable((0..count.map_err(unanswered)?).map(found_at), NO_GPU)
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
        _ => format!("the NVIDIA driver does not start: {}; check `nvidia-smi`", describe(code)),
    };
    Err(reason)
}

fn unanswered(code: Code) -> String {
    let code = describe(code);
    format!("asking the NVIDIA driver for its GPUs failed with {code}; check `nvidia-smi`")
}

fn found_at(index: i32) -> Result<Found, String> {
    let ask = || -> Status<_> {
        // SAFETY: the pointers are valid, and the last byte of the name stays a NUL.
        unsafe {
            let device = answer(|device| calls::cuDeviceGet(device, index))?;
            let attribute = |which| answer(|to| calls::cuDeviceGetAttribute(to, which, device));
            let architecture = 10
                * attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
                + attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
            let cache = attribute(Attribute::CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)?;
            let warp = attribute(Attribute::CU_DEVICE_ATTRIBUTE_WARP_SIZE)?;
            let memory = answer(|bytes| calls::cuDeviceTotalMem_v2(bytes, device))?;
            let mut name = [0; 256];
            calls::cuDeviceGetName(name.as_mut_ptr(), 255, device)?;
            let name = CStr::from_ptr(name.as_ptr()).to_string_lossy().into_owned();
            let version = answer(|version| calls::cuDriverGetVersion(version))?;
            Ok((device, name, memory, [architecture, cache, warp, version]))
        }
    };
    let (device, name, memory, [architecture, cache, warp, version]) = ask().map_err(unanswered)?;
    let (major, minor) = (version / 1000, version % 1000 / 10);
    let compiler = Compiler::for_cuda(major, architecture)?;
    let info = DeviceInfo {
        id: format!("cuda:{index}"),
        backend: Backend::Cuda,
        kind: kind_of(&name),
        name,
        detail: format!("sm_{architecture}, CUDA {major}.{minor}, {compiler}"),
        cache_bytes: u64::try_from(cache).ok().filter(|&bytes| bytes > 0),
        warp: Some(warp as u32),
    };
    Ok(Found { device, memory, compiler, info })
}
