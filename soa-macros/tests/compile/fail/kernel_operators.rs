//! Operators, comparisons and closures that a kernel cannot follow.

use std::ops::{Add, AddAssign, Mul, Sub};

use soa_core::prelude::*;

#[derive(Clone, Copy, Record)]
struct Point {
    x: f32,
}

#[kernel_fn]
impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x }
    }
}

impl Add<Point> for &Point {
    type Output = Point;

    fn add(self, other: Point) -> Point {
        other
    }
}

impl AddAssign for Point {
    fn add_assign(&mut self, _: Self) {}
}

#[kernel_fn]
impl Mul<f32> for Point {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self { x: self.x * factor }
    }
}

impl Mul<f64> for Point {
    type Output = Self;

    fn mul(self, _: f64) -> Self {
        self
    }
}

#[kernel_fn]
impl Sub<&mut Point> for Point {
    type Output = Self;

    fn sub(self, _: &mut Point) -> Self {
        self
    }
}

// #[derive(PartialEq)]
#[derive(Clone, Copy, Record)]
struct Near(f32);

impl PartialEq for Near {
    fn eq(&self, other: &Self) -> bool {
        (self.0 - other.0).abs() < 0.1
    }
}

#[derive(Clone, Copy, PartialEq, Record)]
struct Outer {
    near: Near,
}

#[kernel]
fn by_reference(point: &mut Point, shift: Point) {
    *point = &*point + shift;
}

#[kernel]
fn assigning(point: &mut Point, shift: Point) {
    *point += shift;
}

#[kernel]
fn the_literal_is_an_f64(point: &mut Point) {
    *point = *point * 2.0;
}

#[kernel]
fn as_a_method(point: &mut Point, shift: Point) {
    *point = point.add(shift);
}

#[kernel]
fn by_hand(is_near: &mut bool, near: &Near) {
    *is_near = *near == Near(1.0);
}

#[kernel]
fn by_hand_inside(is_near: &mut bool, outer: &Outer) {
    *is_near = [*outer] != [Outer { near: Near(1.0) }];
}

#[kernel]
fn closure_with_state(values: &mut [u32; 2]) {
    let mut count = 0;
    let next = move |_| {
        count += 1;
        count
    };
    *values = values.map(next);
}

#[kernel]
fn closure_without_a_name(values: &mut [u32; 2]) {
    let mut shift = 0;
    shift += values[0];
    *values = values.map(move |value| value + shift);
}

#[kernel]
fn closure_in_a_tuple(value: &mut u32) {
    let (twice, _) = (|x: u32| 2 * x, ());
    *value = twice(*value);
}

#[kernel]
fn closure_and_an_item(value: &mut u32) {
    const STEP: u32 = 1;
    let next = |x: u32| x + STEP;
    {
        const STEP: u32 = 2;
        *value = next(STEP);
    }
}

fn main() {}
