//! The track model worked out in `f64`, with angles and full matrices, for the checks.

use std::array::from_fn;
use std::cell::RefCell;
use std::f64::consts::FRAC_PI_2;

use soa_core::Real;
use soa_core::workload::Rng;

use super::{
    CURVATURE_PER_FIELD, MAX_SNP, MAX_VARIANCE, NEGLIGIBLE, PI, SINGULAR_CHI2, SMALL_TURN, Track,
    tri,
};

type Matrix = [[f64; 5]; 5];

/// A track that follows a kernel's steps. Each returns whether it succeeded.
pub(crate) struct Model {
    pub x: f64,
    pub alpha: f64,
    pub parameters: [f64; 5],
    pub covariance: Matrix,
    /// Whether any step has changed the track.
    pub changed: bool,
    /// The greatest factor by which terms have cancelled in an update.
    pub cancellation: f64,
    jitter: Option<Jitter>,
}

/// Random errors that stand for a kernel's rounding.
struct Jitter {
    rng: RefCell<Rng>,
    epsilon: f64,
    narrow: fn(f64) -> f64,
}

impl Model {
    pub(super) fn exact<R: Real>(track: &Track<R>) -> Self {
        Self {
            x: track.x.to_f64(),
            alpha: track.alpha.to_f64(),
            parameters: [track.y, track.z, track.snp, track.tgl, track.q2pt].map(R::to_f64),
            covariance: from_fn(|i| from_fn(|j| track.c[tri(i, j)].to_f64())),
            changed: false,
            cancellation: 1.0,
            jitter: None,
        }
    }

    /// A model whose intermediate results are each off by up to a machine epsilon of `R`.
    pub(super) fn jittered<R: Real>(track: &Track<R>, seed: u64) -> Self {
        let (rng, epsilon) = (RefCell::new(Rng::new(seed)), R::EPSILON.to_f64());
        let jitter = Jitter { rng, epsilon, narrow: |value| R::lit(value).to_f64() };
        Self { jitter: Some(jitter), ..Self::exact(track) }
    }

    /// What rounding adds to a sum whose terms have this size.
    fn error(&self, size: f64) -> f64 {
        let error = |jitter: &Jitter| jitter.rng.borrow_mut().uniform(-size, size) * jitter.epsilon;
        self.jitter.as_ref().map_or(0.0, error)
    }

    #[inline]
    fn round(&self, value: f64) -> f64 {
        self.jitter.as_ref().map_or(value, |jitter| (jitter.narrow)(value + self.error(value)))
    }

    fn dot(&self, a: [f64; 2], b: [f64; 2]) -> f64 {
        self.round(a[0] * b[0]) + self.round(a[1] * b[1])
    }

    pub(crate) fn propagate(&mut self, to_x: f64, bz: f64) -> bool {
        let [y, z, s, t, q] = self.parameters;
        let dx = self.round(to_x - self.x);
        if dx.abs() < NEGLIGIBLE {
            return true;
        }
        let g = self.round(CURVATURE_PER_FIELD * bz * dx);
        let turn = self.round(g * q);
        let s1 = self.round(s + turn);
        if s.abs() > MAX_SNP || s1.abs() > MAX_SNP {
            return false;
        }
        let (phi0, phi1) = (s.asin(), s1.asin());
        let (angle, mean) = (phi1 - phi0, (phi0 + phi1) / 2.0);
        let (sin_mean, cos_mean) = mean.sin_cos();
        let path = if turn.abs() <= SMALL_TURN {
            dx * (angle / 2.0).cos() / cos_mean
        } else {
            let sine = angle.sin() + self.error(2.0 * (s.abs() + s1.abs()));
            if sine.abs() > MAX_SNP {
                return false;
            }
            let past_right_angle = angle.abs() > FRAC_PI_2;
            (if past_right_angle { PI.copysign(angle) - sine.asin() } else { sine.asin() }) * dx
                / turn
        };

        let c = phi0.cos();
        let lever = self.round(dx / (c * c * c));
        self.transform(&[
            [1.0, 0.0, lever, 0.0, g * lever / 2.0],
            [0.0, 1.0, t * s * lever, dx / c, g * t * s * lever / 2.0],
            [0.0, 0.0, 1.0, 0.0, g],
            [0.0, 0.0, 0.0, 1.0, 0.0],
            [0.0, 0.0, 0.0, 0.0, 1.0],
        ]);
        let (dy, dz) = (dx * sin_mean / cos_mean, t * path);
        let (y, z) = (y + dy + self.error(2.0 * dy), z + dz + self.error(2.0 * dz));
        (self.x, self.parameters) = (to_x, [self.round(y), self.round(z), s1, t, q]);
        true
    }

