//! No result of a full list passes as complete.

use soa_core::prelude::*;
use soa_core::{AnyLayout, Counted, DeviceJagged, Error, Fault};

use super::support::*;

/// The kernel, the list, its capacity, and what was needed.
pub fn overflow<T>(result: Result<T, Error>) -> (&'static str, &'static str, usize, u64) {
    match result.map(drop) {
        Err(Error::Fault { kernel, fault: Fault::ListFull, overflows, .. }) => {
            assert_eq!(overflows.len(), 1);
            (kernel, overflows[0].list, overflows[0].capacity, overflows[0].needed)
        }
        other => panic!("no overflow: {other:?}"),
    }
}

fn sum_of(list: &List<Hit>) -> DeviceTotal<Sum<f32>> {
    let device = list.device();
    let mut sum = device.upload_total(&Sum::default()).unwrap();
    let mut least = device.upload_total(&Min::default()).unwrap();
    add_up::launch(device, list, &mut sum, &mut least).unwrap();
    sum
}

#[test]
fn each_result_of_a_full_list_reports_the_overflow_once() {
    let layout = AnyLayout::Soa;
    for (device, capacity) in devices().iter().flat_map(|device| [(device, 0), (device, 30)]) {
        let (full, expected) =
            (list(device, 50, capacity, &layout), ("select", "kept", capacity, 50));
        let mut copy = full.try_clone().unwrap();
        mix::launch(device, &full, &mut copy).unwrap();
        let mut next = List::with_layout(device, layout.clone(), 99).unwrap();
        select::launch(device, &full, 10, &mut next).unwrap();
        let (direct, indirect) = (sum_of(&full), sum_of(&next));

        assert_eq!(overflow(indirect.download()), expected, "{device:?}");
        assert_eq!(overflow(direct.download()), expected);
        assert_eq!(overflow(copy.count()), expected);
        // This is started after the thread was told.
        sum_of(&next).download().unwrap();
        std::thread::scope(|scope| {
            _ = scope.spawn(|| assert_eq!(overflow(next.count()), expected))
        });

        assert_eq!((download(&next), copy.count().unwrap()), (hits(capacity.min(10)), capacity));
        indirect.download().unwrap();
        device.sync().unwrap();
    }
}

#[test]
fn a_program_that_has_taken_the_overflow_goes_on_with_the_rows_that_fit() {
    let layout = AnyLayout::Soa;
    let mut sum = Sum::default();
    add_up::run(&table(&hits(30), &layout), &mut sum, &mut Min::default()).unwrap();
    for device in devices() {
        let full = list(&device, 50, 30, &layout);
        overflow(full.count());
        assert_eq!(sum_of(&full).download().unwrap().value(), sum.value(), "{device:?}");

        let full = list(&device, 50, 30, &layout);
        overflow(device.sync());
        assert_eq!(sum_of(&full).download().unwrap().value(), sum.value(), "{device:?}");
    }
}

#[test]
fn the_overflow_of_one_event_does_not_concern_the_next() {
    let layout = AnyLayout::Soa;
    for device in devices() {
        let mut reused = list(&device, 50, 30, &layout);
        let first = sum_of(&reused);
        reused.clear().unwrap();
        select::launch(&device, &upload(&device, &hits(7), &layout), 99, &mut reused).unwrap();
        sum_of(&reused).download().unwrap();
        assert_eq!(overflow(first.download()), ("select", "kept", 30, 50), "{device:?}");
    }
}

#[test]
fn an_event_is_run_again_until_each_list_has_room() {
    let layout = AnyLayout::Soa;
    for device in devices() {
        let event = upload(&device, &hits(50), &layout);
        let mut lists =
            [30, 10].map(|room| List::with_layout(&device, layout.clone(), room).unwrap());
        // No attempt downloads this, nor overwrites it as a whole.
        let mut reversed = upload(&device, &hits(40), &layout);
        let mut needs = Vec::new();
        let result = loop {
            let [all, first] = &mut lists;
            select::launch(&device, &event, u32::MAX, all).unwrap();
            select::launch(&device, all, 40, first).unwrap();
            reverse::launch(&device, first, first, &mut reversed).unwrap();
            match reversed.try_clone().unwrap().download() {
                Err(Error::Fault { overflows, .. }) if needs.len() < 3 => {
                    lists.iter_mut().for_each(|list| list.clear().unwrap());
                    for full in &overflows {
                        let list = lists.iter_mut().find(|list| list.capacity() == full.capacity);
                        list.unwrap().set_capacity(full.needed as usize).unwrap();
                    }
                    needs.push(Vec::from_iter(overflows.iter().map(|full| full.needed)));
                }
                result => break result.unwrap(),
            }
        };
        assert_eq!(needs, [vec![50, 30], vec![40]], "{device:?}");
        assert!(result.to_vec().into_iter().rev().eq(hits(40)));
        device.sync().unwrap();
    }
}

