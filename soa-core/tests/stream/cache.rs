//! The row cache against a plain table.

use std::sync::Mutex;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use soa_core::prelude::*;
use soa_core::stream::{CacheSize, Ids, RowCache, Stream};
use soa_core::{AnyLayout, Error, Fault};

use crate::support::{Channel, Digit, assert_fails, channel, cpu, devices, gather, shards};

fn stream<'a, L: Layout>(
    device: &Device,
    memory: u64,
    cache: &'a RowCache<Channel, L>,
) -> Stream<'a> {
    Stream::new(device, memory)
        .lookup(cache, Ids::range("first", "count"))
        .lookup(cache, Ids::field("Digit.other"))
}

fn digit(first: u32, count: u8) -> Digit {
    Digit { first, count, other: -1, charge: 1 }
}

/// Runs one batch, and checks it against the [`channel`]s.
fn run(
    stream: &Stream<'_>,
    device: &Device,
    cache: &RowCache<Channel>,
    digits: &[Digit],
) -> Result<(), Error> {
    let batch = Table::<Digit>::from_iter(digits.iter().copied());
    stream.run(
        [Ok(batch.clone())],
        |part| gather::launch(device, part, &cache.on_device()),
        |found| {
            let (found, mut expected) = (found?, batch.clone());
            gather::run(
                &mut expected,
                &Table::<Channel>::from_iter((0..cache.rows() as u32).map(channel)),
            )?;
            assert_eq!(found, expected);
            Ok(())
        },
    )
}

fn agrees_with_a_plain_table(device: &Device, seed: u64) {
    let (mut rng, folder) = (Xoshiro256PlusPlus::seed_from_u64(seed), tempfile::tempdir().unwrap());
    let rows = rng.random_range(8..60u32);
    let mut cuts = [0, rng.random_range(0..=rows), rng.random_range(0..=rows), rows];
    cuts.sort_unstable();
    let (files, capacity) = (shards(folder.path(), &cuts), rng.random_range(2..14usize));
    let layout: AnyLayout = ["aos", "soa", "aosoa8"][seed as usize % 3].parse().unwrap();
    let cache = RowCache::open_with_layout(
        device,
        files.iter().rev(),
        CacheSize::new(capacity, rng.random_range(0..6)),
        layout,
    )
    .unwrap();
    let (mut plain, expected) =
        (Table::<Channel>::from_iter((0..rows).map(channel)), Mutex::new(Vec::new()));

    for overlaps in [true, false] {
        let batches = (0..12).map(|_| {
            for _ in 0..rng.random_range(0..4) {
                let (id, row) = (rng.random_range(0..rows), channel(rng.random_range(0..30_000)));
                match rng.random_range(0..8) {
                    0 if seed % 10 == 1 => cache.flush()?,
                    1..4 => assert_eq!(cache.read(id.into())?, plain.read(id as usize)),
                    _ => cache.write(id.into(), row).map(|()| plain.write(id as usize, row))?,
                }
            }
            let (len, reach) = (rng.random_range(0..9), if rng.random() { 8 } else { rows });
            let batch = Table::<Digit>::from_iter((0..len).map(|_| {
                let count = rng.random_range(0..capacity.min(6) as u32);
                let (first, other) =
                    (rng.random_range(0..=reach - count), rng.random_range(-20..reach as i32));
                Digit { other, ..digit(first, count as u8) }
            }));
            let mut result = batch.clone();
            gather::run(&mut result, &plain)?;
            expected.lock().unwrap().push(result);
            Ok(batch)
        });
        let outcome = stream(device, 3000, &cache).overlap(overlaps).run(
            batches,
            |part| gather::launch(device, part, &cache.on_device()),
            |found| {
                assert_eq!(found?, expected.lock().unwrap().remove(0), "seed {seed} on {device:?}");
                Ok(())
            },
        );
        outcome.unwrap_or_else(|error| panic!("seed {seed} on {device:?}: {error}"));
        assert!(expected.lock().unwrap().is_empty());
    }
    // Half of the caches are left to flush when they are dropped.
    let _kept = seed.is_multiple_of(2).then_some(cache).inspect(|cache| cache.flush().unwrap());
    let stored = RowCache::<Channel>::open(device, &files, CacheSize::new(0, 0)).unwrap();
    assert_eq!(
        Vec::from_iter((0..stored.rows()).map(|id| stored.read(id).unwrap())),
        plain.to_vec(),
        "seed {seed}"
    );
}

