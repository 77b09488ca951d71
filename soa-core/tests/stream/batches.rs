//! Order, splitting, the budget and overlap.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::Duration;

use soa_core::prelude::*;
use soa_core::stream::{Stream, read_batches};
use soa_core::{AnyLayout, ReadOptions};

use crate::support::{Channel, Digit, add, assert_fails, channel, cpu, devices, digits, invert};

fn inverted(first: u32, count: u32) -> Vec<Digit> {
    let mut table = digits::<Aos>(first, count);
    invert::run(&mut table).unwrap();
    table.to_vec()
}

#[test]
fn batches_of_any_size_come_back_whole_and_in_order_within_the_budget() {
    const MEMORY: u64 = 40_000;
    let sizes = [100, 0, 1, 20_000, 33, 700, 701, 5000, 2];
    for device in devices() {
        for (layout, overlaps) in
            [("aos", true), ("soa", true), ("aosoa8", false), ("grouped", true)]
        {
            let layout: AnyLayout = layout.parse().unwrap();
            let (mut found, mut parts, before) = (Vec::new(), 0, device.memory_in_use());
            let batches =
                sizes.map(|size| Ok(digits::<Soa>(size + 1, size).to_layout_with(layout.clone())));
            let compute = |part: &mut DeviceTable<Digit, AnyLayout>| {
                assert!(device.memory_in_use() - before <= MEMORY && *part.layout() == layout);
                parts += 1;
                invert::launch(&device, part)
            };
            let stream = Stream::new(&device, MEMORY).overlap(overlaps);
            let sink = |batch: Result<Table<Digit, AnyLayout>, _>| {
                found.push(batch?.to_vec());
                Ok(())
            };
            stream.run(batches, compute, sink).unwrap();
            assert!(found == sizes.map(|size| inverted(size + 1, size)), "{layout} on {device:?}");
            assert!((25..70).contains(&parts), "{parts} parts as {layout}");
            assert_eq!(device.memory_in_use(), before);
        }
    }
}

#[test]
fn a_chain_runs_over_several_tables_that_are_split_alike_and_adds_to_a_total() {
    #[kernel]
    fn count(_digit: &Digit, rows: &mut Sum<u32>) {
        rows.add(1);
    }
    for device in devices() {
        let batch = |first| {
            (digits::<Aosoa<8>>(first, 3000), Table::<Channel>::from_iter((0..3000).map(channel)))
        };
        let (mut total, mut first) = (device.upload_total(&Sum::default()).unwrap(), 0);
        let outcome = Stream::new(&device, 30_000).run(
            (1..4).map(|first| Ok(batch(first))),
            |(digits, channels)| {
                invert::launch(&device, digits)?;
                add::launch(&device, digits, channels)?;
                count::launch(&device, digits, &mut total)
            },
            |found| {
                first += 1;
                let (mut digits, mut channels) = batch(first);
                invert::run(&mut digits)?;
                add::run(&digits, &mut channels)?;
                assert!(found? == (digits, channels), "batch {first} on {device:?}");
                Ok(())
            },
        );
        outcome.unwrap();
        assert_eq!((first, total.download().unwrap().value()), (3, 9000));
    }
}

#[test]
fn a_whole_batch_may_take_all_memory_and_a_larger_one_is_handed_back() {
    for device in devices() {
        let batches = || [900, 900, 1100, 10, 900].map(|size| Ok(digits::<Aos>(1, size)));
        let stream = Stream::new(&device, 16_000).whole_batches();
        let compute = |part: &mut DeviceTable<Digit, Aos>| {
            assert!(device.memory_in_use() <= 16_000);
            invert::launch(&device, part)
        };
        let mut seen = Vec::new();
        let go_on = stream.run(batches(), compute, |batch| {
            seen.push(
                batch
                    .map(|batch| batch.len())
                    .map_err(|refused| (refused.number, refused.batch == digits::<Aos>(1, 1100))),
            );
            Ok(())
        });
        go_on.unwrap();
        assert_eq!(seen, [Ok(900), Ok(900), Err((2, true)), Ok(10), Ok(900)]);
        let stop = stream.run(batches(), compute, |batch| Ok(batch.map(drop)?));
        assert_fails(stop, &["batch 2: ", "kept whole", "needs 17600 bytes", "has 16000"]);
    }
}

