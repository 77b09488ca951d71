//! From space points to seeds: three points that a particle from the beam may have left.
//!
//! A middle point has three times as many doublets inwards as outwards. So only the outward ones are
//! listed, and each then looks along its own line for the few inward ones that match it.

use soa_core::prelude::*;
use soa_core::workload::Context;
use soa_core::{Error, Offsets};

use super::barrel::{Barrel, BarrelHit, Extent, Fan, Grid, INNER, OUTER};
use super::circle::Circle;
use super::{Cell, Input, List, Module, SpacePoint, pixel_clusters, room};
use crate::settings::validate_settings;

/// Which points make a seed.
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct SeedCuts {
    /// The azimuths of a doublet differ by less than this, which can be up to 1 radian.
    #[soa(default = SeedCuts::DEFAULT.max_dphi)]
    pub max_dphi: f32,
    /// Its line in r and z meets the beam nearer than this to z = 0.
    #[soa(default = SeedCuts::DEFAULT.max_z0)]
    pub max_z0: f32,
    /// The slopes Δz / Δr of a triplet's two doublets differ by less than this.
    #[soa(default = SeedCuts::DEFAULT.max_dcot)]
    pub max_dcot: f32,
    /// The circle through a seed's points passes nearer than this to the beam.
    #[soa(default = SeedCuts::DEFAULT.max_d0)]
    pub max_d0: f32,
}

impl SeedCuts {
    /// For particles of over about 0.45 GeV/c in the TrackML detector.
    pub const DEFAULT: Self = Self { max_dphi: 0.03, max_z0: 150.0, max_dcot: 0.01, max_d0: 1.0 };

    pub(super) fn validate(&self) -> Result<(), String> {
        validate_settings(&[
            ("max_dphi", self.max_dphi, [0.0, 1.0]),
            ("max_z0", self.max_z0, [0.0, 1e6]),
            ("max_dcot", self.max_dcot, [0.0, 1e6]),
            ("max_d0", self.max_d0, [0.0, 1e6]),
        ])
    }
}

/// Three points of the barrel, and the helix through them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[repr(C)]
pub struct Seed {
    /// The transverse momentum. It is infinite if the points are in line.
    pub pt: f32,
    /// 1 if it turns clockwise, and otherwise −1.
    pub charge: i32,
    /// The direction where it is nearest the beam.
    pub phi: f32,
    /// Δz / Δr from the inner point to the outer.
    pub cot: f32,
    /// The row of its space point in layer 2.
    pub inner: u32,
    /// That in layer 4.
    pub middle: u32,
    /// That in layer 6.
    pub outer: u32,
}

#[derive(Clone, Copy, Record)]
struct Doublet {
    /// A row of the middle hits.
    middle: u32,
    /// A row of the space points.
    outer: u32,
    cot: f32,
}

/// Rows of the space points.
#[derive(Clone, Copy, Record)]
struct Triplet {
    inner: u32,
    middle: u32,
    outer: u32,
}

/// The seeds, in the order of their middle points, and the [space points](pixel_clusters).
///
/// # Errors
///
/// As [`pixel_clusters`].
pub fn pixel_seeds(
    cx: &Context,
    cells: &Input<Cell>,
    modules: &Input<Module>,
    cuts: SeedCuts,
) -> Result<(List<Seed>, List<SpacePoint>), Error> {
    let points = pixel_clusters(cx, cells, modules)?;
    let barrel = Barrel::new(cx, &points, room(cells), cuts.max_dphi, OUTER)?;
    Ok((find_seeds(cx, &points, &barrel, room(cells), cuts)?, points))
}

pub(super) fn find_seeds(
    cx: &Context,
    points: &List<SpacePoint>,
    Barrel { grid, extents, middles, bins }: &Barrel,
    room: usize,
    cuts: SeedCuts,
) -> Result<List<Seed>, Error> {
    let (device, grid, (bins, hits)) = (cx.device(), *grid, (bins.offsets(), bins.items()));
    let mut doublets = cx.list("doublets", room / 2)?;
    device.step("doublets", || {
        find_doublets::launch(device, middles, cuts, grid, extents, bins, hits, &mut doublets)
    })?;
    let mut triplets = cx.list("triplets", room / 8)?;
    device.step("triplets", || {
        let found = &mut triplets;
        find_triplets::launch(device, &doublets, middles, cuts, grid, extents, bins, hits, found)
    })?;
    let mut seeds = cx.list("seeds", room / 16)?;
    device.step("seeds", || select_seeds::launch(device, &triplets, points, cuts, &mut seeds))?;
    Ok(seeds)
}

/// Whether two hits make a doublet. The cut on its line is multiplied by Δr, which spares a division.
#[kernel_fn]
#[inline]
fn is_doublet(a: BarrelHit, b: BarrelHit, cuts: SeedCuts, grid: Grid) -> bool {
    let (dr, dz) = (b.r - a.r, b.z - a.z);
    ((a.z * dr - a.r * dz).abs() < cuts.max_z0 * dr.abs()) & grid.are_near(a.phi, b.phi)
}

#[kernel]
fn find_doublets(
    middle: &BarrelHit,
    row: RowIndex,
    cuts: SeedCuts,
    grid: Grid,
    extents: Rows<Extent>,
    bins: Rows<Offsets>,
    hits: Rows<BarrelHit>,
    doublets: &mut Append<Doublet>,
) {
    let BarrelHit { r, phi, z, .. } = *middle;
    let fan = Fan { r, z, dz: 0.0, cot: z / r, dcot: cuts.max_z0 / r };
    let near = grid.search(OUTER, phi, fan, &extents, &bins);
    for outer in hits.range(near.start..near.end) {
        if is_doublet(*middle, outer, cuts, grid) {
            let cot = (outer.z - z) / (outer.r - r);
            doublets.push(Doublet { middle: row.get(), outer: outer.point, cot });
        }
    }
}

#[kernel]
fn find_triplets(
    outwards: &Doublet,
    middles: Rows<BarrelHit>,
    cuts: SeedCuts,
    grid: Grid,
    extents: Rows<Extent>,
    bins: Rows<Offsets>,
    hits: Rows<BarrelHit>,
    triplets: &mut Append<Triplet>,
) {
    let middle = middles[outwards.middle];
    let fan = Fan { r: middle.r, z: middle.z, dz: 0.0, cot: outwards.cot, dcot: cuts.max_dcot };
    let near = grid.search(INNER, middle.phi, fan, &extents, &bins);
    for inner in hits.range(near.start..near.end) {
        let dr = inner.r - middle.r;
        let is_in_line = (inner.z - middle.z - fan.cot * dr).abs() < fan.dcot * dr.abs();
        if is_in_line & is_doublet(middle, inner, cuts, grid) {
            triplets.push(Triplet {
                inner: inner.point,
                middle: middle.point,
                outer: outwards.outer,
            });
        }
    }
}

#[kernel]
fn select_seeds(
    triplet: &Triplet,
    points: Rows<SpacePoint>,
    cuts: SeedCuts,
    seeds: &mut Append<Seed>,
) {
    let Triplet { inner, middle, outer } = *triplet;
    let (first, third) = (points[inner], points[outer]);
    let circle = Circle::through(first, points[middle], third);
    if circle.distance(0.0, 0.0) < cuts.max_d0 {
        let (pt, charge, phi) = (circle.pt(), circle.charge(), circle.phi());
        let cot = (third.z - first.z) / (third.r() - first.r());
        seeds.push(Seed { pt, charge, phi, cot, inner, middle, outer });
    }
}
