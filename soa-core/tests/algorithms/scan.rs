//! Prefix sums.

use std::ops::Add;

use soa_core::Error;
use soa_core::prelude::*;
use soa_testing::not_in;

use crate::samples::{Sample, assert_same, fetched, partly_full, refusal, samples};
use crate::support::{SIZES, devices, layouts, table, with_threads};

/// The sum of the first `n` of `terms`, for each `n` up to all.
fn running<S: Copy + Default>(terms: impl Iterator<Item = S>, add: fn(S, S) -> S) -> Vec<S> {
    let mut sums = vec![S::default()];
    terms.for_each(|term| sums.push(add(sums[sums.len() - 1], term)));
    sums
}

/// As [`running`], in the order that the manual gives.
fn documented<S: Copy + Default + Add<Output = S>>(terms: impl Iterator<Item = S>) -> Vec<S> {
    let mut levels = vec![Vec::from_iter(terms)];
    for level in 0..20 {
        levels.push(levels[level].as_chunks().0.iter().map(|&[a, b]| a + b).collect());
    }
    let mut sums = vec![S::default()];
    for n in 1..=levels[0].len() {
        let last = n.trailing_zeros().min(20);
        sums.push(sums[n - (1 << last)] + levels[last as usize][(n >> last) - 1]);
    }
    sums
}

fn counts(rows: &[Sample]) -> Vec<u32> {
    running(rows.iter().map(|row| row.count), u32::wrapping_add)
}

fn charges(rows: &[Sample]) -> Vec<f32> {
    documented(rows.iter().map(|row| row.charge))
}

#[test]
fn the_host_scans_each_type_at_each_length_in_each_layout() {
    for (len, layout) in SIZES.into_iter().chain([4096, 8192]).zip(layouts().iter().cycle()) {
        let (rows, context) = (samples(len + 2), &format!("{len} rows as {layout}"));
        let (all, rows) = (table(&rows, layout), &rows[2..]);
        macro_rules! check {
            ($field:literal, $sums:expr) => {
                let sums = $sums;
                assert_same(all.view(2..).inclusive_sum($field), &sums[1..], context);
                assert_same(all.view(2..).exclusive_sum($field), &sums[..len], context);
            };
        }
        let each = || rows.iter();
        check!("count", counts(rows));
        check!("count", running(each().map(|row| row.count.into()), u64::add));
        check!("is_good", running(each().map(|row| row.is_good.into()), u32::add));
        check!("step", running(each().map(|row| row.step.into()), i32::add));
        check!("step", running(each().map(|row| row.step.into()), i64::add));
        check!("time", running(each().map(|row| row.time), i64::wrapping_add));
        check!("charge", charges(rows));
        check!("charge", documented(each().map(|row| f64::from(row.charge))));
        check!("odd", documented(each().map(|row| row.odd)));
    }
}

/// Each type has its own layout, since the stand-in compiles each pair anew.
#[test]
fn devices_give_the_same_bits_at_each_length() {
    let [soa, aos, uneven] = &layouts();
    for device in devices() {
        for len in SIZES.into_iter().chain([2048, 4096, 8192]) {
            let (rows, context) = (samples(len), &format!("{len} rows on {device:?}"));
            let upload = |layout| device.upload(&table(&rows, layout)).unwrap();
            assert_same(
                fetched(upload(aos).exclusive_sum("count")),
                &counts(&rows)[..len],
                context,
            );
            assert_same(
                fetched(upload(soa).inclusive_sum("charge")),
                &charges(&rows)[1..],
                context,
            );
            let steps = running(rows.iter().map(|row| row.step.into()), i64::add);
            assert_same(fetched(upload(uneven).inclusive_sum("step")), &steps[1..], context);
        }
    }
}

#[test]
fn singles_widen_to_doubles_where_a_device_has_those() {
    let rows = samples(4099);
    let sums = documented(rows.iter().map(|row| f64::from(row.charge)));
    for device in devices() {
        match fetched(device.upload(&table(&rows, &layouts()[0])).unwrap().exclusive_sum("charge"))
        {
            Err(Error::Unsupported { reason, .. }) => {
                assert!(reason.contains("needs f64"), "{reason}")
            }
            found => assert_same(found, &sums[..rows.len()], &format!("{device:?}")),
        }
    }
}

