//! `count_inside`: how many points lie in the unit disc. A sum over all rows.

use soa_core::prelude::*;
use soa_core::workload::{Mismatch, Rng, Workload};

use crate::check::{Passes, epsilons};

/// A point in the plane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[repr(C)]
pub struct Point {
    /// The first coordinate, from the disc's centre.
    pub x: f32,
    /// The second coordinate.
    pub y: f32,
}

/// Counts the points with x² + y² ≤ 1.
#[kernel]
#[inline]
pub fn count_inside(point: &Point, inside: &mut Sum<u32>) {
    if point.x * point.x + point.y * point.y <= 1.0 {
        inside.add(1);
    }
}

type Tables = (Vec<Point>, Sum<u32>);

pub(crate) fn workloads() -> Vec<Workload> {
    let workload = Workload::new("count_inside", count_inside::kernel(), generate, check);
    vec![workload.about("how many points lie in the unit disc")]
}

fn generate(rows: usize, rng: &mut Rng) -> Tables {
    let mut value = || rng.uniform(-1.0, 1.0) as f32;
    ((0..rows).map(|_| Point { x: value(), y: value() }).collect(), Sum::default())
}

fn check((points, _): &Tables, (_, inside): &Tables) -> Result<(), Mismatch> {
    let (mut least, mut most) = (0, 0);
    for point in points {
        let squared = f64::from(point.x).powi(2) + f64::from(point.y).powi(2);
        let passes = Passes::at_most(squared, 1.0, epsilons::<f32>(2.0, 1.0));
        least += u32::from(passes == Passes::Yes);
        most += u32::from(passes != Passes::No);
    }
    if (least..=most).contains(&inside.value()) {
        return Ok(());
    }
    Err(Mismatch::new(0, "inside", inside.value(), format!("{least} to {most}")))
}

#[test]
fn the_check_rejects_a_count_that_is_off_by_one() {
    crate::check::assert_rejects(
        generate(5000, &mut Rng::new(1)),
        |(points, inside)| points.iter().for_each(|point| count_inside(point, inside)),
        check,
        &[|(_, inside)| inside.add(1), |(_, inside)| inside.add(u32::MAX)],
    );
}
