//! How large a device's last cache is.

use soa_core::{Backend, Device, DeviceInfo, DeviceKind};

/// Nothing if it is unknown. wgpu does not say, so this asks the backend that drives the same hardware.
pub(crate) fn last_cache(device: &DeviceInfo) -> Option<u64> {
    device.cache_bytes.or_else(|| match device.kind {
        DeviceKind::Software => Device::list(Backend::Cpu).ok()?.first()?.cache_bytes,
        _ => {
            let lists = [Backend::Cuda, Backend::Hip].map(Device::list);
            // Mesa adds its own name, as in `AMD Radeon Pro W7900 (RADV NAVI31)`.
            let product = device.name.split(" (RADV").next()?;
            lists.into_iter().flatten().flatten().find(|gpu| gpu.name == product)?.cache_bytes
        }
    })
}
