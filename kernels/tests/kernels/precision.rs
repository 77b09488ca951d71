//! A track kernel in `f32` is near to its `f64` version, or says that it has failed.

use std::array::from_fn;
use std::path::Path;

use soa_core::workload::Rng;
use soa_kernels::track::tri;
use soa_kernels::{Cluster, Fit, Measurement, Step, Track, fit, propagate, update};

use crate::support::{Columns, Run, fixture, workload};

type FitTables<R> = (Vec<Track<R>>, Vec<Fit<R>>, Vec<Cluster<R>>);

/// The variances of a seed that says next to nothing.
const WIDE: [f32; 5] = [100.0, 100.0, 1.0, 1.0, 100.0];

fn widened(track: &Track) -> Track<f64> {
    let Track { x, alpha, y, z, snp, tgl, q2pt, c, abs_charge, pid, user } = *track;
    let [x, alpha, y, z, snp, tgl, q2pt] = [x, alpha, y, z, snp, tgl, q2pt].map(f64::from);
    Track { x, alpha, y, z, snp, tgl, q2pt, c: c.map(f64::from), abs_charge, pid, user }
}

fn widened_cluster(cluster: &Cluster) -> Cluster<f64> {
    let Cluster { alpha, x, y, z, sigma_y2, sigma_yz, sigma_z2 } = *cluster;
    let [alpha, x, y, z, sigma_y2, sigma_yz, sigma_z2] =
        [alpha, x, y, z, sigma_y2, sigma_yz, sigma_z2].map(f64::from);
    Cluster { alpha, x, y, z, sigma_y2, sigma_yz, sigma_z2 }
}

/// These variances, with the same correlation between each two parameters.
fn covariance(variances: [f32; 5], correlation: f32) -> [f32; 15] {
    let mut c = [0.0; 15];
    for i in 0..5 {
        (0..i).for_each(|j| c[tri(i, j)] = correlation * variances[i].sqrt() * variances[j].sqrt());
        c[tri(i, i)] = variances[i];
    }
    c
}

/// Within 0.5 σ in each parameter, and 0.05 σᵢσⱼ in each covariance.
#[track_caller]
fn assert_near(found: &Track, expected: &Track<f64>, place: &str) {
    let found = widened(found);
    let [a, b] = [&found, expected].map(|t| [t.y, t.z, t.snp, t.tgl, t.q2pt]);
    let sigma: [f64; 5] = from_fn(|i| expected.c[tri(i, i)].sqrt());
    for i in 0..5 {
        let is_near =
            |j| (found.c[tri(i, j)] - expected.c[tri(i, j)]).abs() <= 0.05 * sigma[i] * sigma[j];
        assert!(
            (a[i] - b[i]).abs() <= 0.5 * sigma[i] && (0..=i).all(is_near),
            "parameter {i} of {place}: {found:?}, not {expected:?}"
        );
    }
}

/// On every device, and with the check's approval. Just `good` of the fits succeed.
fn fits_as_in_f64(seeds: &Path, clusters: &Path, good: usize) {
    let files = [(None, seeds), (Some("clusters"), clusters)];
    let (mut expected, mut tasks, all): FitTables<f64> =
        soa_bench::testing::read_input(&workload("fit_f64"), &files, &[]).unwrap().typed();
    expected.iter_mut().zip(&mut tasks).for_each(|(t, task)| fit(t, task, (&all).into()));
    assert_eq!(tasks.iter().filter(|task| task.ok).count(), good);

    Run::new("fit", &files, &[]).everywhere(|place, output| {
        let (found, ok) = (output.rows::<Track>(), output.column("ok"));
        for (row, task) in tasks.iter().enumerate() {
            assert_eq!(ok[row] == 1.0, task.ok, "row {row} of {place}");
            assert_near(&found[row], &expected[row], &format!("row {row} of {place}"));
        }
    });
}

#[test]
fn the_committed_tracks_are_fitted_from_a_wide_seed() {
    let mut seeds = Columns::of(&fixture("fit"));
    for (i, value) in covariance(WIDE, 0.0).into_iter().enumerate() {
        (0..seeds.len()).for_each(|row| seeds.set(row, &format!("c{i}"), value));
    }
    fits_as_in_f64(&seeds.file().path(), &fixture("fit_clusters"), 15);
}

#[test]
fn all_reference_tracks_are_fitted_from_a_wide_seed() {
    let Some(seeds) = soa_testing::shared("cases/seed_wide.csv") else { return };
    let Some(clusters) = soa_testing::shared("reference/fit_clusters.csv") else { return };
    fits_as_in_f64(&seeds, &clusters, 90);
}

