//! A Kalman update in vectors and matrices, checked against the suite's, which spells out each element.

use std::array::from_fn;

use soa_core::linalg::{Matrix, Symmetric, Vector};
use soa_core::prelude::*;
use soa_core::workload::Rng;
use soa_kernels::track::{MAX_SNP, MAX_VARIANCE};
use soa_kernels::{Measurement, Track};

/// The χ² of a measurement that has none: 2¹²⁶.
const NO_CHI2: f32 = 1.0 / f32::MIN_POSITIVE;

/// Refines each track with a measurement of its first two parameters. If that fails, `ok` is false,
/// and the track stays as it was.
#[kernel]
pub fn update(track: &mut Track, point: &mut Measurement) {
    let cov = Symmetric::from_packed(track.c);
    let noise = Symmetric::from_packed([point.sigma_y2, point.sigma_yz, point.sigma_z2]);
    let spread = cov.diagonal_block::<0, 2>() + noise;
    // The usual form cancels if the track is far wider than the point, or the errors are all but one.
    let is_ordinary = (determinant(noise) > spread[(0, 0)] * spread[(1, 1)] * (1.0 / 256.0))
        & (determinant(spread) >= f32::MIN_POSITIVE)
        & (noise[(0, 0)] > 0.0);
    let measured = Vector([point.m_y, point.m_z]);
    (point.ok, point.chi2) = if is_ordinary & is_within_limits(cov) {
        let adjugate = Symmetric::from_packed([spread[(1, 1)], -spread[(0, 1)], spread[(0, 0)]]);
        filter::<false>(track, measured, noise, adjugate * (1.0 / determinant(spread)))
    } else {
        match spread.cholesky() {
            Some(factors) => filter::<true>(track, measured, noise, factors.inverse()),
            None => (false, NO_CHI2),
        }
    };
}

/// Without pivoting, which a covariance does not need.
#[kernel_fn]
fn determinant(s: Symmetric<f32, 2>) -> f32 {
    s[(0, 0)] * s[(1, 1)] - s[(0, 1)] * s[(0, 1)]
}

/// The Kalman step, given the inverse of the residual's covariance. A `CAREFUL` one takes Joseph's
/// form of the new covariance, and limits it. Returns `ok` and the χ².
#[kernel_fn]
fn filter<const CAREFUL: bool>(
    track: &mut Track,
    measured: Vector<f32, 2>,
    noise: Symmetric<f32, 2>,
    weight: Symmetric<f32, 2>,
) -> (bool, f32) {
    let state = Vector([track.y, track.z, track.snp, track.tgl, track.q2pt]);
    let cov = Symmetric::from_packed(track.c);
    let residual = measured - state.segment::<0, 2>();
    let (pull, with_measured) = (weight * residual, cov.to_matrix().block::<0, 0, 5, 2>());
    let (state, chi2) = (state + with_measured * pull, residual.dot(pull));

    // Any other input that is not finite has spoilt the χ² or these.
    let [a, b, c, d, e, f] = cov.diagonal_block::<2, 3>().to_packed();
    let is_finite = ((a + b) + (c + d) + (e + f) + (state[3] + state[4])).is_finite();
    let ok = is_finite & (chi2 < NO_CHI2) & (state[2].abs() <= MAX_SNP as f32);
    if ok {
        [track.y, track.z, track.snp, track.tgl, track.q2pt] = state.0;
        if CAREFUL {
            let gain = with_measured * weight;
            let kept = Matrix::IDENTITY - gain * Matrix::<f32, 2, 5>::IDENTITY;
            track.c = limited(cov.similarity(kept) + noise.similarity(gain)).to_packed();
        } else {
            track.c = (cov - weight.similarity(with_measured)).to_packed();
        }
    }
    (ok, if chi2 < NO_CHI2 { chi2 } else { NO_CHI2 })
}

