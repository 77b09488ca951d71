//! `nbody`: the pull of all bodies on each. Every row reads a whole table.

use soa_core::prelude::*;
use soa_core::workload::{Mismatch, Rng, Workload};

use crate::Particle;
use crate::check::{close, each_row, epsilons};

const TIME_STEP: f32 = 0.01;

/// Added to each squared distance, so that a body's pull on itself is 0 and not NaN.
const SOFTENING: f32 = 1e-9;

/// The cost is quadratic. This is 17 million pairs.
const MOST_BODIES: usize = 4096;

/// A copy of [`Particle::position`] that any row can read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Attractor {
    /// Where it is.
    pub at: [f32; 3],
}

/// Changes each velocity by the pull of all bodies over a time of 0.01. G and all masses are 1.
///
/// `all` has the position of each body.
#[kernel]
#[inline]
pub fn nbody(body: &mut Particle, all: Rows<Attractor>) {
    let [x, y, z] = body.position;
    let mut force = [0.0_f32; 3];
    for other in 0..all.len() {
        let at = all.get(other).at;
        let d = [at[0] - x, at[1] - y, at[2] - z];
        let squared = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + SOFTENING;
        let inverse_cube = 1.0 / (squared * squared.sqrt());
        for axis in 0..3 {
            force[axis] += d[axis] * inverse_cube;
        }
    }
    for axis in 0..3 {
        body.velocity[axis] += TIME_STEP * force[axis];
    }
}

type Tables = (Vec<Particle>, Vec<Attractor>);

pub(crate) fn workloads() -> Vec<Workload> {
    let workload = Workload::new("nbody", nbody::kernel(), generate, check)
        .about("the force between all pairs of bodies, on six floats")
        .prepare(&["all"], prepare)
        .max_rows(MOST_BODIES);
    vec![workload]
}

fn generate(rows: usize, rng: &mut Rng) -> Tables {
    let mut vector = || std::array::from_fn(|_| rng.uniform(-1.0, 1.0) as f32);
    ((0..rows).map(|_| Particle { position: vector(), velocity: vector() }).collect(), Vec::new())
}

fn prepare((bodies, all): &mut Tables) -> Result<(), String> {
    *all = bodies.iter().map(|body| Attractor { at: body.position }).collect();
    Ok(())
}

fn check((before, _): &Tables, (after, _): &Tables) -> Result<(), Mismatch> {
    let positions: Vec<[f64; 3]> = before.iter().map(|body| body.position.map(f64::from)).collect();
    each_row(before.len(), |row| {
        // Each term is rounded several times, and each partial sum once.
        let (mut kick, mut rounded) = ([0.0; 3], [0.0; 3]);
        for other in &positions {
            let d: [f64; 3] = std::array::from_fn(|axis| other[axis] - positions[row][axis]);
            let distance = (d.iter().map(|d| d * d).sum::<f64>() + 1e-9).sqrt();
            let pull = 0.01 / (distance * distance * distance);
            for axis in 0..3 {
                kick[axis] += d[axis] * pull;
                rounded[axis] += 12.0 * (d[axis] * pull).abs() + kick[axis].abs();
            }
        }
        (0..3).try_for_each(|axis| {
            let expected = f64::from(before[row].velocity[axis]) + kick[axis];
            let allowed = epsilons::<f32>(1.0, rounded[axis] + expected.abs());
            let found = after[row].velocity[axis];
            close(row, format_args!("velocity[{axis}]"), found, expected, allowed)
        })
    })
}

#[test]
fn the_check_rejects_small_errors() {
    let mut input = generate(500, &mut Rng::new(1));
    prepare(&mut input).unwrap();
    crate::check::assert_rejects(
        input,
        |(bodies, all)| bodies.iter_mut().for_each(|body| nbody(body, (&*all).into())),
        check,
        &[
            // One body too many pulls.
            |(bodies, all)| nbody(&mut bodies[0], all[499..].into()),
            |(bodies, _)| bodies[499].velocity[2] += 1e-3,
        ],
    );
}
