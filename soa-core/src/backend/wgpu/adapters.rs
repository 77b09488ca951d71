//! The adapters of this machine.

use std::fmt::Display;
use std::sync::LazyLock;

use wgpu::{DeviceType, InstanceDescriptor};

use crate::{Backend, DeviceInfo, DeviceKind};

/// Found once, so that `wgpu:1` names one adapter for as long as the program runs.
static ADAPTERS: LazyLock<Result<Vec<wgpu::Adapter>, String>> = LazyLock::new(find);

/// The adapters, hardware first, or why there are none.
pub(crate) fn list() -> Result<Vec<DeviceInfo>, String> {
    let adapters = ADAPTERS.as_ref()?.iter().enumerate();
    Ok(adapters.map(|(index, adapter)| describe(index, adapter.get_info())).collect())
}

/// The adapter at `index` in [`list`].
pub(super) fn get(index: usize) -> Result<(&'static wgpu::Adapter, DeviceInfo), String> {
    let adapter = ADAPTERS.as_ref()?.get(index).ok_or("there is no adapter of that number")?;
    Ok((adapter, describe(index, adapter.get_info())))
}

/// `index` is what follows `wgpu:` in the id.
pub(super) fn describe(index: impl Display, info: wgpu::AdapterInfo) -> DeviceInfo {
    let is_software = info.device_type == DeviceType::Cpu;
    let driver = format!("{} {}", info.driver, info.driver_info);
    DeviceInfo {
        id: format!("wgpu:{index}"),
        name: info.name,
        backend: Backend::Wgpu,
        kind: if is_software { DeviceKind::Software } else { DeviceKind::Gpu },
        detail: match driver.trim() {
            "" => format!("{:?}", info.backend),
            driver => format!("{:?}, {driver}", info.backend),
        },
        cache_bytes: None,
        warp: Some(info.subgroup_min_size).filter(|&least| least == info.subgroup_max_size),
    }
}

fn find() -> Result<Vec<wgpu::Adapter>, String> {
    let mut descriptor = InstanceDescriptor::new_without_display_handle();
    // Debug builds would otherwise load validation layers, which are slow and talkative.
    descriptor.flags = wgpu::InstanceFlags::empty();
    // `memory_budget_thresholds` stays unset. It would also refuse wgpu's own staging buffers, and
    // that loses the device.
    let descriptor = descriptor.with_env();

    let backends = descriptor.backends & wgpu::Instance::enabled_backend_features();
    if backends.is_empty() {
        return Err("wgpu has no graphics API here; if WGPU_BACKEND is set, unset it".into());
    }
    let instance = instance(descriptor).map_err(|cause| no_driver(&cause))?;
    let mut adapters = pollster::block_on(instance.enumerate_adapters(backends));
    adapters.sort_by_key(|adapter| preference(adapter.get_info().device_type));
    if adapters.is_empty() { Err(no_driver("no driver offers an adapter")) } else { Ok(adapters) }
}

fn preference(device_type: DeviceType) -> u8 {
    match device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu => 2,
        DeviceType::Other => 3,
        DeviceType::Cpu => 4,
    }
}

fn no_driver(cause: &str) -> String {
    let advice = if cfg!(target_os = "linux") {
        "install your GPU's Vulkan driver, or Mesa's software one (on Debian and Ubuntu: apt \
         install mesa-vulkan-drivers)"
    } else {
        "install or update your GPU's driver"
    };
    format!("{cause}; {advice}")
}

/// A Vulkan instance that knows of no window system. Given one, Mesa connects to the display
/// server, and complains on stderr where there is none.
#[cfg(target_os = "linux")]
fn instance(descriptor: InstanceDescriptor) -> Result<wgpu::Instance, String> {
    use wgpu::hal::{self, vulkan};

    let descriptor = hal::InstanceDescriptor {
        name: "soa-core",
        flags: descriptor.flags,
        memory_budget_thresholds: descriptor.memory_budget_thresholds,
        backend_options: descriptor.backend_options,
        telemetry: None,
        display: None,
    };
    let windows = [c"VK_KHR_wayland_surface", c"VK_KHR_xcb_surface", c"VK_KHR_xlib_surface"];
    let headless: Box<vulkan::CreateInstanceCallback<'_>> =
        Box::new(|arguments| arguments.extensions.retain(|name| !windows.contains(name)));
    // SAFETY: the callback must take away nothing that wgpu relies on. wgpu itself drops these
    // extensions where the loader lacks them, and looks at the final list before it uses one.
    let instance = unsafe { vulkan::Instance::init_with_callback(&descriptor, Some(headless)) }
        .map_err(|error| format!("Vulkan does not start ({error})"))?;
    // SAFETY: a valid instance, which wgpu now owns.
    Ok(unsafe { wgpu::Instance::from_hal::<hal::api::Vulkan>(instance) })
}

#[cfg(not(target_os = "linux"))]
fn instance(descriptor: InstanceDescriptor) -> Result<wgpu::Instance, String> {
    Ok(wgpu::Instance::new(descriptor))
}
