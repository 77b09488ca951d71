//! `fit`: the Kalman filter over a track's clusters. Gathers, and loops of uneven length.

use std::f64::consts::PI;

use soa_core::prelude::*;
use soa_core::stream::Ids;
use soa_core::workload::{Mismatch, Rng, Workload};

use crate::check::each_row;
use crate::track::{
    CURVATURE_PER_FIELD, Cluster, Filter, Model, Outcome, Tolerance, Track, random_field, tri,
};

/// The clusters that a track is to be fitted to, and what came of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[repr(C)]
pub struct Fit<R: Real = f32> {
    /// The row of its first cluster.
    pub first_cluster: u32,
    /// How many clusters it has, in consecutive rows and in the order of their use.
    pub n_clusters: u32,
    /// The field along the beam.
    pub bz: R,
    /// A result: whether all clusters were used.
    pub ok: bool,
    /// A result: how many were.
    pub n_done: u32,
    /// A result: the sum of their χ².
    pub chi2: R,
}

/// Rotates, propagates and updates each track with one cluster after the other. At the first step
/// that fails it stops, and leaves the track as that step found it.
///
/// It keeps the covariance factorised from step to step, so the seed may be of any width.
#[kernel]
#[inline]
pub fn fit<R: Real>(track: &mut Track<R>, task: &mut Fit<R>, clusters: Rows<Cluster<R>>) {
    task.n_done = 0;
    task.chi2 = R::ZERO;
    let is_finite = track.is_finite() & (track.x + track.alpha).is_finite();
    task.ok = is_finite & (task.n_clusters == 0);
    if task.n_clusters == 0 {
        return;
    }
    // The first rotation brings the seed within the limits. A seed that fails it stays as it is.
    let alpha = clusters.get(task.first_cluster).alpha;
    if !is_finite || !track.rotate_finite(alpha) {
        return;
    }
    let mut filter = Filter::of(track.c);
    if !filter.is_positive() {
        return;
    }
    while task.n_done < task.n_clusters {
        let cluster = clusters.get(task.first_cluster + task.n_done);
        if task.n_done > 0 && !filter.rotate(track, cluster.alpha) {
            break;
        }
        if !filter.propagate(track, cluster.x, task.bz) || !filter.update(track, cluster) {
            break;
        }
        task.n_done += 1;
    }
    track.c = filter.covariance();
    task.chi2 = filter.chi2;
    task.ok = task.n_done == task.n_clusters;
}

type Tables<R> = (Vec<Track<R>>, Vec<Fit<R>>, Vec<Cluster<R>>);

pub(crate) fn workloads() -> Vec<Workload> {
    vec![workload::<f32>("fit"), workload::<f64>("fit_f64")]
}

fn workload<R: Real>(name: &str) -> Workload {
    Workload::new(name, fit::kernel::<R>(), generate, check)
        .about(format!("the Kalman fit of tracks to their clusters ({})", crate::precision::<R>()))
        .results(&["ok", "n_done", "chi2"])
        .indexed("clusters", Ids::range("first_cluster", "n_clusters"))
}

/// The radii of ALICE's silicon layers, and of its TPC's first and last pad row.
const SILICON: [f64; 7] = [2.3, 3.1, 3.9, 19.6, 24.5, 34.4, 39.3];
const TPC: (f64, f64) = (85.0, 246.0);

/// The azimuth that one frame covers.
const SECTOR: f64 = PI / 9.0;

/// A particle's path from the beam line.
struct Helix {
    z: f64,
    phi: f64,
    tgl: f64,
    curvature: f64,
}

impl Helix {
    /// `alpha`, `x`, `y`, `z` and the angle of `snp`, at `radius` from the beam.
    fn at(&self, radius: f64) -> [f64; 5] {
        let half_turn = (self.curvature * radius / 2.0).asin();
        let azimuth = (self.phi + half_turn + PI).rem_euclid(2.0 * PI) - PI;
        let alpha = ((azimuth / SECTOR).floor() + 0.5) * SECTOR;
        let (sin, cos) = (azimuth - alpha).sin_cos();
        let z = self.z + self.tgl * 2.0 * half_turn / self.curvature;
        [alpha, radius * cos, radius * sin, z, azimuth - alpha + half_turn]
    }