    pub(crate) fn rotate(&mut self, to_alpha: f64) -> bool {
        let [y, z, s, t, q] = self.parameters;
        let alpha = if to_alpha.abs() > PI {
            self.round(to_alpha - 2.0 * PI.copysign(to_alpha))
        } else {
            to_alpha
        };
        let (delta, phi) = (self.round(alpha - self.alpha), s.asin());
        let (s1, c1) = (phi - delta).sin_cos();
        let size = s.abs() + delta.abs().min(1.0);
        let (s1, c1) = (s1 + self.error(2.0 * size), c1 + self.error(2.0));
        if s.abs() > MAX_SNP || c1 < 0.0 || s1.abs() > MAX_SNP {
            return false;
        }
        let (sin, cos) = delta.sin_cos();
        let (sin, cos) = (self.round(sin), self.round(cos));
        let diagonal = [cos, 1.0, c1 / phi.cos(), 1.0, 1.0];
        self.set_covariance(|this, i, j| {
            this.round(diagonal[i] * this.covariance[i][j] * diagonal[j])
        });
        let point = [self.x, y];
        (self.x, self.alpha) = (self.dot([cos, sin], point), alpha);
        self.parameters = [self.dot([-sin, cos], point), z, s1, t, q];
        true
    }

    /// Also gives the χ².
    pub(crate) fn update(&mut self, measured: [f64; 2], variance: [f64; 3]) -> (bool, f64) {
        let (p, c) = (self.parameters, self.covariance);
        let [yy, yz, zz] = [c[0][0] + variance[0], c[1][0] + variance[1], c[1][1] + variance[2]]
            .map(|s| self.round(s));
        let determinant = self.dot([yy, yz], [zz, -yz]);
        if determinant.abs() < NEGLIGIBLE {
            return (false, SINGULAR_CHI2);
        }
        let weights = [[zz, -yz], [-yz, yy]].map(|row| row.map(|s| self.round(s / determinant)));
        let residual = from_fn(|k| self.round(measured[k] - p[k]));
        let chi2 = self.dot(residual, weights.map(|row| self.dot(row, residual)));
        let gain = c.map(|row| weights.map(|column| self.dot([row[0], row[1]], column)));
        let parameters: [f64; 5] = from_fn(|i| self.round(p[i] + self.dot(gain[i], residual)));
        if parameters[2].abs() > MAX_SNP {
            return (false, chi2);
        }
        self.parameters = parameters;
        self.set_covariance(|this, i, j| {
            this.round(c[i][j] - this.dot(gain[i], [c[0][j], c[1][j]]))
        });
        let shrinkage = (0..5).map(|i| c[i][i] / self.covariance[i][i]).fold(1.0, f64::max);
        self.cancellation = self.cancellation.max(shrinkage * (yy * zz / determinant).abs());
        (true, chi2)
    }

    /// `C` becomes `F C Fᵀ`.
    fn transform(&mut self, f: &Matrix) {
        let c = self.covariance;
        let half: Matrix = from_fn(|i| from_fn(|j| (0..5).map(|k| f[i][k] * c[k][j]).sum()));
        let terms: [f64; 5] = match self.jitter {
            Some(_) => f.map(|row| (0..5).map(|k| row[k].abs() * c[k][k].abs().sqrt()).sum()),
            None => [0.0; 5],
        };
        self.set_covariance(|this, i, j| {
            (0..5).map(|k| half[i][k] * f[j][k]).sum::<f64>() + this.error(terms[i] * terms[j])
        });
    }

    /// Takes the lower triangle from `entry`, and applies the limits.
    fn set_covariance(&mut self, entry: impl Fn(&Self, usize, usize) -> f64) {
        let mut c = [[0.0; 5]; 5];
        for (i, j) in lower_triangle() {
            c[i][j] = entry(self, i, j);
            c[j][i] = if i == j { c[i][j].abs() } else { c[i][j] };
        }
        if (0..5).any(|i| c[i][i] > MAX_VARIANCE[i]) {
            let scale: [f64; 5] = from_fn(|i| (MAX_VARIANCE[i] / c[i][i]).sqrt().min(1.0));
            c = from_fn(|i| from_fn(|j| scale[i] * scale[j] * c[i][j]));
        }
        (self.covariance, self.changed) = (c, true);
    }
}

/// The row and column of each of [`Track::c`].
pub(super) fn lower_triangle() -> impl Iterator<Item = (usize, usize)> {
    (0..5).flat_map(|i| (0..=i).map(move |j| (i, j)))
}