#[test]
fn tiny_caches_agree_with_a_plain_table_under_random_reads_and_writes() {
    // The flushes mostly wait for the disk, which many threads can do at once.
    std::thread::scope(|scope| {
        for first in (12..300).step_by(12) {
            scope.spawn(move || {
                (first..first + 12).for_each(|seed| agrees_with_a_plain_table(&cpu(), seed));
            });
        }
        for device in devices() {
            (0..12).for_each(|seed| agrees_with_a_plain_table(&device, seed));
        }
    });
}

#[test]
fn a_kernel_computes_with_the_ids_and_the_length_of_the_whole_table() {
    #[kernel]
    fn mix(digit: &mut Digit, row: RowIndex, channels: Rows<Channel>) {
        if digit.first < channels.len() && digit.first % 2 == 1 {
            digit.charge = channels.get(digit.first).gain ^ digit.first ^ row.get();
        }
        digit.other = channels.len() as i32;
        digit.first += 1;
    }
    let folder = tempfile::tempdir().unwrap();
    let files = shards(folder.path(), &[0, 1000]);
    let batch = Table::<Digit>::from_iter((0..200).map(|nth| digit(nth * 37 % 1100, 1)));
    let mut expected = batch.clone();
    mix::run(&mut expected, &Table::<Channel>::from_iter((0..1000).map(channel))).unwrap();
    for device in devices().into_iter().chain([Device::open("cpu:scalar").unwrap()]) {
        let cache = RowCache::<Channel>::open(&device, &files, CacheSize::new(50, 0)).unwrap();
        let outcome = Stream::new(&device, 1 << 20).lookup(&cache, Ids::field("first")).run(
            [Ok(batch.clone())],
            |part| {
                assert_eq!(cache.on_device().len(), 1000);
                mix::launch(&device, part, &cache.on_device())
            },
            |found| {
                assert_eq!(found?, expected, "{device:?}");
                Ok(())
            },
        );
        outcome.unwrap();
    }
}

#[test]
fn a_row_that_no_lookup_names_is_a_fault_and_never_another_row() {
    let folder = tempfile::tempdir().unwrap();
    let files = shards(folder.path(), &[0, 100]);
    for device in devices().into_iter().chain([Device::open("cpu:scalar").unwrap()]) {
        let cache = RowCache::open(&device, &files, CacheSize::new(10, 0)).unwrap();
        let plain = Stream::new(&device, 1 << 20);
        let by_first = plain.clone().lookup(&cache, Ids::field("first"));
        for (stream, digits, row) in [
            (&by_first, [digit(50, 1), digit(20, 2)], 1),
            (&by_first, [Digit { other: 3, ..digit(50, 1) }, digit(20, 1)], 0),
            (&plain, [digit(1, 0), digit(1, 1)], 1),
        ] {
            let Err(Error::Batch { cause, .. }) = run(stream, &device, &cache, &digits) else {
                panic!("{digits:?} on {device:?}")
            };
            let is_it = matches!(*cause, Error::Fault { fault: Fault::NotCached, row: at, .. } if at == row);
            assert!(is_it, "{cause} on {device:?}");
        }
        assert_fails(cache.on_device().download(), &["only be passed for a kernel's `Rows`"]);
        assert_fails(cache.on_device().to_layout::<Aos>(), &["only some of its rows"]);
    }
}

