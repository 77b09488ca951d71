//! Scatter and append.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use soa_core::prelude::*;
use soa_core::{AnyLayout, Error, Fault};
use soa_testing::hardware::has_u64;

use crate::{MANY, SIZES, fault, layouts, table, with_threads};

const CELLS: usize = 301;

#[derive(Clone, Copy, Debug, Record)]
struct Seed {
    cell: u32,
    children: u8,
}

/// No variant is 0, so memory that was merely zeroed holds none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Record)]
#[repr(u8)]
enum Kind {
    Old = 3,
    New = 200,
}

/// Leaves of each width, of which the narrow ones share words with other rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Record)]
struct Child {
    parent: u32,
    nth: u8,
    kind: Kind,
    odd: bool,
    short: i16,
    long: u64,
}

const OLD: Child = Child { parent: 0, nth: 0, kind: Kind::Old, odd: false, short: 0, long: 0 };

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Barren(u32);

#[kernel_fn]
fn bear(parent: u32, nth: u8, children: &mut Append<Child>) -> Child {
    let (odd, short, long) = (parent & 1 == 1, -(parent as i16 & 0xfff), (parent as u64) << 30);
    let child = Child { parent, nth, kind: Kind::New, odd, short, long };
    children.push(child);
    child
}

#[kernel]
fn branch(
    row: RowIndex,
    seed: &mut Seed,
    map: &mut Scatter<Child>,
    children: &mut Append<Child>,
    barren: &mut Append<Barren>,
) {
    if seed.children == 0 {
        barren.push(Barren(row.get()));
        return;
    }
    // The seed changes, so a second pass over the rows must not see what a first has done.
    while seed.children > 0 {
        seed.children -= 1;
        map.set(seed.cell + (seed.children / 2) as u32, bear(row.get(), seed.children, children));
    }
}

/// The map, and the two lists.
type Results = (Vec<Child>, Vec<Child>, Vec<Barren>);

fn seeds(rows: usize) -> Vec<Seed> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(rows as u64);
    let seed =
        |_| Seed { cell: rng.random_range(0..CELLS as u32 - 2), children: rng.random_range(0..5) };
    (0..rows).map(seed).collect()
}

fn plain(seeds: &[Seed]) -> Results {
    let (mut map, mut children, mut barren) = (vec![OLD; CELLS], Vec::new(), Vec::new());
    for (row, &(mut seed)) in (0..).zip(seeds) {
        let (mut children, mut barren) = (Append::from(&mut children), Append::from(&mut barren));
        branch(
            RowIndex::from(row),
            &mut seed,
            &mut Scatter::from(&mut map),
            &mut children,
            &mut barren,
        );
    }
    (map, children, barren)
}

struct Accumulators {
    map: DeviceTable<Child, AnyLayout>,
    children: DeviceList<Child, AnyLayout>,
    barren: DeviceList<Barren>,
}

impl Accumulators {
    fn new(device: &Device, layout: &AnyLayout, capacity: usize) -> Self {
        Self {
            map: device.upload(&table(&[OLD; CELLS], layout)).unwrap(),
            children: DeviceList::with_layout(device, layout.clone(), capacity).unwrap(),
            barren: DeviceList::with_capacity(device, 40_000).unwrap(),
        }
    }

    fn launch(&mut self, device: &Device, seeds: &[Seed]) -> Result<Results, Error> {
        let mut seeds = device.upload(&table(seeds, &AnyLayout::Soa))?;
        branch::launch(device, &mut seeds, &mut self.map, &mut self.children, &mut self.barren)?;
        assert!(seeds.download()?.to_vec().iter().all(|seed| seed.children == 0));
        Ok((
            self.map.download()?.to_vec(),
            self.children.download()?.to_vec(),
            self.barren.download()?.to_vec(),
        ))
    }
}

#[test]
fn lists_are_in_input_order_and_the_highest_row_wins_a_scatter() {
    for seeds in SIZES.map(seeds) {
        let expected = plain(&seeds);
        for device in soa_testing::all_devices().into_iter().filter(has_u64) {
            for layout in layouts() {
                let found =
                    Accumulators::new(&device, &layout, expected.1.len()).launch(&device, &seeds);
                assert!(
                    found.unwrap() == expected,
                    "{} rows as {layout} on {device:?}",
                    seeds.len()
                );
            }
        }
    }
}

#[test]
fn a_host_table_grows_and_does_not_depend_on_the_threads() {
    soa_testing::not_in!(Unoptimised, "it has many rows");
    let seeds = seeds(MANY);
    let mut expected = plain(&seeds);
    expected.1.insert(0, OLD);
    for (threads, layout) in [1, 2, 5].into_iter().zip(layouts()) {
        let (mut map, mut children) = (table(&[OLD; CELLS], &layout), table(&[OLD], &layout));
        let (mut seeds, mut barren) = (table(&seeds, &layout), Table::<Barren>::new());
        with_threads(threads, || branch::run(&mut seeds, &mut map, &mut children, &mut barren))
            .unwrap();
        assert!(
            (map.to_vec(), children.to_vec(), barren.to_vec()) == expected,
            "{threads} threads"
        );
    }
}

