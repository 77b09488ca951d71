//! Lists that get full, and lists that are unordered.

use soa_core::prelude::*;
use soa_core::{AnyLayout, Error, Fault};

use crate::{fault, layouts, table, with_threads};

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Shower {
    /// 0 is a fault.
    energy: u32,
    hits: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Record)]
struct Hit {
    shower: u32,
    nth: u16,
}

/// All its other results come after its appends.
#[kernel]
fn spray(
    row: RowIndex,
    shower: &mut Shower,
    hits: &mut Append<Hit>,
    lasts: &mut Append<Hit>,
    sum: &mut Sum<u32>,
) {
    for nth in 0..shower.hits {
        hits.push(Hit { shower: row.get(), nth: nth as u16 });
    }
    lasts.push(Hit { shower: row.get(), nth: shower.hits as u16 });
    shower.energy = 1000 / shower.energy;
    sum.add(shower.hits);
}

fn showers(hits: impl IntoIterator<Item = u32>) -> Vec<Shower> {
    hits.into_iter().map(|hits| Shower { energy: 10, hits }).collect()
}

/// The showers, the two lists and the sum.
type Results = (Vec<Shower>, Vec<Hit>, Vec<Hit>, u32);

fn plain(showers: &[Shower]) -> Results {
    let (mut showers, mut sum) = (showers.to_vec(), Sum::default());
    let (mut hits, mut lasts) = (Vec::new(), Vec::new());
    for (row, shower) in (0..).zip(&mut showers) {
        let (mut hits, mut lasts) = (Append::from(&mut hits), Append::from(&mut lasts));
        spray(RowIndex::from(row), shower, &mut hits, &mut lasts, &mut sum);
    }
    (showers, hits, lasts, sum.value())
}

struct Outputs {
    hits: DeviceList<Hit, AnyLayout>,
    lasts: DeviceList<Hit, AnyLayout>,
    sum: DeviceTotal<Sum<u32>>,
}

impl Outputs {
    fn new(device: &Device, layout: &AnyLayout, capacities: [usize; 2]) -> Self {
        let [hits, lasts] =
            capacities.map(|rows| DeviceList::with_layout(device, layout.clone(), rows).unwrap());
        Self { hits, lasts, sum: device.upload_total(&Sum::default()).unwrap() }
    }

    fn launch(&mut self, device: &Device, showers: &[Shower]) -> DeviceTable<Shower, AnyLayout> {
        let mut showers = device.upload(&table(showers, &AnyLayout::Soa)).unwrap();
        spray::launch(device, &mut showers, &mut self.hits, &mut self.lasts, &mut self.sum)
            .unwrap();
        showers
    }

    fn results(&self, showers: &DeviceTable<Shower, AnyLayout>) -> Results {
        let [hits, lasts] = [&self.hits, &self.lasts].map(|list| list.download().unwrap().to_vec());
        (showers.download().unwrap().to_vec(), hits, lasts, self.sum.download().unwrap().value())
    }
}

