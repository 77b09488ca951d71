//! Patterns outside `match`, through references, and on constants.

use soa_core::prelude::*;

use crate::support::{Case, agreeing_kernels};

/// Neither a record nor comparable.
#[derive(Clone, Copy)]
enum Mode {
    Coarse,
    Fine,
}

const MODES: [Mode; 2] = [Mode::Fine, Mode::Coarse];
const MODE: Mode = Mode::Fine;

#[kernel_fn]
fn spread(&Case { a, b, .. }: &Case) -> i32 {
    a - b
}

agreeing_kernels! {
    fn a_let_can_be_a_condition(c) {
        let x = c.b;
        c.out[0] = if let (x @ 1..=4, true) = (c.a, c.n > 2) { x } else { x + 100 };
        // The `else` sees the outer `x`.
        c.out[1] = if let x @ 0.. = c.a && x != 3 && let [0 | 1, ..] | [.., 2..=9] = c.list {
            10 / (x - 3)
        } else if (-1..c.a).contains(&x) {
            x
        } else {
            (..=2).contains(&c.n) as i32
        };
        let mut left = c.a;
        while let step @ 2.. = left / 2 && step != c.b {
            left -= step;
            if step == 3 {
                continue;
            }
            c.out[2] += step;
        }
        debug_assert!(left <= c.a);
        let (1..6, [first, .., last @ -9..8]) = (c.n, c.list) else {
            c.out[3] = -7;
            return;
        };
        c.out[3] = first - last;
    }

    fn patterns_reach_through_references_and_into_constants(c) {
        c.out[0] = spread(c);
        let Case { a, list: [first, middle @ .., last], .. } = c;
        if *a > c.b {
            std::mem::swap(first, last);
            middle[1] += *a;
        }
        match (&c.n, &mut c.out) {
            (0 | 1, [_, second, ..]) => *second = 5,
            (n, [.., last]) if *n > 5 => *last = *n as i32,
            _ => {}
        }
        match &c.n {
            0 => c.n = 9,
            1..4 => c.n = 0,
            _ => {}
        }
        let wide = (c.a, 0, 0, c.b);
        let (low, .., high) = wide;
        let (low, high) = (high, low);
        let at = match MODE {
            Mode::Coarse => 0,
            Mode::Fine => 2,
        };
        for i in 0..2 {
            match (&MODES[i], low > high) {
                (Mode::Fine, true) => c.out[at] += low,
                (Mode::Coarse, _) => c.out[at] *= 2,
                _ => {}
            }
        }
    }
}

/// The tests below, with an arm for each pair of numbers.
macro_rules! long_match {
    ($($high:literal)*; $lows:tt) => {
        long_match!(@pairs [$(($high $lows))*]);
    };
    (@pairs [$(($high:literal [$($low:literal)*]))*]) => {
        agreeing_kernels! {
            fn a_match_of_hundreds_of_arms_takes_the_first_that_fits(c) {
                c.out[0] = match (c.a, c.b) {
                    $($(($high, $low) => 20 * $high + $low,)*)*
                    (-3, _) => return,
                    (_, b) if { c.out[1] += 1; b < 0 } => 1000,
                    _ => 2000,
                };
                match (c.a, c.b) {
                    $(($high, 0) | ($high, 1) => c.a += 1,)*
                    $(($high, 2) if c.n > 3 => c.out[2] = $high,)*
                    _ => c.out[3] = 1,
                };
            }

            fn a_long_match_on_a_constant_enters_no_other_arm(c) {
                const fn beyond(i: usize) -> usize {
                    [4, 0, 2][i - 34]
                }
                for i in 0..37_usize {
                    c.out[0] += match (i / 2, i % 2) {
                        $(($high, 0) => c.a + $high, ($high, 1) => c.b,)*
                        _ => c.list[beyond(i)],
                    };
                }
            }
        }
    };
}
long_match!(16 15 14 13 12 11 10 9 8 7 6 5 4 3 2 1 0; [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15]);
