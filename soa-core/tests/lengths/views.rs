//! A launch on a view does what `::run` does on a view.

use soa_core::prelude::*;
use soa_core::{AnyLayout, Fault};

use super::support::*;

const ROWS: usize = 13_000;

/// Where each of two views starts, and their length.
const RANGES: [(usize, usize, usize); 7] = [
    (0, 0, 10),
    (ROWS, 5, 0),
    (1, 2, 1),
    (7, 0, 300),
    (4090, 8191, 1300),
    (4096, ROWS - 4500, 4500),
    (3, 1001, 11_999),
];

#[test]
fn views_meet_row_by_row_from_any_start() {
    for (device, layout) in devices().iter().flat_map(|d| layouts().map(|layout| (d, layout))) {
        let (from, mut to) = (table(&hits(ROWS), &layout), table(&hits(ROWS), &layout));
        let (source, mut target) = (device.upload(&from).unwrap(), device.upload(&to).unwrap());
        for (a, b, len) in RANGES {
            mix::run(&from.view(a..a + len), &mut to.view_mut(b..b + len)).unwrap();
            mix::launch(device, &source.view(a..a + len), &mut target.view_mut(b..b + len))
                .unwrap();
            assert!(download(&target) == to.to_vec(), "{a} and {b} as {layout} on {device:?}");
        }
    }
}

#[test]
fn a_view_feeds_accumulators_as_on_the_host() {
    let host = table(&hits(ROWS), &AnyLayout::Soa);
    for device in devices() {
        let on_device = device.upload(&host).unwrap();
        for (a, _, len) in RANGES {
            let (mut sum, mut least, view) =
                (Sum::default(), Min::default(), on_device.view(a..a + len));
            let mut totals =
                (device.upload_total(&sum).unwrap(), device.upload_total(&least).unwrap());
            add_up::run(&host.view(a..a + len), &mut sum, &mut least).unwrap();
            add_up::launch(&device, &view, &mut totals.0, &mut totals.1).unwrap();
            let found = (totals.0.download().unwrap().value(), totals.1.download().unwrap().get());
            assert_eq!((found.0.to_bits(), found.1), (sum.value().to_bits(), least.get()));

            let copy = view.to_table().unwrap();
            assert_eq!((view.len(), view.is_empty(), copy.len()), (len, len == 0, len));
            for found in [download(&view), download(&copy)] {
                assert!(found == hits(ROWS)[a..a + len], "from {a} on {device:?}");
            }

            let mut kept = List::with_layout(&device, AnyLayout::Soa, len).unwrap();
            select::launch(&device, &view, u32::MAX, &mut kept).unwrap();
            assert!(download(&kept) == hits(ROWS)[a..a + len], "from {a} on {device:?}");
        }
    }
}

#[test]
fn an_index_into_a_view_counts_from_its_start_and_faults_at_its_end() {
    let (layout, rows) = ("aosoa3".parse().unwrap(), 6000);
    for device in devices() {
        let (from, mut to) = (table(&hits(rows), &layout), table(&hits(rows), &layout));
        let (source, mut target) = (device.upload(&from).unwrap(), device.upload(&to).unwrap());
        reverse::run(&from.view(..900), &from.view(5000..5800), &mut to.view_mut(5101..)).unwrap();
        let (ids, items) = (source.view(..900), source.view(5000..5800));
        reverse::launch(&device, &ids, &items, &mut target.view_mut(5101..)).unwrap();
        assert!(download(&target) == to.to_vec(), "{device:?}");

        reverse::launch(&device, &ids, &items, &mut target.view_mut(1..701)).unwrap();
        // Nor does the table lose that fault when some of its rows are written again.
        mix::launch(&device, &ids, &mut target.view_mut(..900)).unwrap();
        assert_eq!(fault(target.download()), (700, Fault::IndexOutOfRange), "{device:?}");
    }
}

#[test]
#[should_panic = "rows 2..4 of a table of 3 rows"]
fn a_range_past_the_end_panics_as_on_the_host() {
    upload(&Device::open("cpu").unwrap(), &hits(3), &AnyLayout::Soa).view(2..4);
}