#[test]
fn each_tier_counts_its_hits_and_bytes() {
    let (folder, device) = (tempfile::tempdir().unwrap(), cpu());
    let cache =
        RowCache::open(&device, shards(folder.path(), &[0, 100]), CacheSize::new(4, 8)).unwrap();
    for digits in [&[digit(0, 3), digit(1, 3)][..], &[digit(2, 2)], &[digit(50, 4)], &[digit(0, 1)]]
    {
        run(&stream(&device, 1 << 20, &cache), &device, &cache, digits).unwrap();
    }
    cache.write(99, channel(0)).unwrap();
    cache.flush().unwrap();
    let stats = cache.stats();
    assert_eq!((stats.references, stats.bytes_written), (13, 7));
    assert_eq!(
        (stats.device.hits, stats.device.misses, stats.device.bytes_fetched),
        (2, 9, 9 * (8 + 4))
    );
    assert_eq!((stats.host.hits, stats.host.misses, stats.host.bytes_fetched), (1, 8, 8 * 7));
    assert_eq!(stats.device.hit_rate(), 2.0 / 11.0);
}

#[test]
fn rows_that_are_asked_for_again_outlast_those_that_are_not() {
    let (folder, device) = (tempfile::tempdir().unwrap(), cpu());
    let cache =
        RowCache::open(&device, shards(folder.path(), &[0, 1000]), CacheSize::new(16, 0)).unwrap();
    for round in 0..100 {
        let digits = [digit(round % 2, 1), digit(10 + 3 * round, 3)];
        run(&stream(&device, 1 << 20, &cache), &device, &cache, &digits).unwrap();
    }
    assert_eq!(cache.stats().device.hits, 98);
}

#[test]
fn a_batch_whose_rows_cannot_fit_is_told_how_large_the_cache_must_be() {
    let (folder, device) = (tempfile::tempdir().unwrap(), cpu());
    let cache =
        RowCache::open(&device, shards(folder.path(), &[0, 100]), CacheSize::new(10, 0)).unwrap();
    let (split, digits) =
        (stream(&device, 1 << 20, &cache), [digit(0, 8), digit(4, 8), digit(50, 9)]);
    let whole = run(&split.clone().whole_batches(), &device, &cache, &digits);
    assert_fails(whole, &["batch 0: ", "needs a cache of 21 rows of `Channel`", "it has 10"]);
    run(&split, &device, &cache, &digits).unwrap();
    assert_fails(
        run(&split, &device, &cache, &[digit(0, 1), digit(5, 11)]),
        &["a single row needs a cache of 11 rows"],
    );
}

#[test]
fn an_id_past_the_end_faults_as_in_a_plain_table_and_the_cache_goes_on() {
    for device in devices() {
        let folder = tempfile::tempdir().unwrap();
        let cache =
            RowCache::open(&device, shards(folder.path(), &[0, 100]), CacheSize::new(1000, 0))
                .unwrap();
        let stream = stream(&device, 1 << 20, &cache);
        assert_fails(
            run(&stream, &device, &cache, &[digit(0, 1), digit(100, 1)]),
            &["row 1: index out of range"],
        );
        assert_fails(
            run(&stream, &device, &cache, &[digit(98, 2), digit(5, 1), digit(98, 3)]),
            &["row 2: index out of range"],
        );
        run(&stream, &device, &cache, &[digit(97, 3), digit(u32::MAX, 0)]).unwrap();
        assert_fails(cache.write(100, channel(0)), &["none with the id 100"]);
    }
}

