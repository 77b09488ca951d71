//! What a lifted function would take for something else.

use soa_core::prelude::*;

#[derive(Copy, Record)]
struct Hit {
    x: f32,
    used: u32,
    charges: [f32; 4],
}

impl Clone for Hit {
    fn clone(&self) -> Self {
        Self { used: 0, ..*self }
    }
}

#[kernel_fn]
impl Hit {
    fn len(&self) -> usize {
        self.used as usize
    }
}

mod shared {
    use soa_core::prelude::*;

    #[kernel_fn]
    pub fn scale(x: f32) -> f32 {
        2.0 * x
    }

    #[kernel_fn]
    pub fn shift<R: Real>(x: R) -> R {
        x + R::ONE
    }
}

#[allow(unused_imports)]
use shared::*;

fn scale(x: f32) -> f32 {
    3.0 * x
}

#[kernel]
fn shadows_a_glob(hit: &mut Hit) {
    hit.x = scale(hit.x);
}

#[kernel]
fn shadows_in_a_block(hit: &mut Hit) {
    fn shift<R: Real>(x: R) -> R {
        x - R::ONE
    }
    hit.x = shift(hit.x);
}

#[kernel]
fn clones(hit: &mut Hit) {
    *hit = hit.clone();
}

#[kernel]
fn counts_to_its_own_len(hit: &mut Hit) {
    for i in 0..hit.len() {
        hit.x += hit.charges[i];
    }
}

fn main() {}
