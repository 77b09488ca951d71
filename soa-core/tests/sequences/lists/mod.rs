//! A parameter that is the row's own list.

mod accumulators;
mod arguments;
mod faults;
mod indexing;
mod iterators;
#[cfg(feature = "inspect")]
mod workloads;

use std::fmt::Debug;

use rand::RngExt;
use soa_core::prelude::*;
use soa_core::{AnyLayout, Error};

use crate::support::{rng, table};

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[repr(u8)]
enum Kind {
    #[default]
    Pixel = 1,
    Strip = 4,
}

/// Its narrow fields share words with those of other lists.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Cell {
    #[soa(group = "hot")]
    charge: i32,
    #[soa(group = "flags")]
    used: bool,
    kind: Kind,
    pad: u8,
    samples: [i16; 3],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Module {
    pick: u32,
    out: [i32; 6],
}

/// Not a whole number of registers. Many lists are empty, and the last, which padding repeats, is not.
fn modules(rows: usize) -> (Vec<Module>, Vec<Vec<Cell>>) {
    let mut rng = rng();
    let mut row = |row: usize| {
        let len =
            if row == rows - 1 { 4 } else { [0, 0, 1, 2, 2, 3, 5, 19][rng.random_range(0..8)] };
        let cells = Vec::from_iter((0..len).map(|_| Cell {
            charge: rng.random_range(-9..=40),
            used: rng.random(),
            kind: if rng.random() { Kind::Pixel } else { Kind::Strip },
            pad: rng.random_range(0..200),
            samples: std::array::from_fn(|_| rng.random_range(-50..50)),
        }));
        (Module { pick: rng.random_range(0..100), out: [0; 6] }, cells)
    };
    (0..rows).map(&mut row).unzip()
}

/// One for each way in which an item's address is found.
fn layouts() -> [AnyLayout; 5] {
    ["soa", "aos", "aosoa8", "aosoa3", "grouped"].map(|name| name.parse().unwrap())
}

fn lists<T: Record>(nested: &[Vec<T>], layout: &AnyLayout) -> Lists<T, AnyLayout> {
    let mut lists = Lists::with_layout(layout.clone());
    lists.extend(nested.iter().cloned());
    lists
}

fn assert_lists<T: Record + Debug + PartialEq>(
    found: &Lists<T, AnyLayout>,
    expected: &[Vec<T>],
    place: &str,
) {
    assert_eq!(found.len(), expected.len());
    for (row, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert_eq!(found.to_vec(), *expected, "list {row} {place}");
    }
}

type Launch = fn(
    &Device,
    &mut DeviceTable<Module, AnyLayout>,
    &mut DeviceJagged<Cell, AnyLayout>,
) -> Result<(), Error>;

fn assert_agrees_on(
    devices: Vec<Device>,
    layouts: &[AnyLayout],
    (modules, cells): (Vec<Module>, Vec<Vec<Cell>>),
    (plain, launch): (fn(&mut Module, &mut [Cell]), Launch),
) {
    let (mut expected, mut expected_cells) = (modules.clone(), cells.clone());
    expected.iter_mut().zip(&mut expected_cells).for_each(|(module, cells)| plain(module, cells));
    assert!(expected != modules || expected_cells != cells, "the kernel does nothing");
    for device in devices {
        for layout in layouts {
            let mut found = device.upload(&table(&modules, layout)).unwrap();
            let mut found_cells = device.upload_lists(&lists(&cells, layout)).unwrap();
            launch(&device, &mut found, &mut found_cells).unwrap();
            let place = format!("as {layout} on {device:?}");
            assert_lists(&found_cells.download().unwrap(), &expected_cells, &place);
            for (row, found) in found.download().unwrap().to_vec().into_iter().enumerate() {
                assert_eq!(found, expected[row], "row {row} {place}");
            }
        }
    }
}

/// On every device. There are enough rows for the CPU to try both SIMD and one lane.
fn assert_agrees(layouts: &[AnyLayout], plain: fn(&mut Module, &mut [Cell]), launch: Launch) {
    assert_agrees_on(soa_testing::all_devices(), layouts, modules(1101), (plain, launch));
}
