//! `unpack_clusters`: from fixed point to floats. Fields of 8 and 16 bits.

use soa_core::prelude::*;
use soa_core::workload::{Mismatch, Rng, Workload};

use crate::check::{each_row, equal};
use crate::packing::{POSITION_STEPS, PackedCluster, TIME_BITS, WIDTH_STEPS};

/// A [`PackedCluster`] in time bins, pads and ADC counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[repr(C)]
pub struct UnpackedCluster {
    /// The mean time bin.
    pub time: f32,
    /// The mean pad.
    pub pad: f32,
    /// The width in time bins.
    pub sigma_time: f32,
    /// The width in pads.
    pub sigma_pad: f32,
    /// The charge of the peak.
    pub q_max: f32,
    /// The total charge.
    pub q_tot: f32,
    /// The top 8 bits of [`PackedCluster::time_flags`].
    pub flags: u8,
}

/// Unpacks each cluster. Nothing is rounded.
#[kernel]
#[inline]
pub fn unpack_clusters(packed: &PackedCluster, cluster: &mut UnpackedCluster) {
    let time = packed.time_flags & ((1 << TIME_BITS) - 1);
    *cluster = UnpackedCluster {
        time: time as f32 * (1.0 / POSITION_STEPS),
        pad: packed.pad as f32 * (1.0 / POSITION_STEPS),
        sigma_time: packed.sigma_time as f32 * (1.0 / WIDTH_STEPS),
        sigma_pad: packed.sigma_pad as f32 * (1.0 / WIDTH_STEPS),
        q_max: packed.q_max as f32,
        q_tot: packed.q_tot as f32,
        flags: (packed.time_flags >> TIME_BITS) as u8,
    };
}

type Tables = (Vec<PackedCluster>, Vec<UnpackedCluster>);

/// The fields that are packed in steps, and the steps to a unit.
const FIELDS: [(&str, f64); 6] = [
    ("cluster.time", 64.0),
    ("cluster.pad", 64.0),
    ("cluster.sigma_time", 32.0),
    ("cluster.sigma_pad", 32.0),
    ("cluster.q_max", 1.0),
    ("cluster.q_tot", 1.0),
];

pub(crate) fn workloads() -> Vec<Workload> {
    let results: Vec<_> = FIELDS.iter().map(|(name, _)| *name).chain(["flags"]).collect();
    let workload = Workload::new("unpack_clusters", unpack_clusters::kernel(), generate, check);
    vec![workload.about("12-byte TPC clusters to floats").results(&results)]
}

fn pack(values: [f64; 6], flags: u8) -> PackedCluster {
    let [time, pad, sigma_time, sigma_pad, q_max, q_tot] =
        std::array::from_fn(|i| values[i] * FIELDS[i].1 + 0.5);
    PackedCluster {
        time_flags: time as u32 + u32::from(flags) * 0x100_0000,
        pad: pad as u16,
        sigma_time: sigma_time as u8,
        sigma_pad: sigma_pad as u8,
        q_max: q_max as u16,
        q_tot: q_tot as u16,
    }
}

/// Clusters from all over a time frame. A few are so wide that they saturate.
fn generate(rows: usize, rng: &mut Rng) -> Tables {
    let cluster = |_| {
        let (time, pad) = (rng.uniform(0.0, 262_143.0), rng.uniform(0.0, 138.0));
        let widest = if rng.chance(0.05) { 10.0 } else { 1.5 };
        let (sigma_time, sigma_pad) = (rng.uniform(0.3, widest), rng.uniform(0.3, widest));
        let q_max = 4.0 - 30.0 * rng.uniform(1.0, 0.0).ln();
        let q_tot = q_max * (1.0 + 6.0 * sigma_time * sigma_pad);
        let flags = if rng.chance(0.3) { rng.below(256) as u8 } else { 0 };
        pack([time, pad, sigma_time, sigma_pad, q_max, q_tot], flags)
    };
    ((0..rows).map(cluster).collect(), vec![UnpackedCluster::default(); rows])
}

/// Each value must be a whole number of steps, and packing must give the input back.
fn check((packed, _): &Tables, (_, clusters): &Tables) -> Result<(), Mismatch> {
    each_row(packed.len(), |row| {
        let UnpackedCluster { time, pad, sigma_time, sigma_pad, q_max, q_tot, flags } =
            clusters[row];
        let values = [time, pad, sigma_time, sigma_pad, q_max, q_tot].map(f64::from);
        let limits = [0xff_ffff, 0xffff, 0xff, 0xff, 0xffff, 0xffff];
        for (((name, steps), value), limit) in FIELDS.into_iter().zip(values).zip(limits) {
            equal(row, name, value, f64::from(((value * steps) as u32).min(limit)) / steps)?;
        }
        let again = pack(values, flags);
        if again == packed[row] {
            return Ok(());
        }
        let (found, expected) = (format!("what packs to {again:?}"), format!("{:?}", packed[row]));
        Err(Mismatch::new(row, "cluster", found, expected))
    })
}

#[test]
fn the_check_rejects_small_errors() {
    crate::check::assert_rejects(
        generate(50, &mut Rng::new(1)),
        |(packed, clusters)| packed.iter().zip(clusters).for_each(|(p, c)| unpack_clusters(p, c)),
        check,
        &[
            |(_, clusters)| clusters[3].pad = clusters[3].pad.next_up(),
            |(_, clusters)| clusters[3].time += 1.0 / 64.0,
            |(_, clusters)| clusters[3].sigma_pad *= 2.0,
            |(_, clusters)| clusters[3].flags ^= 0x80,
        ],
    );
}

#[test]
fn a_cluster_has_the_size_and_the_bits_of_alices() {
    let packed = pack([2.5, 1.0 / 128.0, 9.0, 0.5, 7.49, 7.5], 0x81);
    let (time_flags, sigma_time) = (0x8100_00a0, 255);
    assert_eq!(
        packed,
        PackedCluster { time_flags, pad: 1, sigma_time, sigma_pad: 16, q_max: 7, q_tot: 8 }
    );
    assert_eq!(size_of::<PackedCluster>(), 12);
}
