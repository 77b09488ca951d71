// What the derive cannot tell by spelling still gets one error, on the field.

use soa_core::prelude::*;

type Index = usize;

#[derive(Clone, Copy)]
struct Point(f32, f32);

#[derive(Clone, Copy, Record)]
struct Hit {
    index: Index,
    position: Point,
}

#[derive(Clone, Copy, Record)]
struct Timed<R: Real> {
    x: R,
    times: [std::time::Duration; 2],
}

fn main() {}
