//! The four track kernels against the ALICE framework's own numbers.

use std::path::{Path, PathBuf};

use soa_core::prelude::*;
use soa_kernels::track::tri;
use soa_kernels::{Step, Track, propagate};

use crate::support::{Run, fixture};

/// The limits for the parameters (in σ), the covariance (in σᵢσⱼ), χ², and x and α.
type Errors = [f64; 4];

const IN_F32: [(&str, Errors); 4] = [
    ("propagate", [0.025, 1e-5, 1e-5, 2e-6]),
    ("rotate", [0.025, 1e-5, 1e-5, 2e-6]),
    ("update", [0.025, 1e-4, 1e-5, 2e-6]),
    ("fit", [0.06, 0.05, 5e-3, 2e-6]),
];
const IN_F64: Errors = [1e-9, 1e-9, 1e-9, 1e-12];

#[derive(Clone, Copy, Record)]
struct Outcome {
    ok: bool,
    #[soa(default = 0)]
    n_done: u32,
    #[soa(default = 0.0)]
    chi2: f64,
}

#[derive(Clone, Copy, Record)]
struct Expected {
    out_x: f64,
    out_alpha: f64,
    out_y: f64,
    out_z: f64,
    out_snp: f64,
    out_tgl: f64,
    out_q2pt: f64,
    out_c: [f64; 15],
}

/// The greatest of `|found - expected| / unit`, or NaN if one is.
fn worst(values: impl IntoIterator<Item = (f64, f64, f64)>) -> f64 {
    // A singular covariance has units of 0.
    let differing = values.into_iter().filter(|(found, expected, _)| found != expected);
    let errors = differing.map(|(found, expected, unit)| ((found - expected) / unit).abs());
    errors.max_by(f64::total_cmp).unwrap_or(0.0)
}

fn errors<R: Real>(track: &Track<R>, expected: &Expected, chi2: [f64; 2]) -> Errors {
    let Expected { out_x, out_alpha, out_y, out_z, out_snp, out_tgl, out_q2pt, out_c } = *expected;
    let sigma = |i| out_c[tri(i, i)].sqrt();
    let found = [track.y, track.z, track.snp, track.tgl, track.q2pt].map(R::to_f64);
    let wanted = [out_y, out_z, out_snp, out_tgl, out_q2pt];
    let pairs = (0..5).flat_map(|i| (0..=i).map(move |j| (tri(i, j), sigma(i) * sigma(j))));
    let x = (track.x.to_f64(), out_x, out_x.abs().max(1.0));
    [
        worst((0..5).map(|i| (found[i], wanted[i], sigma(i)))),
        worst(pairs.map(|(k, unit)| (track.c[k].to_f64(), out_c[k], unit))),
        worst([(chi2[0], chi2[1], chi2[1].max(1.0))]),
        worst([x, (track.alpha.to_f64(), out_alpha, 1.0)]),
    ]
}

fn meets_tolerances<R: Real>(kernel: &str, files: &[(Option<&str>, &Path)], limits: Errors) {
    let file = files[0].1;
    let tracks = Table::<Track<R>, Aos>::read_file(file).unwrap().to_vec();
    let outcomes = Table::<Outcome, Aos>::read_file(file).unwrap().to_vec();
    let expected = Table::<Expected, Aos>::read_file(file).unwrap().to_vec();
    assert!(outcomes.iter().any(|row| row.ok) && outcomes.iter().any(|row| !row.ok));

    // The kernel must write `ok`, whatever it held.
    for stale in ["0", "1"] {
        Run::new(kernel, files, &[("ok", stale)]).everywhere(|place, output| {
            let (moved, found) = (output.rows::<Track<R>>(), output.rows::<Outcome>());
            assert_eq!(moved.len(), tracks.len(), "{place}");
            for (row, (found, outcome)) in found.iter().zip(&outcomes).enumerate() {
                let place = format!("row {row} of {place}");
                assert_eq!((found.ok, found.n_done), (outcome.ok, outcome.n_done), "{place}");
                let errors = errors(&moved[row], &expected[row], [found.chi2, outcome.chi2]);
                assert!((0..4).all(|i| errors[i] <= limits[i]), "{place}: {errors:?}");
                let may_move = outcome.ok || kernel.starts_with("fit");
                assert!(may_move || moved[row] == tracks[row], "{place} failed, but moved");
            }
        });
    }
}

fn all_meet_their_tolerances(find: impl Fn(&str) -> Option<PathBuf>) {
    let Some(clusters) = find("fit_clusters") else { return };
    for (kernel, limits) in IN_F32 {
        let Some(tracks) = find(kernel) else { return };
        let files = [(None, tracks.as_path()), (Some("clusters"), clusters.as_path())];
        let files = if kernel == "fit" { &files } else { &files[..1] };
        meets_tolerances::<f32>(kernel, files, limits);
        meets_tolerances::<f64>(&format!("{kernel}_f64"), files, IN_F64);
    }
}

#[test]
fn the_track_kernels_agree_with_the_committed_vectors() {
    all_meet_their_tolerances(|name| Some(fixture(name)));
}

#[test]
fn the_track_kernels_agree_with_all_reference_vectors() {
    all_meet_their_tolerances(|name| soa_testing::shared(&format!("reference/{name}.csv")));
}

#[test]
fn a_variance_over_its_limit_is_scaled_down_with_its_covariances() {
    let mut c = [0.0; 15];
    (c[tri(0, 0)], c[tri(1, 0)], c[tri(1, 1)], c[tri(3, 3)]) = (4e4, 6.0, 1.0, -1e-30);
    let mut tracks: Table<Track<f64>> = [Track { c, ..Track::default() }].into_iter().collect();
    let mut steps: Table<Step<f64>> =
        [Step { to_x: 1.0, bz: 5.0, ok: false }].into_iter().collect();
    propagate::run(&mut tracks, &mut steps).unwrap();
    let c = tracks.read(0).c;
    assert_eq!([c[tri(0, 0)], c[tri(1, 0)], c[tri(1, 1)], c[tri(3, 3)]], [1e4, 3.0, 1.0, 1e-30]);
}

#[test]
fn a_track_has_the_size_of_alices() {
    assert_eq!(size_of::<Track>(), 92);
}
