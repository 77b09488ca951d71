//! A record and helpers, for kernels that are in another crate.

use soa_core::prelude::*;

/// A record with a private field.
#[derive(Clone, Copy, Debug, Record)]
pub struct Tally<const N: usize> {
    counts: [i32; N],
}

#[kernel_fn]
impl<const N: usize> Tally<N> {
    /// All counts at `start`.
    pub fn new(start: i32) -> Self {
        Self { counts: [start; N] }
    }

    /// Adds `weight` to the count that `key` falls on.
    pub fn add(&mut self, key: u32, weight: i32) {
        self.counts[wrapped(key, N as u32)] += weight;
    }

    /// The counts as the digits of a number.
    pub fn digits(&self) -> i32 {
        self.counts.iter().fold(0, |number, digit| 10 * number + digit)
    }
}

#[kernel_fn]
fn wrapped(key: u32, len: u32) -> usize {
    (key % len) as usize
}

/// The middle one of three values.
#[kernel_fn]
pub fn median<R: Real>(a: R, b: R, c: R) -> R {
    a.min(b).max(a.max(b).min(c))
}
