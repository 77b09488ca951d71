//! Branches, loops and exits.

use soa_core::prelude::*;

use crate::support::{Case, agreeing_kernels};

const ROUNDS: usize = 5;
const MANY_ROUNDS: u32 = 300;

const fn before(index: usize) -> usize {
    index - 1
}

agreeing_kernels! {
    fn branches_nest_and_give_values(c) {
        let sign = if c.a < 0 { -1 } else if c.a == 0 { 0 } else { 1 };
        let (low, high) = if c.a < c.b { (c.a, c.b) } else { (c.b, c.a) };
        if c.n > 3 {
            c.out[0] = sign;
            if c.b > 0 { c.out[1] = low } else { c.out[2] = high }
        } else {
            c.out[3] = 10 * if sign > 0 { high } else { low };
        }
    }

    fn a_return_ends_only_its_own_row(c) {
        c.out[0] = 1;
        if c.a < 0 {
            if c.b < 0 {
                return;
            }
            c.out[1] = 2;
        }
        c.out[2] = if c.n == 2 { return } else { 3 };
        if c.n > 5 {
            c.out[3] = 4;
            return;
        }
        c.out[3] = 5;
    }

    fn the_right_side_of_a_condition_runs_only_when_needed(c) {
        let mut calls = 0;
        if c.a > 0 && { calls += 1; c.b > 0 } || { calls += 10; c.n == 1 } {
            calls += 100;
        }
        c.out[0] = calls;
        c.out[1] = (c.b != 0 && c.a / c.b > 1) as i32;
        c.out[2] = (c.n >= 5 || c.list[c.n as usize] > 2) as i32;
    }

    fn matches_take_the_first_arm_that_fits(c) {
        const SPECIAL: i32 = 7;
        c.out[0] = match c.a {
            0 | -1 => 10,
            SPECIAL => 20,
            small @ 1..=3 => 30 + small,
            other if other > c.b => other * 100,
            ..-4 => return,
            _ => 50,
        };
        match (c.n, c.b > 0) {
            (0, _) => c.out[1] = 1,
            (1..4, true) => c.out[1] = 2,
            (n, _) => c.out[1] = n as i32,
        }
        c.out[2] = matches!(c.b, 2 | 4 if c.a > 0) as i32;
    }

    fn loops_run_as_long_as_each_row_needs(c) {
        let (mut value, mut steps) = (c.n + 1, 0);
        while value != 1 {
            value = if value & 1 == 0 { value / 2 } else { 3 * value + 1 };
            steps += 1;
        }
        c.out[0] = steps;
        let mut tries = 0;
        c.out[1] = loop {
            tries += 1;
            if tries * tries > c.a {
                break tries * 2;
            }
        };
        for i in c.b..c.a {
            c.out[2] += i;
        }
        for i in 0..MANY_ROUNDS {
            if i * i > 100 * c.n {
                break;
            }
            c.out[3] += 1;
        }
    }

    fn ranges_go_backwards_in_steps_and_up_to_the_last_value(c) {
        for i in (c.b..=c.a).rev().step_by(2) {
            c.out[0] = c.out[0] * 2 + i;
        }
        for i in (c.b..c.a).step_by(c.n as usize + 1).rev() {
            c.out[1] = c.out[1] * 2 + i;
        }
        for i in 248 + c.n as u8..=u8::MAX {
            c.out[2] += i as i32;
        }
        for i in (0..ROUNDS).step_by(2).rev() {
            c.out[3] = c.out[3] * 3 + c.list[i];
        }
    }

    #[allow(clippy::reversed_empty_ranges)]
    fn constant_ranges_that_stay_loops_reach_the_ends_of_their_types(c) {
        for i in 0..=u8::MAX {
            c.out[0] += c.a * i as i32;
        }
        for i in (i8::MIN..=i8::MAX).rev().step_by(51) {
            c.out[1] = c.out[1] * 2 + c.b * i as i32;
        }
        for i in -7..ROUNDS as i32 {
            c.out[2] = c.out[2] * 2 + i;
        }
        for _ in MANY_ROUNDS..MANY_ROUNDS / 2 {
            c.out[3] = 0;
        }
        for i in u32::MAX - 5..=u32::MAX {
            c.out[3] += (i % 7) as i32;
        }
    }

    fn a_constant_range_that_stays_a_loop_changes_only_the_rows_that_reach_it(c) {
        let mut sum = c.b;
        if c.a > 2 {
            for i in 0..6 {
                for j in 0..=ROUNDS as i32 {
                    sum += if j > c.b { i } else { j };
                }
                for _ in 0..c.n {
                    sum += i;
                }
            }
        }
        c.out[0] = sum;
        if c.n == 3 {
            return;
        }
        for i in 0..2000 {
            sum += i & c.a;
            c.out[1] += 1;
        }
        c.out[2] = sum;
    }

    fn a_wrapped_end_does_no_harm_where_no_row_gets_to_it(c) {
        for i in 0..4_usize {
            if (c.n as usize) < i {
                for j in 0..i - 1 {
                    c.out[0] += c.list[j];
                }
            }
        }
    }

    fn labelled_exits_cross_inner_loops(c) {
        'outer: for i in 0..c.n as i32 {
            let mut j = 0;
            while j < 6 {
                j += 1;
                if j == c.b {
                    continue;
                }
                if i + j == c.a {
                    continue 'outer;
                }
                if i * j > 14 {
                    break 'outer;
                }
                if i - j == c.list[0] {
                    return;
                }
                c.out[0] += i * j;
            }
            c.out[1] += 1;
        }
        c.out[2] = 'found: {
            for i in 0..c.list.len() {
                if c.list[i] == c.a {
                    break 'found i as i32;
                }
            }
            99
        };
    }

    fn a_variable_keeps_its_value_in_rows_that_have_left(c) {
        let mut sum = 0;
        for i in 0..ROUNDS {
            let mut term = c.list[i];
            if term < 0 {
                continue;
            }
            term *= 2;
            if term == 8 {
                break;
            }
            sum += term;
        }
        c.out[0] = sum;
        let mut last = 0;
        for i in 0..ROUNDS {
            if c.list[i] == 9 {
                return;
            }
            last = c.list[i];
        }
        c.out[1] = last;
    }

    fn constant_conditions_guard_constant_indices(c) {
        for i in 0..ROUNDS {
            if i > 0 && c.list[i - 1] > 0 {
                c.out[0] += c.list[before(i)];
            }
            if i == 0 {
                continue;
            }
            c.out[1] += c.list[before(i)];
            for j in 0..i {
                c.out[2] += c.list[i] * c.list[j];
            }
        }
    }

    fn a_long_unrolled_loop_can_be_left_at_any_round(c) {
        let mut wide = [0; 20];
        for i in 0..20 {
            let value = c.list[i % 5] + i as i32;
            if value == 2 * c.a {
                break;
            }
            wide[i] = value;
        }
        for i in 0..20 {
            c.out[i % 4] += wide[i];
        }
    }

    fn a_loop_may_end_only_by_returning(c) {
        let mut i = 0;
        loop {
            if i >= c.a {
                c.out[0] = i;
                return;
            }
            i += 2;
        }
    }
}
