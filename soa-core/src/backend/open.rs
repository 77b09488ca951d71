//! From a device's name to its driver.

use std::sync::Arc;

use super::cpu;
use super::driver::Driver;
use super::info::{Backend, DeviceInfo, DeviceKind};
use crate::Error;

/// The devices of a backend, best first, or why it has none.
pub(crate) fn list(backend: Backend) -> Result<Vec<DeviceInfo>, String> {
    match backend {
        Backend::Cpu => Ok(cpu::list()),

        #[cfg(feature = "wgpu")]
        Backend::Wgpu => super::wgpu::list(),
        #[cfg(not(feature = "wgpu"))]
        Backend::Wgpu => Err(not_built(backend)),

        #[cfg(feature = "cuda")]
        Backend::Cuda => super::cuda::list(),
        #[cfg(not(feature = "cuda"))]
        Backend::Cuda => Err(not_built(backend)),
    }
}

/// Opens the device at `index` in [`list`].
fn open_listed(backend: Backend, index: usize) -> Result<Arc<dyn Driver>, String> {
    match backend {
        Backend::Cpu => Ok(cpu::open(index)),

        #[cfg(feature = "wgpu")]
        Backend::Wgpu => super::wgpu::open(index),
        #[cfg(not(feature = "wgpu"))]
        Backend::Wgpu => Err(not_built(backend)),

        #[cfg(feature = "cuda")]
        Backend::Cuda => super::cuda::open(index),
        #[cfg(not(feature = "cuda"))]
        Backend::Cuda => Err(not_built(backend)),
    }
}

#[cfg_attr(all(feature = "wgpu", feature = "cuda"), expect(dead_code))]
fn not_built(backend: Backend) -> String {
    format!("this program was built without the feature `{backend}`")
}

pub(crate) fn open(name: &str) -> Result<Arc<dyn Driver>, Error> {
    let wanted = name.trim().to_ascii_lowercase();
    let driver = if wanted == "auto" { open_best() } else { open_named(&wanted) };
    driver.map_err(|reason| Error::NoDevice { name: name.to_owned(), reason })
}

fn open_best() -> Result<Arc<dyn Driver>, String> {
    let gpu = [Backend::Cuda, Backend::Wgpu].into_iter().find_map(|backend| {
        let index = list(backend).ok()?.iter().position(|info| info.kind == DeviceKind::Gpu)?;
        open_listed(backend, index).ok()
    });
    gpu.map_or_else(|| open_listed(Backend::Cpu, 0), Ok)
}

fn open_named(name: &str) -> Result<Arc<dyn Driver>, String> {
    let family = name.split(':').next().unwrap_or(name);
    let backend = *Backend::ALL
        .iter()
        .find(|backend| backend.to_string() == family)
        .ok_or("the names are auto, cpu, wgpu and cuda, or with a number, as in cuda:1")?;
    if name == family {
        return open_listed(backend, 0);
    }
    if let Some(index) = name.strip_prefix("cpu:").and_then(cpu::index_of) {
        return open_listed(backend, index);
    }
    let devices = list(backend)?;
    let index = devices.iter().position(|info| info.id == name).ok_or_else(|| {
        let known: Vec<String> = devices.iter().map(DeviceInfo::to_string).collect();
        format!("this machine has {}", known.join(", "))
    })?;
    open_listed(backend, index)
}
