//! `Wrapping` as a field and in kernels.
#![allow(clippy::op_ref)]

use std::num::Wrapping;

use soa_core::Schema;
use soa_core::prelude::*;

use crate::support::assert_agrees;

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Counters {
    seed: Wrapping<u32>,
    pair: [Wrapping<i8>; 2],
    out: [Wrapping<i8>; 12],
    tests: [bool; 2],
}

const STEP: Wrapping<u32> = Wrapping(1_664_525);

#[test]
fn its_operators_wrap() {
    #[kernel]
    fn stepped(c: &mut Counters) {
        let [a, b] = c.pair;
        c.tests = [a == b, a < Wrapping(3)];
        let (quotient, rest) = if b.0 == 0 { (a, b) } else { (a / b, a % b) };
        let mut mixed = c.pair.iter().fold(Wrapping(1), |all, one| all * one + &a);
        mixed -= b;
        mixed ^= &a;
        mixed *= 77;
        mixed >>= 1;
        let far = b.0 as usize;
        c.out =
            [a + b, a - b, &a * b, quotient, rest, a & b, a | b, -a, !b, a << far, a >> 9, mixed];
        let step = STEP;
        c.seed = c.seed * (step * step) + Wrapping(1_013_904_223);
        c.seed += (-c.seed >> 16).0;
        c.seed /= Wrapping(u32::MAX - c.seed.0 % 2 * 4_000_000_000);
    }

    let values = [i8::MIN, -77, -1, 0, 1, 9, i8::MAX].map(Wrapping);
    let row = |at: usize| Counters {
        seed: Wrapping(at as u32 * 87_654_321),
        pair: [values[at / 7], values[at % 7]],
        out: [Wrapping(0); 12],
        tests: [false; 2],
    };
    assert_agrees(&Vec::from_iter((0..49).map(row)), stepped, stepped::launch);
}

#[test]
fn its_leaf_has_the_name_of_the_field() {
    assert_eq!(Schema::of::<Counters>().leaves()[0].path(), "seed");
}
