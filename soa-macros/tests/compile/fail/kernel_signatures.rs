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
impl Default for Hit {
    fn default() -> Self {
        Self { x: 0.0 }
    }
}

fn main() {}
