//! `strided_gather`: reads whole rows in a scattered order, which is what AoS is good at.

use soa_core::prelude::*;
use soa_core::workload::{Mismatch, Rng, Workload};

use crate::check::{each_row, epsilons, is_close};

/// A record of 32 floats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[repr(C)]
pub struct Strided {
    /// The terms that another row adds up.
    // The kernel reads only their copy, so this default is how a missing column shows.
    #[soa(default = [f32::NAN; 31])]
    pub x: [f32; 31],
    /// The result. NaN if the sum is negative.
    #[soa(group = "hot")]
    pub root: f32,
}

/// A copy of [`Strided::x`] that any row can read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Terms {
    /// The terms.
    pub terms: [f32; 31],
}

/// Row i of n gets the root of the sum of the terms of row (23·i) mod n.
///
/// `all` has the `x` of each record, in the same order.
#[kernel]
#[inline]
pub fn strided_gather(record: &mut Strided, row: RowIndex, all: Rows<Terms>) {
    let source = all.get(times_23(row.get(), all.len()));
    let mut sum = source.terms[0];
    for i in 1..31 {
        sum += source.terms[i];
    }
    record.root = sum.sqrt();
}

/// (23·i) mod n for i < n, with no division and no product that could overflow.
#[kernel_fn]
#[inline]
fn times_23(i: u32, n: u32) -> u32 {
    let twice = add_modulo(i, i, n);
    let times_3 = add_modulo(twice, i, n);
    let times_5 = add_modulo(times_3, twice, n);
    let times_10 = add_modulo(times_5, times_5, n);
    add_modulo(add_modulo(times_10, times_10, n), times_3, n)
}

#[kernel_fn]
#[inline]
fn add_modulo(a: u32, b: u32, n: u32) -> u32 {
    let room = n - b;
    if a >= room { a - room } else { a + b }
}

type Tables = (Vec<Strided>, Vec<Terms>);

pub(crate) fn workloads() -> Vec<Workload> {
    let workload = Workload::new("strided_gather", strided_gather::kernel(), generate, check)
        .about("the root of the sum of 31 fields of row (23 * i) mod n")
        .prepare(&["all"], prepare)
        .results(&["root"]);
    vec![workload]
}

fn generate(rows: usize, rng: &mut Rng) -> Tables {
    let record =
        |_| Strided { x: std::array::from_fn(|_| rng.uniform(0.0, 1.0) as f32), root: 0.0 };
    ((0..rows).map(record).collect(), Vec::new())
}

fn prepare((records, all): &mut Tables) -> Result<(), String> {
    for (row, record) in records.iter().enumerate() {
        if let Some(i) = record.x.iter().position(|term| term.is_nan()) {
            return Err(format!("`x{i}` of row {row} is missing or NaN; it takes x0 to x30"));
        }
    }
    *all = records.iter().map(|record| Terms { terms: record.x }).collect();
    Ok(())
}

/// Compares the square of the root, since the terms may cancel.
fn check((before, _): &Tables, (after, _): &Tables) -> Result<(), Mismatch> {
    each_row(before.len(), |row| {
        let terms = before[(23 * row as u64 % before.len() as u64) as usize].x.map(f64::from);
        let sum: f64 = terms.iter().sum();
        let allowed = epsilons::<f32>(32.0, terms.iter().map(|term| term.abs()).sum());
        let root = f64::from(after[row].root);
        let agrees = if root.is_nan() {
            sum.is_nan() || sum < allowed
        } else {
            root >= 0.0 && is_close(root * root, sum, allowed)
        };
        if agrees { Ok(()) } else { Err(Mismatch::new(row, "root", root, sum.sqrt())) }
    })
}

#[test]
fn the_stride_does_not_overflow_in_the_longest_table() {
    for n in [1, 2, 23, 24, 1 << 31, u32::MAX] {
        for i in [0, n / 23, n / 2, n - 1] {
            assert_eq!(u64::from(times_23(i, n)), 23 * u64::from(i) % u64::from(n));
        }
    }
}

#[test]
fn the_check_rejects_small_errors() {
    let mut input = generate(50, &mut Rng::new(1));
    prepare(&mut input).unwrap();
    crate::check::assert_rejects(
        input,
        |(records, all)| {
            for (row, record) in (0..).zip(records) {
                strided_gather(record, RowIndex::from(row), (&*all).into());
            }
        },
        check,
        &[|(records, _)| records[49].root *= 1.00001, |(records, _)| records[1].root = f32::NAN],
    );
}
