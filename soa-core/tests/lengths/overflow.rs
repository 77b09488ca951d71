//! No result of a full list passes as complete.

use soa_core::prelude::*;
use soa_core::{AnyLayout, Error, Fault};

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
        // This is computed after the overflow was reported, but from rows that have not reported it.
        assert_eq!(overflow(sum_of(&next).download()), expected);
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
