//! From seeds to fitted tracks.
//!
//! The fit is the kernel [`fit`], which has cm and kilogauss and knows of no material. So a point's
//! errors include what scattering adds at the seed's momentum.

use std::f32::consts::{PI, TAU};

use soa_core::prelude::*;
use soa_core::workload::Context;
use soa_core::{Error, Offsets, op};

use super::barrel::{Barrel, BarrelHit, Extent, FOURTH, Fan, Grid};
use super::circle::Circle;
use super::seeds::find_seeds;
use super::{Cell, Input, List, Module, Seed, SeedCuts, SpacePoint, pixel_clusters, room};
use crate::settings::validate_settings;
use crate::track::{CURVATURE_PER_FIELD, tri};
use crate::{Cluster, Fit, Track, fit};

/// The field, in kilogauss.
const FIELD: f32 = 20.0;

const CM_PER_MM: f32 = 0.1;

/// The variances with which a fit starts, but for that of y: so wide that only the points count.
const WIDE: [f32; 5] = [0.0, 1.0, 0.01, 0.01, 1.0];

/// How many times a point's errors a seed's prediction for layer 8 is off: across the beam, and along it.
const LEVER: [f32; 2] = [6.0, 2.0];

/// The errors of the fit, and which tracks are kept.
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct TrackCuts {
    /// The error of a space point, across the beam and along it.
    #[soa(default = TrackCuts::DEFAULT.resolution)]
    pub resolution: f32,
    /// What scattering adds to that for a track of 1 GeV/c at right angles to the beam.
    #[soa(default = TrackCuts::DEFAULT.scattering)]
    pub scattering: f32,
    /// The error with which a track is taken to come from the beam.
    #[soa(default = TrackCuts::DEFAULT.beam_width)]
    pub beam_width: f32,
    /// The χ² of a fourth point against the seed's prediction is less than this.
    #[soa(default = TrackCuts::DEFAULT.max_match)]
    pub max_match: f32,
    /// A track's χ² is less than this for each degree of freedom.
    #[soa(default = TrackCuts::DEFAULT.max_chi2_ndf)]
    pub max_chi2_ndf: f32,
}

impl TrackCuts {
    /// For the TrackML detector.
    pub const DEFAULT: Self = Self {
        resolution: 0.015,
        scattering: 0.02,
        beam_width: 0.05,
        max_match: 25.0,
        max_chi2_ndf: 5.0,
    };

    pub(super) fn validate(&self) -> Result<(), String> {
        validate_settings(&[
            ("resolution", self.resolution, [1e-3, 10.0]),
            ("scattering", self.scattering, [0.0, 10.0]),
            ("beam_width", self.beam_width, [1e-3, 100.0]),
            ("max_match", self.max_match, [0.0, 1e4]),
            ("max_chi2_ndf", self.max_chi2_ndf, [0.0, 1e4]),
        ])
    }
}

#[kernel_fn]
impl TrackCuts {
    /// Those of the seed's points, across the beam and along it. A slanted track meets more material.
    #[inline]
    fn variances(&self, seed: Seed) -> [f32; 2] {
        let (path2, shift) = (1.0 + seed.cot * seed.cot, self.scattering / seed.pt);
        let (own, across) = (self.resolution * self.resolution, shift * shift * path2.sqrt());
        [own + across, own + across * path2]
    }
}

/// A seed after its fit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[repr(C)]
pub struct PixelTrack {
    /// The transverse momentum.
    pub pt: f32,
    /// 1 or −1.
    pub charge: i32,
    /// The direction where it is nearest the beam.
    pub phi: f32,
    /// p_z / p_T.
    pub cot: f32,
    /// That of its points and of the beam. It is infinite if the fit has failed.
    pub chi2: f32,
    /// 3 or 4.
    pub n_points: u32,
    /// The row of its space point in layer 2.
    pub inner: u32,
    /// That in layer 4.
    pub middle: u32,
    /// That in layer 6.
    pub outer: u32,
    /// That in layer 8.
    pub fourth: Option<u32>,
}

/// That a candidate has two points.
#[derive(Clone, Copy, Record)]
struct Claim {
    a: u32,
    b: u32,
    is_short: bool,
    chi2: f32,
    candidate: u32,
}

