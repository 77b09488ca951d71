//! How much memory an adapter has. wgpu does not say.

use wgpu::DeviceType;

use crate::backend::host_memory::available_host_memory;

/// The bytes that a device starts with as its budget.
pub(super) fn default_budget(device: &wgpu::Device) -> u64 {
    // The host needs the rest for its own copies of the tables.
    let shared = || available_host_memory().map_or(u64::MAX, |bytes| bytes / 4 * 3);
    // The driver, the display and staging buffers need some too.
    let own = || vulkan_memory(device).map_or(u64::MAX, |bytes| bytes / 10 * 9);
    match device.adapter_info().device_type {
        // The size of its heap is made up.
        DeviceType::Cpu => shared(),
        DeviceType::DiscreteGpu => own(),
        _ => own().min(shared()),
    }
}

/// The size of the largest heap on the GPU, if Vulkan drives it.
#[cfg(any(windows, target_os = "linux"))]
fn vulkan_memory(device: &wgpu::Device) -> Option<u64> {
    const DEVICE_LOCAL: u32 = 1;
    // SAFETY: the handles are only asked a question, while `device` keeps them alive.
    let memory = unsafe {
        let device = device.as_hal::<wgpu::hal::api::Vulkan>()?;
        let instance = device.shared_instance().raw_instance();
        instance.get_physical_device_memory_properties(device.raw_physical_device())
    };
    let heaps = memory.memory_heaps_as_slice().iter();
    heaps.filter(|heap| heap.flags.as_raw() & DEVICE_LOCAL != 0).map(|heap| heap.size).max()
}

#[cfg(not(any(windows, target_os = "linux")))]
fn vulkan_memory(_: &wgpu::Device) -> Option<u64> {
    None
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use crate::backend::wgpu::context::Context;
    use crate::backend::wgpu::restrictions::WgpuRestrictions;
    use crate::backend::wgpu::skip;

    #[test]
    fn vulkan_tells_of_at_least_the_memory_that_one_binding_takes() {
        let context = match Context::open(0, WgpuRestrictions::default()) {
            Ok(context) => context,
            Err(why) => return skip(&why),
        };
        assert!(super::vulkan_memory(&context.device) >= Some(128 << 20));
    }
}
