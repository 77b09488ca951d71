//! Tables, lists and totals are made, filled, resized and emptied on the device.

use soa_core::prelude::*;
use soa_core::{AnyLayout, Error, Fault};

use super::overflow::overflow;
use super::support::*;

/// Zeros are no value of it.
#[derive(Clone, Copy, Debug, PartialEq, Record)]
#[repr(u8)]
enum Side {
    Left = 1,
    Right = 7,
}

/// wgpu cannot compute with its wide leaves under its default limits.
#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Cell {
    #[soa(default = 2.5)]
    gain: f64,
    time: u64,
    side: Side,
    is_hot: bool,
}

const INITIAL: Cell = Cell { gain: 2.5, time: 0, side: Side::Left, is_hot: false };

fn cells(rows: usize) -> Vec<Cell> {
    let cell =
        |n: u64| Cell { gain: -1.0 / n as f64, time: n << 31, side: Side::Right, is_hot: true };
    (1..=rows as u64).map(cell).collect()
}

#[test]
fn a_table_is_made_filled_and_resized_like_a_vec() {
    let values = cells(9);
    for (device, layout) in devices().iter().flat_map(|d| layouts().map(|layout| (d, layout))) {
        let mut table = OnDevice::<Cell>::with_layout_and_len(device, layout.clone(), 5).unwrap();
        let mut expected = vec![INITIAL; 5];
        for (len, &value) in [5, 6, 3, 33, 0, 1, 7001, 2000, 9001].into_iter().zip(&values) {
            let (before, old) = (table.try_clone().unwrap(), expected.clone());
            table.resize(len, value).unwrap();
            expected.resize(len, value);
            table.view_mut(len / 3..len / 2).fill(INITIAL).unwrap();
            expected[len / 3..len / 2].fill(INITIAL);
            assert!(download(&table) == expected, "{len} as {layout} on {device:?}");
            assert!(table.len() == len && download(&before) == old);
        }
        table.fill(values[0]).unwrap();
        assert!(download(&table) == [values[0]; 9001]);
    }
}

#[test]
fn a_fill_keeps_the_bits_of_a_row_of_many_leaves() {
    #[derive(Clone, Copy, Record)]
    struct Wide([f32; 130]);

    let bits = std::array::from_fn(|nth| [0x7fa0_0001, 0x8000_0000, 1][nth % 3] + nth as u32 / 3);
    for device in devices() {
        let mut table = DeviceTable::<Wide>::with_len(&device, 3).unwrap();
        table.fill(Wide(bits.map(f32::from_bits))).unwrap();
        assert!(download(&table).iter().map(|row| row.0.map(f32::to_bits)).eq([bits; 3]));
    }
}

#[test]
fn one_list_takes_events_of_any_length_that_fits() {
    for (device, layout) in devices().iter().flat_map(|d| layouts().map(|layout| (d, layout))) {
        let mut list = List::<Cell>::with_layout(device, layout.clone(), 6000).unwrap();
        let mut earlier = (list.new_like::<Cell>().unwrap(), 0);
        for (len, host) in [(6000, &layout), (0, &layout), (1, &layout), (4097, &AnyLayout::Aos)] {
            list.copy_from(&table(&cells(len), host)).unwrap();
            assert!(download(&list) == cells(len), "{len} as {layout} on {device:?}");
            assert!(download(&earlier.0) == vec![INITIAL; earlier.1]);
            earlier = (list.new_like().unwrap(), len);
        }
        let error = list.copy_from(&table(&cells(6001), &layout)).unwrap_err().to_string();
        assert!(error.contains("has 6001 rows") && error.contains("room for 6000"), "{error}");
        assert!(download(&list) == cells(4097));
        list.fill(INITIAL).unwrap();
        assert!(download(&list) == [INITIAL; 4097]);
    }
}

