//! Hand-written CUDA on a device's stream and under its clock, so that benchmarks treat peers alike.

use std::ffi::c_void;

use crate::backend::Started;
use crate::backend::cuda::{Cuda, CudaResult, LoadedKernel, Owned, Stream, calls};
use crate::backend::gpu::GpuDriver;
use crate::{Device, Error, Math};

/// A kernel that is compiled from CUDA C, with the options of generated ones.
pub struct ForeignKernel(Owned<LoadedKernel>);

impl ForeignKernel {
    /// The `extern "C"` kernel `entry` of `source`, in the arithmetic of `device`.
    pub fn new(device: &Device, source: &str, entry: &str) -> Result<Self, Error> {
        let fuses = device.math() == Math::Fast;
        cuda(device)?.load_source(source, entry, fuses).map(Self)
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
        let values = values.iter().map(Vec::as_slice);
        // SAFETY: the caller's promise.
        queue(device, |stream| unsafe { stream.launch(&self.0, [grid, block], values) })
    }
}

/// Starts the driver's own copy of `bytes` within a CUDA device.
///
/// # Safety
///
/// Both addresses have that many bytes until the next wait, apart from each other.
pub unsafe fn copy_on_cuda(device: &Device, to: u64, from: u64, bytes: usize) -> Result<(), Error> {
    // SAFETY: the caller's promise.
    queue(device, |stream| unsafe { calls::cuMemcpyDtoDAsync_v2(to, from, bytes, stream.0) })
}

/// Gives `work` the `CUstream` of a CUDA device, with its context current. What `work` puts on that
/// stream is timed as one launch, and it must not wait for the stream.
pub fn on_cuda_stream(device: &Device, work: impl FnOnce(*mut c_void)) -> Result<(), Error> {
    queue(device, |stream| {
        work(stream.0.cast());
        Ok(())
    })
}

fn queue(device: &Device, work: impl FnOnce(&Stream) -> CudaResult<()>) -> Result<(), Error> {
    let start = |is_timed| cuda(device)?.queue("starting hand-written CUDA", is_timed, work);
    device
        .with_timing("hand-written CUDA", |is_timed| {
            Ok(Started { timing: start(is_timed)?, ..Started::default() })
        })
        .map(drop)
}

fn cuda(device: &Device) -> Result<&Cuda, Error> {
    let reason = || format!("{} does not run CUDA; use the device `cuda`", device.info());
    let driver = GpuDriver::<Cuda>::of(&*device.driver);
    let queue = &driver.ok_or_else(|| Error::Unsupported { reason: reason() })?.gpu;
    queue.flush().map(|()| &queue.backend)
}
