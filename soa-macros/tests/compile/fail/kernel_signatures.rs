use soa_core::prelude::*;

#[derive(Clone, Copy, Record)]
struct Hit {
    x: f32,
}

#[kernel]
fn returns(hit: &Hit) -> f32 {
    hit.x
}

#[kernel]
fn no_table(_scale: f32) {}

#[kernel_fn]
impl From<f32> for Hit {
    fn from(x: f32) -> Self {
        Self { x }
    }
}

fn main() {}
