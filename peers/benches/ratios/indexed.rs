//! Accumulating by index, and histograms with an axis, beside the plain loop. Both sides read the
//! same columns. The plain loop rounds a sum of floats after each term, and a kernel only once.

use std::hint::black_box;
use std::ops::{Add, BitOr};

use soa_core::axis::{Regular, Variable};
use soa_core::op;
use soa_core::prelude::*;

use crate::accumulators::{Point, SIZES, compare, points};
use crate::report::{Goal, Report};

const PLAIN: &str = "the plain loop";
const GOAL: Goal = Goal::Time(1.05);
const BINS: u32 = 100;

#[derive(Clone, Copy, Record)]
pub struct Entry<T> {
    slot: u32,
    value: T,
}

#[kernel]
pub fn add<T: Record>(entry: &Entry<T>, sums: &mut Scatter<T, op::Add>) {
    sums.add(entry.slot, entry.value);
}

#[kernel]
pub fn lower(entry: &Entry<f32>, least: &mut Scatter<f32, op::Min>) {
    least.offer(entry.slot, entry.value);
}

#[kernel]
pub fn raise(entry: &Entry<u32>, most: &mut Scatter<u32, op::Max>) {
    most.offer(entry.slot, entry.value);
}

#[kernel]
pub fn mark(entry: &Entry<u32>, bits: &mut Scatter<u32, op::Or>) {
    bits.or(entry.slot, entry.value);
}

#[kernel_fn]
fn weight(y: f32) -> f32 {
    2.0 * y - 0.5
}

#[kernel]
pub fn fill_regular(point: &Point, histogram: &mut Histogram<Regular>) {
    histogram.fill_weighted(point.x, weight(point.y));
}

#[kernel]
pub fn fill_variable(point: &Point, histogram: &mut Histogram<Variable>) {
    histogram.fill_weighted(point.x, weight(point.y));
}

/// Races `$kernel` and `$plain` on `$slots` values that start as `$start`. Then one run of each must agree.
macro_rules! by_index {
    ($report:expr, ($points:expr, $slots:expr), $what:expr, $kernel:ident, $value:expr,
     $start:expr, $plain:expr, $tolerance:expr) => {{
        let entry = |point: Point| Entry { slot: point.cell % $slots as u32, value: $value(point) };
        let entries = Table::<_>::from_iter($points.to_vec().into_iter().map(entry));
        let (slots, values) = (entries.columns().slot, entries.columns().value);
        let ours = |table: &mut Table<_>| $kernel::run(&entries, table).expect("each has a slot");
        let theirs = |table: &mut Table<_>| {
            let table: &mut [_] = table.columns_mut();
            for (&slot, &value) in slots.iter().zip(values) {
                let place = &mut table[slot as usize];
                *place = $plain(*place, value);
            }
        };
        let (what, start) =
            (format!("{}, {} slots", $what, $slots), Table::from(vec![$start; $slots]));
        let sides = ((start.clone(), ours), (start.clone(), theirs));
        compare($report, (&what, PLAIN, GOAL), $points, sides.0, sides.1);
        let (mut found, mut wanted) = (start.clone(), start);
        ours(&mut found);
        theirs(&mut wanted);
        let mut pairs = found.to_vec().into_iter().zip(wanted.to_vec());
        let is_close = |a: f64, b: f64| (a - b).abs() <= $tolerance * b;
        assert!(pairs.all(|(a, b)| is_close(a.into(), b.into())), "{what}");
    }};
}

pub fn measure(report: &mut Report) {
    for points in &SIZES.map(points) {
        // Like bins, and like clusters of four cells.
        for slots in [256, points.len() / 4] {
            let (count, x) = (|point: Point| point.x.to_bits(), |point: Point| point.x * point.y);
            let wide = |point: Point| f64::from(point.x) / f64::from(1.0 + point.y);
            by_index!(
                report,
                (points, slots),
                "adding `u32`",
                add,
                count,
                0,
                u32::wrapping_add,
                0.0
            );
            by_index!(
                report,
                (points, slots),
                "the greatest `u32`",
                raise,
                count,
                0,
                u32::max,
                0.0
            );
            by_index!(
                report,
                (points, slots),
                "the bits of `u32`",
                mark,
                count,
                0,
                u32::bitor,
                0.0
            );
            by_index!(report, (points, slots), "the least `f32`", lower, x, 1.0, f32::min, 0.0);
            by_index!(report, (points, slots), "adding `f32`", add, x, 0.0, f32::add, 1e-4);
            by_index!(report, (points, slots), "adding `f64`", add, wide, 0.0, f64::add, 1e-12);
        }
        histograms(report, points);
    }
}

/// The weights and their squares in each bin from the underflow on, and the NaNs.
type Sums = (Vec<[f64; 2]>, u64);

#[inline(always)]
fn fill_plainly(points: &Table<Point>, (bins, nans): &mut Sums, find: impl Fn(f32) -> usize) {
    let bins = &mut bins[..];
    for (&x, &y) in points.columns().x.iter().zip(points.columns().y) {
        let weight = weight(y);
        if x.is_nan() || weight.is_nan() {
            *nans += 1;
        } else {
            let [sum, squares] = &mut bins[find(x)];
            (*sum, *squares) = (*sum + f64::from(weight), *squares + f64::from(weight * weight));
        }
    }
}

fn histograms(report: &mut Report, points: &Table<Point>) {
    let empty: Sums = (vec![[0.0; 2]; BINS as usize + 2], 0);
    // The plain loop of a regular axis puts some values next to an edge in the wrong bin.
    let assert_close = |values: Vec<f64>, variances: Vec<f64>, (bins, _): Sums| {
        for (found, wanted) in values.into_iter().zip(variances).zip(bins) {
            let most = 0.02 * wanted[1];
            assert!((found.0 - wanted[0]).abs() <= most && (found.1 - wanted[1]).abs() <= most);
        }
    };

    let (low, high) = black_box((0.0, 1.0));
    let scale = BINS as f32 / (high - low);
    let find = |x: f32| ((x - low) * scale + 1.0).min(BINS as f32 + 1.0) as u32 as usize;
    let (ours, theirs) = compare(
        report,
        ("a weighted histogram, 100 regular bins", PLAIN, GOAL),
        points,
        (Histogram::regular(BINS, low, high).expect("it is an axis"), |histogram| {
            fill_regular::run(points, histogram).expect("nothing can fault");
        }),
        (empty.clone(), |sums| fill_plainly(points, sums, find)),
    );
    assert_close(ours.values(), ours.variances(), theirs);

    let edges = Vec::from_iter((0..=BINS).map(|nth| (nth as f32 / BINS as f32).powi(2)));
    let find = |x: f32| edges.partition_point(|&edge| edge <= x);
    let (ours, theirs) = compare(
        report,
        ("a weighted histogram, 100 variable bins", PLAIN, GOAL),
        points,
        (Histogram::variable(&edges).expect("they rise"), |histogram| {
            fill_variable::run(points, histogram).expect("nothing can fault");
        }),
        (empty, |sums| fill_plainly(points, sums, find)),
    );
    assert_close(ours.values(), ours.variances(), theirs);
}
