//! From the names in `--device` to devices.

use std::io::Write;

use soa_core::{Backend, Device, DeviceKind, Error};

use crate::campaign::Rank;
use crate::failure::{Failure, warn};

/// Those that are named, or else the best of each backend that has any.
pub(super) fn open_all(names: &[String], err: &mut dyn Write) -> Result<Vec<Device>, Failure> {
    let local = Rank::of_this_process()?.map(|rank| rank.local);
    let mut devices = names.iter().map(|name| open(name, local)).collect::<Result<Vec<_>, _>>()?;
    for &backend in Backend::ALL.iter().filter(|&&b| names.is_empty() && Device::list(b).is_ok()) {
        match open(&backend.to_string(), local) {
            Ok(device) => devices.push(device),
            Err(error) if backend == Backend::Cpu => return Err(error.into()),
            Err(error) => warn(err, &format!("leaving out {backend}: {error}")),
        }
    }
    Ok(devices)
}

/// A name without a number gives each process of a node its own GPU, as far as they go round.
pub(super) fn open(name: &str, local_rank: Option<usize>) -> Result<Device, Error> {
    let Some(local) = local_rank else { return Device::open(name) };
    let wanted = name.trim().to_ascii_lowercase();
    let own = Backend::GPUS.iter().find_map(|&backend| {
        let is_named = wanted == backend.to_string();
        let mut gpus = (is_named || wanted == "auto").then(|| Device::list(backend).ok())??;
        let best = gpus.first().filter(|best| is_named || best.kind == DeviceKind::Gpu)?.clone();
        gpus.retain(|gpu| gpu.name == best.name);
        Some(gpus.swap_remove(local % gpus.len()).id)
    });
    Device::open(own.as_deref().unwrap_or(name))
}