#[test]
fn tables_lists_and_views_are_appended_in_order() {
    let (rows, other) = (cells(3001), AnyLayout::Soa);
    for (device, layout) in devices().iter().flat_map(|d| layouts().map(|layout| (d, layout))) {
        let fixed = upload(device, &rows, &other);
        let mut list = List::<Cell>::with_layout(device, layout.clone(), 8000).unwrap();
        list.append(&fixed.view(7..7)).unwrap();
        list.append(&fixed.view(2990..)).unwrap();
        list.append(&fixed).unwrap();
        let copy = list.try_clone().unwrap();
        list.append(&copy).unwrap();
        let once = [&rows[2990..], &rows].concat();
        assert!(
            download(&copy) == once && download(&list) == once.repeat(2),
            "{layout}, {device:?}"
        );

        list.append(&copy).unwrap();
        list.append(&copy).unwrap();
        assert_eq!(overflow(list.count()), ("append", "Cell", 8000, 4 * 3012));
        assert!(download(&list) == once.repeat(3)[..8000]);
    }
}

#[test]
fn a_new_capacity_keeps_the_rows_or_reports_their_loss() {
    let layout = AnyLayout::Soa;
    for device in devices() {
        let mut kept = list(&device, 40, 50, &layout);
        for capacity in [40, 9000] {
            kept.set_capacity(capacity).unwrap();
            assert_eq!((kept.capacity(), download(&kept)), (capacity, hits(40)), "{device:?}");
        }
        kept.set_capacity(25).unwrap();
        assert_eq!(overflow(kept.count()), ("set_capacity", "Hit", 25, 40));
        assert_eq!(download(&kept), hits(25));

        // More room does not bring back what a launch has left out.
        let mut full = list(&device, 40, 30, &layout);
        let like = full.new_like::<Cell>().unwrap();
        full.set_capacity(99).unwrap();
        assert_eq!(overflow(full.count()), ("select", "kept", 30, 40));
        assert_eq!(overflow(like.count()), ("select", "kept", 30, 40));
    }
}

#[test]
fn a_total_that_is_reset_is_empty_and_has_no_fault() {
    let (layout, host) = (AnyLayout::Soa, table(&hits(20), &AnyLayout::Soa));
    let (mut sum, mut least) = (Sum::default(), Min::default());
    add_up::run(&host, &mut sum, &mut least).unwrap();
    for device in devices() {
        let mut totals = (device.upload_total(&sum).unwrap(), device.upload_total(&least).unwrap());
        assert_eq!((totals.0.download().unwrap(), totals.1.download().unwrap()), (sum, least));
        let full = list(&device, 900, 800, &layout);
        add_up::launch(&device, &full, &mut totals.0, &mut totals.1).unwrap();
        overflow(full.count());
        totals.0.reset().unwrap();
        totals.1.reset().unwrap();
        assert_eq!(totals.1.download().unwrap().get(), None);
        add_up::launch(&device, &device.upload(&host).unwrap(), &mut totals.0, &mut totals.1)
            .unwrap();
        assert_eq!((totals.0.download().unwrap(), totals.1.download().unwrap()), (sum, least));

        let mut histogram = Histogram::new(3);
        histogram.fill_weighted(2, u32::MAX);
        histogram.fill_weighted(2, u32::MAX);
        let mut histogram = device.upload_total(&histogram).unwrap();
        histogram.reset().unwrap();
        assert_eq!(histogram.download().unwrap().counts(), [0; 3]);
    }
}

#[test]
fn a_table_that_cannot_grow_keeps_its_rows_and_its_fault() {
    let layout = AnyLayout::Soa;
    for device in soa_testing::own_devices() {
        let (ids, mut table) =
            (upload(&device, &hits(9), &layout), upload(&device, &hits(5), &layout));
        reverse::launch(&device, &ids, &ids, &mut table).unwrap();
        table.resize(2000, Hit::default()).unwrap();
        assert_eq!(fault(table.download()), (5, Fault::IndexOutOfRange));
        table.fill(hits(2)[1]).unwrap();
        device.set_memory_budget(1 << 20);
        let refused = table.resize(1 << 20, Hit::default());
        assert!(matches!(refused, Err(Error::OutOfMemory { .. })), "{refused:?}");
        assert!(download(&table) == [hits(2)[1]; 2000], "{device:?}");
    }
}
