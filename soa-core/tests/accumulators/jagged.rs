//! A list for each row, of what that row appends.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use soa_core::prelude::*;
use soa_core::{AnyLayout, Counted, Error, Fault, Length, Readable};

use crate::{SIZES, fault, layouts, table, with_threads};

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Hit {
    row: u32,
    nth: u8,
}

type Hits = DeviceJagged<Hit, AnyLayout, Counted>;

/// It pushes in a loop, and faults on a count of 9.
#[kernel]
fn repeat(count: &u8, row: RowIndex, hits: &mut Append<Hit>) {
    for nth in 0..*count {
        hits.push(Hit { row: row.get(), nth: nth + 1 / (9 - *count) });
    }
}

/// Its records wait in a GPU's registers. For counts up to 2, `hits` gets the same as from `repeat`.
#[kernel]
fn twice(rows: &mut Append<u32>, count: &u8, row: RowIndex, hits: &mut Append<Hit>) {
    if *count > 0 {
        hits.push(Hit { row: row.get(), nth: 1 / (9 - *count) });
        rows.push(row.get());
    }
    if *count > 1 {
        hits.push(Hit { row: row.get(), nth: 1 });
    }
}

#[kernel]
fn copy(count: &u8, copies: &mut Append<u8>) {
    copies.push(*count);
}

#[kernel]
fn compare(count: &u8, hits: &[Hit], agreeing: &mut Sum<u32>) {
    agreeing.add((hits.len() == *count as usize) as u32);
}

fn counts(rows: usize, most: u8) -> Vec<u8> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(rows as u64);
    (0..rows).map(|_| rng.random_range(0..=most)).collect()
}

/// What `repeat` gives, with room for `capacity` items.
fn plain(counts: &[u8], mut capacity: usize) -> Lists<Hit> {
    let lists = (0..).zip(counts).map(|(row, &count)| {
        let fitting = capacity.min(count.into());
        capacity -= fitting;
        (0..fitting as u8).map(move |nth| Hit { row, nth })
    });
    lists.collect()
}

fn devices() -> Vec<Device> {
    soa_testing::all_devices().into_iter().chain(soa_testing::least_wgpu(None)).collect()
}

fn upload(device: &Device, counts: &[u8]) -> DeviceTable<u8> {
    device.upload(&counts.iter().copied().collect()).unwrap()
}

/// Starts `repeat`, or else `twice`.
fn launch(
    loops: bool,
    counts: &DeviceTable<u8, Soa, impl Readable>,
    hits: &mut Hits,
) -> Result<(), Error> {
    let device = hits.device().clone();
    if loops {
        return repeat::launch(&device, counts, hits);
    }
    let mut rows = DeviceList::<u32>::with_capacity(&device, 40_000)?;
    twice::launch(&device, &mut rows, counts, hits)
}

fn agreeing(counts: &DeviceTable<u8, Soa, impl Length>, hits: &Hits) -> usize {
    let mut sum = hits.device().upload_total(&Sum::default()).unwrap();
    compare::launch(hits.device(), counts, hits, &mut sum).unwrap();
    sum.download().unwrap().value() as usize
}

#[test]
fn host_lists_are_replaced_by_what_each_row_pushes() {
    for (layout, threads) in layouts().into_iter().zip([1, 2, 3]) {
        let (mut hits, mut rows) = (Lists::with_layout(layout.clone()), Lists::<u32>::new());
        for len in SIZES.into_iter().chain([5, 0]) {
            let (many, few) = (counts(len, 5), counts(len, 2));
            with_threads(threads, || repeat::run(&table(&many, &layout), &mut hits)).unwrap();
            assert!(hits == plain(&many, usize::MAX), "{len} rows as {layout}");
            twice::run(&mut rows, &table(&few, &layout), &mut hits).unwrap();
            assert!(hits == plain(&few, usize::MAX), "{len} rows as {layout}");
            let expected = (0..).zip(&few).map(|(row, &count)| (count > 0).then_some(row));
            assert!(rows == Lists::<u32>::from_iter(expected), "{len} rows as {layout}");
        }
    }
}

#[test]
fn a_fault_on_the_host_leaves_the_lists() {
    let (mut hits, mut counts) = (plain(&[1, 0, 2], 3), counts(3001, 5));
    counts[2900] = 9;
    let outcome = repeat::run(&table(&counts, &AnyLayout::Soa), &mut hits);
    assert_eq!(fault(outcome), (2900, Fault::DivisionByZero));
    assert_eq!(hits, plain(&[1, 0, 2], 3));
}

#[test]
fn device_lists_are_replaced_by_what_each_row_pushes() {
    for device in devices() {
        for (layout, sizes) in layouts().into_iter().zip([&SIZES[..], &[4097, 0], &[2049, 3]]) {
            let mut hits = Hits::with_layout(&device, layout.clone(), 100_000).unwrap();
            assert!(hits.download().unwrap().is_empty());
            for (&len, loops) in sizes.iter().flat_map(|len| [(len, true), (len, false)]) {
                let counts = counts(len, if loops { 5 } else { 2 });
                launch(loops, &upload(&device, &counts), &mut hits).unwrap();
                let found = hits.download().unwrap();
                assert!(
                    found == plain(&counts, usize::MAX),
                    "{len}, {loops}, {layout}, {device:?}"
                );
            }
        }
    }
}

