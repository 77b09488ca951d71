//! Kernels that a `macro_rules!` makes, and other ways to spell a call.

use std::{array, cmp};

use soa_core::prelude::*;

use crate::support::{Case, assert_agrees, cases};

type Float = f32;
type Whole = i32;

const ORDER: [usize; 3] = [4, 0, 2];

const fn look_up(table: &[usize; 3], i: usize) -> usize {
    table[i]
}

#[kernel_fn]
fn next(state: &mut i32) -> i32 {
    *state += 1;
    *state
}

macro_rules! made {
    ($ty:ty, $three:expr, $minus_two:expr) => {
        #[derive(Clone, Copy, Record)]
        struct Wide([i32; 2 * $three]);

        #[kernel]
        fn spelled(c: &mut Case) {
            let in_range = matches!(c.a * $three, $minus_two..=9) as i32;
            c.out[0] = c.a * $three + c.b * (2 * $three) + $minus_two.abs() + 100 * in_range;

            let [low, high] = array::from_fn(|i| c.list[look_up(&ORDER, i)]);
            let greatest = c.list.iter().map(|&v| v as Float).fold(Float::MIN, Float::max);
            c.out[1] = <$ty>::max(low, high)
                + cmp::max(0, c.a - 1) * 1.min(c.b)
                + Float::abs(greatest) as i32;
            c.out[2] = c.list.iter().enumerate().filter(|(i, _)| *i != 1).map(|(_, v)| v).sum();

            // The range comes before the start.
            let mut state = c.b;
            c.out[3] = (0..next(&mut state)).fold(10 * next(&mut state), |sum, i| sum + i);
        }
    };
}
made!(i32, 1 + 2, -2_i32);

#[test]
fn an_argument_of_a_macro_stays_together_and_each_spelling_of_a_call_works() {
    let mut case = Case { a: 1, b: 10, ..Case::default() };
    spelled(&mut case);
    assert_eq!((case.out[0], Wide([0; 6]).0.len()), (3 + 60 + 2 + 100, 6));
    assert_agrees(&cases(), spelled, spelled::launch);
}

#[test]
fn methods_of_any_signature_can_be_called_through_an_alias() {
    #[kernel]
    fn through_aliases(c: &mut Case) {
        let (sin, cos) = Float::sin_cos(c.b as Float);
        c.out[0] = Whole::pow(c.a, c.n);
        c.out[1] = Float::powi(c.a as Float, 3) as i32;
        c.out[2] = (4.0 * sin).round() as i32;
        c.out[3] = (4.0 * cos).round() as i32;
    }

    assert_agrees(&cases(), through_aliases, through_aliases::launch);
}
