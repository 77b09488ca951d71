//! `==` and `<` on arrays, tuples and records mean in a kernel what they mean outside.
#![allow(clippy::eq_op, clippy::zero_repeat_side_effects)]

use std::cmp::Ordering;
use std::marker::PhantomData;

use rand::RngExt;
use soa_core::prelude::*;

use crate::support::{assert_agrees, rng};

/// Its comparisons are written by hand, and two of its variants have no order.
#[derive(Clone, Copy, Debug, Record)]
#[repr(u8)]
enum Grade {
    High,
    Low,
    AlsoLow,
    Unknown,
}

impl Grade {
    fn rank(self) -> f32 {
        [1.0, 0.0, 0.0, f32::NAN][self as usize]
    }
}

impl PartialEq for Grade {
    fn eq(&self, other: &Self) -> bool {
        self.rank() == other.rank()
    }
}

impl PartialOrd for Grade {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.rank().partial_cmp(&other.rank())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Record)]
struct Point<R: Real> {
    x: R,
    grade: Grade,
    rest: [u8; 2],
    marker: PhantomData<String>,
}

/// Equal if the quotients are, so comparing it may fault.
#[derive(Clone, Copy, Debug, Record)]
struct Ratio(u8, u8);

#[kernel_fn]
impl PartialEq for Ratio {
    fn eq(&self, other: &Self) -> bool {
        self.0 / self.1 == other.0 / other.1
    }
}

#[kernel_fn]
impl PartialOrd for Ratio {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        (self.1 != 0 && other.1 != 0).then(|| (self.0 / self.1).cmp(&(other.0 / other.1)))
    }
}

#[kernel_fn]
impl PartialEq<u8> for Ratio {
    fn eq(&self, &other: &u8) -> bool {
        self.0 == other * self.1
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
#[derive(Record)]
struct Checked {
    is_valid: Grade,
    ratio: Ratio,
}

#[derive(Clone, Copy, Debug, Record)]
#[repr(C)]
#[derive(PartialEq)]
struct Cell(u8, [u8; 1]);

const CORNER: Cell = Cell(1, [0]);
const PAIR: (u8, f32) = (1, 0.0);
const ZEROS: [u8; 2] = [0; 2];

#[derive(Clone, Copy, Debug, Record)]
struct Row {
    points: [Point<f32>; 2],
    ratios: [Ratio; 2],
    found: [[bool; 6]; 6],
}

#[kernel_fn]
fn all_six<R: Real>(a: &Point<R>, b: &Point<R>) -> [bool; 6] {
    [a == b, *a != *b, a < b, a <= b, *a > *b, a >= b]
}

#[test]
fn parts_are_compared_in_order_and_each_in_its_own_way() {
    #[kernel]
    fn compared(row: &mut Row) {
        let ([a, b], [p, q]) = (row.points, row.ratios);
        row.found[0] = all_six(&a, &b);
        let (s, t) = ((a.rest[0], a.x, a.grade), (b.rest[0], b.x, b.grade));
        row.found[1] = [s == t, s != t, s < t, s <= t, s > t, s >= t];
        let (s, t) = ([a.x, b.x], [b.x, 0.0]);
        row.found[2] = [s == t, s != t, s < t, s <= t, s > t, s >= [1.0, 0.0]];
        // No ratio is compared that would divide by zero.
        let is_sound = p.1 != 0 && q.1 != 0;
        let is_valid = if is_sound { a.grade } else { Grade::Unknown };
        let (c, d) = (Checked { is_valid, ratio: p }, Checked { is_valid, ratio: q });
        row.found[3] =
            [is_sound && p == q, !is_sound || p != q, c == d, [c, c] != [c, d], p == 1, p != 2];
        let cell = Cell(p.0, [p.1]);
        row.found[4] = [
            matches!(cell, CORNER),
            matches!((p.0, a.x), PAIR),
            matches!(a.rest, ZEROS),
            matches!((cell, b.rest), (CORNER, _) | (_, ZEROS)),
            cell == CORNER,
            (a.rest, (p.0,)) < (b.rest, (1,)),
        ];
        row.found[5] = [p < q, p <= q, p > q, p >= q, (p, a.x) < (q, b.x), [a.x; 0] == [b.x; 0]];
    }

    let mut rng = rng();
    let mut pick = |count: u8| rng.random_range(0..count);
    let row = |_| Row {
        points: [(); 2].map(|()| Point {
            x: [0.0, -0.0, 1.0, f32::NAN][usize::from(pick(4))],
            grade: [Grade::High, Grade::Low, Grade::AlsoLow, Grade::Unknown][usize::from(pick(4))],
            rest: [pick(2), pick(2)],
            marker: PhantomData,
        }),
        ratios: [(); 2].map(|()| Ratio(pick(4), pick(3))),
        found: [[false; 6]; 6],
    };
    assert_agrees(&Vec::from_iter((0..1001).map(row)), compared, compared::launch);
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Wide {
    ids: [i128; 2],
    found: [bool; 2],
}

#[test]
fn integers_of_128_bits_are_compared_whole() {
    #[kernel]
    fn compared(row: &mut Wide) {
        row.found = [row.ids[0] == row.ids[1], row.ids[0] < row.ids[1]];
    }

    let ids = [i128::MIN, -1, 0, 1 << 63, 1 << 64];
    let row = |at: usize| Wide { ids: [ids[at / 5], ids[at % 5]], found: [false; 2] };
    assert_agrees(&Vec::from_iter((0..25).map(row)), compared, compared::launch);
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Record)]
#[repr(i8)]
enum Surface {
    Plane { z: f32, grade: Grade } = 1,
    Missing = 0,
    Tube(Option<u8>) = -1,
}

#[derive(Clone, Copy, Debug, Record)]
struct Tagged {
    surfaces: [Option<Surface>; 2],
    ratio: Option<Ratio>,
    found: [bool; 10],
}

#[test]
fn only_the_variant_that_is_present_is_compared() {
    #[kernel]
    fn compared(row: &mut Tagged) {
        let [a, b] = row.surfaces;
        let is_tube = a == Some(Surface::Tube(Some(1)));
        // The ratio of a `None` would divide by zero.
        let (is_two, is_same) = (row.ratio == Some(Ratio(2, 1)), row.ratio == row.ratio);
        row.found =
            [a == b, a != b, a < b, a <= b, a > b, a >= b, None < b, is_tube, is_two, is_same];
    }

    let plane = |z, grade| Surface::Plane { z, grade };
    let planes = [plane(0.0, Grade::Low), plane(-0.0, Grade::AlsoLow), plane(0.0, Grade::High)];
    let tubes = [None, Some(0), Some(1)].map(Surface::Tube);
    let others = [Surface::Missing, plane(f32::NAN, Grade::Low)];
    let all = Vec::from_iter(planes.into_iter().chain(tubes).chain(others).map(Some).chain([None]));
    let row = |at: usize| Tagged {
        surfaces: [all[at / 9], all[at % 9]],
        ratio: [None, Some(Ratio(4, 2)), Some(Ratio(1, 1))][at % 3],
        found: [false; 10],
    };
    assert_agrees(&Vec::from_iter((0..81).map(row)), compared, compared::launch);
}
