//! The covariance of a fit, as a full square root with Potter's update.
//!
//! From a wide seed, `C − K Gᵀ` loses too many digits even in `f64` to judge a kernel by.

use std::array::from_fn;

use super::rounding::Rounding;
use super::{Matrix, Vector};
use crate::track::{LEAST_VARIANCE, ORDINARY_CHI2, WIDENING};

/// A matrix `L` with `L Lᵀ = C`.
#[derive(Clone, Copy)]
pub(super) struct Root {
    rows: Matrix,
    /// The variances of the seed.
    seed: Vector,
    /// The trace of the inverse of the seed's correlation matrix.
    condition: f64,
    /// Of the clusters so far.
    pub chi2: f64,
    pub exact_clusters: u32,
}

impl Root {
    /// Cholesky's factor, unless `c` has a negative direction.
    pub(super) fn of(c: &Matrix, rounding: &Rounding) -> Option<Self> {
        let (mut rows, mut inverse) = ([[0.0; 5]; 5], [[0.0; 5]; 5]);
        for i in 0..5 {
            for j in 0..=i {
                let error = rounding.error(2.0 * (c[i][i] * c[j][j]).sqrt());
                let rest = c[i][j] + error - dot(&rows[i], &rows[j]);
                rows[i][j] = match rest {
                    _ if i == j => (rest + WIDENING * rounding.epsilon * c[i][i]).sqrt(),
                    0.0 => 0.0,
                    _ => rest / rows[j][j],
                };
            }
            if rows[i][i] > 0.0 {
                let found = |j| dot(&rows[i], &inverse.map(|row: Vector| row[j]));
                inverse[i] = from_fn(|j| (f64::from(i == j) - found(j)) / rows[i][i]);
            }
        }
        let seed: Vector = from_fn(|i| c[i][i]);
        let condition = inverse.iter().map(|row| dot(&row.map(|x| x * x), &seed)).sum();
        let root = Self { rows, seed, condition, chi2: 0.0, exact_clusters: 0 };
        rounding.holds(rows.as_flattened()).then_some(root)
    }

    pub(super) fn covariance(&self) -> Matrix {
        self.rows.map(|a| self.rows.map(|b| dot(&a, &b)))
    }

    /// Whether the kernel's precision suffices for the fit so far.
    pub(super) fn is_sound(&self, rounding: &Rounding) -> bool {
        let least = rounding.least_share() * (1.0 + self.chi2 / ORDINARY_CHI2).sqrt();
        let keeps_seed = (0..5).all(|i| dot(&self.rows[i], &self.rows[i]) >= least * self.seed[i]);
        (least * self.condition <= 1.0 || keeps_seed)
            && self.chi2 * rounding.margin <= 1.0
            && self.exact_clusters <= 1
    }

    /// `L` becomes `F L`.
    pub(super) fn transformed(&self, f: &Matrix, rounding: &Rounding) -> Self {
        Self { rows: f.map(|weights| self.combine(&weights, rounding)), ..*self }
    }

    pub(super) fn scaled(&self, scales: Vector) -> Self {
        Self { rows: from_fn(|i| self.rows[i].map(|entry| scales[i] * entry)), ..*self }
    }

    /// Takes in a measurement of the parameters' sum with these `weights`. Gives the gain, and the
    /// variance of the residual.
    pub(super) fn measure(
        &mut self,
        weights: &Vector,
        variance: f64,
        rounding: &Rounding,
    ) -> (Vector, f64) {
        let (measured, variance) = (self.combine(weights, rounding), variance + LEAST_VARIANCE);
        let total = dot(&measured, &measured) + variance;
        let gain = self.rows.map(|row| dot(&row, &measured) / total);
        let share = 1.0 / (1.0 + (variance / total).sqrt());
        for (row, gain) in self.rows.iter_mut().zip(gain) {
            let sigma = dot(row, row).sqrt();
            *row = from_fn(|j| row[j] + rounding.error(sigma) - share * gain * measured[j]);
        }
        (gain.map(|gain| rounding.round(gain)), total)
    }

    /// The sum of the rows with these weights.
    fn combine(&self, weights: &Vector, rounding: &Rounding) -> Vector {
        from_fn(|j| (0..5).map(|k| rounding.round(weights[k] * self.rows[k][j])).sum())
    }
}

pub(super) fn dot(a: &Vector, b: &Vector) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
