//! `find_tracklets`: pairs the hits of two layers that point at the vertex. Indirect gathers, and
//! a list that grows by several rows at a time.

mod bins;
mod check;
mod generate;

use std::f32::consts::TAU;

pub use bins::{BinStart, BinnedHit, Binning};
use soa_core::prelude::*;
use soa_core::workload::{Context, Workload};
use soa_core::{AnyLayout, Error};

use crate::sectors::{MARGIN, sector_of, wrap_sector};

/// A point where a particle crossed a sensor, as in the TrackML data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[repr(C)]
pub struct Hit {
    /// In mm, across the beam.
    pub x: f32,
    /// In mm, across the beam.
    pub y: f32,
    /// In mm, along the beam.
    pub z: f32,
    /// The part of the detector.
    pub volume_id: u16,
    /// The layer within that.
    pub layer_id: u16,
}

/// Which hits are paired.
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Pairing {
    /// The `volume_id` of both layers.
    #[soa(default = Pairing::DEFAULT.volume)]
    pub volume: u16,
    /// The `layer_id` of the inner hit.
    #[soa(default = Pairing::DEFAULT.inner_layer)]
    pub inner_layer: u16,
    /// The `layer_id` of the outer hit.
    #[soa(default = Pairing::DEFAULT.outer_layer)]
    pub outer_layer: u16,
    /// Where the vertex is along the beam, in mm.
    #[soa(default = Pairing::DEFAULT.vertex_z)]
    pub vertex_z: f32,
    /// How far from it the line through both hits, in r and z, may meet the beam.
    #[soa(default = Pairing::DEFAULT.max_dz)]
    pub max_dz: f32,
    /// How much the hits' azimuths may differ, up to 3 radians.
    #[soa(default = Pairing::DEFAULT.max_dphi)]
    pub max_dphi: f32,
}

impl Pairing {
    /// The two innermost pixel layers of TrackML's barrel.
    pub const DEFAULT: Self = Self {
        volume: 8,
        inner_layer: 2,
        outer_layer: 4,
        vertex_z: 0.0,
        max_dz: 100.0,
        max_dphi: 0.02,
    };
}

/// Two hits that one particle may have left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Record)]
#[repr(C)]
pub struct Tracklet {
    /// The row of the inner hit.
    pub inner_hit: u32,
    /// The row of the outer hit.
    pub outer_hit: u32,
}

/// Bins the outer layer, and then runs [`find_tracklets()`]. The hits and the cuts must be such
/// that [`Binning::of`] would take them.
///
/// # Errors
///
/// If the device lacks the memory, or cannot run a kernel.
pub fn bin_and_pair_hits(
    cx: &Context,
    hits: &DeviceTable<Hit, AnyLayout>,
    pairing: Pairing,
) -> Result<DeviceList<Tracklet, AnyLayout>, Error> {
    let device = cx.device();
    let (binning, bins) = device.step("bin", || bins::bin_outer_layer(cx, hits, pairing))?;
    let (mut tracklets, starts) = (cx.list("tracklets", hits.len())?, bins.offsets());
    device.step("pair", || {
        pair_hits::launch(device, hits, pairing, &binning, starts, bins.items(), &mut tracklets)
    })?;
    Ok(tracklets)
}

/// For a `binning` that only the device knows.
#[kernel]
fn pair_hits(
    hit: &Hit,
    row: RowIndex,
    pairing: Pairing,
    binning: Rows<Binning>,
    starts: Rows<BinStart>,
    binned: Rows<BinnedHit>,
    tracklets: &mut Append<Tracklet>,
) {
    find_tracklets(hit, row, pairing, binning.get(0), starts, binned, tracklets);
}

/// Pairs each hit of the inner layer with those of the outer that are further from the beam and
/// meet the cuts. [`Binning::of`] makes `binning`, `starts` and `binned`.
#[kernel]
#[inline]
pub fn find_tracklets(
    hit: &Hit,
    row: RowIndex,
    pairing: Pairing,
    binning: Binning,
    starts: Rows<BinStart>,
    binned: Rows<BinnedHit>,
    tracklets: &mut Append<Tracklet>,
) {
    if hit.volume_id != pairing.volume || hit.layer_id != pairing.inner_layer {
        return;
    }
    let (r, phi) = ((hit.x * hit.x + hit.y * hit.y).sqrt(), hit.y.atan2(hit.x));
    let z = hit.z - pairing.vertex_z;

    // The lines from both ends of the vertex region, at both faces of the outer layer.
    let (near, far) = (binning.min_r.max(r) / r, binning.max_r / r);
    let (dz, low, high) = (pairing.max_dz, z - pairing.max_dz, z + pairing.max_dz);
    let lowest = pairing.vertex_z + dz + (low * near).min(low * far);
    let highest = pairing.vertex_z - dz + (high * near).max(high * far);
    let (first_z, last_z) = (binning.z_bin(lowest, -MARGIN), binning.z_bin(highest, MARGIN));

    let first_sector = sector_of(phi - pairing.max_dphi, -MARGIN, binning.sectors);
    let last_sector = sector_of(phi + pairing.max_dphi, MARGIN, binning.sectors);
    for sector in first_sector..(last_sector + 1).min(first_sector + binning.sectors) {
        let bin = binning.first_bin(sector);
        for index in starts.get(bin + first_z).start..starts.get(bin + last_z).end {
            let outer = binned.get(index);
            let turn = (outer.phi - phi).abs();
            let (dr, outer_z) = (outer.r - r, outer.along - pairing.vertex_z);
            let is_in_line = dr > 0.0 && (z * outer.r - outer_z * r).abs() <= dz * dr;
            if is_in_line && turn.min(TAU - turn) <= pairing.max_dphi {
                tracklets.push(Tracklet { inner_hit: row.get(), outer_hit: outer.row });
            }
        }
    }
}

#[kernel_fn]
impl Binning {
    /// The bin in z, or the nearest. `shift` is in bins.
    #[inline]
    fn z_bin(&self, z: f32, shift: f32) -> u32 {
        (((z - self.min_z) * self.bins_per_mm + shift) as u32).min(self.z_bins - 1)
    }

    /// A sector's bins in z are consecutive, and start here.
    #[inline]
    fn first_bin(&self, sector: i32) -> u32 {
        wrap_sector(sector, self.sectors) * self.z_bins
    }
}

type Tables = (Vec<Hit>, Pairing, Vec<Tracklet>);

pub(crate) fn workloads() -> Vec<Workload> {
    let (names, generate) = (["hits", "pairing", "tracklets"], generate::generate);
    let workload =
        Workload::pipeline("find_tracklets", bin_and_pair_hits, &names, generate, check::check)
            .about("bins the hits of one layer, and pairs them with those of another")
            .prepare(&[], |(hits, pairing, _): &mut Tables| bins::validate(hits, pairing));
    vec![workload]
}
