//! The barrel's points, binned so that those near a line from the beam are one range of rows.
//!
//! Each layer is cut into sectors of azimuth, and each sector into slices along z. A sector holds
//! every point that is within `max_dphi` of it, so a point is in about three.

use std::f32::consts::TAU;

use soa_core::prelude::*;
use soa_core::workload::Context;
use soa_core::{AnyLayout, Counted, Error, Fixed, Offsets, op};

use super::{List, SpacePoint};
use crate::sectors::{MARGIN, MOST_BINS, sector_of, wrap_sector};

/// The `volume_id` of the barrel.
const VOLUME: u8 = 8;

/// The barrel's layers, whose `layer_id` is 2, 4, 6 and 8.
pub(super) const INNER: u32 = 0;
pub(super) const MIDDLE: u32 = 1;
pub(super) const OUTER: u32 = 2;
pub(super) const FOURTH: u32 = 3;

/// A space point in cylindrical coordinates.
#[derive(Clone, Copy, Record)]
pub(super) struct BarrelHit {
    pub r: f32,
    pub phi: f32,
    pub z: f32,
    /// The row of the space point.
    pub point: u32,
    /// Its layer at first, and its bin once it is filed.
    pub bin: u32,
}

/// The greatest of each among a layer's points.
#[derive(Clone, Copy, Record)]
pub(super) struct Extent {
    r: f32,
    #[soa(default = -1e12)]
    minus_r: f32,
}

/// The bins of each layer.
#[derive(Clone, Copy, Record)]
pub(super) struct Grid {
    sectors: i32,
    slices: u32,
    pub max_dphi: f32,
    /// The last layer that is in use.
    last_layer: u32,
}

pub(super) struct Barrel {
    pub grid: Grid,
    /// One for each layer.
    pub extents: DeviceTable<Extent, AnyLayout>,
    /// Those of the middle layer, from which all searches start.
    pub middles: List<BarrelHit>,
    /// Those of the other layers.
    pub bins: DeviceJagged<BarrelHit, AnyLayout, Fixed, Counted>,
}

impl Barrel {
    /// Bins the layers up to `last_layer`.
    pub(super) fn new(
        cx: &Context,
        points: &List<SpacePoint>,
        room: usize,
        max_dphi: f32,
        last_layer: u32,
    ) -> Result<Self, Error> {
        // About a bin for each entry of a layer.
        let bins = (room / 10) as f32;
        let sectors = (TAU / max_dphi).min(bins).clamp(1.0, MOST_BINS as f32).floor();
        let slices = (bins / sectors).clamp(1.0, MOST_BINS as f32) as u32;
        let grid = Grid { sectors: sectors as i32, slices, max_dphi, last_layer };

        let device = cx.device();
        device.step("bin", || {
            let (mut hits, mut middles) =
                (cx.list("hits", room / 6)?, cx.list("middles", room / 16)?);
            let mut extents = cx.table("extents", FOURTH as usize + 1)?;
            find_hits::launch(device, points, grid, &mut hits, &mut middles, &mut extents)?;
            let mut entries = cx.list("entries", room / 2)?;
            file_hits::launch(device, &hits, grid, &extents, &mut entries)?;
            let bins = last_layer as usize * sectors as usize * slices as usize;
            let bins = cx.named_lists("bins", entries.bin_by_field(bins, "bin")?)?;
            Ok(Self { grid, extents, middles, bins })
        })
    }
}

#[kernel]
fn find_hits(
    point: &SpacePoint,
    row: RowIndex,
    grid: Grid,
    hits: &mut Append<BarrelHit>,
    middles: &mut Append<BarrelHit>,
    extents: &mut Scatter<Extent, op::Max>,
) {
    let SpacePoint { volume_id, layer_id, x, y, z, .. } = *point;
    let (layer, r) = ((layer_id as u32 / 2).wrapping_sub(1), point.r().max(1e-6));
    if volume_id != VOLUME || layer_id % 2 != 0 || layer > grid.last_layer {
        return;
    }
    let hit = BarrelHit { r, phi: y.atan2(x), z, point: row.get(), bin: layer };
    if layer == MIDDLE {
        middles.push(hit);
    } else {
        hits.push(hit);
        extents.offer(layer, Extent { r, minus_r: -r });
    }
}

/// Enters a hit in each sector from which it can be reached.
#[kernel]
fn file_hits(hit: &BarrelHit, grid: Grid, extents: Rows<Extent>, entries: &mut Append<BarrelHit>) {
    let slice = grid.slice(extents[hit.bin], hit.z, 0.0);
    let first = sector_of(hit.phi - grid.max_dphi, -MARGIN, grid.sectors);
    let last = sector_of(hit.phi + grid.max_dphi, MARGIN, grid.sectors);
    for sector in first..(last + 1).min(first + grid.sectors) {
        entries.push(BarrelHit { bin: grid.first_bin(hit.bin, sector) + slice, ..*hit });
    }
}

/// The lines in r and z that pass a point within `dz`, and whose slope is within `dcot` of `cot`.
#[derive(Clone, Copy, Record)]
pub(super) struct Fan {
    pub r: f32,
    pub z: f32,
    pub dz: f32,
    pub cot: f32,
    pub dcot: f32,
}

#[kernel_fn]
impl Grid {
    /// Rows of the bins' hits. Among them are all of `layer` that are within `max_dphi` of `phi`, and
    /// on a line of the `fan`.
    #[inline]
    pub(super) fn search(
        &self,
        layer: u32,
        phi: f32,
        fan: Fan,
        extents: &Rows<Extent>,
        bins: &Rows<Offsets>,
    ) -> Offsets {
        let extent = extents[layer];
        let (dr, spread) =
            (0.5 * (extent.r - extent.minus_r) - fan.r, 0.5 * (extent.r + extent.minus_r));
        let z = fan.z + fan.cot * dr;
        let dz = fan.dz + fan.cot.abs() * spread + fan.dcot * (dr.abs() + spread);
        let (first, last) =
            (self.slice(extent, z - dz, -MARGIN), self.slice(extent, z + dz, MARGIN));
        let sector = self.first_bin(layer, sector_of(phi, 0.0, self.sectors));
        let start = bins[sector + first].start;
        Offsets { start, end: bins[sector + last].end.max(start) }
    }

    /// Whether two azimuths differ by less than `max_dphi`.
    #[inline]
    pub(super) fn are_near(&self, a: f32, b: f32) -> bool {
        let turn = (a - b).abs();
        (turn < self.max_dphi) | (turn > TAU - self.max_dphi)
    }

    /// The slice that has `z`. Those far out are wider, since they have fewer points and a search
    /// there spans more. `shift` is in bins.
    #[inline]
    fn slice(&self, extent: Extent, z: f32, shift: f32) -> u32 {
        let half = 0.5 * self.slices as f32;
        ((half * z / (z.abs() + 4.0 * extent.r) + half + shift) as u32).min(self.slices - 1)
    }

    /// A sector's slices are consecutive, and start here. The middle layer has none.
    #[inline]
    fn first_bin(&self, layer: u32, sector: i32) -> u32 {
        (layer.saturating_sub(1) * self.sectors as u32 + wrap_sector(sector, self.sectors))
            * self.slices
    }
}
