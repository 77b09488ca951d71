//! A launch's shape changes nothing but its speed.

use soa_core::prelude::*;
use soa_core::{AnyLayout, Backend, Error, LaunchShape, Tuning};

use crate::support::{Division, devices_and_a_small_one, divide};

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Pair(u32, u32);

#[kernel]
fn multiply(pair: &mut Pair) {
    pair.1 *= pair.0;
}

pub fn shape(block: u32, rows_per_thread: u32, min_blocks: Option<u32>) -> LaunchShape {
    let mut shape = LaunchShape::default();
    (shape.block, shape.rows_per_thread) = (Some(block), Some(rows_per_thread));
    (shape.min_blocks, shape.chunk) = (min_blocks, Some(block * rows_per_thread));
    shape
}

fn shaped(device: &Device, shape: LaunchShape) -> Device {
    let mut tuning = Tuning::new(device.info());
    tuning.set(divide::kernel(), &Aos, Math::Exact, 1, shape).unwrap();
    device.with_tuning(&tuning).unwrap()
}

#[test]
fn every_shape_gives_the_same_results_and_the_same_fault() {
    for device in devices_and_a_small_one() {
        for rows in [1, 33, 2049] {
            let results = |device: &Device| {
                let mut division = Division::new(device, 1..=rows);
                division.launch(device).map(|()| division.results()).unwrap()
            };
            let expected = results(&device);
            for shape in [shape(32, 1, None), shape(64, 4, Some(2)), shape(256, 1024, None)] {
                let device = shaped(&device, shape);
                assert!(results(&device) == expected, "{rows} rows with {shape} on {device:?}");
                let zeros = (0..rows).map(|row| u32::from(row < rows * 2 / 3));
                Division::new(&device, zeros).launch(&device).unwrap();
                let result = device.sync();
                assert!(
                    matches!(result, Err(Error::Fault { row, .. }) if row as u32 == rows * 2 / 3)
                );
            }
        }
    }
}

#[test]
fn the_choice_of_lanes_on_aos_is_reported_and_can_be_pinned() {
    const ROWS: u32 = 1500;
    let run = |device: &Device, rows: u32| {
        let mut pairs =
            device.upload(&Table::<_, Aos>::from_iter((0..rows).map(|n| Pair(n, 3)))).unwrap();
        let found = device.time(|device| multiply::launch(device, &mut pairs)).unwrap().aos_rows;
        assert!(
            pairs.download().unwrap().to_vec().into_iter().eq((0..rows).map(|n| Pair(n, 3 * n)))
        );
        [found.simd, found.one_lane].map(|count| count as u32)
    };
    for device in soa_testing::own_devices() {
        let info = device.info();
        let all =
            if info.backend == Backend::Cpu && !info.detail.starts_with("scalar") { 1 } else { 0 };
        // Each device starts with trials of its own, in which the two ways take 512 rows each.
        assert_eq!(run(&device, ROWS), [ROWS - 512, 512].map(|rows| all * rows), "on {info}");
        for (simd, rows) in [(true, 5), (true, ROWS), (false, ROWS)] {
            let (mut tuning, mut shape) = (Tuning::new(info), LaunchShape::default());
            shape.simd = Some(simd);
            tuning.set(multiply::kernel(), &Aos, Math::Exact, 1, shape).unwrap();
            let expected = [simd, !simd].map(|is_taken| all * rows * u32::from(is_taken));
            assert_eq!(run(&device.with_tuning(&tuning).unwrap(), rows), expected, "on {info}");
        }
    }
}

#[test]
fn a_workgroup_beyond_the_adapter_is_refused() {
    let Some(device) = soa_testing::least_wgpu(None) else { return };
    let error =
        Division::new(&device, [1]).launch(&shaped(&device, shape(512, 1, None))).unwrap_err();
    assert!(error.to_string().contains("`divide` needs workgroups of 512"), "{error}");
}

#[test]
fn a_shape_serves_its_own_layout_and_arithmetic_from_a_quarter_of_its_rows() {
    let mut tuning = Tuning::new(Device::open("cpu").unwrap().info());
    let (kernel, small, large) = (divide::kernel(), shape(32, 1, None), shape(64, 8, None));
    tuning.set(kernel, &Soa, Math::Exact, 4000, large).unwrap();
    tuning.set(kernel, &Soa, Math::Exact, 4000, small).unwrap();
    tuning.set(kernel, &Soa, Math::Exact, 400_000, large).unwrap();
    let at = |rows| tuning.get(kernel, &AnyLayout::Soa, Math::Exact, rows);
    assert_eq!(
        [999, 1000, 99_999, 100_000, 1 << 30].map(at),
        [None, Some(small), Some(small), Some(large), Some(large)]
    );
    assert_eq!(tuning.get(kernel, &Aos, Math::Exact, 4000), None);
    assert_eq!((tuning.get(kernel, &Soa, Math::Fast, 4000), tuning.len()), (None, 2));
}

#[test]
fn a_setting_out_of_range_and_another_devices_tuning_are_refused() {
    let mut tuning = Tuning::new(Device::open("cpu").unwrap().info());
    let wrong = [
        (shape(48, 1, None), "`block`"),
        (shape(32, 3, None), "`rows_per_thread`"),
        (shape(32, 1, Some(0)), "`min_blocks`"),
    ];
    for (shape, name) in wrong {
        let error = tuning.set(divide::kernel(), &Soa, Math::Exact, 1, shape).unwrap_err();
        assert!(error.to_string().contains(name) && tuning.is_empty(), "{error}");
    }
    for gpu in soa_testing::gpu_devices().iter().map(soa_testing::reopen) {
        let error = gpu.with_tuning(&tuning).unwrap_err();
        assert!(error.to_string().contains("this tuning is for \"cpu"), "{error}");
    }
}
