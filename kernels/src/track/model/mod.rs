//! The track model worked out in `f64`, with angles and full matrices, for the checks.

mod root;
mod rounding;
mod update;

use std::array::from_fn;
use std::f64::consts::FRAC_PI_2;

use root::Root;
use rounding::Rounding;
use soa_core::Real;

use super::{CURVATURE_PER_FIELD, MAX_SNP, MAX_VARIANCE, NEGLIGIBLE, PI, SMALL_TURN, Track, tri};

type Vector = [f64; 5];
type Matrix = [Vector; 5];

/// A track that follows a kernel's steps. Each returns whether it succeeded.
pub(crate) struct Model {
    pub x: f64,
    pub alpha: f64,
    pub parameters: Vector,
    pub covariance: Matrix,
    /// Whether any step has changed the track.
    pub changed: bool,
    is_neutral: bool,
    /// Within a fit, what the steps work on. `covariance` follows it.
    root: Option<Root>,
    rounding: Rounding,
}

impl Model {
    /// With a seed, each intermediate result is off by up to a machine epsilon of `R`.
    pub(crate) fn new<R: Real>(track: &Track<R>, seed: Option<u64>) -> Self {
        Self {
            x: track.x.to_f64(),
            alpha: track.alpha.to_f64(),
            parameters: [track.y, track.z, track.snp, track.tgl, track.q2pt].map(R::to_f64),
            covariance: symmetric(|i, j| track.c[tri(i, j)].to_f64()),
            changed: false,
            is_neutral: track.abs_charge == 0,
            root: None,
            rounding: Rounding::new::<R>(seed),
        }
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.rounding.holds(&[self.x, self.alpha]) && self.holds(&self.parameters, &self.covariance)
    }

    /// Goes on with the root of the covariance, as a fit needs. False if there is none.
    pub(crate) fn factorise(&mut self) -> bool {
        self.root = self.root.or_else(|| Root::of(&self.covariance, &self.rounding));
        self.root.is_some()
    }

    pub(crate) fn propagate(&mut self, to_x: f64, bz: f64) -> bool {
        let ([y, z, s, t, q], rounding) = (self.parameters, &self.rounding);
        if !(rounding.holds(&[self.x, to_x, bz]) && self.holds(&self.parameters, &self.covariance))
        {
            return false;
        }
        let (dx, bz) = (rounding.round(to_x - self.x), if self.is_neutral { 0.0 } else { bz });
        if dx.abs() < NEGLIGIBLE {
            return s.abs() <= 1.0;
        }
        let g = rounding.round(CURVATURE_PER_FIELD * bz * dx);
        let turn = rounding.round(g * q);
        let s1 = rounding.round(s + turn);
        if s.abs() > MAX_SNP || s1.abs() > MAX_SNP {
            return false;
        }
        let (phi0, phi1) = (s.asin(), s1.asin());
        let (angle, mean) = (phi1 - phi0, (phi0 + phi1) / 2.0);
        let (sin_mean, cos_mean) = mean.sin_cos();
        let path = if turn.abs() <= SMALL_TURN {
            dx * (angle / 2.0).cos() / cos_mean
        } else {
            let sine = angle.sin() + rounding.error(2.0 * (s.abs() + s1.abs()));
            if sine.abs() > MAX_SNP {
                return false;
            }
            let past_right_angle = angle.abs() > FRAC_PI_2;
            (if past_right_angle { PI.copysign(angle) - sine.asin() } else { sine.asin() }) * dx
                / turn
        };

        let c = phi0.cos();
        let lever = rounding.round(dx / (c * c * c));
        let f = [
            [1.0, 0.0, lever, 0.0, g * lever / 2.0],
            [0.0, 1.0, t * s * lever, dx / c, g * t * s * lever / 2.0],
            [0.0, 0.0, 1.0, 0.0, g],
            [0.0, 0.0, 0.0, 1.0, 0.0],
            [0.0, 0.0, 0.0, 0.0, 1.0],
        ];
        let (dy, dz) = (dx * sin_mean / cos_mean, t * path);
        let (y, z) = (y + dy + rounding.error(2.0 * dy), z + dz + rounding.error(2.0 * dz));
        let parameters = [rounding.round(y), rounding.round(z), s1, t, q];
        let ok = self.transform(parameters, &f, rounding.least_share());
        if ok {
            self.x = to_x;
        }
        ok
    }

