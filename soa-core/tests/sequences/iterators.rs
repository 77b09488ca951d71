//! Iterators over arrays and ranges, and the closures that they take.
#![allow(clippy::unnecessary_fold)]

use soa_core::prelude::*;

use crate::support::{Case, agreeing_kernels, cases};

const ORDER: [usize; 3] = [4, 0, 2];
const WEIGHTS: &[i32] = &[3, -1, 2];

#[kernel_fn]
fn doubled(value: i32) -> i32 {
    2 * value
}

#[kernel_fn]
fn scale<const N: usize>(values: &mut [i32; N], by: &[i32; N]) {
    for (value, by) in values.iter_mut().zip(by) {
        *value *= by;
    }
}

agreeing_kernels! {
    fn arrays_are_walked_by_value_and_by_reference(c) {
        // The loop has a copy, which does not see the assignment.
        for value in c.list {
            c.list[4] += value;
        }
        'outer: for (i, value) in c.list.iter_mut().enumerate().rev() {
            for &weight in WEIGHTS {
                if *value == weight {
                    continue 'outer;
                }
            }
            if *value == c.a {
                break;
            }
            *value += i as i32;
        }
        for value in &c.list {
            if *value == c.b {
                c.list[0] = 0;
                break;
            }
        }
        for &at in ORDER.iter() {
            c.out[0] = c.out[0] * 3 + c.list[at];
        }
        let mut grid = [[c.a, 1], [2, c.b]];
        for row in &mut grid {
            scale(row, &[c.b, 3]);
        }
        for [left, right] in &grid {
            c.out[1] += left - right;
        }
        for (i, value) in c.list.into_iter().skip(1).step_by(2).enumerate() {
            c.out[2 + i] = value;
        }
    }

    fn items_are_counted_after_closures_and_in_ranges(c) {
        let (n, mut calls) = (c.n as usize, 0);
        for (i, value) in c.list.into_iter().filter(|value| *value > 0).enumerate().skip(1) {
            c.out[0] = 3 * c.out[0] + value * i as i32;
        }
        let counted: i32 = (c.b..c.a)
            .map(|i| {
                calls += 1;
                i * i
            })
            .step_by(2)
            .take(n)
            .sum();
        c.out[1] = 100 * counted + calls;
        let small = c.list.iter().skip_while(|value| **value < 0).take_while(|&&v| v < 7).count();
        let steps = (1..).take_while(|i| i * i < c.a).fold(0, |sum, i| sum + i);
        c.out[2] = 100 * small as i32 + steps;
        for ((value, i), j) in c.list.iter().zip(c.b..c.a).zip(254..=255_u8) {
            c.out[3] += value * i + j as i32;
        }
        for (i, value) in (1..).zip(c.list.iter().map(|value| value + 1).rev()) {
            c.out[3] += i * value;
        }
    }

    fn an_element_of_a_borrowed_array_has_methods(c) {
        let (mut copy, at) = (c.list, c.n as usize % 5);
        copy[at] += 1;
        for item in &copy {
            c.out[0] += item * copy[at].abs();
        }
        c.out[1] = c.list.iter().fold(c.list[at].signum(), |sum, item| sum + item * c.list[4 - at].min(2));
        let (kept, by) = (&copy, &c.b);
        c.out[2] = copy[at].abs() + kept[0];
        copy[copy[at].rem_euclid(5) as usize] += &(copy[4 - at].abs() + by);
        c.out[3] = copy[at];
    }

    fn iterators_are_reduced_and_arrays_built(c) {
        let n = c.n as usize;
        let squares = c.list.map(|value| value * value);
        let ramp: [i32; 3] = std::array::from_fn(|i| c.list[i + 1] - i as i32);
        let dot: i32 = squares.iter().zip(&ramp).map(|(a, b)| a * b).sum();
        let mut looked_at = 0;
        let found = c.list.iter().any(|&value| {
            looked_at += 1;
            value == c.a
        });
        let positive = c.list.iter().take(n).filter(|value| **value > 0).count();
        c.out = [
            dot + (1..=c.b).filter(|i| i % 3 != 0).product::<i32>().min(30),
            looked_at + 10 * found as i32 + 100 * ramp.iter().all(|&step| step != 0) as i32,
            positive as i32 + 10 * c.list.iter().copied().map(doubled).fold(c.b, i32::max),
            c.list.iter().skip(n).rev().take(2).fold(0, |digits, digit| 10 * digits + digit),
        ];
        c.list.iter_mut().take(n).for_each(|value| *value = std::cmp::min(*value, 2));
    }
}

#[test]
fn floats_are_summed_in_order_from_negative_zero() {
    #[derive(Clone, Copy, Debug, Record)]
    struct Terms([f32; 5], f32);

    #[kernel]
    fn total(row: &mut Terms) {
        row.1 = row.0.iter().sum();
    }

    let terms = |case: Case| Terms(case.list.map(|power| (-7_f32).powi(power)), 1.0);
    let rows: Vec<_> = cases().into_iter().map(terms).chain([Terms([-0.0; 5], 1.0)]).collect();
    let mut expected = rows.clone();
    expected.iter_mut().for_each(total);
    let mut table: Table<Terms> = rows.iter().copied().collect();
    total::run(&mut table).unwrap();
    assert_eq!(format!("{:?}", table.to_vec()), format!("{expected:?}"));
}
