//! A list feeds a kernel as a table of the same rows would.

use soa_core::prelude::*;
use soa_core::{AnyLayout, Fault};

use super::support::*;

/// The rows in use, and the capacity.
const FILLS: [(usize, usize); 7] =
    [(0, 0), (0, 70), (1, 1), (33, 1100), (1025, 1025), (2047, 9001), (6001, 9001)];

#[test]
fn a_kernel_walks_only_the_rows_of_a_list() {
    for (device, layout) in devices().iter().flat_map(|d| layouts().map(|layout| (d, layout))) {
        for (rows, capacity) in FILLS {
            let (from, context) = (list(device, rows, capacity, &layout), (device, &layout, rows));
            let mut expected = table(&hits(rows), &layout);
            mix::run(&table(&hits(rows), &layout), &mut expected).unwrap();
            let mut copy = from.try_clone().unwrap();
            let mut other = list(device, rows, rows + 5, &layout);
            let mut fixed = upload(device, &hits(rows), &layout);
            mix::launch(device, &from, &mut copy).unwrap();
            mix::launch(device, &from, &mut other).unwrap();
            mix::launch(device, &from, &mut fixed).unwrap();
            for found in [download(&copy), download(&other), download(&fixed)] {
                assert!(found == expected.to_vec(), "{context:?}");
            }
        }
    }
}

#[test]
fn accumulators_get_from_a_list_what_they_get_from_a_table() {
    let layout = AnyLayout::Soa;
    for (device, (rows, capacity)) in devices().iter().flat_map(|d| FILLS.map(|fill| (d, fill))) {
        // Its spare room has rows of an earlier event.
        let mut from = list(device, capacity, capacity, &layout);
        from.clear().unwrap();
        select::launch(device, &upload(device, &hits(rows), &layout), u32::MAX, &mut from).unwrap();

        let (mut sum, mut least) = (Sum::default(), Min::default());
        let mut totals = (device.upload_total(&sum).unwrap(), device.upload_total(&least).unwrap());
        add_up::run(&table(&hits(rows), &layout), &mut sum, &mut least).unwrap();
        add_up::launch(device, &from, &mut totals.0, &mut totals.1).unwrap();
        let mut kept = List::with_layout(device, layout.clone(), rows).unwrap();
        select::launch(device, &from, 3000, &mut kept).unwrap();

        let found = (totals.0.download().unwrap().value(), totals.1.download().unwrap().get());
        assert_eq!(
            (found.0.to_bits(), found.1),
            (sum.value().to_bits(), least.get()),
            "{device:?}"
        );
        assert!(download(&kept) == hits(rows.min(3000)), "{rows} rows on {device:?}");
    }
}

#[test]
fn a_list_that_is_taken_by_index_has_its_length_and_not_its_capacity() {
    let layout = AnyLayout::Soa;
    for device in devices() {
        let (ids, from) = (upload(&device, &hits(50), &layout), list(&device, 30, 90, &layout));
        let mut to = list(&device, 30, 40, &layout);
        reverse::launch(&device, &ids, &from, &mut to).unwrap();
        assert!(download(&to).into_iter().rev().eq(hits(30)), "{device:?}");

        let mut short = list(&device, 20, 40, &layout);
        reverse::launch(&device, &ids, &from, &mut short).unwrap();
        assert_eq!(fault(short.download()), (20, Fault::IndexOutOfRange), "{device:?}");
    }
}

#[test]
fn tables_that_differ_in_length_fault_and_are_left_alone() {
    let layout = AnyLayout::Soa;
    for device in devices() {
        for (rows, capacity) in [(0, 0), (0, 50), (9, 9), (39, 50), (41, 50)] {
            let from = list(&device, rows, capacity, &layout);
            let mut other = list(&device, 40, 60, &layout);
            mix::launch(&device, &from, &mut other).unwrap();
            let error = other.download().unwrap_err().to_string();
            assert!(error.contains("`mix`") && error.contains("differ in length"), "{error}");
            let mut fixed = upload(&device, &hits(40), &layout);
            mix::launch(&device, &from, &mut fixed).unwrap();
            assert_eq!(fault(device.sync()), (0, Fault::LengthsDiffer));
            assert!(download(&other) == hits(40) && download(&fixed) == hits(40), "{device:?}");
        }
    }
}

#[test]
fn a_copy_keeps_its_length_when_the_list_grows_or_is_cleared() {
    let layout = AnyLayout::Soa;
    for device in devices() {
        let (mut first, three) =
            (list(&device, 5, 20, &layout), upload(&device, &hits(3), &layout));
        let mut second = first.try_clone().unwrap();
        let third = second.try_clone().unwrap();
        select::launch(&device, &three, u32::MAX, &mut first).unwrap();
        second.clear().unwrap();
        assert_eq!([&first, &second, &third].map(|list| list.count().unwrap()), [8, 0, 5]);

        // Here the one that grows is a copy of the one that is walked.
        let mut longer = third.try_clone().unwrap();
        select::launch(&device, &third, 2, &mut longer).unwrap();
        assert_eq!(download(&longer), [hits(5), hits(2)].concat(), "{device:?}");
    }
}
