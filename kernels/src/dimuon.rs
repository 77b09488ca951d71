//! `pair_mass`: the invariant mass of two particles. A flat analysis step.

use soa_core::prelude::*;
use soa_core::workload::{Mismatch, Rng, Workload};

use crate::check::is_close;

/// The energies and momenta of two particles, in GeV.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[repr(C)]
pub struct Pair<R: Real = f64> {
    /// The first particle's energy.
    pub e1: R,
    /// Its momentum along x.
    pub px1: R,
    /// Its momentum along y.
    pub py1: R,
    /// Its momentum along z.
    pub pz1: R,
    /// The second particle's energy.
    pub e2: R,
    /// Its momentum along x.
    pub px2: R,
    /// Its momentum along y.
    pub py2: R,
    /// Its momentum along z.
    pub pz2: R,
}

/// The result of [`pair_mass()`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Mass<R: Real = f64> {
    /// In GeV. NaN if the pair's momentum exceeds its energy.
    pub mass: R,
}

/// The invariant mass of each pair.
#[kernel]
#[inline]
pub fn pair_mass<R: Real>(pair: &Pair<R>, result: &mut Mass<R>) {
    let energy = pair.e1 + pair.e2;
    let (px, py, pz) = (pair.px1 + pair.px2, pair.py1 + pair.py2, pair.pz1 + pair.pz2);
    result.mass = (energy * energy - (px * px + py * py + pz * pz)).sqrt();
}

type Tables<R> = (Vec<Pair<R>>, Vec<Mass<R>>);

pub(crate) fn workloads() -> Vec<Workload> {
    vec![workload::<f64>("pair_mass"), workload::<f32>("pair_mass_f32")]
}

fn workload<R: Real>(name: &str) -> Workload {
    Workload::new(name, pair_mass::kernel::<R>(), generate, check)
        .about(format!("the invariant mass of muon pairs ({})", crate::precision::<R>()))
        .results(&["mass"])
}

/// Muons that fly apart as those from a Z boson do.
fn generate<R: Real>(rows: usize, rng: &mut Rng) -> Tables<R> {
    const MUON_MASS: f64 = 0.105_658;
    let muon = |phi: f64, rng: &mut Rng| {
        let pt = rng.uniform(20.0, 60.0);
        let pz = pt * rng.uniform(-2.1, 2.1).sinh();
        let energy = (pt * pt + pz * pz + MUON_MASS * MUON_MASS).sqrt();
        [energy, pt * phi.cos(), pt * phi.sin(), pz].map(R::lit)
    };
    let pair = |_| {
        let phi = rng.uniform(0.0, std::f64::consts::TAU);
        let [e1, px1, py1, pz1] = muon(phi, rng);
        let [e2, px2, py2, pz2] = muon(phi + rng.normal(std::f64::consts::PI, 0.5), rng);
        Pair { e1, px1, py1, pz1, e2, px2, py2, pz2 }
    };
    ((0..rows).map(pair).collect(), vec![Mass::default(); rows])
}

/// Compares the square of the mass with `a·a + 2 a·b + b·b`, in `f64`.
fn check<R: Real>((pairs, _): &Tables<R>, (_, results): &Tables<R>) -> Result<(), Mismatch> {
    let dot = |a: [f64; 4], b: [f64; 4]| a[0] * b[0] - a[1] * b[1] - a[2] * b[2] - a[3] * b[3];
    for (row, (pair, &Mass { mass })) in pairs.iter().zip(results).enumerate() {
        let a = [pair.e1, pair.px1, pair.py1, pair.pz1].map(R::to_f64);
        let b = [pair.e2, pair.px2, pair.py2, pair.pz2].map(R::to_f64);
        let square = dot(a, a) + 2.0 * dot(a, b) + dot(b, b);
        // The terms cancel, so the rounding is relative to them and not to the result.
        let terms: f64 = (0..4).map(|i| (a[i].abs() + b[i].abs()).powi(2)).sum();
        let allowed = 8.0 * R::EPSILON.to_f64() * terms;
        // Which of ∞ and NaN an input that is not finite gives depends on the order of the terms.
        let agrees = if !terms.is_finite() {
            !mass.is_finite()
        } else if mass.is_nan() {
            square < allowed
        } else {
            mass >= R::ZERO && is_close(mass * mass, square, allowed)
        };
        if !agrees {
            return Err(Mismatch::new(row, "mass", mass, square.sqrt()));
        }
    }
    Ok(())
}

#[test]
fn the_check_rejects_small_errors() {
    crate::check::assert_rejects(
        generate::<f32>(50, &mut Rng::new(1)),
        |(pairs, results)| pairs.iter().zip(results).for_each(|(p, result)| pair_mass(p, result)),
        check,
        &[|(_, results)| results[7].mass += 0.01, |(_, results)| results[7].mass *= -1.0],
    );
}

#[test]
fn the_check_takes_an_infinite_mass_for_an_infinite_energy() {
    let pairs = vec![Pair { e1: f64::INFINITY, ..Pair::default() }];
    let verdict = |mass| check(&(pairs.clone(), Vec::new()), &(Vec::new(), vec![Mass { mass }]));
    assert!(verdict(f64::INFINITY).is_ok() && verdict(91.0).is_err());
}
