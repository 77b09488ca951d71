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

fn main() {}
