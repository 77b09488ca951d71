//! Histograms with an axis.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use soa_core::axis::{Regular, Variable};
use soa_core::prelude::*;
use soa_core::{Error, Math};

use crate::reference::{is_same, sum_f32, sum_f64};
use crate::{layouts, table, with_threads};

#[derive(Clone, Copy, Debug, Record)]
pub struct Event {
    pub value: f32,
    pub weight: f32,
}

#[kernel_fn]
fn fill_twice(histogram: &mut Histogram<Variable>, event: &Event) {
    histogram.fill_weighted(event.value, event.weight);
    histogram.fill(event.value);
}

#[kernel]
pub fn fill(event: &Event, regular: &mut Histogram<Regular>, variable: &mut Histogram<Variable>) {
    regular.fill_weighted(event.value, event.weight);
    if event.weight != 7.0 {
        fill_twice(variable, event);
    }
}

pub const EDGES: [f32; 6] = [f32::NEG_INFINITY, -1.0, 0.0, 1e-40, 0.3, 49.0];

/// Values on the edges, next to them and between them. Weights have both signs, and some are odd.
pub fn events(rows: usize, edges: &[f32]) -> Vec<Event> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(rows as u64);
    let odd = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -0.0, -1e-42, f32::MAX, f32::MIN];
    let event = |row: usize| {
        let [edge, other] = [edges, &EDGES].map(|edges| edges[rng.random_range(0..edges.len())]);
        let between = edges[0] + (edges[edges.len() - 1] - edges[0]) * rng.random_range(-0.1..1.1);
        let values =
            [edge, edge.next_up(), edge.next_down(), other, odd[row % 7], between, between];
        let weight = match rng.random_range(0..200) {
            0 => f32::NAN,
            1 => 7.0,
            2..5 => rng.random_range(-1e-9..1e-9),
            5 => 3e9,
            _ => rng.random_range(-0.5..2.0),
        };
        Event { value: values[rng.random_range(0..values.len())], weight }
    };
    (0..rows).map(event).collect()
}

/// The weights of each bin, and the number of NaNs.
fn sorted(edges: &[f32], fills: impl Iterator<Item = (f32, f32)>) -> (Vec<Vec<f32>>, u64) {
    let (mut bins, mut nans) = (vec![Vec::new(); edges.len() + 1], 0);
    for (value, weight) in fills {
        match value.is_nan() || weight.is_nan() {
            true => nans += 1,
            false => bins[edges.partition_point(|&edge| edge <= value)].push(weight),
        }
    }
    (bins, nans)
}

macro_rules! assert_holds {
    ($histogram:expr, $fills:expr) => {{
        let (bins, nans) = sorted(&$histogram.edges(), $fills);
        let (values, variances) = ($histogram.values(), $histogram.variances());
        assert_eq!(($histogram.nans(), values.len()), (nans, bins.len()));
        for (bin, weights) in bins.into_iter().enumerate() {
            let squares = Vec::from_iter(weights.iter().map(|weight| weight * weight));
            let narrow = [$histogram.value(bin as u32), $histogram.variance(bin as u32)];
            assert_eq!(narrow, [sum_f32(&weights), sum_f32(&squares)], "bin {bin}");
            let wide = |terms: Vec<f32>| sum_f64(&Vec::from_iter(terms.into_iter().map(f64::from)));
            assert!(is_same(values[bin], wide(weights)) && is_same(variances[bin], wide(squares)));
        }
    }};
}

type Both = (Histogram<Regular>, Histogram<Variable>);

/// The empty histograms, the events, and what the plain function makes of them, which is checked.
fn case(rows: usize, (bins, low, high): (u32, f32, f32)) -> (Both, Vec<Event>, Both) {
    let empty =
        (Histogram::regular(bins, low, high).unwrap(), Histogram::variable(&EDGES).unwrap());
    let (events, mut full) = (events(rows, &empty.0.edges()), empty.clone());
    events.iter().for_each(|event| fill(event, &mut full.0, &mut full.1));
    assert_holds!(full.0, events.iter().map(|event| (event.value, event.weight)));
    let twice = events.iter().filter(|event| event.weight != 7.0);
    assert_holds!(
        full.1,
        twice.flat_map(|event| [(event.value, event.weight), (event.value, 1.0)])
    );
    (empty, events, full)
}

/// Few bins fit a GPU's shared memory, and many do not.
const CASES: [(usize, (u32, f32, f32)); 6] = [
    (0, (3, 0.0, 1.0)),
    (1, (1, -1.0, 1.0)),
    (1025, (10, 0.0, 1.0)),
    (5003, (100, -49.0, 4851.0)),
    (3001, (1000, -0.7, 0.3)),
    (700, (50, 1000.0, 1000.1)),
];

