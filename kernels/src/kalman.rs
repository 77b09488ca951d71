//! `update`: one step of the Kalman filter. Mostly arithmetic.

use std::array::from_fn;

use soa_core::prelude::*;
use soa_core::workload::{Mismatch, Rng, Workload};

use crate::check::each_row;
use crate::track::{
    MAX_SNP, NEGLIGIBLE, ORDINARY_SHARE, Outcome, SINGULAR_CHI2, SOUND_DIFFERENCE, SOUND_SHIFT,
    Tolerance, Track, random_track, tri,
};

/// A point measured on a track's plane, and what came of using it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[repr(C)]
pub struct Measurement<R: Real = f32> {
    /// The local y.
    pub m_y: R,
    /// The position along the beam.
    pub m_z: R,
    /// The variance of `m_y`.
    pub sigma_y2: R,
    /// The covariance of `m_y` and `m_z`.
    pub sigma_yz: R,
    /// The variance of `m_z`.
    pub sigma_z2: R,
    /// A result: false if there is no χ², the track would leave its plane, a value is not finite, or
    /// a variance cancels to within rounding.
    pub ok: bool,
    /// A result: the χ² of the residual before the update. It is 2¹²⁶ if the residual is not finite or
    /// absurdly large, or if its covariance is singular to within rounding.
    pub chi2: R,
}

/// Refines each track with its measurement.
#[kernel]
#[inline]
pub fn update<R: Real>(track: &mut Track<R>, point: &mut Measurement<R>) {
    let variance = [point.sigma_y2, point.sigma_yz, point.sigma_z2];
    (point.ok, point.chi2) = track.update_with([point.m_y, point.m_z], variance);
}

#[kernel_fn]
impl<R: Real> Track<R> {
    /// The Kalman step with a measured (y, z) and the lower triangle of its covariance. Returns
    /// [`ok`](Measurement::ok) and [`chi2`](Measurement::chi2).
    #[inline]
    pub fn update_with(&mut self, measured: [R; 2], variance: [R; 3]) -> (bool, R) {
        // No variance shrinks by more than |V| / |S|, and |S| is at most the product.
        let [v_yy, v_yz, v_zz] = variance;
        let (product, s_yz) = ((self.c[0] + v_yy) * (self.c[2] + v_zz), self.c[1] + v_yz);
        let is_ordinary = (v_yy * v_zz - v_yz * v_yz > R::lit(ORDINARY_SHARE) * product)
            & (product - s_yz * s_yz >= R::lit(NEGLIGIBLE))
            & (v_yy > R::ZERO);
        // A variance only shrinks, so one that is within its limit stays there.
        if is_ordinary & self.is_within_limits() {
            self.update_plainly(measured, variance)
        } else {
            let (ok, chi2) = self.update_carefully(measured, variance);
            if ok {
                self.limit_covariance();
            }
            (ok, chi2)
        }
    }

    /// `C − K Gᵀ`. It takes the residual of y, and the part of that of z which is independent of it.
    #[inline]
    fn update_plainly(&mut self, [y, z]: [R; 2], variance: [R; 3]) -> (bool, R) {
        let c = self.c;
        let (s_yy, s_yz, s_zz) = (c[0] + variance[0], c[1] + variance[1], c[2] + variance[2]);
        let weights = [R::ONE / s_yy, s_yy / (s_yy * s_zz - s_yz * s_yz)];
        let (slant, dy) = (s_yz * weights[0], y - self.y);
        let residual = [dy, z - self.z - slant * dy];
        let pull = [weights[0] * residual[0], weights[1] * residual[1]];
        let chi2 = dot(residual, pull);
        let most = R::lit(ORDINARY_SHARE / SOUND_SHIFT) / (R::EPSILON * R::EPSILON);
        let has_chi2 = chi2 <= most;

        let rows: [[R; 2]; 5] = from_fn(|i| [c[tri(i, 0)], c[tri(i, 1)] - slant * c[tri(i, 0)]]);
        let before = [self.y, self.z, self.snp, self.tgl, self.q2pt];
        let p: [R; 5] = from_fn(|i| before[i] + dot(rows[i], pull));
        let ok = has_chi2 & is_acceptable(p, c);
        if ok {
            (self.y, self.z, self.snp, self.tgl, self.q2pt) = (p[0], p[1], p[2], p[3], p[4]);
            for i in 0..5 {
                let gain = [rows[i][0] * weights[0], rows[i][1] * weights[1]];
                for j in 0..i {
                    self.c[tri(i, j)] = c[tri(i, j)] - dot(gain, rows[j]);
                }
                self.c[tri(i, i)] = (c[tri(i, i)] - dot(gain, rows[i])).abs();
            }
        }
        let chi2 = if has_chi2 { chi2 } else { R::lit(SINGULAR_CHI2) };
        (ok, chi2)
    }