#[test]
fn a_scatter_into_a_view_leaves_the_rest_of_its_table() {
    let (seeds, mut map) = (seeds(3001), table(&[OLD; CELLS + 10], &AnyLayout::Soa));
    let (mut children, mut barren) = (Table::<Child>::new(), Table::<Barren>::new());
    let mut rows = table(&seeds, &AnyLayout::Soa);
    branch::run(&mut rows, &mut map.view_mut(3..3 + CELLS), &mut children, &mut barren).unwrap();
    assert!(map.to_vec() == [&[OLD; 3], &plain(&seeds).0[..], &[OLD; 7]].concat());
}

#[test]
fn a_list_collects_over_launches_until_it_is_cleared_or_becomes_a_table() {
    let (first, second) = (seeds(40), seeds(1025));
    for device in soa_testing::all_devices().into_iter().filter(has_u64) {
        let mut accumulators = Accumulators::new(&device, &AnyLayout::Soa, 10_000);
        accumulators.launch(&device, &first).unwrap();
        let both = accumulators.launch(&device, &second).unwrap().1;
        assert!(both == [plain(&first).1, plain(&second).1].concat(), "{device:?}");
        assert_eq!(
            (accumulators.children.count().unwrap(), accumulators.children.capacity()),
            (both.len(), 10_000)
        );

        accumulators.children.clear().unwrap();
        let mut expected = accumulators.launch(&device, &first).unwrap().1;
        assert_eq!(expected, plain(&first).1, "{device:?}");

        // As a table it is as long as it was full, whatever its capacity.
        let mut accumulators = Accumulators {
            map: accumulators.children.into_table().unwrap(),
            ..Accumulators::new(&device, &AnyLayout::Soa, 9)
        };
        let last = Seed { cell: expected.len() as u32 - 1, children: 1 };
        let (map, children, _) = accumulators.launch(&device, &[last]).unwrap();
        expected[last.cell as usize] = children[0];
        assert_eq!(map, expected, "{device:?}");
        let beyond = accumulators.launch(&device, &[Seed { children: 3, ..last }]);
        assert_eq!(fault(beyond), (0, Fault::IndexOutOfRange), "{device:?}");
    }
}

#[test]
fn a_full_list_is_a_fault_of_the_first_row_that_does_not_fit() {
    let seeds = seeds(3001);
    let (map, children, _) = plain(&seeds);
    for device in soa_testing::all_devices().into_iter().filter(has_u64) {
        for capacity in [0, 2500, children.len() - 1] {
            let mut accumulators = Accumulators::new(&device, &AnyLayout::Soa, capacity);
            let expected = (children[capacity].parent as usize, Fault::ListFull);
            assert_eq!(fault(accumulators.launch(&device, &seeds)), expected, "{device:?}");
            assert!(accumulators.children.download().unwrap().to_vec() == children[..capacity]);
            assert!(accumulators.map.download().unwrap().to_vec() == map, "{device:?}");
        }
    }
}

#[test]
fn an_index_out_of_range_is_a_fault_and_leaves_valid_rows() {
    let mut seeds = seeds(3001);
    for (row, children) in [(11, 0), (700, 4), (2000, 1)] {
        seeds[row] = Seed { cell: (CELLS + row) as u32, children };
    }
    for device in soa_testing::all_devices().into_iter().filter(has_u64) {
        for layout in layouts() {
            let mut accumulators = Accumulators::new(&device, &layout, 20_000);
            assert_eq!(
                fault(accumulators.launch(&device, &seeds)),
                (700, Fault::IndexOutOfRange),
                "{device:?}"
            );
            assert!(
                accumulators
                    .map
                    .download()
                    .unwrap()
                    .to_vec()
                    .iter()
                    .all(|child| child.parent != 700)
            );
            accumulators.children.download().unwrap();
        }
    }
}

#[test]
fn a_row_that_faults_takes_no_more_places_than_it_has_filled() {
    let [sound, faulty] = [0, CELLS as u32].map(|cell| vec![Seed { cell, children: 4 }; 100]);
    for device in soa_testing::all_devices().into_iter().filter(has_u64) {
        // The first launch leaves other counts in the device's scratch memory.
        Accumulators::new(&device, &AnyLayout::Soa, 400).launch(&device, &sound).unwrap();
        let mut accumulators = Accumulators::new(&device, &AnyLayout::Soa, 400);
        assert_eq!(fault(accumulators.launch(&device, &faulty)), (0, Fault::IndexOutOfRange));
        let children = accumulators.children.download().unwrap().to_vec();
        assert!(children.iter().all(|child| child.kind == Kind::New), "{device:?}");
    }
}
