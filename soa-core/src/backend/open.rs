//! From a device's name to its driver.

use std::sync::Arc;

use super::cpu;
use super::driver::Driver;
use super::info::{Backend, DeviceInfo, DeviceKind};
use crate::Error;

type List = fn() -> Result<Vec<DeviceInfo>, String>;
type Open = fn(usize) -> Result<Arc<dyn Driver>, String>;

fn entry_points(backend: Backend) -> Result<(List, Open), String> {
    match backend {
        Backend::Cpu => Ok((|| Ok(cpu::list()), |index| Ok(cpu::open(index)))),
        #[cfg(feature = "wgpu")]
        Backend::Wgpu => Ok((super::wgpu::list, super::wgpu::open)),
        #[cfg(feature = "cuda")]
        Backend::Cuda => Ok((super::cuda::list, super::cuda::open)),
        #[cfg(feature = "hip")]
        Backend::Hip => Ok((super::hip::list, super::hip::open)),
        #[allow(unreachable_patterns, reason = "a build may have them all")]
        _ => Err(format!("this program was built without the feature `{backend}`")),
    }
}

/// The devices of a backend, best first, or why it has none.
pub(crate) fn list(backend: Backend) -> Result<Vec<DeviceInfo>, String> {
    entry_points(backend).and_then(|(list, _)| list())
}

/// Opens the device at `index` in [`list`].
fn open_listed(backend: Backend, index: usize) -> Result<Arc<dyn Driver>, String> {
    entry_points(backend).and_then(|(_, open)| open(index))
}

pub(crate) fn open(name: &str) -> Result<Arc<dyn Driver>, Error> {
    let wanted = name.trim().to_ascii_lowercase();
    let driver = if wanted == "auto" { open_best() } else { open_named(&wanted) };
    driver.map_err(|reason| Error::NoDevice { name: name.to_owned(), reason })
}

fn open_best() -> Result<Arc<dyn Driver>, String> {
    let gpu = Backend::GPUS.iter().find_map(|&backend| {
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
        .ok_or("the names are auto, cpu, wgpu, cuda and hip, or with a number, as in cuda:1")?;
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
