//! What an event of the pixel chain costs the host, as the stand-in CUDA driver counts it.

use std::ffi::{CStr, c_char, c_long};

use libloading::Library;
use soa_core::prelude::*;
use soa_core::workload::{Context, Rng};
use soa_core::{AnyLayout, Backend, DeviceKind};
use soa_kernels::pixels::{Cell, Module, ToyEvent, pixel_tracks};

/// The waits, the graph launches, the other launches and the allocations so far.
fn counts() -> [c_long; 4] {
    // SAFETY: the program is linked to this library, whose functions have these types.
    unsafe {
        let driver = Library::new("libcuda.so.1").unwrap();
        let waits = driver.get::<extern "C" fn() -> c_long>("stand_in_waits").unwrap();
        let calls =
            driver.get::<extern "C" fn(*const c_char) -> c_long>("stand_in_calls_of").unwrap();
        let of = |function: &CStr| calls(function.as_ptr());
        [
            waits(),
            of(c"cuGraphLaunch"),
            of(c"cuLaunchKernel"),
            of(c"cuMemAlloc_v2") + of(c"cuMemAllocHost_v2"),
        ]
    }
}

#[test]
fn an_event_from_its_upload_to_its_tracks_is_one_graph_and_one_wait_with_no_allocation() {
    let Some(device) = soa_testing::device(Backend::Cuda) else { return };
    if device.info().kind != DeviceKind::StandIn {
        return soa_testing::skip("needs the stand-in driver");
    }
    let ToyEvent { cells, modules, cuts, track_cuts, .. } = ToyEvent::new(3000, &mut Rng::new(1));
    let (cx, mut pipeline) = (Context::new(&device, AnyLayout::Soa), device.pipeline());
    let cells = Table::<Cell>::from(cells).to_layout_with(AnyLayout::Soa);
    let modules =
        device.upload(&Table::<Module>::from(modules).to_layout_with(AnyLayout::Soa)).unwrap();
    let mut event = || {
        let download = pipeline.run(|device| {
            pixel_tracks(&cx, &device.upload(&cells)?, &modules, cuts, track_cuts)?
                .0
                .start_download()
        });
        download.and_then(|download| download.wait())
    };
    while event().is_err_and(|error| cx.make_room(&error)) {}
    let (first, before) = (event().unwrap(), counts());
    let (second, after) = (event().unwrap(), counts());
    assert_eq!(std::array::from_fn(|nth| after[nth] - before[nth]), [1, 1, 0, 0]);
    assert!(first == second && first.len() > 20);
}
