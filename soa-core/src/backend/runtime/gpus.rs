//! From the GPUs that a driver reports to open devices.

use std::ffi::c_int;
use std::sync::Arc;

use super::api::Api;
use super::context::Gpu;
use super::driver::Runtime;
use super::modules::Modules;
use crate::backend::Driver;
use crate::backend::gpu::GpuDriver;
use crate::backend::rtc::Compiler;
use crate::{DeviceInfo, DeviceKind};

/// A GPU, and a compiler for it, without which it is of no use.
pub(crate) struct Found {
    pub device: c_int,
    /// In bytes.
    pub memory: usize,
    pub compiler: Compiler,
    pub info: DeviceInfo,
}

impl Found {
    pub(crate) fn open(self, api: &'static Api) -> Result<Arc<dyn Driver>, String> {
        let gpu = Gpu::open(api, self.device, self.info).map_err(|code| {
            format!(
                "opening it failed with {}; `{}` shows whether another process has filled it or \
                 holds it exclusively",
                (api.describe)(code),
                api.monitor
            )
        })?;
        let runtime = Runtime::new(gpu, Modules::new(self.compiler).into());
        Ok(Arc::new(GpuDriver::new(runtime, self.memory as u64)))
    }
}

/// Those of `all` that can be used. If there is none, it gives the last one's reason, or else `no_gpu`.
pub(crate) fn usable(
    all: impl Iterator<Item = Result<Found, String>>,
    no_gpu: &str,
) -> Result<Vec<Found>, String> {
    let (mut usable, mut reason) = (Vec::new(), no_gpu.to_owned());
    for found in all {
        match found {
            Ok(found) => usable.push(found),
            Err(why) => reason = why,
        }
    }
    if usable.is_empty() { Err(reason) } else { Ok(usable) }
}

/// The kind of a GPU that has this `name`.
pub(crate) fn kind_of(name: &str) -> DeviceKind {
    if name.contains("stand-in") { DeviceKind::StandIn } else { DeviceKind::Gpu }
}
