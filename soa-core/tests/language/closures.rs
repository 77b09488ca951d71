//! A closure in a name means in a kernel what it means outside.
#![allow(clippy::redundant_closure, clippy::redundant_closure_call)]

use soa_core::prelude::*;

use crate::support::{Case, agreeing_kernels};

#[derive(Clone, Copy, Record)]
struct Pair {
    scale: i32,
    other: i32,
}

#[kernel_fn]
fn triple(x: i32) -> i32 {
    3 * x
}

agreeing_kernels! {
    fn a_closure_is_called_passed_on_and_calls_others(c) {
        let (x, y) = (c.a, c.b);
        let apart = |x: i32, y: i32| x - 2 * y;
        let near = |at| apart(at, x).abs();
        let add = |all, one| all + near(one);
        let is_odd = |at: &i32| at % 2 != 0;
        let same = near;
        c.out[0] = apart(y, x) + apart(apart(1, y), near(near(x)));
        c.out[1] = c.list.map(same).into_iter().filter(&is_odd).fold(0, add);
        let sum = |case: &Case| case.a + case.b;
        let bump = |n: &mut i32, Pair { scale, other }: Pair| *n += scale * other;
        c.out[2] = sum(c) + i32::from(is_odd(&c.a));
        bump(&mut c.out[2], Pair { scale: x, other: 3 });
        let at = |i: usize| c.list[4 - i];
        let reversed: [i32; 3] = std::array::from_fn(at);
        c.out[3] = reversed[1] + Some(y).map_or(0, near) + c.list.iter().copied().map(near).sum::<i32>();
    }

    #[allow(non_snake_case)]
    fn a_closure_keeps_variables_of_any_spelling_and_pattern(c) {
        let E: i32 = c.a;
        let x = c.b;
        let scaled = |v: i32| v * E + x;
        let E: i32 = c.b;
        c.out[0] = scaled(2) + E;
        let (E, _) = (7, c.n);
        c.out[1] = scaled(3) + E;
        for E in c.list {
            c.out[1] += scaled(1) + E + Some(c.b).map_or(0, |E| scaled(E));
        }
        let mut P: i32 = c.a;
        let kept = move || P;
        P += 5;
        c.out[2] = kept() * P;
        c.out[3] = match (c.a, c.b) {
            (x, 0..) | (_, x) => x + scaled(1),
        };
    }

    fn a_closure_keeps_the_variables_that_it_was_written_among(c) {
        let scale = c.a;
        let scaled = |x: i32| triple(x) * scale;
        let scale = c.b;
        let triple = Pair { scale, other: scaled(scale) };
        c.out[0] = triple.scale + triple.other;
        for scale in 0..c.n as i32 {
            c.out[1] += scaled(scale);
        }
        c.out[2] = match triple {
            Pair { scale, .. } if scaled(scale) > 0 => scaled(1) + scale,
            _ => c.list.iter().map(|&scale| scaled(scale)).sum(),
        };
        c.out[3] = if let scale @ 1..=3 = c.b + 1 { scaled(scale) } else { scaled(scale + 5) };
        debug_assert_eq!(scale, c.b);
        debug_assert!(scaled(0) == 0);
        let scaled = |x: i32| scaled(x) + scale;
        c.a = scaled(2);
    }

    fn a_closure_changes_variables_or_its_own_copies(c) {
        let mut total = c.a;
        let before = move |x: i32| x + total;
        let mut count = move |step: i32| {
            total += step;
            total
        };
        let mut add = |x: i32| total += x;
        add(c.b);
        if c.n > 3 {
            c.list.into_iter().for_each(&mut add);
            count(100);
        }
        while count(3) < c.b {}
        let shift = c.b;
        let shifted = c.list.map(&mut count).map(move |x| x + shift);
        c.out = [total, before(1), count(1), shifted[4]];
    }

    #[allow(clippy::redundant_closure_call)]
    fn a_closure_returns_early_and_has_one_type(c) {
        let first_over = |limit: i32| {
            for x in c.list {
                if x > limit {
                    return x;
                }
            }
            -9
        };
        let half = |x: i32| -> Option<i32> { Some((x % 2 == 0).then_some(x)? / 2) };
        c.out[0] = first_over(c.a) + first_over(c.b) + half(c.a).and_then(half).unwrap_or(7);
        c.list.into_iter().for_each(|x| {
            if x < 0 {
                return;
            }
            c.out[1] += (|| Some(half(x)? + half(c.b)?))().unwrap_or(1);
        });
        let (flip, top) = (c.n as u8, c.n);
        let highest = |x| x << 7;
        c.out[2] = highest(3) as i32 + highest(flip) as i32;
        let one = || 1;
        c.out[3] = ((one() << (top + 32)) >> 30) as i32;
        let wide: u64 = one();
        c.out[3] += wide as i32;
    }
}
