//! Code that means something else if its tokens are put in another place, or its names are looked up by spelling.

use soa_core::prelude::*;

use crate::support::{Case, agreeing_kernels, assert_agrees, cases};

agreeing_kernels! {
    fn an_operand_may_start_with_if_match_or_a_block(c) {
        c.out[0] = (c.a > 0 && if c.n > 3 { 4 } else { 2 } - c.b > 0) as i32;
        c.out[1] = (c.a > 5 || if c.n > 3 { c.b > 0 } else { c.b > 2 } && c.a < 0) as i32;
        c.out[2] = (c.a > 0 && match c.n { 0..3 => 1, _ => 4 } < c.b) as i32;
        c.out[3] = match c.n {
            0..6 if { c.list[0] += 1; c.list[0] } * c.b > 2 => 1,
            _ => 0,
        };
    }

    fn a_closure_may_start_with_if_match_or_a_block(c) {
        let row: [i32; 2] = std::array::from_fn(|j| if j == 0 { 1 } else { 0 } - c.list[j]);
        c.out[0] = row[0] + 100 * row[1];
        c.out[1] = c.list.iter().map(|&v| match v { 0 => 5, _ => 1 } * v).sum();
        c.out[2] = c.list.iter().filter(|&&v| if v > 3 { v } else { 0 } & 1 == 1).count() as i32;
        c.out[3] = (0..c.n).fold(1, |total, _| { total } * -2);
    }

    #[allow(unreachable_patterns, clippy::manual_range_patterns)]
    fn a_guard_runs_for_each_alternative_that_matches(c) {
        match c.n {
            0..=4 | 2..=6 if { c.out[0] += 1; false } => {}
            _ => {}
        }
        for i in 0..2 {
            match (c.a, [c.b, c.list[i]]) {
                (..2 | 0.. | 1, [_, ..5 | 3..]) if { c.out[1] += 1; if c.n == 0 { continue; } c.out[1] == 3 } => c.out[2] += 1,
                _ => c.out[3] += 1,
            }
        }
    }
}

/// Its own `total`, `step` and `'rounds` are other ones than those of its caller.
macro_rules! shadowing {
    ($c:ident, $total:ident, $step:ident, $label:lifetime, $body:block) => {
        #[kernel]
        fn shadowing($c: &mut Case) {
            let mut $total = $c.a;
            let $step = 3;
            $label: for _ in 0..$c.n {
                let total = $c.b;
                let mut step = $c.a;
                'rounds: for _ in 0..2 {
                    let before = $total;
                    $body;
                    step += total + before;
                    if step > 12 {
                        break 'rounds;
                    }
                }
                $c.out[0] += step;
            }
            $c.out[1] = $total;
        }
    };
}
shadowing!(c, total, step, 'rounds, {
    total += step;
    if total % 4 == 0 {
        break 'rounds;
    }
});

#[test]
fn a_macro_and_its_caller_may_use_the_same_names() {
    assert_agrees(&cases(), shadowing, shadowing::launch);
}

macro_rules! continued {
    ($c:ident, $negative:expr) => {
        #[kernel]
        fn continued($c: &mut Case) {
            $c.out[1] = matches!($negative.abs(), 2) as i32;
        }
    };
}
continued!(c, -c.a);

#[test]
fn a_negation_from_a_macro_stays_together() {
    let mut case = Case { a: 2, ..Case::default() };
    continued(&mut case);
    assert_eq!(case.out[1], 1);
    assert_agrees(&cases(), continued, continued::launch);
}
