//! `pos_vel`: one step of free flight. Hardly any arithmetic, so it shows the memory system.

use soa_core::prelude::*;
use soa_core::workload::{Mismatch, Rng, Workload};

const TIME_STEP: f32 = 0.1;

/// A point in flight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[repr(C)]
pub struct Particle {
    /// Where it is.
    pub position: [f32; 3],
    /// How far it goes in a unit of time.
    pub velocity: [f32; 3],
}

/// Moves each particle on by a tenth of its velocity.
#[kernel]
#[inline]
pub fn pos_vel(particle: &mut Particle) {
    for axis in 0..3 {
        particle.position[axis] += TIME_STEP * particle.velocity[axis];
    }
}

pub(crate) fn workload() -> Workload {
    Workload::new("pos_vel", pos_vel::kernel(), generate, check)
        .about("position += 0.1 * velocity, on six floats")
}

fn generate(rows: usize, rng: &mut Rng) -> (Vec<Particle>,) {
    let mut vector = |size: f64| std::array::from_fn(|_| rng.uniform(-size, size) as f32);
    ((0..rows).map(|_| Particle { position: vector(100.0), velocity: vector(10.0) }).collect(),)
}

fn check((before,): &(Vec<Particle>,), (after,): &(Vec<Particle>,)) -> Result<(), Mismatch> {
    for (row, (start, end)) in before.iter().zip(after).enumerate() {
        for axis in 0..3 {
            let (position, shift) =
                (f64::from(start.position[axis]), f64::from(start.velocity[axis]) / 10.0);
            let allowed = 2.0 * f64::from(f32::EPSILON) * (position.abs() + shift.abs());
            if !crate::is_close(end.position[axis], position + shift, allowed) {
                return Err(Mismatch::new(
                    row,
                    format!("position[{axis}]"),
                    end.position[axis],
                    position + shift,
                ));
            }
        }
    }
    Ok(())
}