#[test]
fn a_fault_for_lack_of_rows_stays_with_its_tables() {
    let layout = AnyLayout::Soa;
    for device in devices() {
        let attempt = |capacity| {
            let mut result = upload(&device, &hits(50), &layout);
            mix::launch(&device, &list(&device, 50, capacity, &layout), &mut result).unwrap();
            result.try_clone().unwrap()
        };
        let spoilt = attempt(30);
        assert_eq!(overflow(spoilt.download()), ("select", "kept", 30, 50), "{device:?}");
        assert_eq!(fault(spoilt.download()), (0, Fault::LengthsDiffer));

        overflow(attempt(30).download());
        attempt(50).download().unwrap();
        attempt(30);
        overflow(device.sync());
        attempt(50);
        device.sync().unwrap();

        // With no overflow to explain it, it is not lost.
        let mut result = upload(&device, &hits(9), &layout);
        mix::launch(&device, &list(&device, 8, 30, &layout), &mut result).unwrap();
        drop(result);
        assert_eq!(fault(attempt(50).download()), (0, Fault::LengthsDiffer));
    }
}

#[test]
fn an_overflow_passes_through_algorithms_and_jagged_lists() {
    #[kernel]
    fn last_id(run: &[Hit], id: &mut u32) {
        *id = run[run.len() - 1].id;
    }

    for device in soa_testing::best_devices() {
        let full = list(&device, 50, 30, &AnyLayout::Soa);
        let sums = full.inclusive_sum::<u32>("id").unwrap();
        let runs = full.runs_by_fields(&["id"]).unwrap().try_clone().unwrap();
        let mut ids = runs.offsets().new_like().unwrap();
        last_id::launch(&device, &runs, &mut ids).unwrap();

        for result in [sums.sync(), ids.sync(), runs.download().map(drop)] {
            assert_eq!(overflow(result), ("select", "kept", 30, 50), "{device:?}");
        }
        assert!(download(&sums).into_iter().eq((0..30).map(|id| id * (id + 1) / 2)));
        assert!(download(&ids).into_iter().eq(0..30));
        assert_eq!(runs.download().unwrap().items().to_vec(), hits(30));
    }
}

#[test]
fn the_offsets_of_full_lists_report_the_overflow() {
    for device in devices() {
        let event = upload(&device, &hits(50), &AnyLayout::Soa);
        let full = || {
            let mut lists = DeviceJagged::<Hit, Soa, Counted>::with_capacity(&device, 30).unwrap();
            select::launch(&device, &event, u32::MAX, &mut lists).unwrap();
            lists
        };
        let (expected, lists) = (("select", "kept", 30, 50), full());
        assert_eq!(overflow(lists.offsets().start_download().unwrap().wait()), expected);
        let later = full();
        assert_eq!(overflow(later.count_each().unwrap().download()), expected, "{device:?}");
        // The thread has been told, and goes on with what fits.
        assert_eq!(download(&later.count_each().unwrap()).iter().sum::<u32>(), 30);
    }
}

#[test]
fn a_launch_that_started_before_the_overflow_was_told_reports_it_too() {
    let (layout, expected) = (AnyLayout::Soa, ("select", "kept", 30, 50));
    let selected = |queue: &Device, full: &List<Hit>| {
        let mut next = List::with_layout(queue, layout.clone(), 99).unwrap();
        select::launch(queue, full, 99, &mut next).unwrap();
        next
    };
    for device in devices() {
        let queue = device.queue().unwrap();
        for by_sync in [true, false] {
            let full = list(&device, 50, 30, &layout);
            let next = selected(&queue, &full);
            overflow(if by_sync { device.sync() } else { full.sync() });
            assert_eq!(overflow(next.download()), expected, "{device:?}");
        }

        let (other, full) = (upload(&device, &hits(1), &layout), list(&device, 50, 30, &layout));
        let coming = full.start_download().unwrap();
        other.sync().unwrap();
        let next = selected(&device, &full);
        overflow(coming.wait());
        assert_eq!(overflow(next.download()), expected, "{device:?}");
    }
}
