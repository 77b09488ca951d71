//! What goes wrong in rows that are switched off, and floats that are no numbers in control flow.

use rand::RngExt;
use soa_core::prelude::*;

use crate::support::{Case, agreeing_kernels, assert_agrees, rng};

#[kernel_fn]
fn checked_quotient(a: i32, b: i32) -> i32 {
    if b == 0 || (a == i32::MIN && b == -1) {
        return 0;
    }
    a / b
}

agreeing_kernels! {
    fn rows_that_have_left_do_not_fault(c) {
        let least = if c.a < 0 { i32::MIN } else { c.a };
        c.out[0] = checked_quotient(least, c.b) / 4;
        // A row that is done has an index past the end, while its neighbours go on.
        let mut i = c.n as usize;
        while i < 5 && { c.out[1] += 1; c.list[i] != 9 } {
            let divisor = c.list[i];
            i += 1;
            if divisor == 0 {
                continue;
            }
            c.out[1] += 100 % divisor;
        }
        match c.n {
            0 => {}
            step @ 1..5 => {
                for k in (c.b..c.a).step_by(step as usize) {
                    c.list[step as usize] += k;
                }
            }
            _ => c.out[2] = c.list[c.n as usize - 5],
        }
        for k in 0..5 {
            if c.list[k] == c.b {
                return;
            }
            c.out[3] += 60 / (c.list[k] - c.b);
        }
    }
}

#[test]
#[allow(clippy::neg_cmp_op_on_partial_ord)]
fn nan_and_infinity_steer_rows_as_in_rust() {
    #[derive(Clone, Copy, Debug, Record)]
    struct Row {
        x: f32,
        y: f32,
        bins: [u32; 4],
        out: [i32; 4],
    }

    #[kernel]
    fn steer(row: &mut Row) {
        let (mut x, mut y) = (row.x, row.y);
        // With a NaN, neither test is the opposite of the other.
        row.out[0] = if x < y {
            1
        } else if x >= y {
            2
        } else {
            3
        };
        if !(x <= y) {
            (x, y) = (y, x);
        }
        row.out[1] = match x - y {
            0.0 => 0,
            -1.0..0.0 => 1,
            ..-1.0 => 2,
            _ => 3 + (0.0..=f32::INFINITY).contains(&y) as i32,
        };
        let bin = x as u8 as usize;
        if bin < row.bins.len() {
            row.bins[bin] += 1;
        }
        while y > 1.0 && row.out[2] < 40 {
            y *= 0.25;
            row.out[2] += 1;
        }
        if y.is_nan() {
            return;
        }
        row.out[3] = (x * y) as i32;
        (row.x, row.y) = (x, y);
    }

    let edges = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 0.0, -0.0, 1.0, 3e9, -3e9, 256.0];
    let mut rng = rng();
    let mut value = || match rng.random_range(0..2 * edges.len()) {
        edge if edge < edges.len() => edges[edge],
        _ => rng.random_range(-8..24) as f32 / 4.0,
    };
    let rows: Vec<_> =
        (0..501).map(|_| Row { x: value(), y: value(), bins: [0; 4], out: [0; 4] }).collect();
    assert_agrees(&rows, steer, steer::launch);
}
