//! A variant that looks like a struct, a `cfg` in disguise, and a `len` that is a trait's.

use soa_core::prelude::*;

#[derive(Clone, Copy, Record)]
#[repr(u8)]
enum Kind {
    Muon,
    Pion,
}

#[derive(Clone, Copy, Record)]
struct Hit {
    kind: Kind,
    x: f32,
}

#[kernel]
fn with_braces(hit: &mut Hit) {
    if let Kind::Pion { .. } = hit.kind {
        hit.x = 0.0;
    }
}

#[kernel]
fn switched_off(hit: &mut Hit) {
    #[cfg_attr(all(), cfg(any()))]
    {
        hit.x = 0.0;
    }
}

trait Vector {
    fn len(&self) -> f32;
}

impl Vector for [f32; 2] {
    fn len(&self) -> f32 {
        self[0].hypot(self[1])
    }
}

#[kernel]
fn norm(hit: &mut Hit) {
    hit.x = [hit.x, 1.0_f32].len() as f32;
}

fn main() {}