#[test]
fn the_rows_may_be_a_list_or_a_view_and_the_lists_feed_the_next_kernel() {
    let all = counts(4500, 2);
    for (device, loops) in devices().iter().flat_map(|device| [(device, true), (device, false)]) {
        let mut hits = Hits::with_layout(device, AnyLayout::Soa, 9000).unwrap();
        let mut list = DeviceList::<u8>::with_capacity(device, 7000).unwrap();
        for len in [4500, 0, 300] {
            list.clear().unwrap();
            copy::launch(device, &upload(device, &all[..len]), &mut list).unwrap();
            launch(loops, &list, &mut hits).unwrap();
            assert_eq!(agreeing(&list, &hits), len, "{device:?}");
            assert!(hits.download().unwrap() == plain(&all[..len], 9000), "{len} on {device:?}");
        }
        launch(loops, &upload(device, &all).view(7..3000), &mut hits).unwrap();
        assert_eq!(agreeing(&upload(device, &all[7..3000]), &hits), 2993, "{device:?}");
        assert!(hits.download().unwrap() == plain(&all[7..3000], 9000), "{device:?}");
    }
}

#[test]
fn the_rows_may_be_on_another_queue() {
    let counts = counts(300, 2);
    for device in soa_testing::best_devices() {
        let (table, queue) = (upload(&device, &counts), device.queue().unwrap());
        let mut list = DeviceList::<u8>::with_capacity(&device, 400).unwrap();
        copy::launch(&device, &table, &mut list).unwrap();
        let [mut first, mut second] =
            [(); 2].map(|()| Hits::with_layout(&queue, AnyLayout::Soa, 600).unwrap());
        launch(true, &list, &mut first).unwrap();
        launch(true, &table, &mut second).unwrap();
        for hits in [first, second] {
            assert_eq!(agreeing(&list, &hits), 300, "{device:?}");
            assert!(hits.download().unwrap() == plain(&counts, 600), "{device:?}");
        }
    }
}

#[test]
fn full_lists_are_cut_short_and_can_be_given_room() {
    let counts = counts(5000, 2);
    let all = plain(&counts, usize::MAX);
    for (device, loops) in devices().iter().flat_map(|device| [(device, true), (device, false)]) {
        for capacity in [0, 2500, all.items().len() - 1] {
            let mut hits = Hits::with_layout(device, AnyLayout::Soa, capacity).unwrap();
            launch(loops, &upload(device, &counts), &mut hits).unwrap();
            let Err(Error::Fault { row, fault: Fault::ListFull, overflows, .. }) = hits.download()
            else {
                panic!("{capacity} items fit on {device:?}")
            };
            assert_eq!(row as u32, all.items().read(capacity).row, "{device:?}");
            assert!(hits.download().unwrap() == plain(&counts, capacity), "{device:?}");

            hits.items_mut().set_capacity(overflows[0].needed as usize).unwrap();
            launch(loops, &upload(device, &counts), &mut hits).unwrap();
            assert!(hits.download().unwrap() == all, "{device:?}");
        }
    }
}

#[test]
fn a_fault_on_a_device_leaves_valid_lists_and_a_refusal_the_old_ones() {
    let (sound, mut faulty) = (counts(40, 2), counts(5000, 2));
    (faulty[2100], faulty[4200]) = (9, 9);
    let elsewhere = upload(&Device::open("cpu").unwrap(), &sound);
    for (device, loops) in devices().iter().flat_map(|device| [(device, true), (device, false)]) {
        let mut hits = Hits::with_layout(device, AnyLayout::Soa, 9000).unwrap();
        launch(loops, &upload(device, &faulty), &mut hits).unwrap();
        assert_eq!(fault(device.sync()), (2100, Fault::DivisionByZero), "{device:?}");
        assert_eq!(hits.download().unwrap().len(), 5000, "{device:?}");

        launch(loops, &upload(device, &sound), &mut hits).unwrap();
        assert!(matches!(launch(loops, &elsewhere, &mut hits), Err(Error::Arguments { .. })));
        assert!(hits.download().unwrap() == plain(&sound, 9000), "{device:?}");
    }
}

/// The rows, the offsets and the items are all cut at different rows.
#[test]
fn lists_cross_the_segments_of_wgpu() {
    let Some(device) = soa_testing::least_wgpu(Some(4096)) else { return };
    let mut counts = counts(20_001, 2);
    counts.iter_mut().enumerate().for_each(|(row, count)| *count *= u8::from(row % 32 == 0));
    for loops in [true, false] {
        let mut hits = Hits::with_layout(&device, AnyLayout::Aos, 1000).unwrap();
        let (rows, mut others) =
            (upload(&device, &counts), DeviceList::<u32>::with_capacity(&device, 500).unwrap());
        match loops {
            true => repeat::launch(&device, &rows, &mut hits).unwrap(),
            false => twice::launch(&device, &mut others, &rows, &mut hits).unwrap(),
        }
        assert!(hits.download().unwrap() == plain(&counts, usize::MAX), "{loops}");
    }
}
