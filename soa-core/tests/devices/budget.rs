//! What exceeds a device's budget is refused, and the device goes on.

use soa_core::Error;
use soa_core::prelude::*;

use crate::support::{Count, Division, counts, devices, devices_and_a_small_one};

#[track_caller]
fn assert_out_of_memory<T>(result: Result<T, Error>, words: &[&str]) {
    let Err(error @ Error::OutOfMemory { .. }) = result else { panic!("{:?}", result.err()) };
    assert!(words.iter().all(|word| error.to_string().contains(word)), "{error}");
}

#[test]
fn a_table_that_exceeds_the_budget_is_refused_until_there_is_room() {
    let table = counts(0..4096);
    for device in devices_and_a_small_one() {
        device.set_memory_budget(30_000);
        let first = device.upload(&table).unwrap();
        assert_eq!(device.memory_in_use(), 16_384);
        let words = [
            &device.info().name,
            "4096 rows of `Count`",
            "16384 bytes",
            "13616 of its budget of 30000",
        ];
        assert_out_of_memory(device.upload(&table), &words);
        assert_out_of_memory(first.to_layout::<Aos>(), &words);
        assert_out_of_memory(DeviceList::<Count>::with_capacity(&device, 4096), &["budget"]);
        assert_eq!(device.memory_in_use(), 16_384);
        drop(first);
        assert_eq!(device.upload(&table).unwrap().download().unwrap(), table);
        assert_eq!(device.memory_in_use(), 0);
    }
}

#[test]
fn a_list_that_no_machine_holds_is_refused_at_once() {
    for device in devices() {
        for capacity in [1 << 50, usize::MAX] {
            assert_out_of_memory(
                DeviceList::<Count>::with_capacity(&device, capacity),
                &["`Count`"],
            );
        }
        assert_eq!(device.upload(&counts([1])).unwrap().download().unwrap(), counts([1]));
    }
}

#[test]
fn scratch_memory_counts_and_gives_way_to_a_table() {
    for device in soa_testing::gpu_devices().iter().map(soa_testing::reopen) {
        let mut division = Division::new(&device, 1..=10_000);
        let tables = device.memory_in_use();
        device.set_memory_budget(tables);
        assert_out_of_memory(division.launch(&device), &["the scratch tables of `divide`"]);
        assert_eq!(division.results(), (counts(1..=10_000).to_vec(), 0.0, Vec::new()));

        device.set_memory_budget(tables + 160_000);
        division.launch(&device).unwrap();
        assert!(device.memory_in_use() > tables);
        let large = device.upload(&counts(0..40_000)).unwrap();
        assert_eq!(device.memory_in_use(), tables + 160_000, "{large:?}");
        assert_eq!(division.results().0[1], Count { n: 500_000 });
    }
}

#[test]
fn threads_that_share_a_budget_never_exceed_it() {
    let table = counts(0..4096);
    for device in devices() {
        device.set_memory_budget(3 * 16_384);
        let held: Vec<_> = std::thread::scope(|scope| {
            let threads: Vec<_> = (0..8).map(|_| scope.spawn(|| device.upload(&table))).collect();
            threads.into_iter().filter_map(|thread| thread.join().unwrap().ok()).collect()
        });
        assert_eq!(held.len(), 3);
        assert!(held.iter().all(|held| held.download().unwrap() == table));
    }
}
