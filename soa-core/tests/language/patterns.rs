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