    /// The same for a track far wider than the point, or errors that are strongly correlated.
    #[inline]
    fn update_carefully(&mut self, [y, z]: [R; 2], variance: [R; 3]) -> (bool, R) {
        let (c, [v_yy, v_yz, v_zz]) = (self.c, variance);
        let (s_yy, s_yz, s_zz) = (c[0] + v_yy, c[1] + v_yz, c[2] + v_zz);
        let determinant = s_yy * s_zz - s_yz * s_yz;
        let inverse = R::ONE / determinant;
        let w_yz = -s_yz * inverse;
        let (w_y, w_z) = ([s_zz * inverse, w_yz], [w_yz, s_yy * inverse]);
        let residual = [y - self.y, z - self.z];
        let pull = [dot(w_y, residual), dot(w_z, residual)];
        let chi2 = dot(residual, pull);

        // The share of a variance that must be left. The relative error of the weights grows as the
        // determinant cancels. It is one of the variance's terms, and of a shift of up to √χ² σ.
        let error = R::EPSILON * (s_yy * w_y[0]);
        let least = error * (R::lit(SOUND_DIFFERENCE) + R::lit(SOUND_SHIFT) * error * chi2);
        let has_chi2 = (determinant >= R::lit(NEGLIGIBLE)) & (least < R::ONE) & (chi2 >= R::ZERO);

        // The usual `y + C·pull` and `C − K Gᵀ` cancel if the track is far wider than the point. They
        // equal `m_y − V·pull` and, in the column of y, `K V`, which cancel the other way round.
        let (from_y, from_z) = (v_yy < c[0], v_zz < c[2]);
        let of_y = if from_y { [v_yy, v_yz] } else { [c[0], c[1]] };
        let of_z = if from_z { [v_yz, v_zz] } else { [c[1], c[2]] };
        let (shift_y, shift_z) = (dot(of_y, pull), dot(of_z, pull));
        let new_y = if from_y { y - shift_y } else { self.y + shift_y };
        let new_z = if from_z { z - shift_z } else { self.z + shift_z };

        // The covariance of y and z is `(|C| V + |V| C) / |S|`.
        let (mut p, mut shrunk) = ([new_y, new_z, self.snp, self.tgl, self.q2pt], c);
        let of_track = c[0] * c[2] - c[1] * c[1];
        let share = (v_yy * v_zz - v_yz * v_yz) * inverse;
        for i in 0..3 {
            shrunk[i] = of_track * (variance[i] * inverse) + share * c[i];
        }
        let mut ok = has_chi2 & (shrunk[0] >= least * of_y[0]) & (shrunk[2] >= least * of_z[1]);
        for i in 2..5 {
            let row = [c[tri(i, 0)], c[tri(i, 1)]];
            let gain = [dot(row, w_y), dot(row, w_z)];
            let (with_y, with_z) = (dot(gain, of_y), dot(gain, of_z));
            p[i] += dot(row, pull);
            shrunk[tri(i, 0)] = if from_y { with_y } else { row[0] - with_y };
            shrunk[tri(i, 1)] = if from_z { with_z } else { row[1] - with_z };
            for j in 2..=i {
                shrunk[tri(i, j)] -= dot(gain, [c[tri(j, 0)], c[tri(j, 1)]]);
            }
            ok &= shrunk[tri(i, i)] >= least * c[tri(i, i)];
        }
        ok &= is_acceptable(p, c);
        if ok {
            (self.y, self.z, self.snp, self.tgl, self.q2pt) = (p[0], p[1], p[2], p[3], p[4]);
            self.c = shrunk;
        }
        let chi2 = if has_chi2 { chi2 } else { R::lit(SINGULAR_CHI2) };
        (ok, chi2)
    }
}

