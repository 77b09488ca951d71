//! `one_of_many`: updates one float of 32. In AoS, the others come along in its cache line.

use soa_core::prelude::*;
use soa_core::workload::{Mismatch, Rng, Workload};

use crate::check::{close, each_row, epsilons};

/// A record of 128 bytes, of which 4 are in use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[repr(C)]
pub struct Sparse {
    /// The field that is updated.
    #[soa(group = "hot")]
    pub x: f32,
    /// The fields that are left alone.
    pub rest: [f32; 31],
}

/// Adds 1 to `x`.
#[kernel]
#[inline]
pub fn one_of_many(record: &mut Sparse) {
    record.x += 1.0;
}

type Tables = (Vec<Sparse>,);

pub(crate) fn workloads() -> Vec<Workload> {
    let workload = Workload::new("one_of_many", one_of_many::kernel(), generate, check);
    vec![workload.about("updates one float of 32")]
}

fn generate(rows: usize, rng: &mut Rng) -> Tables {
    let mut value = || rng.uniform(-10.0, 10.0) as f32;
    ((0..rows).map(|_| Sparse { x: value(), rest: std::array::from_fn(|_| value()) }).collect(),)
}

fn check((before,): &Tables, (after,): &Tables) -> Result<(), Mismatch> {
    each_row(before.len(), |row| {
        let expected = f64::from(before[row].x) + 1.0;
        close(row, "x", after[row].x, expected, epsilons::<f32>(1.0, expected))
    })
}

#[test]
fn the_check_rejects_small_errors() {
    crate::check::assert_rejects(
        generate(50, &mut Rng::new(1)),
        |(records,)| records.iter_mut().for_each(one_of_many),
        check,
        &[|(records,)| records[49].x *= 1.000_001],
    );
}
