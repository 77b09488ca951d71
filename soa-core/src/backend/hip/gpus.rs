//! Finding and opening HIP GPUs.

use std::ffi::c_char;
use std::sync::Arc;

use super::api::HIP;
use super::calls::{self, describe};
use super::library;
use crate::backend::Driver;
use crate::backend::rtc::Compiler;
use crate::backend::runtime::{self, Code, Found, answer, kind_of};
use crate::{Backend, DeviceInfo};

const NO_GPU: &str = "the HIP runtime finds no GPU; check `rocm-smi`, that you may open /dev/kfd, \
                      and ROCR_VISIBLE_DEVICES, HIP_VISIBLE_DEVICES and CUDA_VISIBLE_DEVICES";

/// The GPUs that there is a compiler for, as the runtime numbers those that are visible.
pub(crate) fn list() -> Result<Vec<DeviceInfo>, String> {
    Ok(usable()?.into_iter().map(|found| found.info).collect())
}

/// Opens the GPU at `index` in [`list`].
pub(crate) fn open(index: usize) -> Result<Arc<dyn Driver>, String> {
    usable()?.into_iter().nth(index).ok_or(NO_GPU)?.open(&HIP)
}

fn usable() -> Result<Vec<Found>, String> {
    let loaded = library::load()?;
    // SAFETY: the pointer is valid.
    let count = match unsafe { answer(|count| calls::hipGetDeviceCount(count)) } {
        Err(Code(calls::hipErrorNoDevice)) => 0,
        count => count.map_err(unanswered)?,
    };
    runtime::usable((0..count).map(|device| found_at(device, &loaded)), NO_GPU)
}

fn unanswered(code: Code) -> String {
    let code = describe(code);
    format!("asking the HIP runtime for its GPUs failed with {code}; check `rocm-smi`")
}

fn found_at(device: i32, loaded: &library::Loaded) -> Result<Found, String> {
    let (major, minor) = loaded.version;
    // SAFETY: the pointer is valid, and the structure holds only numbers.
    let properties = unsafe { answer(|to| calls::hipGetDevicePropertiesR0600(to, device)) };
    let properties = properties.map_err(unanswered)?;
    // Such as `gfx90a:sramecc+:xnack-`.
    let (name, target) = (text(&properties.name), text(&properties.gcnArchName));
    let processor = target.split(':').next().unwrap_or_default();
    let compiler = Compiler::for_hip(major, loaded.folder.as_deref(), &target)?;
    let level_2 = u64::try_from(properties.l2CacheSize).ok().filter(|&bytes| bytes > 0);
    let info = DeviceInfo {
        id: format!("hip:{device}"),
        backend: Backend::Hip,
        kind: kind_of(&name),
        // The runtime has no name for a product that the system's list lacks.
        name: if name.is_empty() { processor.into() } else { name },
        detail: format!("{target}, HIP {major}.{minor}, {compiler}"),
        cache_bytes: level_2.max(infinity_cache(processor)),
        warp: Some(properties.warpSize as u32),
    };
    Ok(Found { device, memory: properties.totalGlobalMem, compiler, info })
}

/// The bytes of the cache behind L2, which the runtime does not report, in a processor's largest product.
fn infinity_cache(processor: &str) -> Option<u64> {
    let mebibytes = match processor {
        "gfx940" | "gfx941" | "gfx942" | "gfx950" => 256,
        "gfx1030" => 128,
        "gfx1031" | "gfx1100" => 96,
        "gfx1101" | "gfx1201" => 64,
        "gfx1032" | "gfx1102" | "gfx1200" => 32,
        _ => return None,
    };
    Some(mebibytes << 20)
}

fn text(letters: &[c_char]) -> String {
    let bytes = bytemuck::cast_slice::<_, u8>(letters).split(|&byte| byte == 0).next();
    String::from_utf8_lossy(bytes.unwrap_or_default()).trim().to_owned()
}