/// Of generated tracks that `fit_f64` fits after these changes, the share that `fit` does too.
fn share_fitted(seed: impl Fn(&mut Track), cluster: impl Fn(&mut Cluster)) -> f64 {
    let (mut tracks, tasks, mut clusters): FitTables<f32> =
        workload("fit").generate(200, 1).unwrap().typed();
    tracks.iter_mut().for_each(seed);
    clusters.iter_mut().for_each(cluster);
    let wide: Vec<_> = clusters.iter().map(widened_cluster).collect();
    let (mut fitted, mut possible) = (0, 0);
    for (row, (mut track, mut task)) in tracks.into_iter().zip(tasks).enumerate() {
        let (Fit { first_cluster, n_clusters, bz, .. }, mut expected) = (task, widened(&track));
        let mut in_f64 = Fit { first_cluster, n_clusters, bz: bz.into(), ..Fit::default() };
        fit(&mut track, &mut task, (&clusters).into());
        fit(&mut expected, &mut in_f64, (&wide).into());
        if task.ok {
            assert_near(&track, &expected, &format!("row {row}"));
        }
        (fitted, possible) = (fitted + u32::from(task.ok), possible + u32::from(in_f64.ok));
    }
    assert!(possible > 100, "{possible}");
    f64::from(fitted) / f64::from(possible)
}

fn scale_errors(cluster: &mut Cluster, factor: f32) {
    cluster.sigma_y2 *= factor;
    cluster.sigma_yz *= factor;
    cluster.sigma_z2 *= factor;
}

#[test]
fn a_seed_may_be_wide_narrow_or_correlated() {
    for width in [1e-3, 1.0, 1e2, 1e30] {
        for correlation in [0.0, -0.24, 0.9, 0.999] {
            let c = covariance(WIDE.map(|variance| variance * width), correlation);
            assert_eq!(share_fitted(|track| track.c = c, |_| {}), 1.0, "{width}, {correlation}");
        }
    }
    assert_eq!(share_fitted(|track| track.c = track.c.map(|c| c * 1e-4), |_| {}), 1.0);
}

#[test]
fn clusters_may_be_fine_coarse_or_blind_to_z() {
    let wide = |track: &mut Track| track.c = covariance(WIDE, 0.0);
    for factor in [0.1, 1e4] {
        assert_eq!(share_fitted(wide, |cluster| scale_errors(cluster, factor)), 1.0, "{factor}");
    }
    let blind_in_the_gas = |cluster: &mut Cluster| {
        if cluster.x > 50.0 {
            (cluster.sigma_yz, cluster.sigma_z2) = (0.0, 1e30);
        }
    };
    assert_eq!(share_fitted(wide, blind_in_the_gas), 1.0);
}

#[test]
fn a_fit_beyond_the_precision_of_f32_fails() {
    let wide = |track: &mut Track| track.c = covariance(WIDE, 0.0);
    let all_but_singular = |track: &mut Track| track.c = covariance(WIDE, 0.999_999);
    let too_narrow = |track: &mut Track| track.c = track.c.map(|c| c * 1e-10);
    assert_eq!(share_fitted(wide, |cluster| scale_errors(cluster, 1e-6)), 0.0);
    assert_eq!(share_fitted(all_but_singular, |_| {}), 0.0);
    assert_eq!(share_fitted(too_narrow, |_| {}), 0.0);
    // Here some are near the limit.
    let share = share_fitted(wide, |cluster| scale_errors(cluster, 1e-2));
    assert!(0.5 < share && share < 1.0, "{share}");
}

/// The fit of three clusters at the same y and z, without a field.
fn straight_fit(c: [f32; 15], variances: [f32; 3]) -> (Track, Fit) {
    let cluster = |i: usize| {
        let (x, variance) = (10.0 * i as f32, variances[i]);
        Cluster { x, y: 0.5, sigma_y2: variance, sigma_z2: variance, ..Cluster::default() }
    };
    let clusters: Vec<_> = (0..3).map(cluster).collect();
    let mut track = Track { c, abs_charge: 1, ..Track::default() };
    let mut task = Fit { n_clusters: 3, ..Fit::default() };
    fit(&mut track, &mut task, (&clusters).into());
    (track, task)
}

#[test]
fn a_parameter_may_be_fixed_and_one_cluster_exact() {
    let c = covariance([100.0, 100.0, 0.0, 1.0, 0.0], 0.0);
    let (track, task) = straight_fit(c, [1e-4; 3]);
    assert!(task.ok && (track.snp, track.c[5], track.c[14]) == (0.0, 0.0, 0.0), "{track:?}");
    // With no slope, y is the mean of the three.
    assert!((track.y - 0.5).abs() < 1e-6 && (track.c[0] * 3e4 - 1.0).abs() < 1e-5, "{track:?}");

    let (track, task) = straight_fit(covariance(WIDE, 0.0), [0.0, 1e-4, 1e-4]);
    // A line through a fixed point: the slope's variance is σ² / Σ x².
    assert!(task.ok && (track.c[9] * 5e6 - 1.0).abs() < 1e-5, "{track:?}");
    assert_eq!(straight_fit(covariance(WIDE, 0.0), [0.0, 1e-4, 0.0]).1.n_done, 2);
}

