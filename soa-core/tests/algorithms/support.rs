//! The lengths, layouts and devices that each algorithm is tried on.

use soa_core::AnyLayout;
use soa_core::prelude::*;

/// Around a register, a warp, a block, and a block of blocks.
pub const SIZES: [usize; 11] = [0, 1, 2, 17, 33, 255, 257, 1024, 2049, 4097, 9001];

/// One of columns, one of structs, and one in which rows share words unevenly.
pub fn layouts() -> [AnyLayout; 3] {
    ["soa", "aos", "aosoa3"].map(|name| name.parse().unwrap())
}

pub fn table<T: Record>(rows: &[T], layout: &AnyLayout) -> Table<T, AnyLayout> {
    let mut table = Table::with_layout(layout.clone());
    table.extend(rows.iter().copied());
    table
}

/// All devices, and wgpu once more with its default limits and no optional feature.
pub fn devices() -> Vec<Device> {
    let mut devices = soa_testing::all_devices();
    if devices.iter().any(|device| device.info().backend == soa_core::Backend::Wgpu) {
        devices.extend(soa_testing::least_wgpu(None));
    }
    devices
}

pub fn with_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}
