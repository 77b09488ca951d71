//! Functions and methods that kernels call.

use soa_core::prelude::*;
use soa_testing::foreign::{self, Tally};

use self::geometry::{Vector, larger};
use crate::support::{Case, agreeing_kernels};

mod geometry {
    use soa_core::prelude::*;

    #[derive(Clone, Copy, Record)]
    pub struct Vector {
        pub x: i32,
        pub y: i32,
    }

    #[kernel_fn]
    pub fn larger(a: i32, b: i32) -> i32 {
        if a > b {
            return a;
        }
        b
    }

    #[kernel_fn]
    pub fn sum<const N: usize>(values: &[i32; N]) -> i32 {
        let mut sum = 0;
        for i in 0..N {
            sum += values[i];
        }
        sum
    }
}

/// In another module than the struct.
#[kernel_fn]
impl Vector {
    fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// Has the name of a method of numbers.
    fn abs(&self) -> i32 {
        self.x.abs() + self.y.abs()
    }

    /// Has the name of a method without effects.
    fn max(&mut self, least: i32) -> bool {
        self.y = self.y.max(least);
        true
    }

    /// Has the name of a method of arrays.
    fn len(&self) -> i32 {
        self.y - self.x
    }

    fn dot(&self, other: &Self) -> i32 {
        self.x * other.x + self.y * other.y
    }

    fn scaled(mut self, by: i32) -> Self {
        self.x *= by;
        self.y *= by;
        self
    }

    fn shift(&mut self, by: i32) -> i32 {
        if by < 0 {
            return 0;
        }
        self.x += by;
        self.x
    }
}

#[kernel_fn]
fn bump(counter: &mut i32, mut by: i32) -> i32 {
    by += 1;
    *counter += by;
    *counter
}

#[kernel_fn]
fn first_above(case: &Case, limit: i32) -> (bool, i32) {
    let mut i = 0;
    while i < 5 {
        if case.list[i] > limit {
            return (true, case.list[i]);
        }
        i += 1;
    }
    (false, 0)
}

agreeing_kernels! {
    fn helpers_of_any_module_or_crate_return_to_their_caller_only(c) {
        if c.n > 1 {
            c.out[0] = larger(c.a, c.b) + geometry::sum(&c.list) + geometry::sum::<2>(&[c.a, 1]);
        }
        let (found, value) = first_above(c, c.a);
        if found {
            c.out[1] = value;
        }
        c.out[2] = 7;
        let mut tally = Tally::<3>::new(c.b);
        tally.add(c.n, foreign::median(c.a as f32, c.b as f32, 2.0) as i32);
        c.out[3] = tally.digits();
    }

    fn a_range_may_end_at_a_method_called_len(c) {
        let span = Vector::new(c.b, c.a);
        for i in 0..span.len() {
            c.out[0] += span.x + i;
        }
    }

    fn arguments_are_evaluated_in_order(c) {
        let mut x = c.a;
        c.out[0] = larger(x, bump(&mut x, c.b)) * 100 + x;
        c.out[1] = x.min(bump(&mut x, c.b));
        if c.b > 0 {
            c.out[2] = bump(&mut c.list[c.n as usize % 5], c.a) + bump(&mut { x }, 1) + x;
        }
    }

    fn methods_borrow_their_receiver_as_they_declare(c) {
        let mut v = Vector::new(c.a, c.b);
        let same = &v;
        c.out[0] = v.dot(same) + v.scaled(2).abs() + Vector::abs(&v);
        if c.n > 2 {
            v.shift(v.y);
        }
        let raised = c.n == 1 && v.max(50);
        c.out[1] = v.x + v.y + raised as i32 + Vector::new(c.a, 0).shift(c.b);
        let mut pair = [v, Vector { x: 1, y: c.a }];
        let fixed = pair;
        let which = c.n as usize % 2;
        c.out[2] = pair[which].shift(c.b) + fixed[which].abs() + pair[1 - which].abs();
        c.out[3] = pair[0].x * 100 + pair[1].x;
    }
}

#[test]
fn a_kernel_can_call_another() {
    #[kernel]
    fn inner(c: &mut Case, by: i32) {
        if c.a < 0 {
            return;
        }
        c.out[0] = by;
    }

    #[kernel]
    fn outer(c: &mut Case) {
        inner(c, c.b);
        c.out[1] = 1;
    }

    crate::support::assert_agrees(&crate::support::cases(), outer, outer::launch);
}