/// The row, and each list's name, need and capacity.
fn overflows<T: std::fmt::Debug>(
    result: Result<T, Error>,
) -> (usize, Vec<(&'static str, u64, usize)>) {
    match result {
        Err(Error::Fault { row, fault: Fault::ListFull, overflows, .. }) => {
            (row, overflows.iter().map(|full| (full.list, full.needed, full.capacity)).collect())
        }
        other => panic!("no list is full: {other:?}"),
    }
}

/// Each device with either arithmetic.
fn devices() -> impl Iterator<Item = Device> {
    let both = |device: Device| [Math::Exact, Math::Fast].map(|math| device.with_math(math));
    soa_testing::all_devices().into_iter().flat_map(both)
}

#[test]
fn a_full_list_holds_the_first_rows_and_all_else_is_complete() {
    let showers = showers((0..2100).map(|row| row * 7 % 5));
    for (device, layout) in devices().zip(layouts().into_iter().cycle()) {
        for capacity in [0, 4, 2501, 4199] {
            let (mut expected, mut outputs) =
                (plain(&showers), Outputs::new(&device, &layout, [capacity, 2100]));
            let launched = outputs.launch(&device, &showers);
            let row = expected.1[capacity].shower as usize;
            assert_eq!(overflows(outputs.hits.count()), (row, vec![("hits", 4200, capacity)]));
            expected.1.truncate(capacity);
            assert!(outputs.results(&launched) == expected, "{capacity}, {layout}, {device:?}");
            assert!(outputs.hits.into_table().unwrap().download().unwrap().to_vec() == expected.1);
        }
    }
}

#[test]
fn the_error_names_each_full_list_and_what_it_needed_for_all_launches() {
    let showers = showers([2, 0, 3]);
    let (_, hits, lasts, _) = plain(&showers);
    for device in devices() {
        let mut outputs = Outputs::new(&device, &AnyLayout::Soa, [8, 4]);
        let launched = [(); 3].map(|()| outputs.launch(&device, &showers));
        assert_eq!(
            device.sync().unwrap_err().to_string(),
            "kernel `spray`, row 1: the list `lasts` is full: it needed room for 9 rows and has 4; \
             the list `hits` is full: it needed room for 15 rows and has 8; give the lists more capacity"
        );
        let (_, all_hits, all_lasts, sum) = outputs.results(&launched[2]);
        assert_eq!((&all_hits[..], &all_lasts[..]), (&hits.repeat(2)[..8], &lasts.repeat(2)[..4]));
        assert_eq!(sum, 15, "{device:?}");

        // One list is still full. The other's need is the most that it had between two clearings.
        for showers in [&[showers[0]; 6][..], &showers] {
            outputs.hits.clear().unwrap();
            outputs.launch(&device, showers);
        }
        assert_eq!(overflows(device.sync()), (0, vec![("lasts", 18, 4), ("hits", 12, 8)]));
        assert_eq!(outputs.hits.download().unwrap().to_vec(), hits, "{device:?}");
    }
}

#[test]
fn rows_that_push_far_more_than_fits_are_all_counted() {
    // The lanes of a register take turns, so later rows push before the first ones have ended.
    let showers = showers((0..2100).map(|row| if row % 1024 < 20 { 500 + row % 7 } else { 0 }));
    let (_, hits, ..) = plain(&showers);
    for (device, threads) in soa_testing::all_devices().into_iter().zip([1, 3].into_iter().cycle())
    {
        let mut outputs = Outputs::new(&device, &AnyLayout::Soa, [1200, 2100]);
        with_threads(threads, || outputs.launch(&device, &showers));
        let expected = (2, vec![("hits", hits.len() as u64, 1200)]);
        assert_eq!(overflows(outputs.hits.count()), expected, "{device:?}");
        assert!(outputs.hits.download().unwrap().to_vec() == hits[..1200], "{device:?}");
    }
}

#[test]
fn a_full_list_does_not_hide_a_fault_in_a_later_row() {
    let mut showers = showers([3; 40]);
    showers[33].energy = 0;
    for device in devices() {
        let mut outputs = Outputs::new(&device, &AnyLayout::Soa, [4, 40]);
        outputs.launch(&device, &showers);
        assert_eq!(fault(outputs.hits.count()), (33, Fault::DivisionByZero), "{device:?}");
    }
}

#[test]
fn fast_arithmetic_keeps_a_list_in_order() {
    let showers = showers((0..3001).map(|row| row * 7 % 5));
    let expected = plain(&showers);
    for device in devices() {
        let mut outputs = Outputs::new(&device, &AnyLayout::Soa, [6000, 3001]);
        // A list beside an unordered one keeps its order too.
        outputs.lasts = outputs.lasts.unordered();
        let launched = outputs.launch(&device, &showers);
        assert!(outputs.results(&launched).1 == expected.1, "{device:?}");
    }
}

#[test]
fn an_unordered_list_takes_the_same_rows_until_it_is_full() {
    let showers = showers((0..3001).map(|row| row * 7 % 5));
    let (after, hits, ..) = plain(&showers);
    for device in devices() {
        let Outputs { hits: list, lasts, sum } =
            Outputs::new(&device, &AnyLayout::Soa, [6005, 9003]);
        let mut outputs = Outputs { hits: list.unordered(), lasts: lasts.unordered(), sum };
        let launched = outputs.launch(&device, &showers);
        let mut found = outputs.results(&launched).1;
        found.sort();
        assert!(found == hits, "{device:?}");

        let launched = [(); 2].map(|()| outputs.launch(&device, &showers));
        assert_eq!(overflows(device.sync()).1, [("hits", 18_000, 6005)], "{device:?}");
        let (showers, found, lasts, sum) = outputs.results(&launched[1]);
        assert_eq!((found.len(), lasts.len(), sum), (6005, 9003, 18_000));
        assert!(showers == after && found.iter().all(|hit| hits.binary_search(hit).is_ok()));
    }
}
