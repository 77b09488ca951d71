//! Sorts the outer layer's hits into bins of φ and z, on the host.

use std::f32::consts::TAU;

use soa_core::prelude::*;

use super::{Hit, Pairing};

/// The most bins along either axis, which keeps the rounding of a bin's number within the margin.
const MOST_BINS: f32 = 4096.0;

/// Lengths, in mm, between which no product or quotient of two leaves `f32`.
const SHORTEST: f32 = 1e-6;
const LONGEST: f32 = 1e9;

/// The bins of the outer layer, and its extent, for [`find_tracklets()`](crate::find_tracklets()).
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Binning {
    pub(super) sectors: i32,
    pub(super) z_bins: u32,
    pub(super) min_z: f32,
    pub(super) bins_per_mm: f32,
    pub(super) min_r: f32,
    pub(super) max_r: f32,
}

/// Where a bin's hits start. They end where those of the next start. [`Binning::of`] makes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Record)]
pub struct BinStart {
    pub(super) start: u32,
}

/// A hit of the outer layer, in cylindrical coordinates. [`Binning::of`] makes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[repr(C)]
pub struct BinnedHit {
    pub(super) r: f32,
    pub(super) phi: f32,
    pub(super) along: f32,
    pub(super) row: u32,
}

impl Binning {
    /// The bins for these hits and cuts, where each starts, and the outer layer's hits by bin.
    ///
    /// # Errors
    ///
    /// The reason, if a cut is out of range, the layers are the same, or a hit in one of them is
    /// not finite or is on the beam line.
    pub fn of(
        hits: &[Hit],
        pairing: &Pairing,
    ) -> Result<(Self, Vec<BinStart>, Vec<BinnedHit>), String> {
        validate(hits, pairing)?;
        let is_outer =
            |hit: &Hit| (hit.volume_id, hit.layer_id) == (pairing.volume, pairing.outer_layer);
        let outer: Vec<BinnedHit> = (hits.iter().zip(0..).filter(|(hit, _)| is_outer(hit)))
            .map(|(&Hit { x, y, z, .. }, row)| BinnedHit {
                r: (x * x + y * y).sqrt(),
                phi: y.atan2(x),
                along: z,
                row,
            })
            .collect();
        let binning = Self::around(&outer, pairing.max_dphi);

        let bin = |hit: &BinnedHit| {
            (binning.first_bin(binning.sector(hit.phi, 0.0)) + binning.z_bin(hit.along, 0.0))
                as usize
        };
        let mut starts =
            vec![BinStart::default(); binning.sectors as usize * binning.z_bins as usize + 1];
        outer.iter().for_each(|hit| starts[bin(hit)].start += 1);
        for index in 1..starts.len() {
            starts[index].start += starts[index - 1].start;
        }
        // Each entry is now its bin's end, and filling from there leaves it at the start.
        let mut binned = outer.clone();
        for hit in outer.iter().rev() {
            let BinStart { start } = &mut starts[bin(hit)];
            *start -= 1;
            binned[*start as usize] = *hit;
        }
        Ok((binning, starts, binned))
    }

    /// Sectors as wide as the cut, and about a bin for each hit.
    fn around(outer: &[BinnedHit], max_dphi: f32) -> Self {
        let extent = |value: fn(&BinnedHit) -> f32| {
            [f32::min, f32::max].map(|pick| outer.iter().map(value).reduce(pick).unwrap_or(0.0))
        };
        let ([min_r, max_r], [min_z, max_z]) = (extent(|hit| hit.r), extent(|hit| hit.along));
        let count = outer.len() as f32;
        let sectors = (TAU / max_dphi).min(count).clamp(1.0, MOST_BINS).floor();
        let z_bins = (count / sectors).clamp(1.0, MOST_BINS).floor();
        let bins_per_mm = z_bins / (max_z - min_z).max(SHORTEST);
        Self { sectors: sectors as i32, z_bins: z_bins as u32, min_z, bins_per_mm, min_r, max_r }
    }
}

fn validate(hits: &[Hit], pairing: &Pairing) -> Result<(), String> {
    let Pairing { volume, inner_layer, outer_layer, vertex_z, max_dz, max_dphi } = *pairing;
    let cuts = [
        ("vertex_z", vertex_z, -LONGEST, LONGEST),
        ("max_dz", max_dz, 0.0, LONGEST),
        ("max_dphi", max_dphi, 0.0, 3.0),
    ];
    for (name, value, least, most) in cuts {
        if !(least..=most).contains(&value) {
            return Err(format!("`{name}` is {value}, but must be from {least} to {most}"));
        }
    }
    if inner_layer == outer_layer {
        return Err(format!("`inner_layer` and `outer_layer` are both {inner_layer}"));
    }
    for (row, &Hit { x, y, z, volume_id, layer_id }) in hits.iter().enumerate() {
        let is_used = volume_id == volume && [inner_layer, outer_layer].contains(&layer_id);
        let is_near = [x, y, z].iter().all(|length| length.abs() <= LONGEST);
        if is_used && !(is_near && x.abs().max(y.abs()) >= SHORTEST) {
            return Err(format!(
                "row {row} is at ({x}, {y}, {z}), but a hit must be off the beam line and within \
                 {LONGEST:e} mm"
            ));
        }
    }
    Ok(())
}