    pub(crate) fn rotate(&mut self, to_alpha: f64) -> bool {
        let ([y, z, s, t, q], rounding) = (self.parameters, &self.rounding);
        if !(self.is_finite() && to_alpha.is_finite()) {
            return false;
        }
        let alpha = if to_alpha.abs() > PI {
            rounding.round(to_alpha - 2.0 * PI.copysign(to_alpha))
        } else {
            to_alpha
        };
        let (delta, phi) = (rounding.round(alpha - self.alpha), s.asin());
        let (s1, c1) = (phi - delta).sin_cos();
        let size = s.abs() + delta.abs().min(1.0);
        let (s1, c1) = (s1 + rounding.error(2.0 * size), c1 + rounding.error(2.0));
        if s.abs() > MAX_SNP || c1 < 0.0 || s1.abs() > MAX_SNP {
            return false;
        }
        let (sin, cos) = delta.sin_cos();
        let (sin, cos) = (rounding.round(sin), rounding.round(cos));
        let diagonal = [cos, 1.0, c1 / phi.cos(), 1.0, 1.0];
        let f = symmetric(|i, j| if i == j { diagonal[i] } else { 0.0 });
        let [x, y] = [[cos, sin], [-sin, cos]].map(|row| rounding.dot(row, [self.x, y]));
        let ok = self.transform([y, z, s1, t, q], &f, 0.0);
        if ok {
            (self.x, self.alpha) = (x, alpha);
        }
        ok
    }

    /// Takes on `parameters`, and `F C Fᵀ` with it, unless a variance cancels to less than `share`.
    fn transform(&mut self, parameters: Vector, f: &Matrix, share: f64) -> bool {
        if let Some(root) = self.root {
            return self.accept_root(parameters, root.transformed(f, &self.rounding));
        }
        let c = self.covariance;
        let half: Matrix = from_fn(|i| from_fn(|j| (0..5).map(|k| f[i][k] * c[k][j]).sum()));
        let terms: Vector = f.map(|row| (0..5).map(|k| row[k].abs() * c[k][k].abs().sqrt()).sum());
        let moved = symmetric(|i, j| {
            let entry = root::dot(&half[i], &f[j]) + self.rounding.error(terms[i] * terms[j]);
            if i == j { entry.abs() } else { entry }
        });
        (0..5).all(|i| moved[i][i] >= share * c[i][i]) && self.accept(parameters, moved)
    }

    /// Takes these on and applies the limits, if they are finite.
    fn accept(&mut self, parameters: Vector, c: Matrix) -> bool {
        let is_finite = self.holds(&parameters, &c);
        if is_finite {
            let scale = limiting_scales(&c);
            self.covariance = symmetric(|i, j| scale[i] * scale[j] * c[i][j]);
            (self.parameters, self.changed) = (parameters, true);
        }
        is_finite
    }

    fn accept_root(&mut self, parameters: Vector, root: Root) -> bool {
        let c = root.covariance();
        let is_finite = self.accept(parameters, c);
        if is_finite {
            self.root = Some(root.scaled(limiting_scales(&c)));
        }
        is_finite
    }

    fn holds(&self, parameters: &Vector, c: &Matrix) -> bool {
        self.rounding.holds(parameters) && self.rounding.holds(c.as_flattened())
    }
}

/// The transverse momentum.
pub(crate) fn exact_pt(track: &Track) -> f64 {
    let charge = if track.abs_charge == 0 { 1.0 } else { f64::from(track.abs_charge) };
    (charge / f64::from(track.q2pt)).abs()
}

/// What brings each σ within its limit.
fn limiting_scales(c: &Matrix) -> Vector {
    from_fn(|i| if c[i][i] > MAX_VARIANCE[i] { (MAX_VARIANCE[i] / c[i][i]).sqrt() } else { 1.0 })
}

/// The matrix whose lower triangle is `entry`.
fn symmetric(entry: impl Fn(usize, usize) -> f64) -> Matrix {
    let mut c = [[0.0; 5]; 5];
    for (i, j) in lower_triangle() {
        c[i][j] = entry(i, j);
        c[j][i] = c[i][j];
    }
    c
}

/// The row and column of each of [`Track::c`].
pub(super) fn lower_triangle() -> impl Iterator<Item = (usize, usize)> {
    (0..5).flat_map(|i| (0..=i).map(move |j| (i, j)))
}
