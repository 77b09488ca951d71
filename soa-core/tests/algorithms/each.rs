//! A reduction of each list.

use std::cmp::Ordering;

use rand::RngExt;
use soa_core::prelude::*;
use soa_core::{AnyLayout, Error};
use soa_testing::not_in;

use crate::samples::{Sample, assert_same, fetched, partly_full, refusal, rng, samples};
use crate::support::{SIZES, devices, layouts, table, with_threads};

/// Lists of these `lengths`, as vectors and as [`Lists`].
fn lists(lengths: &[usize], layout: &AnyLayout) -> (Vec<Vec<Sample>>, Lists<Sample, AnyLayout>) {
    let (mut items, mut lists) =
        (samples(lengths.iter().sum()).into_iter(), Lists::with_layout(layout.clone()));
    let plain = Vec::from_iter(lengths.iter().map(|&len| Vec::from_iter(items.by_ref().take(len))));
    lists.extend(plain.iter().map(|list| list.iter().copied()));
    (plain, lists)
}

fn cases() -> [Vec<usize>; 5] {
    let rng = &mut rng(1);
    let short = Vec::from_iter((0..700).map(|_| rng.random_range(0..40) / rng.random_range(1..9)));
    let long = SIZES.into_iter().chain([16, 512, 0, 0, 4096, 3, 16_385 + 512 + 16]);
    [vec![], vec![0; 3], vec![1], short, long.collect()]
}

/// The documented order: the largest power of two of terms, and then the others.
fn pairwise(items: &[Sample]) -> f32 {
    match items {
        [] => 0.0,
        [only] => 0.0 + only.charge,
        _ => {
            let (left, right) = items.split_at(1 << (items.len() - 1).ilog2());
            pairwise(left) + pairwise(right)
        }
    }
}

fn charges(lists: &[Vec<Sample>]) -> Vec<f32> {
    lists.iter().map(|list| pairwise(list)).collect()
}

fn times(lists: &[Vec<Sample>]) -> Vec<i64> {
    lists.iter().map(|list| list.iter().map(|item| item.time).fold(0, i64::wrapping_add)).collect()
}

/// For each list, the first value that no other is `better` than, and its row among all items.
fn best<S: Copy + PartialOrd>(
    lists: &[Vec<Sample>],
    value: fn(&Sample) -> S,
    better: Ordering,
    none: S,
) -> (Vec<S>, Vec<u32>) {
    let mut rows = 0..;
    let best = |list: &Vec<Sample>| {
        let offers = list.iter().map(value).zip(&mut rows);
        let numbers = offers.filter(|(value, _)| value.partial_cmp(value).is_some());
        let keep =
            |a: (S, u32), b: (S, u32)| if b.0.partial_cmp(&a.0) == Some(better) { b } else { a };
        numbers.reduce(keep).unwrap_or((none, u32::MAX))
    };
    lists.iter().map(best).unzip()
}

fn check_on_host(lengths: &[usize], layout: &AnyLayout) {
    let (plain, own) = lists(lengths, layout);
    let context = &format!("{} lists as {layout}", lengths.len());
    assert_same(own.count_each(), &Vec::from_iter(lengths.iter().map(|&len| len as u32)), context);
    assert_same(own.sum_each("charge"), &charges(&plain), context);
    assert_same(own.sum_each("time"), &times(&plain), context);
    let good = plain.iter().map(|list| list.iter().filter(|item| item.is_good).count() as u32);
    assert_same(own.sum_each("is_good"), &Vec::from_iter(good), context);
    macro_rules! extremes {
        ($($field:ident: $least:expr, $most:expr;)*) => {$(
            let (values, rows) = best(&plain, |item| item.$field.into(), Ordering::Less, $most);
            assert_same(own.min_each(stringify!($field)), &values, context);
            assert_same(own.argmin_each(stringify!($field)), &rows, context);
            let (values, rows) = best(&plain, |item| item.$field.into(), Ordering::Greater, $least);
            assert_same(own.max_each(stringify!($field)), &values, context);
            assert_same(own.argmax_each(stringify!($field)), &rows, context);
        )*};
    }
    extremes! {
        odd: f32::NEG_INFINITY, f32::INFINITY;
        charge: f64::NEG_INFINITY, f64::INFINITY;
        step: i32::MIN, i32::MAX;
        count: u32::MIN, u32::MAX;
        time: i64::MIN, i64::MAX;
    }
}

#[test]
fn the_host_reduces_lists_of_each_length_in_each_layout() {
    for (lengths, layout) in cases().iter().zip(layouts().iter().cycle().skip(2)) {
        check_on_host(lengths, layout);
    }
    layouts()[1..].iter().for_each(|layout| check_on_host(&[3, 4097, 0, 1100, 9], layout));
}

