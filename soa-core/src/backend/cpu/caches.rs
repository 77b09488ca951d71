//! The size of the processor's caches.

use std::collections::HashSet;
use std::fs;
use std::sync::LazyLock;

/// The bytes of the last level of cache, over all cores. Nothing if the system does not say.
pub(super) static LAST_LEVEL: LazyLock<Option<u64>> =
    LazyLock::new(|| total_of("index3").or_else(|| total_of("index2")));

/// Each core lists the caches that it uses, so one that is shared appears several times.
fn total_of(cache: &str) -> Option<u64> {
    let cores = fs::read_dir("/sys/devices/system/cpu").ok()?.flatten();
    let caches = cores.filter_map(|core| {
        let read = |name| fs::read_to_string(core.path().join("cache").join(cache).join(name)).ok();
        let kib: u64 = read("size")?.trim().strip_suffix('K')?.parse().ok()?;
        Some((read("shared_cpu_list")?, kib << 10))
    });
    let total = HashSet::<_>::from_iter(caches).iter().map(|(_, bytes)| bytes).sum();
    (total > 0).then_some(total)
}
