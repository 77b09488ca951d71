//! `wide_sums`: four sums over a record of 64 floats. In SoA that is 68 streams at once.

use soa_core::prelude::*;
use soa_core::workload::{Mismatch, Rng, Workload};

use crate::check::{close, each_row, epsilons};

/// A record of 256 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Wide {
    /// Four runs of 16 terms.
    pub x: [f32; 64],
}

/// The result of [`wide_sums()`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct WideSums {
    /// The sum of each run.
    pub sum: [f32; 4],
}

/// Adds up each quarter of a record.
#[kernel]
#[inline]
pub fn wide_sums(wide: &Wide, result: &mut WideSums) {
    for run in 0..4 {
        let mut sum = wide.x[16 * run];
        for i in 1..16 {
            sum += wide.x[16 * run + i];
        }
        result.sum[run] = sum;
    }
}

type Tables = (Vec<Wide>, Vec<WideSums>);

const RESULTS: [&str; 4] = ["sum[0]", "sum[1]", "sum[2]", "sum[3]"];

pub(crate) fn workloads() -> Vec<Workload> {
    let workload = Workload::new("wide_sums", wide_sums::kernel(), generate, check);
    vec![workload.about("four sums of 16 fields each, on 64 floats").results(&RESULTS)]
}

fn generate(rows: usize, rng: &mut Rng) -> Tables {
    let wide = |_| Wide { x: std::array::from_fn(|_| rng.uniform(-1.0, 1.0) as f32) };
    ((0..rows).map(wide).collect(), vec![WideSums::default(); rows])
}

fn check((records, _): &Tables, (_, results): &Tables) -> Result<(), Mismatch> {
    each_row(records.len(), |row| {
        records[row].x.chunks(16).enumerate().try_for_each(|(run, terms)| {
            let terms = terms.iter().copied().map(f64::from);
            let allowed = epsilons::<f32>(16.0, terms.clone().map(f64::abs).sum());
            close(row, RESULTS[run], results[row].sum[run], terms.sum(), allowed)
        })
    })
}

#[test]
fn the_check_rejects_small_errors() {
    crate::check::assert_rejects(
        generate(50, &mut Rng::new(1)),
        |(records, results)| records.iter().zip(results).for_each(|(w, sums)| wide_sums(w, sums)),
        check,
        &[|(_, results)| results[49].sum[3] += 1e-4, |(_, results)| results[0].sum.swap(1, 2)],
    );
}
