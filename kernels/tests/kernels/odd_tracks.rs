//! Tracks that are neutral, and input that is not finite.

use soa_kernels::{Cluster, Fit, Track, fit};

use crate::support::{Columns, Run, fixture};

const NOT_FINITE: [f32; 3] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY];

/// `names`, and the columns of a track's parameters and covariance.
fn with_state(names: &[&str]) -> Vec<String> {
    let names = names.iter().chain(&["y", "z", "snp", "tgl", "q2pt"]).map(ToString::to_string);
    names.chain((0..15).map(|i| format!("c{i}"))).collect()
}

/// The first row of `rows` that succeeds, and then copies with one of `names` not finite.
fn spoilt(mut rows: Columns, names: &[String]) -> Columns {
    let good = rows.file().column("ok").iter().position(|&ok| ok == 1.0).unwrap();
    rows.repeat(good, 1 + names.len() * NOT_FINITE.len());
    let cases = names.iter().flat_map(|name| NOT_FINITE.map(|value| (name, value)));
    cases.zip(1..).for_each(|((name, value), row)| rows.set(row, name, value));
    rows
}

/// The check, which runs too, holds a row that fails to what it was.
fn only_the_first_succeeds(kernel: &str, rows: &Columns, clusters: Option<&Columns>) {
    let (rows, clusters) = (rows.file(), clusters.map(Columns::file));
    let (rows, clusters) = (rows.path(), clusters.as_ref().map(|file| file.path()));
    let mut files = vec![(None, rows.as_path())];
    files.extend(clusters.as_deref().map(|path| (Some("clusters"), path)));
    for kernel in [kernel.to_owned(), format!("{kernel}_f64")] {
        Run::new(&kernel, &files, &[]).everywhere(|place, output| {
            let good = (0..).zip(output.column("ok")).filter(|&(_, ok)| ok == 1.0);
            assert_eq!(Vec::from_iter(good.map(|(row, _)| row)), [0], "{place}");
        });
    }
}

#[test]
fn a_step_fails_if_any_value_that_it_reads_is_not_finite() {
    for (kernel, names) in [
        ("propagate", &["x", "to_x", "bz"][..]),
        ("rotate", &["x", "alpha", "to_alpha"]),
        ("update", &["m_y", "m_z", "sigma_y2", "sigma_yz", "sigma_z2"]),
    ] {
        let rows = spoilt(Columns::of(&fixture(kernel)), &with_state(names));
        only_the_first_succeeds(kernel, &rows, None);
    }
}

#[test]
fn so_does_a_step_of_no_length_and_the_update_of_a_wide_track() {
    let mut steps = Columns::of(&fixture("propagate"));
    for row in 0..steps.len() {
        // A track in its plane cannot move, but is there already.
        for (name, value) in [("x", 50.0), ("to_x", 50.0), ("snp", 1.0)] {
            steps.set(row, name, value);
        }
    }
    only_the_first_succeeds("propagate", &spoilt(steps, &with_state(&["bz"])), None);

    let mut points = Columns::of(&fixture("update"));
    (0..points.len()).for_each(|row| points.set(row, "c0", 1e3));
    let names = with_state(&["m_y", "m_z", "sigma_y2", "sigma_yz", "sigma_z2"]);
    only_the_first_succeeds("update", &spoilt(points, &names), None);
}

#[test]
fn a_fit_fails_if_its_seed_or_its_field_is_not_finite() {
    let seeds = spoilt(Columns::of(&fixture("fit")), &with_state(&["x", "alpha", "bz"]));
    only_the_first_succeeds("fit", &seeds, Some(&Columns::of(&fixture("fit_clusters"))));

    let (mut track, mut task) = (Track { tgl: f32::NAN, ..Track::default() }, Fit::default());
    fit(&mut track, &mut task, (&Vec::new()).into());
    assert!(!task.ok, "with no cluster");
}

#[test]
fn a_fit_fails_at_a_cluster_that_is_not_finite() {
    const NAMES: [&str; 7] = ["alpha", "x", "y", "z", "sigma_y2", "sigma_yz", "sigma_z2"];
    let cases = Vec::from_iter(NAMES.iter().flat_map(|name| NOT_FINITE.map(|value| (name, value))));
    // Each track takes its first cluster twice, and its own copies of that.
    let (mut seeds, mut clusters) =
        (Columns::of(&fixture("fit")), Columns::of(&fixture("fit_clusters")));
    seeds.repeat(0, 1 + cases.len());
    clusters.repeat(0, 2 * seeds.len());
    for row in 0..seeds.len() {
        seeds.set(row, "first_cluster", 2.0 * row as f32);
        seeds.set(row, "n_clusters", 2.0);
    }
    cases.iter().zip(1..).for_each(|((name, value), row)| clusters.set(2 * row + 1, name, *value));
    only_the_first_succeeds("fit", &seeds, Some(&clusters));
}

#[test]
fn a_neutral_track_is_propagated_as_without_a_field() {
    let file = Columns::of(&fixture("propagate")).file();
    let (starts, to_x) = (file.rows::<Track>(), file.column("to_x"));
    let files = [(None, &*file.path())];
    Run::new("propagate", &files, &[("abs_charge", "0")]).everywhere(|place, output| {
        for ((found, start), &to_x) in output.rows::<Track>().iter().zip(&starts).zip(&to_x) {
            if start.snp.abs() == 1.0 {
                continue;
            }
            let path = (to_x as f32 - start.x) / start.snp.asin().cos();
            let is_straight = (found.y - start.y - start.snp * path).abs() < 1e-3
                && (found.z - start.z - start.tgl * path).abs() < 1e-3;
            assert!(is_straight && (found.snp, found.c[5]) == (start.snp, start.c[5]), "{place}");
        }
    });
}

#[test]
fn a_neutral_track_is_fitted_with_a_line() {
    let at = |x| Cluster { x, y: 0.75 * x, sigma_y2: 1e-4, sigma_z2: 1e-4, ..Cluster::default() };
    let clusters = vec![at(10.0), at(50.0), at(100.0)];
    let mut track: Track = Track { snp: 0.6, q2pt: 2.0, abs_charge: 0, ..Track::default() };
    [0, 2, 5, 9, 14].into_iter().for_each(|i| track.c[i] = 1e-4);
    let mut task = Fit { n_clusters: 3, bz: 5.0, ..Fit::default() };
    fit(&mut track, &mut task, (&clusters).into());
    assert!(task.ok && task.chi2 < 1e-3 && track.q2pt == 2.0, "{task:?}, {track:?}");
}
