//! Finding and opening CUDA GPUs.

use std::sync::Arc;

use cust::CudaApiVersion;
use cust::device::{Device, DeviceAttribute};
use cust::error::CudaResult;

use super::context::Gpu;
use super::driver::Cuda;
use super::late_driver;
use super::modules::Modules;
use crate::device::backend::Driver;
use crate::device::gpu::GpuDriver;
use crate::device::nvrtc::{Nvrtc, find_nvrtc};
use crate::{Backend, DeviceInfo, DeviceKind};

/// The GPUs in the driver's order, which is fastest first unless `CUDA_DEVICE_ORDER` is set.
pub(in crate::device) fn list() -> Result<Vec<DeviceInfo>, String> {
    start_driver()?;
    let count = Device::num_devices().map_err(unanswered)?;
    if count == 0 {
        return Err(NO_GPU.into());
    }
    let nvrtc = compiler()?;
    let all = (0..count).map(|index| Ok(Found::at(index, &nvrtc)?.info));
    all.collect::<CudaResult<_>>().map_err(unanswered)
}

pub(in crate::device) fn open(index: usize) -> Result<Arc<dyn Driver>, String> {
    start_driver()?;
    let nvrtc = compiler()?;
    let Found { device, architecture, info } =
        Found::at(index as u32, &nvrtc).map_err(unanswered)?;
    let target = nvrtc.target(architecture)?;
    let memory = device.total_memory().map_err(unanswered)?;
    let gpu = Gpu::open(device, info).map_err(|error| {
        format!(
            "opening it failed with {error:?}; `nvidia-smi` shows whether another process has \
             filled it or holds it exclusively"
        )
    })?;
    Ok(Arc::new(GpuDriver::new(Cuda::new(gpu, Modules::new(nvrtc, target)), memory as u64)))
}

const NO_GPU: &str = "the NVIDIA driver finds no GPU; check `nvidia-smi` and CUDA_VISIBLE_DEVICES";

fn start_driver() -> Result<(), String> {
    // `cust::init` turns most of these codes into `UnknownError`.
    // SAFETY: it may be called at any time, from any thread.
    let reason = match unsafe { cust::sys::cuInit(0) } as u32 {
        0 => return Ok(()),
        34 => "the libcuda that was loaded is the toolkit's stub; install the NVIDIA driver, and \
               take `stubs` out of LD_LIBRARY_PATH"
            .into(),
        100 => late_driver::absence().unwrap_or_else(|| NO_GPU.into()),
        803 | 804 => "libcuda does not match the NVIDIA kernel module; reboot after a driver \
                      update, or take the other libcuda out of LD_LIBRARY_PATH"
            .into(),
        code => format!("the NVIDIA driver does not start (CUDA error {code}); check `nvidia-smi`"),
    };
    Err(reason)
}

/// No GPU is of use without one.
fn compiler() -> Result<Nvrtc, String> {
    find_nvrtc(CudaApiVersion::get().map_err(unanswered)?.major())
}

fn unanswered(error: cust::error::CudaError) -> String {
    format!("asking the NVIDIA driver for its GPUs failed with {error:?}; check `nvidia-smi`")
}

struct Found {
    device: Device,
    /// The compute capability, such as 90.
    architecture: i32,
    info: DeviceInfo,
}

impl Found {
    fn at(index: u32, nvrtc: &Nvrtc) -> CudaResult<Self> {
        let (device, driver) = (Device::get_device(index)?, CudaApiVersion::get()?);
        let architecture = 10 * device.get_attribute(DeviceAttribute::ComputeCapabilityMajor)?
            + device.get_attribute(DeviceAttribute::ComputeCapabilityMinor)?;
        let name = device.name()?;
        let info = DeviceInfo {
            id: format!("cuda:{index}"),
            backend: Backend::Cuda,
            kind: if name.contains("stand-in") { DeviceKind::StandIn } else { DeviceKind::Gpu },
            name,
            detail: format!(
                "sm_{architecture}, CUDA {}.{}, {nvrtc}",
                driver.major(),
                driver.minor()
            ),
        };
        Ok(Self { device, architecture, info })
    }
}
