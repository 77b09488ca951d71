//! Tables beyond 4 GiB, and transfers beyond one staging buffer.

use soa_core::op;
use soa_core::prelude::*;

use crate::fixtures::{gpus, hits, one_gpu, shift, upload, xs};

/// Nearly all padding, so that few rows and few bytes reach far.
#[derive(Clone, Copy, Debug, PartialEq, Record)]
#[repr(align(65536))]
struct Page {
    number: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Number {
    n: u32,
}

#[kernel]
fn number_pages(row: RowIndex, page: &mut Page) {
    page.number += row.get();
}

#[kernel]
fn look_up(number: &mut Number, pages: Rows<Page>) {
    number.n = pages.get(number.n).number;
}

#[kernel]
fn tally(number: &Number, pages: &mut Scatter<Page, op::Add>) {
    pages.add(number.n, Page { number: 2 });
}

#[kernel]
fn survey(page: &Page, sum: &mut Sum<u32>, late: &mut Append<Number>) {
    sum.add(page.number);
    if page.number > 1 << 16 {
        late.push(Number { n: page.number });
    }
}

#[test]
fn offsets_are_right_beyond_four_gibibytes() {
    const ROWS: u32 = (1 << 16) + 40;
    for device in one_gpu() {
        if device.memory_budget() <= 5 << 30 {
            return soa_testing::skip("needs a GPU with over 5 GiB free");
        }
        let columns: Table<Page, Soa> = (0..ROWS).map(|_| Page { number: 7 }).collect();
        let mut pages = device.upload(&columns).unwrap().to_layout::<Aos>().unwrap();
        assert!(device.memory_in_use() > 1 << 32);
        number_pages::launch(&device, &mut pages).unwrap();

        let mut numbers = upload(&device, &Vec::from_iter((0..ROWS).rev().map(|n| Number { n })));
        tally::launch(&device, &numbers, &mut pages).unwrap();
        look_up::launch(&device, &mut numbers, &pages).unwrap();
        let found = numbers.download().unwrap().to_vec();
        assert!(found.iter().map(|number| number.n).eq((9..ROWS + 9).rev()));

        let mut sum = device.upload_total(&Sum::default()).unwrap();
        let mut late = DeviceList::<Number>::with_capacity(&device, 50).unwrap();
        survey::launch(&device, &pages, &mut sum, &mut late).unwrap();
        assert_eq!(sum.download().unwrap().value(), (9..ROWS + 9).sum::<u32>());
        let found = late.download().unwrap().to_vec();
        assert!(found.iter().map(|number| number.n).eq((1 << 16) + 1..ROWS + 9));

        let sums = pages.inclusive_sum::<u64>("number").unwrap().download().unwrap();
        let total: u64 = (9..u64::from(ROWS) + 9).sum();
        assert_eq!(sums.read(ROWS as usize - 1), total);
        let runs = pages.into_runs_by_fields(&["number"]).unwrap();
        let each = runs.sum_each::<u32>("number").unwrap().download().unwrap();
        assert!(each.to_vec().into_iter().eq(9..ROWS + 9));
        let mut pages = runs.into_parts().1;

        let last = ROWS as usize - 3..;
        pages.view_mut(last.clone()).fill(Page { number: 1 }).unwrap();
        number_pages::launch(&device, &mut pages.view_mut(last.clone())).unwrap();
        let found = pages.view(last).download().unwrap().to_vec();
        assert!(found.iter().map(|page| page.number).eq(1..4));
    }
}

#[test]
fn pairs_are_joined_beyond_four_gibibytes() {
    #[derive(Clone, Copy, Record)]
    #[repr(align(65536))]
    struct Pair {
        a: u32,
        b: u32,
    }
    const ROWS: u32 = (1 << 16) + 40;
    for device in one_gpu() {
        if device.memory_budget() <= 5 << 30 {
            return soa_testing::skip("needs a GPU with over 5 GiB free");
        }
        let pairs: Table<Pair, Soa> = (0..ROWS).map(|a| Pair { a, b: a / 3 * 3 }).collect();
        let pairs = device.upload(&pairs).unwrap().to_layout::<Aos>().unwrap();
        let labels = pairs.connected_components(&pairs, &["a", "b"]).unwrap().download().unwrap();
        assert!(labels.to_vec().into_iter().eq((0..ROWS).map(|row| row / 3 * 3)));
    }
}

#[test]
fn scratch_memory_with_more_rows_than_a_gpu_numbers_is_refused() {
    #[kernel]
    fn add_up(number: &Number, sums: &mut Scatter<f64, op::Add>) {
        sums.add(number.n, 1.0);
    }
    for device in one_gpu() {
        let mut sums = DeviceList::<f64>::with_capacity(&device, 64_000_000).unwrap();
        let error = add_up::launch(&device, &upload(&device, &[Number { n: 0 }]), &mut sums);
        assert!(matches!(error, Err(soa_core::Error::Unsupported { .. })), "{error:?}");
    }
}

/// 24 MB are three pieces, so each staging buffer is used again while copies are queued.
#[test]
fn transfers_of_several_pieces_keep_every_row() {
    for device in gpus() {
        let rows = hits(1_500_001);
        let (large, mut small) = (upload(&device, &rows), upload(&device, &rows[..3]));
        shift::launch(&device, &mut small, 0.5).unwrap();
        assert!(large.download().unwrap().to_vec() == rows);
        assert_eq!(xs(&small), [0.5, 1.5, 2.5]);
    }
}