/// The tracks, a candidate for each [seed](super::pixel_seeds), and the [space points](pixel_clusters).
///
/// A candidate is a track if its χ² is low enough, and no better one of those has two of its seed's
/// points. The better has more points, or else the lower χ², or else comes first.
///
/// # Errors
///
/// As [`pixel_clusters`].
#[expect(clippy::type_complexity, reason = "a name for the three would say less")]
pub fn pixel_tracks(
    cx: &Context,
    cells: &Input<Cell>,
    modules: &Input<Module>,
    seed_cuts: SeedCuts,
    cuts: TrackCuts,
) -> Result<(List<PixelTrack>, List<PixelTrack>, List<SpacePoint>), Error> {
    let (device, room) = (cx.device(), room(cells));
    let points = pixel_clusters(cx, cells, modules)?;
    let barrel = Barrel::new(cx, &points, room, seed_cuts.max_dphi, FOURTH)?;
    let seeds = find_seeds(cx, &points, &barrel, room, seed_cuts)?;

    let fourths = device.step("extend", || {
        let Barrel { grid, extents, bins, .. } = &barrel;
        let mut fourths = cx.table_like("fourths", &seeds)?;
        let (bins, hits, found) = (bins.offsets(), bins.items(), &mut fourths);
        extend_seeds::launch(device, &seeds, &points, cuts, *grid, extents, bins, hits, found)?;
        Ok::<_, Error>(fourths)
    })?;
    let (states, fits) = device.step("fit", || {
        let (mut states, mut fits) =
            (cx.table_like("states", &seeds)?, cx.table_like("fits", &seeds)?);
        let mut planes = cx.list("planes", room / 4)?;
        start_fits::launch(
            device,
            &seeds,
            &fourths,
            &points,
            cuts,
            &mut states,
            &mut fits,
            &mut planes,
        )?;
        fit::launch(device, &mut states, &mut fits, &planes)?;
        Ok::<_, Error>((states, fits))
    })?;
    device.step("select", || {
        let (mut all, mut claims) =
            (cx.table_like("candidates", &seeds)?, cx.list("claims", room / 8)?);
        end_fits::launch(device, &seeds, &fourths, &states, &fits, cuts, &mut all, &mut claims)?;
        claims.sort_by_fields(&["a", "b", "is_short", "chi2"])?;
        let (mut wins, mut tracks) = (cx.table_like("wins", &all)?, cx.list("tracks", room / 32)?);
        settle_claims::launch(device, &claims, &claims, &mut wins)?;
        keep_winners::launch(device, &all, &wins, &mut tracks)?;
        Ok((tracks, all, points))
    })
}

/// Finds the point of layer 8 that is nearest the seed's prediction, in units of its errors.
#[kernel]
fn extend_seeds(
    seed: &Seed,
    points: Rows<SpacePoint>,
    cuts: TrackCuts,
    grid: Grid,
    extents: Rows<Extent>,
    bins: Rows<Offsets>,
    hits: Rows<BarrelHit>,
    fourth: &mut Option<u32>,
) {
    let (second, third) = (points[seed.middle], points[seed.outer]);
    let circle = Circle::through(points[seed.inner], second, third);
    let [across, along] = cuts.variances(*seed);
    let (across, along) = (LEVER[0] * LEVER[0] * across, LEVER[1] * LEVER[1] * along);

    // The azimuth turns about as much again as it did from the middle point to the outer.
    let aim = wrapped(2.0 * third.y.atan2(third.x) - second.y.atan2(second.x));
    let (r, dz) = (third.r(), (cuts.max_match * along).sqrt());
    let fan = Fan { r, z: third.z, dz, cot: seed.cot, dcot: 0.0 };
    let near = grid.search(FOURTH, aim, fan, &extents, &bins);

    let mut least = cuts.max_match;
    *fourth = None;
    for hit in hits.range(near.start..near.end) {
        let point = points[hit.point];
        let dy = circle.distance(point.x, point.y);
        let dz = hit.z - third.z - seed.cot * (hit.r - r);
        let chi2 = dy * dy / across + dz * dz / along;
        if chi2 < least && grid.are_near(aim, hit.phi) {
            (least, *fourth) = (chi2, Some(hit.point));
        }
    }
}

