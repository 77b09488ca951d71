//! The library's own block programs, on other warps and in other orders.

use soa_core::prelude::*;

use crate::fixtures::{Hit, upload};
use crate::isolation::{either, isolated, isolated_once, open, set_variable};

/// Runs prefix sums, runs and reductions on one tile and on many, and checks the results.
pub fn run_algorithms(device: &Device) {
    for len in [5u32, 9001] {
        let keys = Vec::from_iter((0..len).map(|row| (row / 700, row as f32)));
        let rows = upload(device, &keys);
        let sums = rows.inclusive_sum::<u32>("0").unwrap().download().unwrap();
        assert_eq!(sums.read(keys.len() - 1), keys.iter().map(|key| key.0).sum::<u32>());
        let sums = rows.exclusive_sum::<f64>("1").unwrap().download().unwrap().to_vec();
        assert!(sums.into_iter().eq((0..len).map(|row| f64::from((row * row - row) / 2))));

        let runs = rows.into_runs_by_fields(&["0"]).unwrap();
        let lists = || keys.chunks(700);
        let counts = runs.count_each().unwrap().download().unwrap().to_vec();
        assert!(counts.into_iter().eq(lists().map(|list| list.len() as u32)));
        let last = runs.max_each::<f32>("1").unwrap().download().unwrap().to_vec();
        assert!(last.into_iter().eq(lists().map(|list| list[list.len() - 1].1)));
        let sums = runs.sum_each::<u64>("0").unwrap().download().unwrap().to_vec();
        assert!(sums.into_iter().eq(lists().map(|list| list.len() as u64 * u64::from(list[0].0))));
    }
}

#[test]
fn algorithms_run_on_warps_of_64_threads() {
    isolated(&[("SOA_STAND_IN_WARP", "64"), ("SOA_STAND_IN_SEED", "7")], || {
        run_algorithms(&open());
    });
}

/// More tiles are unfinished at once than a warp looks back at.
#[test]
fn a_scan_looks_back_over_many_running_blocks() {
    isolated_once(&[("SOA_STAND_IN_BLOCKS", "48"), ("SOA_STAND_IN_SEED", "3")], || {
        let ones = upload(&open(), &vec![1u32; 50 << 12]);
        let sums = ones.exclusive_sum::<u32>("value").unwrap().download().unwrap();
        assert!(sums.to_vec().into_iter().eq(0..50 << 12));
    });
}

#[test]
fn a_sort_looks_back_over_many_running_blocks_with_warps_of_64_threads() {
    isolated(&[("SOA_STAND_IN_BLOCKS", "12"), ("SOA_STAND_IN_WARP", "64")], || {
        let keys = Vec::from_iter((0..50_000_u32).map(|row| (row.wrapping_mul(row) >> 9) as u16));
        let mut expected = Vec::from_iter(0..keys.len() as u32);
        expected.sort_by_key(|&row| keys[row as usize]);
        let found = upload(&open(), &keys).argsort_by_fields(&["value"]);
        assert!(found.unwrap().download().unwrap().to_vec() == expected);
    });
}

#[kernel]
fn add_up(hit: &Hit, sum: &mut Sum<f32>) {
    sum.add(hit.x);
}

#[test]
fn sums_have_the_bits_of_the_cpu_at_either_width() {
    let sums_on = |device: Device| {
        let hit = |row: u32| Hit {
            x: (row * row % 1009) as f32 * 1.001f32.powi(row as i32 % 777),
            ..Hit::default()
        };
        let rows = upload(&device, &Vec::from_iter((0..9001).map(hit)));
        let mut sum = device.upload_total(&Sum::default()).unwrap();
        add_up::launch(&device, &rows, &mut sum).unwrap();
        let running = rows.inclusive_sum::<f32>("x").unwrap().download().unwrap();
        (sum.download().unwrap().value(), running.to_vec())
    };
    isolated(&[], || {
        let expected = sums_on(Device::open("cpu").unwrap());
        for (width, processor) in [(32, "gfx1100"), (64, "gfx906")] {
            let [name, value] =
                either(["SOA_STAND_IN_WARP", &width.to_string()], ["SOA_STAND_IN_GFX", processor])
                    .map(String::from);
            set_variable(&name, value);
            assert_eq!(open().info().warp, Some(width));
            assert!(sums_on(open()) == expected, "{width}");
        }
    });
}
