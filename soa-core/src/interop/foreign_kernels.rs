//! Hand-written CUDA or HIP on a device's stream and under its clock, so that benchmarks treat peers alike.

use std::ffi::c_void;

use crate::backend::Started;
use crate::backend::gpu::GpuDriver;
use crate::backend::runtime::{Direction, LoadedKernel, Owned, Runtime, Status, Stream, Work};
use crate::{Backend, Device, Error, Math};

/// A kernel that is compiled from CUDA C or HIP, with the options of generated ones.
pub struct ForeignKernel(Owned<LoadedKernel>);

impl ForeignKernel {
    /// The `extern "C"` kernel `entry` of `source`, in the arithmetic of `device`.
    pub fn new(device: &Device, source: &str, entry: &str) -> Result<Self, Error> {
        let fuses = device.math() == Math::Fast;
        runtime(device)?.load_source(source, entry, fuses).map(Self)
    }

    /// Starts `grid` blocks of `block` threads. Each of `values` holds the bytes of a parameter.
    ///
    /// # Safety
    ///
    /// The kernel was made for this device, and is sound with these values until the next wait.
    pub unsafe fn launch(
        &self,
        device: &Device,
        [grid, block]: [u32; 2],
        values: &[Vec<u64>],
    ) -> Result<(), Error> {
        let work = self.0.on([grid, block], values.iter().map(Vec::as_slice));
        // SAFETY: the caller's promise.
        queue(device, |stream| unsafe { stream.start(&work) })
    }
}

/// Starts the driver's own copy of `bytes` within a CUDA device.
///
/// # Safety
///
/// Both addresses have that many bytes until the next wait, apart from each other.
#[cfg(feature = "cuda")]
pub unsafe fn copy_on_cuda(device: &Device, to: u64, from: u64, bytes: usize) -> Result<(), Error> {
    // SAFETY: the caller's promise.
    unsafe { copy(of(Backend::Cuda, device)?, to, from, bytes) }
}

/// Starts the runtime's own copy of `bytes` within a HIP device.
///
/// # Safety
///
/// Both addresses have that many bytes until the next wait, apart from each other.
#[cfg(feature = "hip")]
pub unsafe fn copy_on_hip(device: &Device, to: u64, from: u64, bytes: usize) -> Result<(), Error> {
    // SAFETY: the caller's promise.
    unsafe { copy(of(Backend::Hip, device)?, to, from, bytes) }
}

/// Gives `work` the `CUstream` of a CUDA device, with its context current. What `work` puts on that
/// stream is timed as one launch, and it must not wait for the stream.
#[cfg(feature = "cuda")]
pub fn on_cuda_stream(device: &Device, work: impl FnOnce(*mut c_void)) -> Result<(), Error> {
    on_stream(of(Backend::Cuda, device)?, work)
}

/// Gives `work` the `hipStream_t` of a HIP device, which is then the current one. What `work` puts on
/// that stream is timed as one launch, and it must not wait for the stream.
#[cfg(feature = "hip")]
pub fn on_hip_stream(device: &Device, work: impl FnOnce(*mut c_void)) -> Result<(), Error> {
    on_stream(of(Backend::Hip, device)?, work)
}

unsafe fn copy(device: &Device, to: u64, from: u64, bytes: usize) -> Result<(), Error> {
    let work = Work::Copy { to, from, bytes, direction: Direction::Within };
    // SAFETY: the caller's promise.
    queue(device, |stream| unsafe { stream.start(&work) })
}

fn on_stream(device: &Device, work: impl FnOnce(*mut c_void)) -> Result<(), Error> {
    queue(device, |stream| {
        work(stream.handle);
        Ok(())
    })
}

fn queue(device: &Device, work: impl FnOnce(&Stream) -> Status) -> Result<(), Error> {
    let name = match device.info().backend {
        Backend::Hip => "hand-written HIP",
        _ => "hand-written CUDA",
    };
    let start = |is_timed| runtime(device)?.queue(&format!("starting {name}"), is_timed, work);
    device
        .with_timing(name, |is_timed| {
            Ok(Started { timing: start(is_timed)?, ..Started::default() })
        })
        .map(drop)
}

/// `device`, unless it is of another backend.
fn of(backend: Backend, device: &Device) -> Result<&Device, Error> {
    if device.info().backend == backend {
        return Ok(device);
    }
    let language = backend.to_string().to_uppercase();
    let reason = format!("{} does not run {language}; use the device `{backend}`", device.info());
    Err(Error::Unsupported { reason })
}

fn runtime(device: &Device) -> Result<&Runtime, Error> {
    let reason =
        || format!("{} does not run CUDA or HIP; use the device `cuda` or `hip`", device.info());
    let driver = GpuDriver::<Runtime>::of(&*device.driver);
    let queue = &driver.ok_or_else(|| Error::Unsupported { reason: reason() })?.gpu;
    queue.flush().map(|()| &queue.backend)
}
