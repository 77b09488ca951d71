//! What an event of the pixel chain costs the host, as the stand-ins for CUDA and HIP count it.

#![cfg(any(feature = "cuda", feature = "hip"))]

use std::ffi::{CStr, c_char, c_long};

use libloading::Library;
use soa_core::prelude::*;
use soa_core::workload::{Context, Rng};
use soa_core::{AnyLayout, Backend, DeviceKind};
use soa_kernels::pixels::{Cell, Module, PixelTrack, ToyEvent, pixel_tracks};

/// The waits, the graph launches, the other launches and the allocations so far.
fn counts(backend: Backend) -> [c_long; 4] {
    let file = if backend == Backend::Cuda { "libcuda.so.1" } else { "libamdhip64-stand-in.so" };
    // SAFETY: the device has loaded this library, whose functions have these types.
    unsafe {
        let driver = Library::new(file).unwrap();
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

/// The tracks of a toy event, and the `counts` of the last of some runs.
fn replay(device: &Device, counts: impl Fn() -> [c_long; 4]) -> (Vec<PixelTrack>, [c_long; 4]) {
    let ToyEvent { cells, modules, cuts, track_cuts, .. } = ToyEvent::new(3000, &mut Rng::new(1));
    let (cx, mut pipeline) = (Context::new(device, AnyLayout::Soa), device.pipeline());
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
    assert!(first == second && first.len() > 20);
    (second.to_vec(), std::array::from_fn(|nth| after[nth] - before[nth]))
}

#[test]
fn an_event_gives_the_tracks_of_the_cpu_in_one_wait_with_no_allocation() {
    let (expected, _) = replay(&Device::open("cpu").unwrap(), || [0; 4]);
    for device in soa_testing::cuda_and_hip().into_iter().filter_map(soa_testing::device) {
        if device.info().kind != DeviceKind::StandIn {
            return soa_testing::skip("needs the stand-in driver");
        }
        let (tracks, counts) = replay(&device, || counts(device.info().backend));
        assert!(tracks == expected, "{device:?}");
        match device.info().backend {
            Backend::Cuda => assert_eq!(counts, [1, 1, 0, 0], "one graph"),
            _ => assert!(matches!(counts, [1, 0, (1..), 0]), "{counts:?}"),
        }
    }
}
