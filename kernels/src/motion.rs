//! `pos_vel`: one step of free flight. Hardly any arithmetic, so it shows the memory system.

use soa_core::prelude::*;
use soa_core::workload::{Mismatch, Rng, Workload};

use crate::check::{close, each_row, epsilons};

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

type Tables = (Vec<Particle>,);

pub(crate) fn workloads() -> Vec<Workload> {
    let workload = Workload::new("pos_vel", pos_vel::kernel(), generate, check);
    vec![workload.about("position += 0.1 * velocity, on six floats")]
}

fn generate(rows: usize, rng: &mut Rng) -> Tables {
    let mut vector = |size: f64| std::array::from_fn(|_| rng.uniform(-size, size) as f32);
    ((0..rows).map(|_| Particle { position: vector(100.0), velocity: vector(10.0) }).collect(),)
}

fn check((before,): &Tables, (after,): &Tables) -> Result<(), Mismatch> {
    each_row(before.len(), |row| {
        (0..3).try_for_each(|axis| {
            let start = f64::from(before[row].position[axis]);
            let shift = f64::from(before[row].velocity[axis]) / 10.0;
            let allowed = epsilons::<f32>(2.0, start.abs() + shift.abs());
            let found = after[row].position[axis];
            close(row, format_args!("position[{axis}]"), found, start + shift, allowed)
        })
    })
}

#[test]
fn the_check_rejects_small_errors() {
    crate::check::assert_rejects(
        generate(50, &mut Rng::new(1)),
        |(particles,)| particles.iter_mut().for_each(pos_vel),
        check,
        &[|(particles,)| particles[49].position[2] += 1e-4],
    );
}