    fn measure<R: Real>(&self, radius: f64, rng: &mut Rng) -> Cluster<R> {
        let [alpha, x, y, z, _] = self.at(radius);
        let sigma = if radius < TPC.0 { rng.uniform(4e-4, 15e-4) } else { rng.uniform(0.03, 0.2) };
        let (along_y, along_z, slant) =
            (rng.normal(0.0, sigma), rng.normal(0.0, sigma), rng.uniform(-0.3, 0.3));
        Cluster {
            alpha: R::lit(alpha),
            x: R::lit(x),
            y: R::lit(y + along_y),
            z: R::lit(z + along_z + slant * along_y),
            sigma_y2: R::lit(sigma * sigma),
            sigma_yz: R::lit(sigma * sigma * slant),
            sigma_z2: R::lit(sigma * sigma * (1.0 + slant * slant)),
        }
    }

    /// The track at `radius`, smeared by its covariance.
    fn seed<R: Real>(&self, radius: f64, q2pt: f64, rng: &mut Rng) -> Track<R> {
        let [alpha, x, y, z, phi] = self.at(radius);
        let position = if radius < TPC.0 { 0.01 } else { 0.3 };
        let sigma = [position, position, 5e-3, 5e-3, 0.02 + 0.03 * q2pt.abs()];
        let truth = [y, z, phi.sin(), self.tgl, q2pt];
        let [y, z, snp, tgl, q2pt] =
            std::array::from_fn(|i| R::lit(rng.normal(truth[i], sigma[i])));
        let mut c = [R::ZERO; 15];
        (0..5).for_each(|i| c[tri(i, i)] = R::lit(sigma[i] * sigma[i]));
        let (x, alpha) = (R::lit(x), R::lit(alpha));
        Track { x, alpha, y, z, snp, tgl, q2pt, c, abs_charge: 1, pid: 0, user: 0 }
    }
}

/// Tracks through the silicon, half of which go on through up to 32 pad rows. Half are fitted
/// inwards. One in twenty has a cluster on the far side of the barrel, and fails there.
fn generate<R: Real>(rows: usize, rng: &mut Rng) -> Tables<R> {
    let (mut clusters, mut radii) = (Vec::new(), Vec::new());
    let row = |_| {
        let pt = 0.15 - 0.6 * rng.uniform(1.0, 0.0).ln();
        let (q2pt, bz) = (if rng.chance(0.5) { 1.0 / pt } else { -1.0 / pt }, random_field(rng));
        let helix = Helix {
            z: rng.normal(0.0, 5.0),
            phi: rng.uniform(-PI, PI),
            tgl: rng.uniform(-0.9, 0.9).sinh(),
            curvature: CURVATURE_PER_FIELD * bz * q2pt,
        };
        let pad_rows = if rng.chance(0.5) { 1 + rng.below(32) } else { 0 };
        let gas = (0..pad_rows).map(|i| TPC.0 + (TPC.1 - TPC.0) * f64::from(i) / 31.0);
        let is_reached = |radius: &f64| radius * helix.curvature.abs() < 1.2;
        radii.clear();
        radii.extend(SILICON.into_iter().chain(gas).filter(is_reached));
        if rng.chance(0.5) {
            radii.reverse();
        }

        let (first_cluster, n_clusters) = (clusters.len() as u32, radii.len() as u32);
        clusters.extend(radii.iter().map(|&radius| helix.measure::<R>(radius, rng)));
        if rng.chance(0.05) {
            clusters[(first_cluster + rng.below(n_clusters)) as usize].alpha += R::PI;
        }
        let task = Fit { first_cluster, n_clusters, bz: R::lit(bz), ..Fit::default() };
        (helix.seed::<R>(radii[0], q2pt, rng), task)
    };
    let (tracks, tasks) = (0..rows).map(row).unzip();
    (tracks, tasks, clusters)
}

