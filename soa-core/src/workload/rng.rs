//! Seeded random numbers for generators of input.

use std::f64::consts::TAU;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// A seeded source of random numbers. It is not for secrets, and its numbers may change between releases.
#[derive(Clone, Debug)]
pub struct Rng(Xoshiro256PlusPlus);

impl Rng {
    /// A source that gives the same numbers whenever it has the same seed.
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// A number between `lo` and `hi`.
    pub fn uniform(&mut self, lo: f64, hi: f64) -> f64 {
        lo + (hi - lo) * self.0.random::<f64>()
    }

    /// A number from a Gaussian distribution.
    pub fn normal(&mut self, mean: f64, sigma: f64) -> f64 {
        // Box and Muller's method. Drawing downwards from 1 keeps 0 out of the logarithm.
        let radius = (-2.0 * self.uniform(1.0, 0.0).ln()).sqrt();
        mean + sigma * radius * self.uniform(0.0, TAU).cos()
    }

    /// True with the probability `p`.
    pub fn chance(&mut self, p: f64) -> bool {
        self.uniform(0.0, 1.0) < p
    }

    /// A whole number from 0 to `n - 1`.
    ///
    /// # Panics
    ///
    /// If `n` is 0.
    pub fn below(&mut self, n: u32) -> u32 {
        self.0.random_range(0..n)
    }
}
