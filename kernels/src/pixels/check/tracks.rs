//! Extends and fits each seed again, with the model that checks the track kernels, and repeats the selection.

use std::collections::HashMap;
use std::f64::consts::{PI, TAU};

use soa_core::workload::Mismatch;

use super::seeds::{Arc, Layer, Point, triplets, turned_to};
use crate::check::{Passes, close, each_row, entry, epsilons, equal};
use crate::pixels::{PixelTrack, SeedCuts, SpacePoint, TrackCuts};
use crate::track::{CURVATURE_PER_FIELD, Model, Track, tri};

/// How far a parameter or the root of a χ² may be off, in σ. A step of the fit may take an arc
/// for its chord where the model does not.
const SIGMAS: f64 = 0.1;

pub(in crate::pixels) fn candidates(
    points: &[SpacePoint],
    seed_cuts: &SeedCuts,
    cuts: &TrackCuts,
    all: &[PixelTrack],
) -> Result<(), Mismatch> {
    let rows = Vec::from_iter(all.iter().map(|one| [one.inner, one.middle, one.outer]));
    triplets(points, seed_cuts, &rows)?;
    let layer = Layer::new(points, 8);
    each_row(all.len(), |row| {
        let (found, seed) =
            (&all[row], Seeded::new(rows[row].map(|at| Point::of(points, at)), cuts));
        seed.check_fourth(row, found.fourth, &layer, seed_cuts.max_dphi, cuts.max_match.into())?;
        equal(row, "candidates.n_points", found.n_points, 3 + u32::from(found.fourth.is_some()))?;
        seed.check_fit(row, found, found.fourth.map(|at| Point::of(points, at)), cuts)
    })
}

struct Seeded {
    points: [Point; 3],
    arc: Arc,
    cot: f64,
    /// The errors of a point, across the beam and along it.
    sigmas: [f64; 2],
}

impl Seeded {
    fn new(points: [Point; 3], cuts: &TrackCuts) -> Self {
        let [a, b, c] = &points;
        let (arc, cot) = (Arc::through(a, b, c), a.slope(c).0);
        let shift = f64::from(cuts.scattering) * arc.charge_over_pt();
        let sigma = |power| (shift * cot.hypot(1.0).powf(power)).hypot(cuts.resolution.into());
        Self { points, arc, cot, sigmas: [0.5, 1.5].map(sigma) }
    }

    fn check_fourth(
        &self,
        row: usize,
        found: Option<u32>,
        layer: &Layer,
        max_dphi: f32,
        max_match: f64,
    ) -> Result<(), Mismatch> {
        let ([_, second, third], [across, along]) = (&self.points, self.sigmas);
        let aim = (2.0 * third.phi - second.phi + PI).rem_euclid(TAU) - PI;
        // Each point's distance from the prediction, in σ: the least and the most that it may seem.
        let near = Vec::from_iter(layer.near(aim, max_dphi).map(|(point, is_near)| {
            let dz = point.z - third.z - self.cot * (point.r - third.r);
            let pull =
                (self.arc.distance(point.x, point.y) / (6.0 * across)).hypot(dz / (2.0 * along));
            let sizes =
                point.r / (6.0 * across) + (point.z.abs() + self.cot.abs() * point.r) / along;
            let slack = epsilons::<f32>(8.0 * self.arc.strain, sizes + 100.0 * pull);
            let most = if is_near == Passes::Yes { pull + slack } else { f64::INFINITY };
            (point.row, pull - slack, most)
        }));
        let best = near.iter().min_by(|a, b| a.2.total_cmp(&b.2));
        let best = best.filter(|best| best.2 < max_match.sqrt());
        let bound = best.map_or(max_match.sqrt(), |best| best.2);
        let is_right = match found {
            Some(found) => near.iter().any(|&(row, least, _)| row == found && least <= bound),
            None => best.is_none(),
        };
        let expected = entry(best.map(|best| best.0));
        is_right
            .then_some(())
            .ok_or_else(|| Mismatch::new(row, "candidates.fourth", entry(found), expected))
    }