#[test]
fn tables_of_different_lengths_are_not_split() {
    let batch = |rows| Ok((digits::<Aos>(1, 10), digits::<Aos>(1, rows)));
    let mut lens = Vec::new();
    let outcome = Stream::new(&cpu(), 16_000).run(
        [batch(900), batch(2000)],
        |(few, many)| {
            lens.push((few.len(), many.len()));
            Ok(())
        },
        |batch| Ok(batch.map(drop)?),
    );
    assert_fails(outcome, &["batch 1: ", "differ in length"]);
    assert_eq!(lens, [(10, 900)]);
}

#[test]
fn the_budget_of_the_device_counts_too() {
    let device = cpu();
    device.set_memory_budget(20_000);
    let compute = |part: &mut _| invert::launch(&device, part);
    let outcome =
        Stream::new(&device, u64::MAX).run([Ok(digits::<Soa>(1, 50_000))], compute, |batch| {
            assert!(batch?.to_vec() == inverted(1, 50_000));
            Ok(())
        });
    outcome.unwrap();
}

#[test]
fn a_table_may_be_replaced_by_a_shorter_one() {
    for device in devices() {
        let (mut lens, keep) = (Vec::new(), digits::<Soa>(7, 3));
        let outcome = Stream::new(&device, 1 << 20).run(
            (0..6).map(|_| Ok(digits::<Soa>(1, 500))),
            |part| {
                assert_eq!(part.download()?, digits::<Soa>(1, 500));
                *part = device.upload(&keep)?;
                Ok(())
            },
            |batch| {
                lens.push(batch? == keep);
                Ok(())
            },
        );
        outcome.unwrap();
        assert_eq!(lens, [true; 6]);
    }
}

/// The sink holds on to the first batch until the stages before it have each got to a later one.
#[test]
fn the_stages_work_at_once_and_only_so_far_ahead() {
    let (read, (computed, wait)) = (AtomicUsize::new(0), mpsc::channel());
    let mut done = 0;
    let outcome = Stream::new(&cpu(), 1 << 20).run(
        (0..50)
            .map(|_| Ok(digits::<Soa>(1, 10)))
            .inspect(|_| _ = read.fetch_add(1, Ordering::SeqCst)),
        |_| computed.send(()).map_err(soa_core::Error::other),
        |_| {
            for _ in 0..if done == 0 { 3 } else { 0 } {
                wait.recv_timeout(Duration::from_secs(120)).expect("computing goes on");
            }
            done += 1;
            assert!(read.load(Ordering::SeqCst) <= done + 4);
            Ok(())
        },
    );
    outcome.unwrap();
    assert_eq!(done, 50);
}

#[test]
fn a_file_is_read_in_batches_up_to_its_first_error() {
    let folder = tempfile::tempdir().unwrap();
    let names = ["d.csv", "d.csv.gz", "d.parquet", "d.arrow"];
    for name in &names[..if cfg!(feature = "parquet") { 4 } else { 2 }] {
        let (path, all) = (folder.path().join(name), digits::<Soa>(0, 40_001));
        all.write_file(&path).unwrap();
        let batches = Vec::from_iter(
            read_batches::<Digit, Aosoa<8>>(&path, 10_000, &ReadOptions::new()).map(Result::unwrap),
        );
        assert_eq!(
            Vec::from_iter(batches.iter().map(Table::len)),
            [10_000, 10_000, 10_000, 10_000, 1]
        );
        assert!(batches.iter().flat_map(Table::to_vec).eq(all.to_vec()), "{name}");
    }
    let path = folder.path().join("d.csv");
    std::fs::write(&path, "first,count,other,q\n1,2,3,4\n1,2,3,x\n").unwrap();
    let mut batches = read_batches::<Digit, Soa>(&path, 5, &ReadOptions::new().map("charge", "q"));
    assert_fails(batches.next().unwrap(), &["d.csv, line 3, column \"q\""]);
    assert!(batches.next().is_none());
}
