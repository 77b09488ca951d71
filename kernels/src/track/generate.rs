//! Tracks like those of a minimum-bias collision in the ALICE barrel.

use soa_core::Real;
use soa_core::workload::Rng;

use super::{PI, Track, tri};

/// A track somewhere between the beam pipe and the outer wall of the TPC.
pub(crate) fn random_track<R: Real>(rng: &mut Rng) -> Track<R> {
    let x = rng.uniform(2.3, 246.0);
    let pt = 0.1 - 0.6 * (1.0 - rng.uniform(0.0, 1.0)).ln();
    let q2pt = if rng.chance(0.5) { 1.0 / pt } else { -1.0 / pt };
    let tgl = rng.uniform(-0.9, 0.9).sinh();
    // The silicon layers measure some tens of µm; the gas beyond them, up to a millimetre.
    let resolution = if x < 40.0 { rng.uniform(1e-3, 1e-2) } else { rng.uniform(2e-2, 1e-1) };
    let angular = rng.uniform(3e-4, 5e-3);
    let sigma = [resolution, resolution, angular, angular, 0.01 + 0.02 * q2pt.abs()];
    Track {
        x: R::lit(x),
        alpha: R::lit(rng.uniform(-PI, PI)),
        // A sector spans 20°.
        y: R::lit(x * rng.uniform(-0.176, 0.176)),
        z: R::lit(x * tgl + rng.uniform(-10.0, 10.0)),
        snp: R::lit(rng.uniform(-0.6, 0.6)),
        tgl: R::lit(tgl),
        q2pt: R::lit(q2pt),
        c: random_covariance(sigma, rng).map(R::lit),
        abs_charge: 1,
        pid: rng.below(5) as u8,
        user: rng.below(1 << 16) as u16,
    }
}

/// The solenoid's field, in either polarity.
pub(crate) fn random_field(rng: &mut Rng) -> f64 {
    if rng.chance(0.5) { 5.0 } else { -5.0 }
}

/// `L Lᵀ` for a random triangular `L` whose rows have the lengths `sigma`, so positive definite.
fn random_covariance(sigma: [f64; 5], rng: &mut Rng) -> [f64; 15] {
    let mut factor = [[0.0; 5]; 5];
    for (i, row) in factor.iter_mut().enumerate() {
        row[..i].fill_with(|| rng.uniform(-0.5, 0.5));
        row[i] = 1.0;
        let length = row.iter().map(|entry| entry * entry).sum::<f64>().sqrt();
        row.iter_mut().for_each(|entry| *entry *= sigma[i] / length);
    }
    let mut covariance = [0.0; 15];
    for i in 0..5 {
        for j in 0..=i {
            covariance[tri(i, j)] = (0..5).map(|k| factor[i][k] * factor[j][k]).sum();
        }
    }
    covariance
}