#[test]
fn a_matrix_that_is_no_covariance_fails_a_fit() {
    for (correlation, variances) in [(1.5, [1e-4; 3]), (-0.5, [1e-4; 3]), (0.0, [-1e-4; 3])] {
        let (_, task) = straight_fit(covariance(WIDE, correlation), variances);
        assert_eq!((task.ok, task.n_done), (false, 0), "{correlation}");
    }
}

/// As [`share_fitted`], for a single update.
fn share_updated(change: impl Fn(&mut Track, &mut Measurement, &mut Rng)) -> f64 {
    let (tracks, points): (Vec<Track>, Vec<Measurement>) =
        workload("update").generate(500, 1).unwrap().typed();
    let (mut rng, mut updated, mut possible) = (Rng::new(1), 0, 0);
    for (row, (mut track, mut point)) in tracks.into_iter().zip(points).enumerate() {
        change(&mut track, &mut point, &mut rng);
        let (start, mut expected) = (track, widened(&track));
        let variance = [point.sigma_y2, point.sigma_yz, point.sigma_z2].map(f64::from);
        let (ok, _) = expected.update_with([point.m_y, point.m_z].map(f64::from), variance);
        update(&mut track, &mut point);
        if point.ok {
            assert_near(&track, &expected, &format!("row {row}"));
        } else {
            assert_eq!(track, start);
        }
        (updated, possible) = (updated + u32::from(point.ok), possible + u32::from(ok));
    }
    assert!(possible > 400, "{possible}");
    f64::from(updated) / f64::from(possible)
}

#[test]
fn an_update_takes_a_wide_track_or_a_point_that_is_blind_to_z() {
    for correlation in [0.0, 0.9] {
        let share = share_updated(|track, _, rng| {
            track.c = covariance([1e4, 1e4, 1e-2, 1.0, 1e4], correlation);
            track.y += rng.normal(0.0, 100.0) as f32;
        });
        assert_eq!(share, 1.0, "{correlation}");
    }
    let blind = |_: &mut Track, point: &mut Measurement, _: &mut Rng| {
        (point.m_z, point.sigma_yz, point.sigma_z2) = (-9999.0, 0.0, f32::MAX);
    };
    assert_eq!(share_updated(blind), 1.0);
}

#[test]
fn a_wide_track_takes_on_the_errors_of_its_point_on_every_device() {
    let mut rows = Columns::of(&fixture("update"));
    for (i, value) in covariance([1e4, 1e4, 1.0, 1.0, 1e4], 0.0).into_iter().enumerate() {
        (0..rows.len()).for_each(|row| rows.set(row, &format!("c{i}"), value));
    }
    let file = rows.file();
    Run::new("update", &[(None, &file.path())], &[]).everywhere(|place, output| {
        assert!(output.column("ok").iter().all(|&ok| ok == 1.0), "{place}");
        for (name, given) in [("c0", "sigma_y2"), ("c1", "sigma_yz"), ("c2", "sigma_z2")] {
            for (found, given) in output.column(name).into_iter().zip(file.column(given)) {
                assert!((found - given).abs() <= 1e-4 * given.abs(), "{name} of {place}: {found}");
            }
        }
    });
}

#[test]
fn an_update_whose_variance_cancels_fails() {
    // A wide slope has been carried into z, and all but the last digits of its variance would go.
    let share = share_updated(|track, point, _| {
        track.c = covariance([1e-4, 1e4, 1e-4, 1.0, 1e-2], 0.0);
        (track.c[tri(3, 1)], point.sigma_yz, point.sigma_z2) = (100.0, 0.0, 1e-4);
    });
    assert_eq!(share, 0.0);
}

#[test]
fn a_step_whose_variance_cancels_fails() {
    let mut track = Track { c: covariance([1e-8, 1e-8, 1e-4, 1e-4, 0.0], 0.0), ..Track::default() };
    assert!(track.propagate_to(200.0, 0.0));
    let (far, mut back) = (track, Step::default());
    propagate(&mut track, &mut back);
    assert!(!back.ok && track == far);
    assert!(track.propagate_to(100.0, 0.0) && (track.c[0] - 1.0).abs() < 1e-5, "{track:?}");
}
