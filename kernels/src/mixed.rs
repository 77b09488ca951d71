//! `mixed_add`: adds 2 to every field of a record of several types and shapes.

use std::array::from_fn;

use soa_core::prelude::*;
use soa_core::workload::{Mismatch, Rng, Workload};

use crate::check::{close, each_row, epsilons, equal};

/// Two each of five kinds of field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[repr(C)]
pub struct Mixed {
    /// Floats of 4 bytes.
    pub single: [f32; 2],
    /// Floats of 8 bytes, for which a wgpu adapter needs `f64`.
    pub double: [f64; 2],
    /// Integers, which wrap.
    pub integer: [i32; 2],
    /// Vectors of 3.
    pub vector: [[f32; 3]; 2],
    /// Matrices of 3 × 3.
    pub matrix: [[[f32; 3]; 3]; 2],
}

/// Adds 2 to every field.
#[kernel]
#[inline]
pub fn mixed_add(record: &mut Mixed) {
    for k in 0..2 {
        record.single[k] += 2.0;
        record.double[k] += 2.0;
        record.integer[k] = record.integer[k].wrapping_add(2);
        for i in 0..3 {
            record.vector[k][i] += 2.0;
            for j in 0..3 {
                record.matrix[k][i][j] += 2.0;
            }
        }
    }
}

type Tables = (Vec<Mixed>,);

pub(crate) fn workloads() -> Vec<Workload> {
    let workload = Workload::new("mixed_add", mixed_add::kernel(), generate, check);
    vec![workload.about("adds 2 to f32, f64, i32, vector and matrix fields")]
}

fn generate(rows: usize, rng: &mut Rng) -> Tables {
    let mut value = || rng.uniform(-100.0, 100.0);
    let record = |_| Mixed {
        single: from_fn(|_| value() as f32),
        double: from_fn(|_| value()),
        integer: from_fn(|_| (value() * 2e7) as i32),
        vector: from_fn(|_| from_fn(|_| value() as f32)),
        matrix: from_fn(|_| from_fn(|_| from_fn(|_| value() as f32))),
    };
    ((0..rows).map(record).collect(),)
}

fn check((before,): &Tables, (after,): &Tables) -> Result<(), Mismatch> {
    each_row(before.len(), |row| {
        let (old, new) = (&before[row], &after[row]);
        grew(row, "single", &old.single, &new.single)?;
        grew(row, "double", &old.double, &new.double)?;
        grew(row, "vector", old.vector.as_flattened(), new.vector.as_flattened())?;
        let matrices = [old, new].map(|record| record.matrix.as_flattened().as_flattened());
        grew(row, "matrix", matrices[0], matrices[1])?;
        (old.integer.into_iter().zip(new.integer))
            .try_for_each(|(old, new)| equal(row, "integer", new, (i64::from(old) + 2) as i32))
    })
}

fn grew<R: Real>(row: usize, field: &str, old: &[R], new: &[R]) -> Result<(), Mismatch> {
    old.iter().zip(new).try_for_each(|(old, &new)| {
        let expected = old.to_f64() + 2.0;
        close(row, field, new, expected, epsilons::<R>(1.0, expected))
    })
}

#[test]
fn the_check_rejects_small_errors() {
    crate::check::assert_rejects(
        generate(50, &mut Rng::new(1)),
        |(records,)| records.iter_mut().for_each(mixed_add),
        check,
        &[
            |(records,)| records[9].single[1] *= 1.000_001,
            |(records,)| records[9].double[1] = f64::from(records[9].double[1] as f32),
            |(records,)| records[9].integer[1] += 1,
            |(records,)| records[9].vector[1][2] -= 2.0,
            |(records,)| records[9].matrix[1][2][2] -= 2.0,
        ],
    );
}