fn check<R: Real>(before: &Tables<R>, after: &Tables<R>) -> Result<(), Mismatch> {
    const TOLERANCE: Tolerance =
        Tolerance { parameters: 0.06, covariance: 0.05, chi2: 5e-3, ..Tolerance::STEP };
    each_row(before.0.len(), |row| {
        let Fit { first_cluster, n_clusters, bz, .. } = before.1[row];
        let Fit { ok, n_done, chi2, .. } = after.1[row];
        let outcome = Outcome { ok, n_done, chi2: chi2.to_f64() };
        TOLERANCE.check(row, (&before.0[row], &after.0[row]), outcome, |model| {
            let clusters = before.2.iter().skip(first_cluster as usize).take(n_clusters as usize);
            let used = clusters.map_while(|cluster| follow(model, cluster, bz.to_f64()));
            let (n_done, chi2) = used.fold((0, 0.0), |(count, sum), chi2| (count + 1, sum + chi2));
            Outcome { ok: n_done == n_clusters && model.is_finite(), n_done, chi2 }
        })
    })
}

/// The cluster's χ², unless a step fails.
fn follow<R: Real>(model: &mut Model, cluster: &Cluster<R>, bz: f64) -> Option<f64> {
    let [alpha, x, y, z] = [cluster.alpha, cluster.x, cluster.y, cluster.z].map(R::to_f64);
    let variance = [cluster.sigma_y2, cluster.sigma_yz, cluster.sigma_z2].map(R::to_f64);
    let arrived = model.rotate(alpha) && model.factorise() && model.propagate(x, bz);
    let (ok, chi2) = arrived.then(|| model.update([y, z], variance))?;
    ok.then_some(chi2)
}

#[cfg(test)]
mod tests {
    use super::{Real, Rng, Tables, check, fit, generate};

    fn run<R: Real>((tracks, tasks, clusters): &mut Tables<R>) {
        tracks
            .iter_mut()
            .zip(tasks)
            .for_each(|(track, task)| fit(track, task, (&*clusters).into()));
    }

    #[test]
    fn the_check_rejects_small_errors() {
        crate::check::assert_rejects(
            generate::<f32>(50, &mut Rng::new(1)),
            run,
            check,
            &[
                |(tracks, ..)| tracks[0].q2pt += 0.1 * tracks[0].c[14].sqrt(),
                |(tracks, ..)| tracks[0].c[5] *= 1.1,
                |(_, tasks, _)| tasks[0].chi2 *= 1.02,
                |(_, tasks, _)| tasks[0].n_done -= 1,
            ],
        );
    }

    #[test]
    fn the_check_rejects_small_errors_after_a_wide_seed() {
        let mut input = generate::<f32>(20, &mut Rng::new(1));
        for (i, variance) in [(0, 100.0), (2, 100.0), (5, 1.0), (9, 1.0), (14, 100.0)] {
            input.0.iter_mut().for_each(|track| track.c[i] = variance);
        }
        crate::check::assert_rejects(
            input,
            run,
            check,
            &[
                |(tracks, ..)| tracks[0].q2pt += 0.3 * tracks[0].c[14].sqrt(),
                |(tracks, ..)| tracks[0].c[5] *= 1.1,
                |(_, tasks, _)| tasks[0].ok ^= true,
            ],
        );
    }

    #[test]
    fn the_check_accepts_grazing_seeds_and_variances_of_any_size() {
        fn accepts<R: Real>() {
            let mut rng = Rng::new(1);
            let mut before = generate::<R>(1000, &mut rng);
            for track in &mut before.0 {
                if rng.chance(0.3) {
                    track.snp = R::lit(1.0 - 10_f64.powf(rng.uniform(-7.0, 0.0)));
                }
                if rng.chance(0.5) {
                    track.c = track.c.map(|c| c * R::lit(10_f64.powf(rng.uniform(-8.0, 8.0))));
                }
            }
            let mut after = before.clone();
            run(&mut after);
            assert_eq!(check(&before, &after), Ok(()));
        }
        accepts::<f32>();
        accepts::<f64>();
    }

    #[test]
    fn generated_clusters_scatter_about_their_tracks_by_their_errors() {
        let mut tables = generate::<f64>(2000, &mut Rng::new(1));
        run(&mut tables);
        let fitted: Vec<_> = tables.1.iter().filter(|task| task.ok).collect();
        assert!((1850..1950).contains(&fitted.len()), "{}", fitted.len());
        let chi2: f64 = fitted.iter().map(|task| task.chi2).sum();
        let ndf: u32 = fitted.iter().map(|task| 2 * task.n_clusters).sum();
        assert!((0.95..1.25).contains(&(chi2 / f64::from(ndf))), "{chi2} for {ndf}");
    }
}
