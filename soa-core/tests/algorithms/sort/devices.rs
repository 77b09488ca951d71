//! What only devices have: lengths that the host does not know, segments, and very large tables.

use soa_core::prelude::*;
use soa_core::{AnyLayout, Fault};
use soa_testing::not_in;

use super::fixtures::{BY, binned, devices, fault_of, hits, lists_of, sorted, vectors};
use crate::support::{layouts, table};

/// A list of `rows`, behind which those of an earlier event are left.
fn list<T: Record>(device: &Device, earlier: &[T], rows: &[T]) -> DeviceList<T, AnyLayout> {
    let layout = &layouts()[0];
    let mut list = DeviceList::with_layout(device, layout.clone(), earlier.len()).unwrap();
    for rows in [earlier, rows] {
        list.clear().unwrap();
        list.append(&device.upload(&table(rows, layout)).unwrap()).unwrap();
    }
    list
}

#[test]
fn only_the_rows_that_a_list_has_in_use_take_part() {
    let earlier = hits(9001, 1 << 40);
    for device in devices() {
        for len in [0, 1, 4097] {
            let (rows, context) = (hits(len, 300), format!("{len} rows on {device:?}"));
            let (mut own, expected) = (list(&device, &earlier, &rows), sorted(&rows));
            let indices = own.argsort_by_fields(BY).unwrap();
            let gathered = own.gather_by(&indices).unwrap();
            assert!(gathered.download().unwrap().to_vec() == expected, "{context}");

            let (mut lists, bins) = (own.bin_by_field(300, "module").unwrap(), binned(&rows, 300));
            assert!(vectors(&lists.download().unwrap()) == bins, "{context}");
            lists.sort_each_by_fields(BY).unwrap();
            let each = Vec::from_iter(bins.iter().map(|bin| sorted(bin)));
            assert!(vectors(&lists.download().unwrap()) == each, "{context}");

            let mut permuted = own.try_clone().unwrap();
            permuted.permute_by(&indices).unwrap();
            assert!(permuted.download().unwrap().to_vec() == expected, "{context}");
            own.sort_by_fields(BY).unwrap();
            assert!(own.download().unwrap().to_vec() == expected, "{context}");
        }
    }
}

#[test]
fn indices_are_checked_against_the_length_of_a_list() {
    let rows = hits(3, 9);
    for device in devices() {
        let mut own = list(&device, &hits(9, 9), &rows);
        let result = own.gather_by(&device.upload(&Table::<u32>::from([2, 3])).unwrap());
        let fault = fault_of(result.and_then(|rows| rows.download()));
        assert_eq!(fault, ("gather_by", 1, Fault::IndexOutOfRange), "{device:?}");

        let result = own.permute_by(&list(&device, &[0; 5], &[1, 0])).and_then(|()| own.download());
        assert_eq!(fault_of(result), ("permute_by", 0, Fault::LengthsDiffer), "{device:?}");
        assert_eq!(own.download().unwrap().to_vec(), rows, "{device:?}");
        own.permute_by(&list(&device, &[0; 5], &[1, 2, 0])).unwrap();
        assert_eq!(own.download().unwrap().to_vec(), [1, 2, 0].map(|i| rows[i]), "{device:?}");
    }
}

#[test]
fn lists_whose_items_were_replaced_are_refused() {
    let layout = &layouts()[0];
    for device in devices() {
        let mut lists = device.upload_lists(&lists_of(&[hits(5, 9)], layout)).unwrap();
        *lists.items_mut() = device.upload(&table(&hits(2, 9), layout)).unwrap();
        let error = lists.sort_each_by_fields(BY).unwrap_err().to_string();
        assert_eq!(error, "the lists hold 5 items, but the table has 2");
    }
}

/// With 64 KiB to a binding, the rows, and the keys that are sorted with their indices, have several.
#[test]
fn rows_move_between_the_segments_of_a_table() {
    not_in!(Valgrind, "it takes minutes there");
    let Some(device) = soa_testing::least_wgpu(Some(64 << 10)) else { return };
    let rows = hits(9001, 700);
    for layout in &layouts()[..2] {
        let mut own = device.upload(&table(&rows, layout)).unwrap();
        let lists = own.bin_by_field(700, "module").unwrap().download().unwrap();
        assert!(vectors(&lists) == binned(&rows, 700), "{layout}");
        own.sort_by_fields(BY).unwrap();
        assert!(own.download().unwrap().to_vec() == sorted(&rows), "{layout}");
    }
}

#[test]
fn rows_are_sorted_beyond_four_gibibytes() {
    /// Nearly all padding, so that few rows and few bytes reach far.
    #[derive(Clone, Copy, Debug, PartialEq, Record)]
    #[repr(align(65536))]
    struct Page {
        number: u32,
    }
    const ROWS: u32 = (1 << 16) + 40;
    not_in!(Valgrind, "it takes minutes there");
    for device in soa_testing::cuda_or_hip().into_iter().filter_map(soa_testing::device) {
        if device.memory_budget() <= 9 << 30 {
            return soa_testing::skip("needs a GPU with over 9 GiB free");
        }
        let pages: Table<Page, Soa> = (0..ROWS).rev().map(|number| Page { number }).collect();
        let pages = device.upload(&pages).unwrap().to_layout::<Aos>().unwrap();
        let found = pages.sorted_by_fields(&["number"]).unwrap().to_layout::<Soa>().unwrap();
        assert!(found.download().unwrap().columns().number.iter().copied().eq(0..ROWS));
    }
}
