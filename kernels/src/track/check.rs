//! Compares a kernel's track with the [`Model`]'s.

use soa_core::Real;
use soa_core::workload::Mismatch;

use super::model::{Model, lower_triangle};
use super::{Track, tri};
use crate::check::{equal, is_close};

/// How often, at most, a row that misses the tolerances is worked out again, with random rounding errors.
const TRIALS: u64 = 500;

/// How many times the greatest effect of those errors is then allowed.
const SPREADS: f64 = 2.0;

/// `x`, `alpha`, five parameters, their covariance, and χ².
type Values = [f64; 23];

/// The errors that are allowed: of a parameter in its σ, of a covariance in σᵢσⱼ, of χ² and `x`
/// relative to at least 1, and of `alpha` in radians.
#[derive(Clone, Copy)]
pub(crate) struct Tolerance {
    pub parameters: f64,
    pub covariance: f64,
    pub chi2: f64,
    pub frame: f64,
}

impl Tolerance {
    /// One step in `f32`.
    pub(crate) const STEP: Self =
        Self { parameters: 0.025, covariance: 1e-5, chi2: 1e-5, frame: 2e-6 };

    const F64: Self = Self { parameters: 1e-9, covariance: 1e-9, chi2: 1e-9, frame: 1e-12 };

    /// Checks that `steps` take the track `start` to `end`, with `outcome`. `self` is for `f32`.
    pub(crate) fn check<R: Real>(
        self,
        row: usize,
        (start, end): (&Track<R>, &Track<R>),
        outcome: Outcome,
        steps: impl Fn(&mut Model) -> Outcome,
    ) -> Result<(), Mismatch> {
        let tolerance = if size_of::<R>() == 4 { self } else { Self::F64 };
        let found = values(&Model::new(end, None), outcome);
        let follow = |mut model: Model| (steps(&mut model), model);
        let compare = |(expected, model): &(Outcome, Model), rounding: &Values| {
            equal(row, "ok", outcome.ok, expected.ok)?;
            equal(row, "n_done", outcome.n_done, expected.n_done)?;
            let (wanted, allowed) = (values(model, *expected), tolerance.allowed(model, *expected));
            let is_wrong = |&i: &usize| !is_close(found[i], wanted[i], allowed[i].max(rounding[i]));
            let wrong = (0..found.len()).find(is_wrong);
            wrong.map_or(Ok(()), |i| Err(Mismatch::new(row, name(i), found[i], wanted[i])))
        };

        let exact = follow(Model::new(start, None));
        let Err(mismatch) = compare(&exact, &[0.0; _]) else { return Ok(()) };

        // Rounding alone can miss the tolerances, as for a grazing track or a cluster far more
        // precise than the track, and can put a row on either side of a threshold.
        let trials = (0..TRIALS).map(|seed| follow(Model::new(start, Some(seed))));
        let mut alike = std::iter::once(exact)
            .chain(trials)
            .filter(|(other, _)| (other.ok, other.n_done) == (outcome.ok, outcome.n_done));
        let first = alike.next().ok_or(mismatch)?;
        let (centre, mut rounding) = (values(&first.1, first.0), [0.0; _]);
        loop {
            let Err(mismatch) = compare(&first, &rounding) else { return Ok(()) };
            let (other, model) = alike.next().ok_or(mismatch)?;
            for ((most, value), centre) in
                rounding.iter_mut().zip(values(&model, other)).zip(centre)
            {
                *most = most.max(SPREADS * (value - centre).abs());
            }
        }
    }

    fn allowed(self, model: &Model, outcome: Outcome) -> Values {
        let mut allowed: Values = [0.0; _];
        allowed[22] = self.chi2 * outcome.chi2.abs().max(1.0);
        if model.changed {
            let sigma: [f64; 5] = std::array::from_fn(|i| model.covariance[i][i].sqrt());
            (allowed[0], allowed[1]) = (self.frame * model.x.abs().max(1.0), self.frame);
            allowed[2..7].copy_from_slice(&sigma.map(|sigma| self.parameters * sigma));
            for (i, j) in lower_triangle() {
                allowed[7 + tri(i, j)] = self.covariance * sigma[i] * sigma[j];
            }
        }
        allowed
    }
}

/// What a kernel reports beside the track. What it does not report is 0.
#[derive(Clone, Copy)]
pub(crate) struct Outcome {
    pub ok: bool,
    pub n_done: u32,
    pub chi2: f64,
}

impl From<bool> for Outcome {
    fn from(ok: bool) -> Self {
        Self { ok, n_done: 0, chi2: 0.0 }
    }
}

fn values(model: &Model, outcome: Outcome) -> Values {
    let mut values: Values = [0.0; _];
    (values[0], values[1], values[22]) = (model.x, model.alpha, outcome.chi2);
    values[2..7].copy_from_slice(&model.parameters);
    lower_triangle().for_each(|(i, j)| values[7 + tri(i, j)] = model.covariance[i][j]);
    values
}

fn name(value: usize) -> String {
    match value {
        0..7 => ["x", "alpha", "y", "z", "snp", "tgl", "q2pt"][value].into(),
        7..22 => format!("c[{}]", value - 7),
        _ => "chi2".into(),
    }
}
