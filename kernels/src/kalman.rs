//! `update`: one step of the Kalman filter. Mostly arithmetic.

use soa_core::prelude::*;
use soa_core::workload::{Mismatch, Rng, Workload};

use crate::check::each_row;
use crate::track::{
    MAX_SNP, NEGLIGIBLE, Outcome, SINGULAR_CHI2, Tolerance, Track, random_track, tri,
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
    /// A result: false if the residual's covariance is singular, or the track would leave its plane.
    pub ok: bool,
    /// A result: the χ² of the residual before the update, or 2¹²⁶ if its covariance is singular.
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
    pub fn update_with(&mut self, [y, z]: [R; 2], variance: [R; 3]) -> (bool, R) {
        let c = self.c;
        let (s_yy, s_yz, s_zz) = (c[0] + variance[0], c[1] + variance[1], c[2] + variance[2]);
        let determinant = s_yy * s_zz - s_yz * s_yz;
        if determinant.abs() < R::lit(NEGLIGIBLE) {
            return (false, R::lit(SINGULAR_CHI2));
        }
        let inverse = R::ONE / determinant;
        let (w_yy, w_yz, w_zz) = (s_zz * inverse, -s_yz * inverse, s_yy * inverse);
        let (dy, dz) = (y - self.y, z - self.z);
        let (pull_y, pull_z) = (w_yy * dy + w_yz * dz, w_yz * dy + w_zz * dz);
        let chi2 = dy * pull_y + dz * pull_z;

        let mut shift = [R::ZERO; 5];
        for i in 0..5 {
            shift[i] = c[tri(i, 0)] * pull_y + c[tri(i, 1)] * pull_z;
        }
        if (self.snp + shift[2]).abs() > R::lit(MAX_SNP) {
            return (false, chi2);
        }

        self.y += shift[0];
        self.z += shift[1];
        self.snp += shift[2];
        self.tgl += shift[3];
        self.q2pt += shift[4];
        for i in 0..5 {
            let gain_y = c[tri(i, 0)] * w_yy + c[tri(i, 1)] * w_yz;
            let gain_z = c[tri(i, 0)] * w_yz + c[tri(i, 1)] * w_zz;
            for j in 0..=i {
                self.c[tri(i, j)] -= gain_y * c[tri(j, 0)] + gain_z * c[tri(j, 1)];
            }
        }
        self.limit_covariance();
        (true, chi2)
    }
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
        let point = after.1[row];
        let outcome = Outcome { ok: point.ok, n_done: 0, chi2: point.chi2.to_f64() };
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