#[test]
fn every_device_fills_the_same_bins_with_the_same_bits() {
    let cases = CASES.map(|(rows, axis)| case(rows, axis));
    let devices = soa_testing::all_devices().into_iter().chain(soa_testing::least_wgpu(None));
    for device in devices.flat_map(|device| [device.with_math(Math::Fast), device]) {
        for (nth, (empty, events, full)) in cases.iter().enumerate() {
            let mut regular = device.upload_total(&empty.0).unwrap();
            let mut variable = device.upload_total(&empty.1).unwrap();
            // Where the launches divide the rows changes nothing.
            for part in [&events[..events.len() / 3], &events[events.len() / 3..]] {
                let part = device.upload(&table(part, &layouts()[0])).unwrap();
                fill::launch(&device, &part, &mut regular, &mut variable).unwrap();
            }
            let found = (regular.download().unwrap(), variable.download().unwrap());
            assert!(found == *full, "case {nth} on {}: {found:?}", device.info());
            regular.reset().unwrap();
            assert!(regular.download().unwrap() == empty.0, "case {nth} on {}", device.info());
        }
    }
}

#[test]
fn threads_layouts_and_merging_change_no_bit() {
    soa_testing::not_in!(Valgrind, "it has many rows");
    let (empty, events, full) = case(30_001, (7, -2.0, 5.0));
    for (threads, layout) in [1, 2, 5].into_iter().zip(layouts()) {
        let halves = [&events[..999], &events[999..]].map(|half| {
            let (half, mut both) = (table(half, &layout), empty.clone());
            with_threads(threads, || fill::run(&half, &mut both.0, &mut both.1)).unwrap();
            both
        });
        let [mut both, other] = halves;
        both.0.merge(&other.0).unwrap();
        both.1.merge(&other.1).unwrap();
        assert_eq!(both, full);
        both.0.clear();
        assert_eq!(both.0, empty.0);
    }
}

#[test]
fn edges_are_the_numbers_that_one_would_write() {
    let tenths = Histogram::regular(10, 0.0, 1.0).unwrap();
    assert_eq!(tenths.edges(), [0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]);
    let values = [-0.1, -0.0, 0.3, 0.7, 0.999, 1.0, f32::NAN];
    assert_eq!(values.map(|value| tenths.find_bin(value)), [0, 1, 4, 8, 10, 11, 11]);
    assert_eq!([0, 1, 11].map(|bin| tenths.low_edge(bin)), [f32::NEG_INFINITY, 0.0, 1.0]);
}

#[test]
fn the_narrowest_bins_keep_their_edges() {
    soa_testing::not_in!(Valgrind, "it has many bins");
    for (bins, low, high) in
        [(4000, 1.0, 1.00776), (3000, -1e20, -0.9942e20), (9973, -3e-26, 1e-25)]
    {
        let histogram = Histogram::regular(bins, low, high).unwrap();
        for (below, edge) in (0..).zip(histogram.edges()) {
            let found = [edge.next_down(), edge].map(|value| histogram.find_bin(value));
            assert_eq!(found, [below, below + 1]);
        }
    }
}

#[test]
fn a_bad_axis_is_refused_with_its_cause() {
    let regular = |bins, low, high| Histogram::regular(bins, low, high).err();
    let variable = |edges| Histogram::variable(edges).err();
    let [mut one, other] = [1.0, 2.0].map(|high| Histogram::regular(4, 0.0, high).unwrap());
    for (error, words) in [
        (regular(0, 0.0, 1.0), "needs a bin"),
        (regular(5, 1.0, 1.0), "`low < high`"),
        (regular(5, f32::NAN, 1.0), "finite range"),
        (regular(5, f32::MIN, f32::MAX), "finite range"),
        (regular(1000, 1e6, 1e6 + 1.0), "cannot tell apart"),
        (regular(u32::MAX, 0.0, 1.0), "cannot tell apart"),
        (variable(&[1.0]), "and has 1"),
        (variable(&[-1.0, -0.0, 0.0]), "edge 1 is -0.0 and the next is 0.0"),
        (variable(&[1.0, f32::NAN]), "must rise"),
        (one.merge(&other).err(), "different edges"),
    ] {
        assert!(
            matches!(&error, Some(Error::Usage { reason, .. }) if reason.contains(words)),
            "{error:?}"
        );
    }
}

mod own_record {
    use soa_core::prelude::{Record, Table, kernel};

    #[derive(Clone, Copy, Record)]
    struct Histogram<T> {
        count: T,
    }

    #[kernel]
    fn step(histogram: &mut Histogram<u32>) {
        histogram.count += 1;
    }

    #[test]
    fn a_generic_record_may_be_called_histogram() {
        let mut table = Table::<_>::from_iter([Histogram { count: 1 }]);
        step::run(&mut table).unwrap();
        assert_eq!(table.read(0).count, 2);
    }
}