#[test]
fn threads_share_one_long_list_and_many_short_ones() {
    not_in!(Valgrind, "it takes minutes there");
    let lengths = Vec::from_iter([7, 70_001].into_iter().chain((0..4000).map(|nth| nth % 3)));
    with_threads(3, || check_on_host(&lengths, &layouts()[0]));
}

/// Each reduction has its own layout, since the stand-in compiles each pair anew.
#[test]
fn devices_give_the_same_bits_for_lists_of_each_length() {
    let devices = devices();
    for lengths in cases() {
        let [(plain, soa), (_, aos), (_, uneven)] =
            layouts().map(|layout| lists(&lengths, &layout));
        let counts = Vec::from_iter(lengths.iter().map(|&len| len as u32));
        let least = best(&plain, |item| item.odd, Ordering::Less, f32::INFINITY);
        let latest = best(&plain, |item| item.time, Ordering::Greater, i64::MIN);
        for device in &devices {
            let context = &format!("{} lists on {device:?}", lengths.len());
            let [soa, aos, uneven] =
                [&soa, &aos, &uneven].map(|own| device.upload_lists(own).unwrap());
            assert_same(fetched(soa.count_each()), &counts, context);
            assert_same(fetched(soa.sum_each("charge")), &charges(&plain), context);
            assert_same(fetched(uneven.sum_each("time")), &times(&plain), context);
            assert_same(fetched(aos.min_each("odd")), &least.0, context);
            assert_same(fetched(aos.argmin_each("odd")), &least.1, context);
            assert_same(fetched(soa.max_each("time")), &latest.0, context);
            assert_same(fetched(soa.argmax_each("time")), &latest.1, context);
        }
    }
}

#[test]
fn doubles_are_reduced_where_a_device_has_them() {
    let (plain, own) = lists(&[600, 0, 5], &layouts()[0]);
    let greatest = best(&plain, |item| item.charge.into(), Ordering::Greater, f64::NEG_INFINITY).0;
    for device in devices() {
        match fetched(device.upload_lists(&own).unwrap().max_each("charge")) {
            Err(Error::Unsupported { reason, .. }) => {
                assert!(reason.contains("needs f64"), "{reason}")
            }
            found => assert_same(found, &greatest, &format!("{device:?}")),
        }
    }
}

#[kernel]
fn add_up(item: &Sample, charge: &mut Sum<f32>) {
    charge.add(item.charge);
}

#[test]
fn a_lists_sum_is_that_of_a_kernel_over_it() {
    let own = lists(&[0, 3, 77, 9001], &layouts()[0]).1;
    let sums = own.iter().map(|list| {
        let mut sum = Sum::default();
        add_up::run(&list, &mut sum).unwrap();
        sum.value()
    });
    assert_same(own.sum_each("charge"), &Vec::from_iter(sums), "the host");
}

#[test]
fn the_runs_of_a_list_are_reduced_though_only_the_device_knows_their_number() {
    for device in devices() {
        for len in [0, 3000] {
            let mut rows = samples(len);
            rows[len / 3..].iter_mut().for_each(|row| row.is_good = true);
            let plain = Vec::from_iter(rows.chunk_by(|a, b| a.is_good == b.is_good).map(Vec::from));
            let runs = partly_full(&device, &rows).into_runs_by_fields(&["is_good"]).unwrap();
            let context = &format!("{len} rows on {device:?}");
            assert_same(fetched(runs.sum_each("charge")), &charges(&plain), context);
        }
    }
}

#[test]
fn lists_cross_the_segments_of_wgpu() {
    let Some(device) = soa_testing::least_wgpu(Some(64 << 10)) else { return };
    let lengths =
        Vec::from_iter([2500, 2500].into_iter().chain((0..20_000).map(|nth| nth % 21 / 20)));
    let (plain, own) = lists(&lengths, &layouts()[1]);
    let found = device.upload_lists(&own).unwrap().sum_each("charge");
    assert_same(fetched(found), &charges(&plain), "in segments");
}

#[test]
fn items_of_another_length_are_refused() {
    let (device, layout) = (Device::open("cpu").unwrap(), &layouts()[0]);
    let mut own = device.upload_lists(&lists(&[5, 5], layout).1).unwrap();
    *own.items_mut() = device.upload(&table(&samples(3), layout)).unwrap();
    assert!(refusal(own.sum_each::<f32>("charge")).contains("hold 10 items, but the table has 3"));
}
