//! `prefix_sum`: the library's scan, which reads one field of each row.

use soa_core::prelude::*;
use soa_core::workload::{Context, Mismatch, Rng, Workload};
use soa_core::{AnyLayout, Error};

use crate::check::equal;

/// A cluster of pixels, of 16 bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[repr(C)]
pub struct PixelCluster {
    /// How many pixels it has.
    #[soa(group = "hot")]
    pub size: u32,
    /// In thousands of electrons.
    #[soa(default = 0.0)]
    pub charge: f32,
    /// The mean row of its pixels.
    #[soa(default = 0.0)]
    pub row: f32,
    /// Their mean column.
    #[soa(default = 0.0)]
    pub column: f32,
}

/// Where each cluster's pixels start, if those of all are stored one after the other. The sum wraps
/// around at 2³².
///
/// # Errors
///
/// As [`DeviceTable::exclusive_sum`].
pub fn prefix_sum(
    cx: &Context,
    clusters: &DeviceTable<PixelCluster, AnyLayout>,
) -> Result<DeviceTable<u32>, Error> {
    cx.device().step("scan", || clusters.exclusive_sum("size"))
}

type Tables = (Vec<PixelCluster>, Vec<u32>);

pub(crate) fn workloads() -> Vec<Workload> {
    let workload =
        Workload::pipeline("prefix_sum", prefix_sum, &["clusters", "start"], generate, check);
    vec![workload.about("the sum of one u32 of a 16-byte record, over all earlier rows")]
}

fn generate(rows: usize, rng: &mut Rng) -> Tables {
    let cluster = |_| {
        let size = 1 + rng.below(12).min(rng.below(12));
        let [charge, row, column] =
            [8.0 * f64::from(size), 160.0, 416.0].map(|most| rng.uniform(0.0, most) as f32);
        PixelCluster { size, charge, row, column }
    };
    ((0..rows).map(cluster).collect(), Vec::new())
}

fn check((clusters, _): &Tables, (_, starts): &Tables) -> Result<(), Mismatch> {
    equal(starts.len().min(clusters.len()), "the number of sums", starts.len(), clusters.len())?;
    let mut expected = 0u32;
    for (row, (cluster, &start)) in clusters.iter().zip(starts).enumerate() {
        equal(row, "start", start, expected)?;
        expected = expected.wrapping_add(cluster.size);
    }
    Ok(())
}

#[test]
fn the_check_rejects_inclusive_sums_and_a_missing_row() {
    let clusters = [3, u32::MAX, 0, 5].map(|size| PixelCluster { size, ..PixelCluster::default() });
    crate::check::assert_rejects(
        (clusters.to_vec(), Vec::new()),
        |(_, starts)| *starts = vec![0, 3, 2, 2],
        check,
        &[
            |(_, starts)| *starts = vec![3, 2, 2, 7],
            |(_, starts)| starts[3] += 1,
            |(_, starts)| starts.truncate(3),
        ],
    );
}
