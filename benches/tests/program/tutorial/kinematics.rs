//! `pt_eta`: the transverse momentum and the pseudorapidity of each particle.

use soa_core::prelude::*;
use soa_core::workload::{Mismatch, Rng, Workload};

/// A particle, in GeV/c.
#[derive(Clone, Copy, Debug, Default, Record)]
pub struct Momentum {
    /// Along x, y and the beam.
    pub p: [f32; 3],
    /// A result: the transverse momentum.
    pub pt: f32,
    /// A result: the pseudorapidity.
    pub eta: f32,
}

/// Fills in `pt` and `eta`, and counts the particles with an |η| of at most `max_eta`.
#[kernel]
pub fn pt_eta(particle: &mut Momentum, max_eta: f32, accepted: &mut Sum<u32>) {
    let [px, py, pz] = particle.p;
    particle.pt = px.hypot(py);
    particle.eta = (pz / particle.pt).asinh();
    if particle.eta.abs() <= max_eta {
        accepted.add(1);
    }
}

/// The kernel's arguments, in order. A table is a `Vec`.
type Arguments = (Vec<Momentum>, f32, Sum<u32>);

fn generate(rows: usize, rng: &mut Rng) -> Arguments {
    let particle = |_| {
        let p = [0.5, 0.5, 2.0].map(|spread| rng.normal(0.0, spread) as f32);
        Momentum { p, ..Momentum::default() }
    };
    ((0..rows).map(particle).collect(), 0.9, Sum::default())
}

/// Goes by the polar angle, in `f64`.
fn check((before, max_eta, _): &Arguments, after: &Arguments) -> Result<(), Mismatch> {
    let (particles, _, accepted) = after;
    for (row, (input, found)) in before.iter().zip(particles).enumerate() {
        let [px, py, pz] = input.p.map(f64::from);
        let pt = (px * px + py * py).sqrt();
        let eta = -(pt.atan2(pz) / 2.0).tan().ln();
        for (field, found, expected) in [("pt", found.pt, pt), ("eta", found.eta, eta)] {
            let is_close = (f64::from(found) - expected).abs() <= 1e-6 * expected.abs().max(1.0);
            if !is_close {
                return Err(Mismatch::new(row, field, found, expected));
            }
        }
    }
    // Each `eta` is right by now, and using it leaves no doubt about a particle on the cut.
    let inside = particles.iter().filter(|particle| particle.eta.abs() <= *max_eta).count();
    if accepted.value() as usize != inside {
        return Err(Mismatch::new(0, "accepted", accepted.value(), inside));
    }
    Ok(())
}

pub(crate) fn workloads() -> Vec<Workload> {
    let workload = Workload::new("pt_eta", pt_eta::kernel(), generate, check);
    vec![workload.about("transverse momentum and pseudorapidity").results(&["pt", "eta"])]
}
