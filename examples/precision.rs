//! One record and one kernel, in `f32` and in `f64`.

use soa_core::prelude::*;

#[derive(Clone, Copy, Record)]
struct Particle<R: Real = f32> {
    momentum: R,
    kinetic_energy: R,
}

/// The difference of two nearly equal numbers, which is where the precision shows.
#[kernel]
fn kinetic<R: Real>(particle: &mut Particle<R>, mass: R) {
    let p = particle.momentum;
    particle.kinetic_energy = (p * p + mass * mass).sqrt() - mass;
}

/// The kinetic energy, in GeV, of a proton of 1 MeV/c.
fn slow_proton<R: Real>() -> Result<f64, soa_core::Error> {
    let proton = Particle { momentum: R::lit(1e-3), kinetic_energy: R::ZERO };
    let mut particles: Table<Particle<R>> = [proton].into_iter().collect();
    kinetic::run(&mut particles, R::lit(0.938))?;
    Ok(particles.read(0).kinetic_energy.to_f64())
}

fn main() -> Result<(), soa_core::Error> {
    let (single, double) = (slow_proton::<f32>()?, slow_proton::<f64>()?);
    let classical = 1e-6 / (2.0 * 0.938);
    println!("f32: {single:.6e}   f64: {double:.6e}   p²/2m: {classical:.6e}");
    assert!((double - classical).abs() < (single - classical).abs());
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