/// Whether the new parameters `p` cross the plane, and every input was finite. Those that are not
/// among these terms have gone into `p`.
#[kernel_fn]
#[inline]
fn is_acceptable<R: Real>(p: [R; 5], c: [R; 15]) -> bool {
    let terms = ((p[3] + p[4]) + (c[5] + c[8])) + ((c[12] - c[9]) + (c[13] + c[14]));
    (p[2].abs() <= R::lit(MAX_SNP)) & terms.is_finite()
}

#[kernel_fn]
#[inline]
fn dot<R: Real>(a: [R; 2], b: [R; 2]) -> R {
    a[0] * b[0] + a[1] * b[1]
}

type Tables<R> = (Vec<Track<R>>, Vec<Measurement<R>>);

pub(crate) fn workloads() -> Vec<Workload> {
    vec![workload::<f32>("update"), workload::<f64>("update_f64")]
}

fn workload<R: Real>(name: &str) -> Workload {
    Workload::new(name, update::kernel::<R>(), generate, check)
        .about(format!("one Kalman step with a measurement ({})", crate::precision::<R>()))
        .results(&["ok", "chi2"])
}

/// Measurements about as precise as the track. One in thirty is far off, and most of those fail.
fn generate<R: Real>(rows: usize, rng: &mut Rng) -> Tables<R> {
    let row = |_| {
        let track = random_track::<R>(rng);
        let sigma = track.c[0].to_f64().sqrt();
        let (sigma_y, sigma_z) = (sigma * rng.uniform(0.3, 2.0), sigma * rng.uniform(0.3, 2.0));
        let scatter = if rng.chance(1.0 / 30.0) { 1e4 } else { 1.0 };
        let mut measure = |at: R, own: f64| {
            R::lit(rng.normal(at.to_f64(), scatter * (sigma * sigma + own * own).sqrt()))
        };
        let point = Measurement {
            m_y: measure(track.y, sigma_y),
            m_z: measure(track.z, sigma_z),
            sigma_y2: R::lit(sigma_y * sigma_y),
            sigma_yz: R::lit(sigma_y * sigma_z * rng.uniform(-0.4, 0.4)),
            sigma_z2: R::lit(sigma_z * sigma_z),
            ..Measurement::default()
        };
        (track, point)
    };
    (0..rows).map(row).unzip()
}

fn check<R: Real>(before: &Tables<R>, after: &Tables<R>) -> Result<(), Mismatch> {
    const TOLERANCE: Tolerance = Tolerance { covariance: 1e-4, ..Tolerance::STEP };
    each_row(before.0.len(), |row| {
        let (point, Measurement { ok, chi2, .. }) = (before.1[row], after.1[row]);
        let outcome = Outcome { ok, n_done: 0, chi2: chi2.to_f64() };
        TOLERANCE.check(row, (&before.0[row], &after.0[row]), outcome, |model| {
            let variance = [point.sigma_y2, point.sigma_yz, point.sigma_z2].map(R::to_f64);
            let (ok, chi2) = model.update([point.m_y, point.m_z].map(R::to_f64), variance);
            Outcome { ok, n_done: 0, chi2 }
        })
    })
}

#[test]
fn the_check_rejects_small_errors() {
    crate::check::assert_rejects(
        generate::<f32>(50, &mut Rng::new(1)),
        |(tracks, points)| tracks.iter_mut().zip(points).for_each(|(t, point)| update(t, point)),
        check,
        &[
            |(tracks, _)| tracks[0].q2pt += 0.04 * tracks[0].c[14].sqrt(),
            |(tracks, _)| tracks[0].c[9] *= 1.0002,
            |(_, points)| points[0].chi2 += 2e-5 * points[0].chi2.max(1.0),
            |(_, points)| points[0].ok ^= true,
        ],
    );
}
