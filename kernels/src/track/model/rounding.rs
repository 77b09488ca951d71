//! What a kernel's precision does to its results, and where it ends.

use std::cell::RefCell;

use soa_core::Real;
use soa_core::workload::Rng;

use crate::track::{SOUND_DIFFERENCE, SOUND_SIGMA};

/// A kernel's precision. With a seed, it adds random errors that stand for the kernel's rounding.
pub(super) struct Rounding {
    rng: Option<RefCell<Rng>>,
    narrow: fn(f64) -> f64,
    pub epsilon: f64,
    pub max: f64,
    /// The ε of the tests of soundness. A kernel meets them with values that are themselves a little
    /// off, so it varies with the seed.
    pub margin: f64,
}

impl Rounding {
    pub(super) fn new<R: Real>(seed: Option<u64>) -> Self {
        let (mut rng, epsilon) = (seed.map(Rng::new), R::EPSILON.to_f64());
        let margin = epsilon * rng.as_mut().map_or(1.0, |rng| rng.uniform(0.9, 1.1));
        let (narrow, max) = (|value| R::lit(value).to_f64(), R::MAX.to_f64());
        Self { rng: rng.map(RefCell::new), narrow, epsilon, max, margin }
    }

    /// What rounding adds to a sum whose terms have this size.
    pub(super) fn error(&self, size: f64) -> f64 {
        self.rng.as_ref().map_or(0.0, |rng| rng.borrow_mut().uniform(-size, size) * self.epsilon)
    }

    #[inline]
    pub(super) fn round(&self, value: f64) -> f64 {
        if self.rng.is_some() { (self.narrow)(value + self.error(value)) } else { value }
    }

    pub(super) fn dot(&self, a: [f64; 2], b: [f64; 2]) -> f64 {
        self.round(a[0] * b[0]) + self.round(a[1] * b[1])
    }

    /// Whether all are finite in the kernel's precision.
    pub(super) fn holds(&self, values: &[f64]) -> bool {
        values.iter().all(|value| value.abs() <= self.max)
    }

    /// The share of its terms that a sound difference keeps.
    pub(super) fn least_share(&self) -> f64 {
        SOUND_DIFFERENCE * self.margin
    }

    /// Whether a fit takes this variance for a value of this size.
    pub(super) fn resolves(&self, variance: f64, size: f64) -> bool {
        variance == 0.0 || variance.sqrt() >= SOUND_SIGMA * self.margin * size
    }
}