#[test]
fn rows_that_were_planned_for_a_stream_that_failed_are_not_taken_for_hits() {
    let (folder, device) = (tempfile::tempdir().unwrap(), cpu());
    let cache =
        RowCache::open(&device, shards(folder.path(), &[0, 100]), CacheSize::new(100, 0)).unwrap();
    let (stream, (planned, wait)) = (stream(&device, 1 << 20, &cache), std::sync::mpsc::channel());
    let batches = (0..20).map(|nth| {
        let _ = planned.send(());
        Ok(Table::<Digit>::from_iter([digit(5 * nth, 5)]))
    });
    // When the third batch is asked for, the second has been planned.
    let fail = move |_: &mut _| Err(Error::other(format!("after {}", wait.iter().take(3).count())));
    assert_fails(stream.run(batches, fail, |_| Ok(())), &["after 3"]);
    run(&stream, &device, &cache, &[digit(5, 5)]).unwrap();
}

#[test]
fn misuse_is_an_error_and_no_hang() {
    let (folder, device) = (tempfile::tempdir().unwrap(), cpu());
    let cache =
        RowCache::open(&device, shards(folder.path(), &[0, 100]), CacheSize::new(10, 0)).unwrap();
    let try_with = |stream: &Stream<'_>| run(stream, &device, &cache, &[digit(0, 1)]);
    let by = |ids| Stream::new(&device, 1 << 20).lookup(&cache, ids);
    assert_fails(try_with(&by(Ids::field("channel"))), &["`channel`", "Digit.first, Digit.count"]);
    assert_fails(try_with(&stream(&cpu(), 1 << 20, &cache)), &["another `Device`"]);

    let (stream, held) = (stream(&device, 1 << 20, &cache), cache.on_device());
    assert_fails(try_with(&stream), &["`on_device()` is held"]);
    drop(held);
    let nested = stream.run([Ok(Table::<Digit>::new())], |_| Ok(()), |_| try_with(&stream));
    assert_fails(nested, &["in use by another stream"]);
    try_with(&stream).unwrap();
}

#[test]
fn a_cache_in_several_segments_is_filled() {
    let Some(device) = soa_testing::least_wgpu(Some(4096)) else { return };
    let folder = tempfile::tempdir().unwrap();
    let cache =
        RowCache::open(&device, shards(folder.path(), &[0, 5000]), CacheSize::new(900, 0)).unwrap();
    let digits = Vec::from_iter((0..600).map(|nth| digit(nth * 37 % 4990, 4)));
    run(&stream(&device, 1 << 20, &cache), &device, &cache, &digits).unwrap();
}

#[test]
fn rows_that_are_side_by_side_near_or_far_apart_in_their_files_all_arrive() {
    let (device, folder) = (cpu(), tempfile::tempdir().unwrap());
    let files = shards(folder.path(), &[0, 20_001, 30_000]);
    let cache = RowCache::open(&device, files, CacheSize::new(30_000, 0)).unwrap();
    // Rows take 7 bytes, so the first two steps lie on either side of a page.
    for step in [587, 586, 1] {
        let digits = Vec::from_iter((0..30_000).step_by(step).map(|id| digit(id, 1)));
        run(&stream(&device, 16 << 20, &cache), &device, &cache, &digits).unwrap();
    }
}

#[test]
fn a_cache_mixes_no_rows_from_before_and_after_the_flush_of_another() {
    let folder = tempfile::tempdir().unwrap();
    let files = shards(folder.path(), &[0, 10, 20]);
    let open = || RowCache::<Channel>::open(&cpu(), &files, CacheSize::new(4, 4)).unwrap();
    let writer = open();
    for round in 1..4 {
        let reader = open();
        assert_eq!(reader.read(1).unwrap(), writer.read(1).unwrap());
        (1..3).for_each(|id| writer.write(id, channel(100 * round)).unwrap());
        writer.flush().unwrap();
        assert_fails(reader.read(2).map(drop), &["has been changed", "open the cache again"]);
        assert_eq!(reader.read(15).unwrap(), channel(15), "that file is as it was");
        assert_eq!(writer.read(round.into()).unwrap(), open().read(round.into()).unwrap());
    }
}
