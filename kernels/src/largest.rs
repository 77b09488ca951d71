//! `argmax`: the largest value and its row. A reduction that carries an index.

use soa_core::prelude::*;
use soa_core::workload::{Mismatch, Rng, Workload};

use crate::check::entry;

/// One number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Sample {
    /// A NaN is never the largest.
    pub value: f32,
}

/// Finds the largest value, and the lowest row that has it.
#[kernel]
#[inline]
pub fn argmax(sample: &Sample, row: RowIndex, largest: &mut Max<f32>) {
    largest.offer(sample.value, row.get());
}

type Tables = (Vec<Sample>, Max<f32>);

pub(crate) fn workloads() -> Vec<Workload> {
    let workload = Workload::new("argmax", argmax::kernel(), generate, check);
    vec![workload.about("the row of the largest value, the lowest on ties")]
}

/// Each value occurs about four times, so that the largest is usually tied.
fn generate(rows: usize, rng: &mut Rng) -> Tables {
    let levels = (rows / 4 + 1) as u32;
    let sample = |_| Sample { value: rng.below(levels) as f32 - 0.75 * levels as f32 };
    ((0..rows).map(sample).collect(), Max::default())
}

fn check((samples, _): &Tables, (_, largest): &Tables) -> Result<(), Mismatch> {
    let values = samples.iter().map(|sample| sample.value);
    let greatest = values.clone().filter(|value| !value.is_nan()).reduce(f32::max);
    let expected = values.zip(0..).find(|&(value, _)| Some(value) == greatest);
    if largest.get() == expected {
        return Ok(());
    }
    let show = |best: Option<(f32, u32)>| entry(best.map(|(x, row)| format!("{x} in row {row}")));
    Err(Mismatch::new(0, "largest", show(largest.get()), show(expected)))
}

#[test]
fn the_check_rejects_the_later_row_of_a_tie() {
    let samples = [f32::NAN, 2.0, 7.0, 7.0].map(|value| Sample { value });
    crate::check::assert_rejects(
        (samples.to_vec(), Max::default()),
        |(_, largest)| largest.offer(7.0, 2),
        check,
        &[
            |(_, largest)| {
                *largest = Max::default();
                largest.offer(7.0, 3);
            },
            |(_, largest)| largest.offer(7.000_001, 2),
        ],
    );
}
