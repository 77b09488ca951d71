//! Checks `propagate` against the helix worked out in `f64`, with angles and full matrices.

use std::array::from_fn;

use soa_core::Real;
use soa_core::workload::Mismatch;

use super::{NO_STEP, SMALL_TURN, Step};
use crate::track::{CURVATURE_PER_FIELD, MAX_SNP, MAX_VARIANCE, PI, Track, tri};

type Tables<R> = (Vec<Track<R>>, Vec<Step<R>>);
type Matrix = [[f64; 5]; 5];

/// What is allowed for a parameter in units of its σ, and for a covariance in units of σᵢσⱼ.
fn tolerances<R: Real>() -> (f64, f64) {
    if size_of::<R>() == 4 { (0.025, 1e-5) } else { (1e-9, 1e-9) }
}

pub(super) fn check<R: Real>(before: &Tables<R>, after: &Tables<R>) -> Result<(), Mismatch> {
    (0..before.0.len()).try_for_each(|row| {
        let (start, step, end, ok) =
            (&before.0[row], &before.1[row], &after.0[row], after.1[row].ok);
        // Rounding may put a row on either side of a threshold, so the thresholds get to move as far.
        let margin = 16.0 * R::EPSILON.to_f64();
        let compare = |shift| Helix::follow(start, step, shift).compare(row, end, ok);
        compare(0.0)
            .or_else(|mismatch| compare(margin).or_else(|_| compare(-margin)).or(Err(mismatch)))
    })
}

/// The expected track.
struct Helix {
    ok: bool,
    /// Whether the track must be exactly as it was.
    unmoved: bool,
    x: f64,
    parameters: [f64; 5],
    covariance: Matrix,
    /// The size of the terms behind each parameter and each σ. Rounding goes with these, and they
    /// matter where the tolerances cannot be met: for a grazing track, or a σ below the precision.
    parameter_terms: [f64; 5],
    sigma_terms: [f64; 5],
}

impl Helix {
    fn follow<R: Real>(track: &Track<R>, step: &Step<R>, shift: f64) -> Self {
        let [y, z, s, t, q] = parameters(track);
        let covariance: Matrix = from_fn(|i| from_fn(|j| track.c[tri(i, j)].to_f64()));
        let unmoved = |ok| Self {
            ok,
            unmoved: true,
            x: track.x.to_f64(),
            parameters: [y, z, s, t, q],
            covariance,
            parameter_terms: [0.0; 5],
            sigma_terms: [0.0; 5],
        };
        let dx = step.to_x.to_f64() - track.x.to_f64();
        let g = CURVATURE_PER_FIELD * step.bz.to_f64() * dx;
        let (turn, limit) = (g * q, MAX_SNP + shift);
        if dx.abs() < NO_STEP {
            return unmoved(true);
        }
        let (phi0, phi1) = (s.asin(), (s + turn).clamp(-1.0, 1.0).asin());
        let (angle, small) = (phi1 - phi0, turn.abs() <= SMALL_TURN * (1.0 + shift));
        if s.abs() > MAX_SNP || (s + turn).abs() > limit || (!small && angle.sin().abs() > limit) {
            return unmoved(false);
        }

        let mean = (phi0 + phi1) / 2.0;
        let path = if small {
            dx * (angle / 2.0).cos() / mean.cos()
        } else if angle.abs() > std::f64::consts::FRAC_PI_2 {
            (angle + (PI - std::f64::consts::PI) * angle.signum()) * dx / turn
        } else {
            angle * dx / turn
        };
        let (dy, dz, c) = (dx * mean.tan(), t * path, phi0.cos());
        let lever = dx / c.powi(3);
        let f = [
            [1.0, 0.0, lever, 0.0, g * lever / 2.0],
            [0.0, 1.0, t * s * lever, dx / c, g * t * s * lever / 2.0],
            [0.0, 0.0, 1.0, 0.0, g],
            [0.0, 0.0, 0.0, 1.0, 0.0],
            [0.0, 0.0, 0.0, 0.0, 1.0],
        ];
        let half: Matrix =
            from_fn(|i| from_fn(|j| (0..5).map(|k| f[i][k] * covariance[k][j]).sum()));
        let full: Matrix = from_fn(|i| from_fn(|j| (0..5).map(|k| half[i][k] * f[j][k]).sum()));
        let scale: [f64; 5] = from_fn(|i| (MAX_VARIANCE[i] / full[i][i].abs()).sqrt().min(1.0));
        let limited = |i: usize, j: usize| {
            scale[i] * scale[j] * if i == j { full[i][i].abs() } else { full[i][j] }
        };

        let grazing = 1.0 / c.min(phi1.cos());
        let arc = if small { 1.0 } else { 1.0 / (angle * angle.cos()).abs() };
        let sigma: [f64; 5] = from_fn(|k| covariance[k][k].abs().sqrt());
        Self {
            ok: true,
            unmoved: false,
            x: step.to_x.to_f64(),
            parameters: [y + dy, z + dz, s + turn, t, q],
            covariance: from_fn(|i| from_fn(|j| limited(i, j))),
            parameter_terms: [
                y.abs() + (dx.abs() + dy.abs()) * grazing,
                z.abs() + dz.abs() * grazing * arc.max(1.0),
                s.abs() + turn.abs(),
                0.0,
                0.0,
            ],
            sigma_terms: from_fn(|i| {
                scale[i] * (0..5).map(|k| f[i][k].abs() * sigma[k]).sum::<f64>()
            }),
        }
    }

    fn compare<R: Real>(&self, row: usize, track: &Track<R>, ok: bool) -> Result<(), Mismatch> {
        if ok != self.ok {
            return Err(Mismatch::new(row, "ok", ok, self.ok));
        }
        let (of_parameters, of_covariance) =
            if self.unmoved { (0.0, 0.0) } else { tolerances::<R>() };
        let rounding = 8.0 * R::EPSILON.to_f64();
        let sigma: [f64; 5] = from_fn(|i| self.covariance[i][i].abs().sqrt());
        if !crate::is_close(track.x, self.x, 0.0) {
            return Err(Mismatch::new(row, "x", track.x, self.x));
        }
        for (i, (name, found)) in
            ["y", "z", "snp", "tgl", "q2pt"].into_iter().zip(parameters(track)).enumerate()
        {
            let allowed = (of_parameters * sigma[i]).max(rounding * self.parameter_terms[i]);
            if !crate::is_close(found, self.parameters[i], allowed) {
                return Err(Mismatch::new(row, name, found, self.parameters[i]));
            }
            for j in 0..=i {
                let (found, expected) = (track.c[tri(i, j)], self.covariance[i][j]);
                let allowed = (of_covariance * sigma[i] * sigma[j])
                    .max(rounding * self.sigma_terms[i] * self.sigma_terms[j]);
                if !crate::is_close(found, expected, allowed) {
                    return Err(Mismatch::new(row, format!("c[{}]", tri(i, j)), found, expected));
                }
            }
        }
        Ok(())
    }
}

fn parameters<R: Real>(track: &Track<R>) -> [f64; 5] {
    [track.y, track.z, track.snp, track.tgl, track.q2pt].map(R::to_f64)
}