/// False if a variance may be over its limit. The limits come in two sizes.
#[kernel_fn]
fn is_within_limits(cov: Symmetric<f32, 5>) -> bool {
    let [y, z, snp, tgl, q2pt] = cov.diagonal().0;
    (y + z + q2pt <= MAX_VARIANCE[0] as f32) & (snp + tgl <= MAX_VARIANCE[2] as f32)
}

/// `cov` with each variance scaled down to its limit, and the same correlations.
#[kernel_fn]
fn limited(mut cov: Symmetric<f32, 5>) -> Symmetric<f32, 5> {
    for i in 0..5 {
        let limit = MAX_VARIANCE[i] as f32;
        if cov[(i, i)] > limit {
            let scale = (limit / cov[(i, i)]).sqrt();
            for j in 0..5 {
                cov[(i, j)] *= scale;
            }
            cov[(i, i)] = limit;
        }
    }
    cov
}

/// Panics unless two updates of one track are the same to a small part of its errors.
pub fn assert_same((track, point): (Track, Measurement), expected: (Track, Measurement)) {
    let state = |t: Track| Vector([t.y, t.z, t.snp, t.tgl, t.q2pt]);
    let (cov, expected_cov) =
        (Symmetric::from_packed(track.c), Symmetric::from_packed(expected.0.c));
    let sigma = expected_cov.diagonal().map(f32::sqrt);
    assert_eq!(point.ok, expected.1.ok);
    assert!((point.chi2 - expected.1.chi2).abs() <= 1e-4 * expected.1.chi2.max(1.0));
    for i in 0..5 {
        let (found, expected) = (state(track)[i], state(expected.0)[i]);
        let rounding =
            4.0 * f32::EPSILON * (expected.abs() + sigma[i] * point.chi2.sqrt().min(1e6));
        assert!((found - expected).abs() <= 1e-2 * sigma[i] + rounding, "{found} for {expected}");
        for j in 0..=i {
            assert!((cov[(i, j)] - expected_cov[(i, j)]).abs() <= 1e-3 * sigma[i] * sigma[j]);
        }
    }
}

/// A track with correlated errors, and a point near it. Some tracks are wide, and some points far off.
fn track_and_point(rng: &mut Rng) -> (Track, Measurement) {
    let (is_wide, is_far) = (rng.chance(0.1), rng.chance(0.1));
    let mut normal = |sigma: f64| rng.normal(0.0, sigma) as f32;
    let sigma = if is_wide { [3.0, 3.0, 0.01, 2.0, 0.1] } else { [0.05, 0.05, 0.002, 0.002, 0.02] };
    let mixing = Matrix::IDENTITY + Matrix::<f32, 5, 5>(from_fn(|_| from_fn(|_| normal(0.1))));
    let cov = Symmetric::from_diagonal(Vector(sigma.map(|sigma| sigma * sigma))).similarity(mixing);
    let track = Track { y: normal(5.0), z: normal(50.0), c: cov.to_packed(), ..Track::default() };
    let off = if is_far { 100.0 } else { 0.1 };
    let (m_y, m_z) = (track.y + normal(off), track.z + normal(off));
    let (sigma_y2, sigma_yz, sigma_z2) = (0.003, normal(3e-4), 0.004);
    (track, Measurement { m_y, m_z, sigma_y2, sigma_yz, sigma_z2, ..Measurement::default() })
}

fn main() -> Result<(), soa_core::Error> {
    let mut rng = Rng::new(1);
    let rows: Vec<_> = (0..1000).map(|_| track_and_point(&mut rng)).collect();
    let mut tracks: Table<Track> = rows.iter().map(|row| row.0).collect();
    let mut points: Table<Measurement> = rows.iter().map(|row| row.1).collect();
    update::run(&mut tracks, &mut points)?;

    for (row, (mut track, mut point)) in rows.into_iter().enumerate() {
        soa_kernels::update(&mut track, &mut point);
        assert_same((tracks.read(row), points.read(row)), (track, point));
    }
    let updated = points.to_vec().iter().filter(|point| point.ok).count();
    println!("{updated} of {} tracks were updated, as by the suite's kernel", tracks.len());
    assert!(0 < updated && updated < tracks.len());
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
