//! A mistake in the plain function is reported once, in the user's own types.

use soa_core::prelude::*;

#[derive(Clone, Copy, Record)]
struct Hit<R: Real = f32> {
    x: R,
    layer: u8,
}

#[kernel]
fn mismatch(hit: &mut Hit) {
    hit.x = hit.layer;
}

#[kernel]
fn unknown_method(hit: &mut Hit) {
    hit.x = hit.x.squared();
}

#[kernel]
fn read_only(hit: &Hit) {
    hit.x = 0.0;
}

#[kernel_fn]
fn result<const N: usize>(layers: [u8; N]) -> u32 {
    layers[0]
}

#[kernel_fn]
impl<R: Real> Hit<R> {
    fn doubled(&self) -> R {
        self.x * 2.0
    }

    fn clear(&self) {
        self.layer = 0;
    }
}

fn main() {}
