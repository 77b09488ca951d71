//! Connected components against a flood fill.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use soa_core::prelude::*;
use soa_core::{Backend, Error, Fault};
use soa_testing::not_in;

use crate::support::{SIZES, devices, layouts, table, with_threads};

#[derive(Clone, Copy, Debug, Record)]
struct Pair {
    side: u8,
    a: u32,
    b: u32,
}

const ENDS: &[&str] = &["a", "b"];

fn pair(a: usize, b: usize) -> Pair {
    Pair { side: 7, a: a as u32, b: b as u32 }
}

fn flood(rows: usize, pairs: &[Pair]) -> Vec<u32> {
    let mut neighbours = vec![Vec::new(); rows];
    for &Pair { a, b, .. } in pairs {
        neighbours[a as usize].push(b as usize);
        neighbours[b as usize].push(a as usize);
    }
    let mut labels = vec![u32::MAX; rows];
    for lowest in 0..rows {
        let mut open = vec![lowest];
        while let Some(row) = open.pop() {
            if labels[row] == u32::MAX {
                labels[row] = lowest as u32;
                open.extend(&neighbours[row]);
            }
        }
    }
    labels
}

/// With half as many pairs as rows, components have all sizes.
fn random(rng: &mut Xoshiro256PlusPlus, rows: usize, pairs: usize) -> Vec<Pair> {
    Vec::from_iter((0..pairs).map(|_| pair(rng.random_range(0..rows), rng.random_range(0..rows))))
}

fn nodes(rows: usize) -> Table<u8> {
    vec![0; rows].into()
}

fn on_device(
    device: &Device,
    rows: usize,
    pairs: &Table<Pair, impl Layout>,
) -> Result<Vec<u32>, Error> {
    let labels = device.upload(&nodes(rows))?.connected_components(&device.upload(pairs)?, ENDS)?;
    Ok(labels.download()?.to_vec())
}

#[test]
fn each_row_gets_the_lowest_row_of_its_component() {
    let (mut rng, devices, layouts) = (Xoshiro256PlusPlus::seed_from_u64(18), devices(), layouts());
    for (rows, layout) in SIZES.into_iter().zip(layouts.iter().cycle()) {
        let mut line = Vec::from_iter((1..rows).map(|row| pair(row, row - 1)));
        line.shuffle(&mut rng);
        let star = Vec::from_iter((0..rows).map(|row| pair(rows - 1, row)));
        for pairs in
            [vec![], random(&mut rng, rows, rows / 2), random(&mut rng, rows, rows), line, star]
        {
            let (expected, pairs) = (flood(rows, &pairs), table(&pairs, layout));
            assert_eq!(nodes(rows).connected_components(&pairs, ENDS).unwrap().to_vec(), expected);
            for device in &devices {
                let labels = on_device(device, rows, &pairs).unwrap();
                assert_eq!(labels, expected, "{rows} rows as {layout} on {device:?}");
            }
        }
    }
}

/// Joined from its far end, a line is one path that is longer than lavapipe lets a thread loop.
#[test]
fn large_components_are_labelled_alike_by_any_threads_and_across_segments() {
    not_in!(Valgrind, "it is long");
    const ROWS: usize = 150_000;
    let line = (1..ROWS).rev().map(|row| pair(row, row - 1)).chain([pair(ROWS - 1, 0)]);
    let mut gpus = soa_testing::best_devices();
    gpus.retain(|device| device.info().backend != Backend::Cpu);
    if gpus.iter().any(|device| device.info().backend == Backend::Wgpu) {
        gpus.extend(soa_testing::least_wgpu(Some(1 << 19)));
    }
    for pairs in [line.collect(), random(&mut Xoshiro256PlusPlus::seed_from_u64(19), ROWS, 80_000)]
    {
        let (expected, pairs) = (flood(ROWS, &pairs), Table::<Pair>::from(pairs));
        for threads in [1, 4] {
            let labels = with_threads(threads, || nodes(ROWS).connected_components(&pairs, ENDS));
            assert!(labels.unwrap().to_vec() == expected, "{threads} threads");
        }
        for device in &gpus {
            assert!(on_device(device, ROWS, &pairs).unwrap() == expected, "{device:?}");
        }
    }
}

#[test]
fn lists_count_with_the_rows_that_they_hold() {
    let pairs = Table::<Pair>::from(vec![pair(4, 2), pair(1, 3), pair(3, 4)]);
    for device in devices() {
        let mut rows = DeviceList::<u8>::with_capacity(&device, 100).unwrap();
        let mut list = DeviceList::<Pair>::with_capacity(&device, 50).unwrap();
        list.copy_from(&Table::<Pair>::from(vec![pair(0, 5); 50])).unwrap();
        list.copy_from(&pairs).unwrap();
        rows.copy_from(&nodes(6)).unwrap();
        let labels = rows.connected_components(&list, ENDS).unwrap();
        assert_eq!(labels.download().unwrap().to_vec(), [0, 1, 1, 1, 1, 5], "{device:?}");

        rows.copy_from(&nodes(4)).unwrap();
        let error = rows.connected_components(&list, ENDS).unwrap().download().unwrap_err();
        assert!(
            matches!(error, Error::Fault { row: 0, fault: Fault::IndexOutOfRange, .. }),
            "{error}"
        );
    }
}

#[test]
fn the_lowest_pair_that_names_no_row_is_a_fault() {
    let mut pairs = vec![pair(0, 1); 600];
    (pairs[300], pairs[500]) = (pair(1, 9), pair(u32::MAX as usize, 0));
    let pairs = Table::<Pair>::from(pairs);
    for (rows, lowest) in [(9, 300), (10, 500), (0, 0)] {
        let on_host = nodes(rows).connected_components(&pairs, ENDS).unwrap_err();
        let others =
            devices().into_iter().map(|device| on_device(&device, rows, &pairs).unwrap_err());
        for error in others.chain([on_host]) {
            let Error::Fault { kernel, row, fault, .. } = error else { panic!("{error}") };
            assert_eq!(
                (kernel, row, fault),
                ("connected_components", lowest, Fault::IndexOutOfRange)
            );
        }
    }
}

#[test]
fn the_fields_must_be_two_indices() {
    #[derive(Clone, Copy, Record)]
    struct Link {
        ends: [u32; 2],
        next: Option<u32>,
        weight: f32,
    }
    let links = Table::<Link>::from(vec![Link { ends: [2, 1], next: None, weight: 1.0 }]);
    let labels = |fields: &[&str]| nodes(3).connected_components(&links, fields);
    assert_eq!(labels(&["ends"]).unwrap().to_vec(), [0, 1, 1]);
    for (fields, cause) in [
        (&["ends[0]", "weight"][..], "`weight: f32`"),
        (&["ends[0]"], "given `ends[0]: u32`"),
        (&["ends[0]", "next"], "`next"),
        (&[], "given none"),
        (&["ends[0]", "end"], "no field `end`"),
    ] {
        let message = labels(fields).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