/// Makes a seed a track on the beam, and its points measurements on planes that face the beam.
#[kernel]
fn start_fits(
    seed: &Seed,
    fourth: &Option<u32>,
    row: RowIndex,
    points: Rows<SpacePoint>,
    cuts: TrackCuts,
    track: &mut Track,
    task: &mut Fit,
    planes: &mut Append<Cluster>,
) {
    let mut c = [0.0; 15];
    for i in 1..5 {
        c[tri(i, i)] = WIDE[i];
    }
    c[0] = (CM_PER_MM * cuts.beam_width).powi(2);
    let inner = points[seed.inner];
    *track = Track {
        x: 0.0,
        alpha: seed.phi,
        y: 0.0,
        z: CM_PER_MM * (inner.z - seed.cot * inner.r()),
        snp: 0.0,
        tgl: seed.cot,
        q2pt: seed.charge as f32 / seed.pt,
        c,
        abs_charge: 1,
        pid: 0,
        user: 0,
    };
    let n_clusters = 3 + fourth.is_some() as u32;
    *task = Fit {
        first_cluster: 4 * row.get(),
        n_clusters,
        bz: FIELD,
        ok: false,
        n_done: 0,
        chi2: 0.0,
    };

    let [sigma_y2, sigma_z2] = cuts.variances(*seed).map(|mm2| CM_PER_MM * CM_PER_MM * mm2);
    // Each seed has four rows, so that it knows where they start.
    for index in [seed.inner, seed.middle, seed.outer, fourth.unwrap_or(seed.outer)] {
        let point = points[index];
        let (alpha, x, z) = (point.y.atan2(point.x), CM_PER_MM * point.r(), CM_PER_MM * point.z);
        planes.push(Cluster { alpha, x, y: 0.0, z, sigma_y2, sigma_yz: 0.0, sigma_z2 });
    }
}

/// Takes a fitted track back to the beam. If it is good, it claims each two of its seed's points.
#[kernel]
fn end_fits(
    seed: &Seed,
    fourth: &Option<u32>,
    track: &Track,
    task: &Fit,
    row: RowIndex,
    cuts: TrackCuts,
    candidate: &mut PixelTrack,
    claims: &mut Append<Claim>,
) {
    let Seed { inner, middle, outer, .. } = *seed;
    let (cos, curvature) =
        ((1.0 - track.snp * track.snp).sqrt(), CURVATURE_PER_FIELD as f32 * FIELD * track.q2pt);
    let circle = Circle { x: track.x, y: track.y, cos, sin: track.snp, curvature };
    let (n_points, chi2) = (task.n_clusters, if task.ok { task.chi2 } else { f32::INFINITY });
    *candidate = PixelTrack {
        pt: 1.0 / track.q2pt.abs(),
        charge: circle.charge(),
        phi: wrapped(track.alpha + circle.phi()),
        cot: track.tgl,
        chi2,
        n_points,
        inner,
        middle,
        outer,
        fourth: *fourth,
    };
    // Two for each point and one for the beam, less the five parameters.
    if chi2 < cuts.max_chi2_ndf * (2 * n_points - 4) as f32 {
        for (a, b) in [(inner, middle), (inner, outer), (middle, outer)] {
            claims.push(Claim { a, b, is_short: n_points == 3, chi2, candidate: row.get() });
        }
    }
}

/// Of the sorted claims to two points, the first wins.
#[kernel]
fn settle_claims(
    claim: &Claim,
    row: RowIndex,
    claims: Rows<Claim>,
    wins: &mut Scatter<u32, op::Add>,
) {
    let before = claims[row.get().saturating_sub(1)];
    if row.get() == 0 || (before.a, before.b) != (claim.a, claim.b) {
        wins.add(claim.candidate, 1);
    }
}

#[kernel]
fn keep_winners(candidate: &PixelTrack, wins: &u32, tracks: &mut Append<PixelTrack>) {
    if *wins == 3 {
        tracks.push(*candidate);
    }
}

/// The same direction, from −π to π.
#[kernel_fn]
#[inline]
fn wrapped(angle: f32) -> f32 {
    (angle - TAU * (angle * (1.0 / TAU)).round()).clamp(-PI, PI)
}
