//! Runs of equal keys.

use rand::RngExt;
use soa_core::prelude::*;
use soa_core::{Error, Offsets};
use soa_testing::not_in;

use crate::samples::{Sample, partly_full, refusal, rng, samples};
use crate::support::{SIZES, devices, layouts, table, with_threads};

const KEY: &[&str] = &["step", "-odd", "time"];

/// Each run differs from the one before in one part of the key, if at all. `count` numbers the rows.
fn in_runs(len: usize, longest: usize) -> Vec<Sample> {
    let (rng, mut rows, mut key) = (&mut rng(len), Vec::new(), Sample::default());
    for next in samples(len) {
        match rng.random_range(0..3) {
            0 => key.step = next.step,
            1 => key.odd = next.odd,
            _ => key.time ^= 1 << (next.count % 64),
        }
        let end = len.min(rows.len() + rng.random_range(1..=longest));
        rows.extend((rows.len()..end).map(|row| Sample { count: row as u32, ..key }));
    }
    rows
}

#[track_caller]
fn check<L: Layout>(found: Result<Lists<Sample, L>, Error>, rows: &[Sample], context: &str) {
    let found = found.unwrap_or_else(|error| panic!("{context}: {error}"));
    let key = |row: &Sample| (row.step, row.odd.to_bits(), row.time);
    let runs = rows.chunk_by(|a, b| key(a) == key(b));
    let expected =
        runs.map(|run| Offsets { start: run[0].count, end: run[run.len() - 1].count + 1 });
    assert!(expected.eq(found.offsets().to_vec()), "{context}");
    assert!(found.items().to_vec().iter().map(|row| row.count).eq(0..rows.len() as u32));
}

#[test]
fn runs_are_found_at_each_length_and_in_each_layout() {
    let devices = devices();
    for (len, longest) in SIZES.into_iter().map(|len| (len, 5)).chain([(8192, 1), (9000, 9 << 30)])
    {
        let rows = in_runs(len, longest);
        for layout in layouts() {
            check(table(&rows, &layout).runs_by_fields(KEY), &rows, &format!("{len} as {layout}"));
        }
        let own = table(&rows, &layouts()[2]);
        for device in &devices {
            let found = device.upload(&own).unwrap().into_runs_by_fields(KEY).unwrap();
            check(found.download(), &rows, &format!("{len} rows on {device:?}"));
        }
    }
}

#[test]
fn the_runs_of_a_list_end_with_its_rows() {
    for device in devices() {
        for len in [0, 1, 4096, 4100] {
            let rows = in_runs(len, 9);
            let found = partly_full(&device, &rows).runs_by_fields(KEY).unwrap();
            check(found.download(), &rows, &format!("{len} rows on {device:?}"));
        }
    }
}

#[test]
fn runs_cross_the_segments_of_wgpu() {
    let Some(device) = soa_testing::least_wgpu(Some(64 << 10)) else { return };
    let rows = in_runs(6000, 99);
    let found = device.upload(&table(&rows, &layouts()[1])).unwrap().into_runs_by_fields(KEY);
    check(found.unwrap().download(), &rows, "in segments");
}

#[test]
fn runs_cross_the_tasks_of_threads() {
    not_in!(Valgrind, "it takes minutes there");
    for longest in [3, 90_000] {
        let rows = in_runs(140_001, longest);
        let found = with_threads(3, || table(&rows, &layouts()[0]).into_runs_by_fields(KEY));
        check(found, &rows, &format!("up to {longest} rows each"));
    }
}

#[test]
fn an_absent_value_equals_only_another() {
    #[derive(Clone, Copy, Record)]
    struct Hit {
        track: Option<(u32, u32)>,
    }
    let tracks = [None, None, Some((0, 1)), Some((0, 2)), Some((1, 2)), None];
    let hits = Table::<Hit>::from(tracks.map(|track| Hit { track }));
    let ends = |runs: Lists<Hit>| runs.offsets().columns().end.to_vec();
    let first = soa_core::Schema::of::<Hit>().leaves()[1].path();
    assert_eq!(ends(hits.runs_by_fields(&["track"]).unwrap()), [2, 3, 4, 5, 6]);
    assert_eq!(ends(hits.runs_by_fields(&[first]).unwrap()), [2, 4, 5, 6]);
    for device in devices() {
        let runs = device.upload(&hits).unwrap().into_runs_by_fields(&[first]).unwrap();
        assert_eq!(ends(runs.download().unwrap()), [2, 4, 5, 6], "{device:?}");
    }
}

#[test]
fn a_key_must_name_fields() {
    let rows = Table::<Sample>::new();
    assert!(refusal(rows.runs_by_fields(&[])).contains("no field of `Sample` is named"));
    assert!(refusal(rows.runs_by_fields(&["steps"])).contains("has no field `steps`"));
}
