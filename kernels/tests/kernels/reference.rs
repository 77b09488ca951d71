//! `propagate` against the ALICE framework's own numbers.

use std::path::Path;

use soa_core::prelude::*;
use soa_kernels::track::tri;
use soa_kernels::{Step, Track, propagate};

#[derive(Clone, Copy, Record)]
struct Expected {
    ok: bool,
    out_x: f64,
    out_alpha: f64,
    out_y: f64,
    out_z: f64,
    out_snp: f64,
    out_tgl: f64,
    out_q2pt: f64,
    out_c: [f64; 15],
}

/// The worst error of the parameters (in σ), the covariance (in σᵢσⱼ), and x and α.
fn errors<R: Real>(track: &Track<R>, expected: &Expected) -> [f64; 3] {
    let sigma = |i| expected.out_c[tri(i, i)].sqrt();
    let found = [track.y, track.z, track.snp, track.tgl, track.q2pt].map(R::to_f64);
    let wanted =
        [expected.out_y, expected.out_z, expected.out_snp, expected.out_tgl, expected.out_q2pt];
    let parameters = (0..5).map(|i| (found[i] - wanted[i]).abs() / sigma(i));
    let pairs = (0..5).flat_map(|i| (0..=i).map(move |j| (i, j)));
    let covariance = pairs.map(|(i, j)| {
        (track.c[tri(i, j)].to_f64() - expected.out_c[tri(i, j)]).abs() / (sigma(i) * sigma(j))
    });
    let x = (track.x.to_f64() - expected.out_x).abs() / expected.out_x.abs().max(1.0);
    let alpha = (track.alpha.to_f64() - expected.out_alpha).abs();
    // This order puts a NaN above everything, where `max` would drop it.
    let worst = |errors: &mut dyn Iterator<Item = f64>| {
        errors.map(f64::abs).max_by(f64::total_cmp).unwrap()
    };
    [worst(&mut { parameters }), worst(&mut { covariance }), worst(&mut [x, alpha].into_iter())]
}

fn meets_tolerances<R: Real>(file: &Path, tolerances: [f64; 3]) {
    let tracks = Table::<Track<R>, Aos>::read_file(file).unwrap();
    let mut steps = Table::<Step<R>, Aos>::read_file(file).unwrap();
    let expected = Table::<Expected, Aos>::read_file(file).unwrap().to_vec();
    assert!(expected.iter().any(|row| row.ok) && expected.iter().any(|row| !row.ok));
    // The kernel must write `ok`, and not leave what the file says.
    for (row, expected) in expected.iter().enumerate() {
        steps.write(row, Step { ok: !expected.ok, ..steps.read(row) });
    }

    for device in soa_testing::all_devices() {
        for layout in crate::layouts() {
            let mut moved = device.upload(&tracks.to_layout_with(layout.clone())).unwrap();
            let mut outcomes = device.upload(&steps.to_layout_with(layout.clone())).unwrap();
            propagate::launch(&device, &mut moved, &mut outcomes).unwrap();
            let (moved, outcomes) = (moved.download().unwrap(), outcomes.download().unwrap());
            for (row, expected) in expected.iter().enumerate() {
                let place = format!("row {row} as {layout} on {device:?}");
                assert_eq!(outcomes.read(row).ok, expected.ok, "{place}");
                let errors = errors(&moved.read(row), expected);
                assert!((0..3).all(|i| errors[i] <= tolerances[i]), "{place}: {errors:?}");
                assert!(
                    expected.ok || moved.read(row) == tracks.read(row),
                    "{place} failed, but moved"
                );
            }
        }
    }
}

fn meets_tolerances_in_both_precisions(file: &Path) {
    meets_tolerances::<f32>(file, [0.025, 1e-5, 2e-6]);
    meets_tolerances::<f64>(file, [1e-9, 1e-9, 1e-12]);
}

#[test]
fn propagate_agrees_with_the_committed_vectors() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    meets_tolerances_in_both_precisions(&folder.join("tests/fixtures/propagate.csv"));
}

#[test]
fn propagate_agrees_with_all_reference_vectors() {
    if let Some(file) = soa_testing::shared("reference/propagate.csv") {
        meets_tolerances_in_both_precisions(&file);
    }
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