    /// The model at the last point and its χ², unless a step fails.
    fn fit(&self, fourth: Option<Point>, cuts: &TrackCuts) -> Option<(Model, f64)> {
        let (first, mut c) = (&self.points[0], [0.0; 15]);
        let sigmas = [f64::from(cuts.beam_width) / 10.0, 1.0, 0.1, 0.1, 1.0];
        (0..5).for_each(|i| c[tri(i, i)] = sigmas[i] * sigmas[i]);
        let (alpha, z) = (turned_to(0.0, self.arc.phi()), (first.z - self.cot * first.r) / 10.0);
        let q2pt = self.arc.charge_over_pt();
        let start = Track { alpha, z, tgl: self.cot, q2pt, c, abs_charge: 1, ..Track::default() };
        let (mut model, mut chi2) = (Model::new(&start, None), 0.0);
        let [across, along] = self.sigmas.map(|mm| (mm / 10.0).powi(2));
        for point in self.points.iter().chain(&fourth) {
            let arrived = model.rotate(point.phi)
                && model.factorise()
                && model.propagate(point.r / 10.0, 20.0);
            let (ok, more) =
                arrived.then(|| model.update([0.0, point.z / 10.0], [across, 0.0, along]))?;
            chi2 += ok.then_some(more)?;
        }
        Some((model, chi2))
    }

    fn check_fit(
        &self,
        row: usize,
        found: &PixelTrack,
        fourth: Option<Point>,
        cuts: &TrackCuts,
    ) -> Result<(), Mismatch> {
        // A fit that is far beyond the cut magnifies its rounding, and only needs to stay beyond it.
        let hopeless = 100.0 + 8.0 * f64::from(cuts.max_chi2_ndf);
        let Some((model, chi2)) = self.fit(fourth, cuts).filter(|fit| fit.1 < hopeless) else {
            let is_bad = f64::from(found.chi2) > hopeless / 2.0;
            let expected = format!("over {}", hopeless / 2.0);
            return is_bad.then_some(()).ok_or(Mismatch::new(
                row,
                "candidates.chi2",
                found.chi2,
                expected,
            ));
        };
        // The kernel refuses a point whose errors `f32` does not resolve.
        let size = |point: &Point| point.r * (1.0 + self.cot.abs()) + point.z.abs();
        let size = self.points.iter().chain(&fourth).map(size).fold(0.0, f64::max);
        let rounding = epsilons::<f32>(2.0, size) / self.sigmas[0];
        if found.chi2 == f32::INFINITY && rounding > 0.2 {
            return Ok(());
        }
        let sigmas = SIGMAS + rounding + 0.02 * chi2.sqrt();
        close(row, "the root of candidates.chi2", found.chi2.sqrt(), chi2.sqrt(), sigmas)?;
        let ([y, _, snp, tgl, q2pt], x) = (model.parameters, model.x);
        let allowed = |i: usize| sigmas * model.covariance[i][i].sqrt();
        close(row, "candidates.cot", found.cot, tgl, allowed(3))?;
        equal(row, "the size of candidates.charge", found.charge.abs(), 1)?;
        close(row, "candidates.charge / pt", found.charge as f32 / found.pt, q2pt, allowed(4))?;
        // Nearest the beam, the track is at right angles to the way to its centre.
        let radius = 1.0 / (CURVATURE_PER_FIELD * 20.0 * q2pt);
        let centre = (y + radius * snp.asin().cos()).atan2(x - radius * snp);
        let phi = model.alpha + centre - (PI / 2.0).copysign(radius);
        close(row, "candidates.phi", found.phi, turned_to(found.phi, phi), allowed(2))
    }
}

/// The tracks follow from the candidates without any rounding.
pub(in crate::pixels) fn tracks(
    candidates: &[PixelTrack],
    cuts: &TrackCuts,
    tracks: &[PixelTrack],
) -> Result<(), Mismatch> {
    let is_good = |(_, one): &(usize, &PixelTrack)| {
        one.chi2 < cuts.max_chi2_ndf * if one.fourth.is_some() { 4.0 } else { 2.0 }
    };
    let pairs = |one: &PixelTrack| {
        [[one.inner, one.middle], [one.middle, one.outer], [one.inner, one.outer]]
    };
    let good = || candidates.iter().enumerate().filter(is_good);
    let mut best = HashMap::<[u32; 2], usize>::new();
    for (row, one) in good() {
        for pair in pairs(one) {
            let holder = best.entry(pair).or_insert(row);
            let old = &candidates[*holder];
            if (old.n_points, one.chi2) < (one.n_points, old.chi2) {
                *holder = row;
            }
        }
    }
    let mut expected = good().filter(|(row, one)| pairs(one).iter().all(|pair| best[pair] == *row));
    for (row, found) in tracks.iter().map(Some).chain([None]).enumerate() {
        let expected = expected.next().map(|(_, one)| one);
        if found != expected {
            let show = |one: Option<&PixelTrack>| entry(one.map(|one| format!("{one:?}")));
            return Err(Mismatch::new(row, "tracks", show(found), show(expected)));
        }
    }
    Ok(())
}
