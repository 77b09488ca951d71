//! `f16` and `bf16` as leaves. The crate `half` says what is right.

#![forbid(unsafe_code)]

mod files;
mod kernels;
mod tables;

use half::{bf16, f16};
use soa_core::prelude::*;

/// Has a leaf of each kind, and one that makes them lie differently in each layout.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[repr(C)]
struct Pair {
    half: f16,
    flag: u8,
    #[soa(default = bf16::ONE, group = "brain")]
    brain: bf16,
}

/// Every value of both types.
fn all_pairs() -> impl Iterator<Item = Pair> {
    (0..=u16::MAX).map(|bits| Pair {
        half: f16::from_bits(bits),
        flag: bits as u8,
        brain: bf16::from_bits(bits),
    })
}

fn bits(pair: Pair) -> [u16; 3] {
    [pair.half.to_bits(), pair.flag.into(), pair.brain.to_bits()]
}
