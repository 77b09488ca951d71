//! A sum and an append beside intrinsics by hand, and a histogram and a scatter beside the plain loop.
//! Both sides read the same columns.

#[cfg(target_arch = "x86_64")]
pub mod by_hand;

use std::hint::black_box;

use soa_core::prelude::*;

use crate::report::{Goal, Report};
use crate::turns::{contender, race_alike};

/// Rows that stay in the second-level cache, and rows that do not.
pub const SIZES: [usize; 2] = [8_000, 4_000_000];

const BINS: u32 = 256;

/// `x` and `y` are from 0 to 1, and the `cell`s are a permutation of the rows.
#[derive(Clone, Copy, Record)]
pub struct Point {
    pub x: f32,
    pub y: f32,
    pub cell: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Kept {
    pub row: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Cell {
    pub x: f32,
}

#[kernel]
pub fn squares(point: &Point, sum: &mut Sum<f32>) {
    sum.add(point.x * point.x + point.y * point.y);
}

#[kernel]
pub fn select(point: &Point, row: RowIndex, cut: f32, kept: &mut Append<Kept>) {
    if point.x > cut {
        kept.push(Kept { row: row.get() });
    }
}

#[kernel]
pub fn spectrum(point: &Point, scale: f32, bins: &mut Histogram) {
    bins.fill((point.x * scale) as u32);
}

#[kernel]
pub fn place(point: &Point, cells: &mut Scatter<Cell>) {
    cells.set(point.cell, Cell { x: point.x });
}

pub fn points(rows: usize) -> Table<Point> {
    let mut state = 1_u64;
    let mut below = |limit: usize| {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (((state >> 32) * limit as u64) >> 32) as usize
    };
    let mut cells = Vec::from_iter(0..rows as u32);
    (1..rows).for_each(|row| cells.swap(row, below(row + 1)));
    let mut fraction = || below(1 << 24) as f32 / (1 << 24) as f32;
    cells.into_iter().map(|cell| Point { x: fraction(), y: fraction(), cell }).collect()
}

/// How many runs make one timing, so that reading the clock is no part of it.
fn repeats(points: &Table<Point>) -> usize {
    (250_000 / points.len()).max(1)
}

/// Races `ours` and `theirs`, each on its own state, and gives those back.
pub fn compare<A, B>(
    report: &mut Report,
    (what, against, goal): (&str, &str, Goal),
    points: &Table<Point>,
    (a, ours): (A, impl Fn(&mut A)),
    (b, theirs): (B, impl Fn(&mut B)),
) -> (A, B) {
    let repeats = repeats(points);
    let mut ours = contender(a, |_| {}, |a| (0..repeats).for_each(|_| ours(black_box(&mut *a))));
    let mut theirs =
        contender(b, |_| {}, |b| (0..repeats).for_each(|_| theirs(black_box(&mut *b))));
    let [a, b] = race_alike(repeats * points.len(), [&mut ours, &mut theirs]);
    report.compare((what, &a), points.len(), (against, &b), goal);
    (ours.state, theirs.state)
}

pub fn measure(report: &mut Report) {
    for points in SIZES.map(points) {
        let cpu = Device::open("cpu").expect("there is a processor");
        #[cfg(target_arch = "x86_64")]
        let has_peer = by_hand::ByHand::for_cpu(&cpu.info().detail).map(|by_hand| {
            sum(report, &points, by_hand);
            append(report, &points, by_hand);
        });
        #[cfg(not(target_arch = "x86_64"))]
        let has_peer = None::<()>;
        if has_peer.is_none() {
            println!(
                "| a sum and an append | | not measured: {} has no AVX2 | | | | | |",
                cpu.info().name
            );
        }
        histogram(report, &points);
        scatter(report, &points);
    }
}

#[cfg(target_arch = "x86_64")]
fn sum(report: &mut Report, points: &Table<Point>, by_hand: by_hand::ByHand) {
    let (x, y) = (points.columns().x, points.columns().y);
    let ours = |sum: &mut Sum<f32>| {
        *sum = Sum::default();
        squares::run(points, sum).expect("nothing can fault");
    };
    let (ours, theirs) = compare(
        report,
        ("a sum of x² + y²", by_hand.name, Goal::Time(1.5)),
        points,
        (Sum::default(), ours),
        (0.0, |sum| *sum = by_hand.sum(black_box(x), y)),
    );
    let exact: f64 = x.iter().zip(y).map(|(&x, &y)| f64::from(x * x + y * y)).sum();
    let error = |sum: f32| (f64::from(sum) / exact - 1.0).abs();
    assert!(error(ours.value()) < 1e-6 && error(theirs) < 1e-3, "{ours:?}, {theirs}, {exact}");
}

#[cfg(target_arch = "x86_64")]
fn append(report: &mut Report, points: &Table<Point>, by_hand: by_hand::ByHand) {
    let x = points.columns().x;
    // Half of the rows pass, and then so few that a test for an empty register is often mispredicted.
    for (what, cut) in
        [("an append of half of the indices", 0.5), ("an append of 5% of the indices", 0.95)]
    {
        let ours = |kept: &mut Table<Kept>| {
            kept.clear();
            select::run(points, cut, kept).expect("nothing can fault");
        };
        // In a table too, since those get huge pages.
        let room: Table<Kept> = (0..x.len()).map(|_| Kept { row: 0 }).collect();
        let (ours, (theirs, count)) = compare(
            report,
            (what, by_hand.name, Goal::Time(1.5)),
            points,
            (Table::with_capacity(x.len()), ours),
            ((room, 0), |(kept, count)| {
                *count = by_hand.select(black_box(x), cut, kept.columns_mut().row);
            }),
        );
        let expected = Vec::from_iter((0..x.len() as u32).filter(|&row| x[row as usize] > cut));
        assert!(ours.columns().row == expected && theirs.columns().row[..count] == expected);
    }
}

fn histogram(report: &mut Report, points: &Table<Point>) {
    let (x, scale) = (points.columns().x, black_box(BINS as f32));
    let (ours, theirs) = compare(
        report,
        ("a histogram of 256 bins", "the plain loop", Goal::Time(1.05)),
        points,
        (Histogram::new(BINS), |bins| spectrum::run(points, scale, bins).expect("each has a bin")),
        (vec![0_u64; BINS as usize], |bins| {
            let bins = &mut bins[..];
            x.iter().for_each(|x| bins[(x * scale) as u32 as usize] += 1);
        }),
    );
    assert!(ours.counts() == theirs && theirs.iter().sum::<u64>() >= x.len() as u64);
}

fn scatter(report: &mut Report, points: &Table<Point>) {
    let (x, cell) = (points.columns().x, points.columns().cell);
    let cells: Table<Cell> = vec![Cell::default(); x.len()].into_iter().collect();
    let (ours, theirs) = compare(
        report,
        ("a scatter by a permutation", "the plain loop", Goal::Time(1.05)),
        points,
        (cells.clone(), |cells| place::run(points, cells).expect("each has a cell")),
        (cells, |cells| {
            let cells = cells.columns_mut().x;
            cell.iter().zip(x).for_each(|(&cell, &x)| cells[cell as usize] = x);
        }),
    );
    assert!(
        ours == theirs && cell.iter().zip(x).all(|(&cell, &x)| ours.read(cell as usize).x == x)
    );
}
