//! `Ordering` as a value and a field, and the methods that give one.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use soa_core::prelude::*;

use crate::support::assert_agrees;

#[derive(Clone, Copy, Debug, Record)]
struct Pair {
    floats: [f32; 2],
    wholes: [i8; 2],
    given: Ordering,
    orders: [Ordering; 9],
    partial: [Option<Ordering>; 2],
    tests: [bool; 9],
    numbers: [i32; 3],
}

#[kernel_fn]
fn descending<R: Real>(a: &R, b: &R) -> Ordering {
    b.total_cmp(a)
}

#[kernel]
fn compare(pair: &mut Pair) {
    let ([x, y], [a, b]) = (pair.floats, pair.wholes);
    let order = a.cmp(&b);
    let mut ties = 0;
    pair.orders = [
        x.total_cmp(&y),
        f32::total_cmp(&x, &-0.0),
        descending(&x, &y),
        order,
        (a as usize).cmp(&(b as usize)),
        u8::cmp(&(a as u8), &1),
        order.reverse().then(pair.given),
        order.then_with(|| {
            ties += 1;
            x.total_cmp(&y)
        }),
        std::cmp::max(order, pair.given),
    ];
    // An adapter may flush a subnormal number when it compares.
    let flushed = [x, y].map(|x| if x.to_bits() << 1 == 2 { 0.0 } else { x });
    pair.partial = [flushed[0].partial_cmp(&flushed[1]), i8::partial_cmp(&a, &b)];
    pair.tests = [
        order.is_eq(),
        order.is_ne(),
        order.is_lt(),
        order.is_le(),
        order.is_gt(),
        Ordering::is_ge(order),
        order == Less,
        order < pair.given,
        matches!(order, Less | Ordering::Greater),
    ];
    let matched = match x.total_cmp(&y) {
        Less => 10,
        Ordering::Equal => 20,
        std::cmp::Ordering::Greater => 30,
    };
    pair.numbers = [matched, order as i32, ties];
}

#[test]
fn orderings_agree_with_rust() {
    let payload = f32::from_bits(f32::NAN.to_bits() + 1);
    let floats = [0.0, 1e-45, 1.0, 1.5, f32::INFINITY, f32::NAN, payload].map(|x| [x, -x]).concat();
    let (n, wholes) = (floats.len(), [i8::MIN, -1, 0, 1, i8::MAX]);
    let rows = Vec::from_iter((0..n * n * 3).map(|i| Pair {
        floats: [floats[i % n], floats[i / n % n]],
        wholes: [wholes[i % 5], wholes[i / 5 % 5]],
        given: [Less, Equal, Greater][i % 3],
        orders: [Equal; 9],
        partial: [None; 2],
        tests: [false; 9],
        numbers: [0; 3],
    }));
    assert_agrees(&rows, compare, compare::launch);
}
