//! Kernels that read the totals of earlier launches.

use soa_core::Fault;
use soa_core::axis::{Regular, Variable};
use soa_core::prelude::*;
use soa_testing::hardware::has_f64;

use crate::fault;
use crate::weighted::{EDGES, Event, events, fill};

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Share {
    bin: u32,
    value: f32,
    of_total: f32,
    below_best: Option<(f32, u32)>,
    has_least: bool,
    in_bin: f32,
}

#[kernel]
fn gather(
    share: &Share,
    row: RowIndex,
    total: &mut Sum<f32>,
    best: &mut Max<f32>,
    counts: &mut Histogram,
) {
    total.add(share.value);
    best.offer(share.value, row.get());
    counts.fill_weighted(share.bin, u32::MAX - row.get());
}

#[kernel_fn]
fn less_total(value: f32, total: &Sum<f32>) -> f32 {
    value - total.value()
}

#[kernel]
pub fn compare(
    share: &mut Share,
    total: &Sum<f32>,
    best: &Max<f32>,
    least: &Min<i32>,
    counts: &Histogram,
) {
    share.of_total = less_total(share.value, total);
    if let Some((value, row)) = best.get() {
        share.below_best = Some((value - share.value, row));
    }
    share.has_least = least.get().is_some() || counts.is_empty();
    share.in_bin = counts.value(share.bin) + counts.len() as f32;
}

fn shares() -> Vec<Share> {
    let share = |row: u32| Share { bin: row.ilog2(), value: (row % 37) as f32, ..Share::default() };
    (1..1000).map(share).collect()
}

#[test]
fn a_later_kernel_reads_totals_with_no_wait_and_no_64_bit_types() {
    let (mut total, mut best, mut counts) = (Sum::default(), Max::default(), Histogram::new(11));
    let (mut wanted, mut on_host) = (shares(), Table::<Share>::from(shares()));
    for (row, share) in (0..).zip(&wanted) {
        gather(share, RowIndex::from(row), &mut total, &mut best, &mut counts);
    }
    wanted.iter_mut().for_each(|share| compare(share, &total, &best, &Min::default(), &counts));
    assert_eq!((wanted[0].of_total, wanted[0].below_best), (-17_981.0, Some((35.0, 35))));
    compare::run(&mut on_host, &total, &best, &Min::default(), &counts).unwrap();
    assert_eq!(on_host.to_vec(), wanted);

    for device in soa_testing::all_devices().into_iter().chain(soa_testing::least_wgpu(None)) {
        let mut shares = device.upload(&Table::<Share>::from(shares())).unwrap();
        let mut total = device.upload_total(&Sum::default()).unwrap();
        let mut best = device.upload_total(&Max::default()).unwrap();
        let least = device.upload_total(&Min::default()).unwrap();
        let mut counts = device.upload_total(&Histogram::new(11)).unwrap();
        gather::launch(&device, &shares, &mut total, &mut best, &mut counts).unwrap();
        compare::launch(&device, &mut shares, &total, &best, &least, &counts).unwrap();
        assert_eq!(shares.download().unwrap().to_vec(), wanted, "{}", device.info());
    }
}

#[test]
fn a_fault_passes_through_a_total_to_what_is_computed_from_it() {
    for device in soa_testing::own_devices() {
        let [bad, mut good] = [&shares()[..], &shares()[..3]]
            .map(|rows| device.upload(&Table::<_>::from(rows)).unwrap());
        let mut total = device.upload_total(&Sum::default()).unwrap();
        let mut best = device.upload_total(&Max::default()).unwrap();
        let least = device.upload_total(&Min::default()).unwrap();
        let mut counts = device.upload_total(&Histogram::new(2)).unwrap();
        gather::launch(&device, &bad, &mut total, &mut best, &mut counts).unwrap();
        compare::launch(&device, &mut good, &total, &best, &least, &counts).unwrap();
        assert_eq!(fault(good.download()), (3, Fault::IndexOutOfRange), "{}", device.info());
    }
}

#[kernel]
pub fn look_up(
    event: &Event,
    found: &mut [f32; 4],
    regular: &Histogram<Regular>,
    variable: &Histogram<Variable>,
) {
    let (bin, other) = (regular.find_bin(event.value), variable.find_bin(event.value));
    let beyond = if event.weight == 100.0 { variable.len() + 2 } else { other };
    *found =
        [regular.value(bin), regular.variance(bin), regular.low_edge(bin), variable.value(beyond)];
}

#[kernel]
fn read_wide(
    found: &mut (u64, u64, f64),
    counts: &Histogram,
    regular: &Histogram<Regular>,
    sum: &Sum<f64>,
) {
    *found = (counts.count(1), regular.nans(), sum.value());
}

#[test]
fn a_later_kernel_reads_the_bins_of_an_axis() {
    let mut regular = Histogram::regular(20, -1.0, 3.0).unwrap();
    let mut variable = Histogram::variable(&EDGES).unwrap();
    let mut events = events(500, &regular.edges());
    events.iter().for_each(|event| fill(event, &mut regular, &mut variable));
    let mut wanted = vec![[0.0; 4]; events.len()];
    events
        .iter()
        .zip(&mut wanted)
        .for_each(|(event, row)| look_up(event, row, &regular, &variable));
    let (mut counts, mut sum) = (Histogram::new(2), Sum::default());
    (0..3).for_each(|_| counts.fill_weighted(1, u32::MAX));
    sum.add(0.1);

    let devices = soa_testing::own_devices().into_iter().map(|device| (has_f64(&device), device));
    let least = soa_testing::least_wgpu(None).map(|device| (false, device));
    for (has_64_bits, device) in devices.chain(least) {
        let both =
            (device.upload_total(&regular).unwrap(), device.upload_total(&variable).unwrap());
        let mut found = device.upload(&Table::<_>::from(vec![[0.0; 4]; events.len()])).unwrap();
        let mut launch = |events: &[Event]| {
            let events = device.upload(&Table::<_>::from(events)).unwrap();
            look_up::launch(&device, &events, &mut found, &both.0, &both.1).unwrap();
            found.download()
        };
        assert_eq!(launch(&events).unwrap().to_vec(), wanted, "{}", device.info());
        let weight = std::mem::replace(&mut events[77].weight, 100.0);
        assert_eq!(fault(launch(&events)), (77, Fault::IndexOutOfRange), "{}", device.info());
        events[77].weight = weight;

        if has_64_bits {
            let mut found = device.upload(&Table::<_>::from_iter([(0, 0, 0.0)])).unwrap();
            let totals =
                (device.upload_total(&counts).unwrap(), device.upload_total(&sum).unwrap());
            read_wide::launch(&device, &mut found, &totals.0, &both.0, &totals.1).unwrap();
            let nans = events.iter().filter(|event| (event.value + 0.0 * event.weight).is_nan());
            let wanted = (3 * u64::from(u32::MAX), nans.count() as u64, 0.1);
            assert_eq!(found.download().unwrap().read(0), wanted, "{}", device.info());
        }
    }
}
