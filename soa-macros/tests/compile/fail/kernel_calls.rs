//! Plain Rust that is right, and that only its types keep out of a kernel.

use soa_core::prelude::*;

#[derive(Clone, Copy, PartialEq, Record)]
struct Point {
    x: f32,
}

impl Point {
    fn at(x: f32) -> Self {
        Self { x }
    }

    fn norm(&self) -> f32 {
        self.x.abs()
    }
}

impl std::ops::Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x }
    }
}

struct NoRecord {
    x: f32,
}

fn square(x: f32) -> f32 {
    x * x
}

#[kernel]
fn function(point: &mut Point) {
    point.x = square(point.x).sqrt();
}

#[kernel]
fn associated_function(point: &mut Point) {
    *point = Point::at(point.x);
}

#[kernel]
fn method(point: &mut Point) {
    point.x = point.norm();
}

#[kernel]
fn operator(point: &mut Point, shift: Point) {
    *point = *point + shift;
}

#[kernel]
fn local_struct(point: &mut Point) {
    let local = NoRecord { x: point.x };
    point.x = local.x;
}

mod own_names {
    use soa_core::prelude::*;

    #[derive(Clone, Copy, Record)]
    struct Pair {
        values: [f32; 2],
        other: f32,
    }

    mod mem {
        pub fn swap<T>(_: &mut T, _: &mut T) {}
    }

    #[kernel]
    fn not_the_swap_of_std(pair: &mut Pair) {
        mem::swap(&mut pair.values[0], &mut pair.other);
    }

    #[kernel]
    fn references_in_an_array(pair: &mut Pair) {
        for value in [&mut pair.other] {
            *value += 1.0;
        }
    }

    #[kernel_fn]
    impl Pair {
        fn clone(&self) -> f32 {
            self.other
        }
    }
}

fn main() {}