#[test]
fn no_sum_is_minus_zero_and_a_nan_reaches_only_later_rows() {
    let mut rows = vec![Sample { charge: -0.0, ..Sample::default() }; 5000];
    rows[4500].charge = f32::NAN;
    let (rows, sums) =
        (table(&rows, &layouts()[0]), [vec![0.0; 4500], vec![f32::NAN; 500]].concat());
    assert_same(rows.inclusive_sum("charge"), &sums, "the host");
    for device in devices() {
        let found = device.upload(&rows).unwrap().inclusive_sum("charge");
        assert_same(fetched(found), &sums, &format!("{device:?}"));
    }
}

#[test]
fn a_list_is_scanned_as_far_as_it_is_full() {
    for device in devices() {
        for len in [0, 1, 4096, 4100] {
            let (rows, context) = (samples(len), &format!("{len} rows on {device:?}"));
            let list = partly_full(&device, &rows);
            assert_same(fetched(list.inclusive_sum("count")), &counts(&rows)[1..], context);
            assert_same(fetched(list.inclusive_sum("charge")), &charges(&rows)[1..], context);
        }
    }
}

#[test]
fn a_scan_crosses_the_segments_of_wgpu() {
    let Some(device) = soa_testing::least_wgpu(Some(64 << 10)) else { return };
    // More segments than one dispatch can bind.
    let rows = samples(30_001);
    let own = device.upload(&table(&rows, &layouts()[1])).unwrap();
    assert_same(fetched(own.inclusive_sum("charge")), &charges(&rows)[1..], "in segments");
}

/// It has more tiles than a warp looks back at, and more than one largest subtree.
#[test]
fn a_long_scan_has_the_same_bits_on_any_number_of_threads_and_on_each_device() {
    not_in!(Valgrind, "it takes minutes there");
    let terms = Vec::from_iter(samples(10_007).iter().map(|row| row.charge));
    let terms = terms.iter().copied().cycle().take((2 << 20) + 9001);
    let (numbers, sums) = (Table::<f32>::from_iter(terms.clone()), documented(terms));
    let rows = samples(170_001);
    let (own, counts) = (table(&rows, &layouts()[1]), counts(&rows));
    for threads in [1, 3] {
        with_threads(threads, || {
            assert_same(numbers.inclusive_sum("value"), &sums[1..], "floats");
            assert_same(own.inclusive_sum("count"), &counts[1..], "integers");
        });
    }
    for device in soa_testing::gpu_devices() {
        let context = &format!("{device:?}");
        let found = device.upload(&numbers).unwrap().inclusive_sum("value");
        assert_same(fetched(found), &sums[1..], context);
        let found = device.upload(&own).unwrap().exclusive_sum("count");
        assert_same(fetched(found), &counts[..rows.len()], context);
    }
}

#[test]
fn a_field_that_cannot_be_added_is_refused_with_the_reason() {
    #[derive(Clone, Copy, Record)]
    #[repr(u8)]
    enum Side {
        Inner,
    }
    #[derive(Clone, Copy, Record)]
    struct Odd {
        side: Side,
        pair: [u32; 2],
        maybe: Option<u32>,
        signed: i32,
        wide: u64,
    }
    let rows = Table::<Odd>::new();
    for (field, words) in [
        ("sid", "`Odd` has no field `sid`"),
        ("side", "`side` of `Odd` is an enum"),
        ("pair", "`pair` of `Odd` is not one number"),
        ("maybe", "a value that a row may lack"),
        ("signed", "has the type `i32`, which does not widen to `u32`; ask for `i32`"),
        ("wide", "does not widen to `u32`; ask for `u64`"),
    ] {
        let reason = refusal(rows.inclusive_sum::<u32>(field));
        assert!(reason.contains(words), "{reason}");
    }
    assert!(refusal(rows.exclusive_sum::<f64>("pair[1]")).contains("ask for `u32`"));
    assert!(refusal(rows.exclusive_sum::<i32>("pair[1]")).contains("ask for `u32`"));
    assert!(refusal(Table::<u32>::new().exclusive_sum::<u32>("n")).contains("is called `value`"));
}
