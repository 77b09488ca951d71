//! Variants that a kernel cannot find, a `cfg` in disguise, and a `len` that is a trait's.

use soa_core::prelude::*;

use self::Kind::{Muon, Pion as Meson};

#[derive(Clone, Copy, Record)]
enum Kind {
    Muon { hits: u8 },
    Pion(f32),
}

#[derive(Clone, Copy, Record)]
struct Hit {
    kind: Kind,
    x: f32,
}

#[kernel]
fn imported(hit: &mut Hit) {
    if let Muon { hits } = &mut hit.kind {
        *hits = 0;
    }
}

#[kernel]
fn renamed(hit: &mut Hit) {
    if let Meson(x) = hit.kind {
        hit.x = x;
    }
}

#[kernel_fn]
fn borrowed(hit: Option<&Hit>) -> bool {
    hit.is_some()
}

#[derive(Clone, Copy, PartialEq, PartialOrd, Record)]
struct Key(f32);

impl Eq for Key {}

impl Ord for Key {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.0.total_cmp(&other.0)
    }
}

#[kernel]
fn least(keys: &mut [Key; 2]) {
    keys[0] = keys.iter().copied().min().unwrap();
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
