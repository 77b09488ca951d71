//! `find_clusters` on digits whose clusters are known.

use std::fmt::Write;

use soa_core::workload::Rng;
use soa_kernels::PackedCluster;

use crate::support::{File, Run, assert_column, assert_refused};

const HEADER: &str = "pad,time,charge\n";

#[test]
fn gaussian_blobs_are_found_where_they_were_put() {
    let (mut rng, mut text, mut blobs) = (Rng::new(1), HEADER.to_owned(), Vec::new());
    // The times are late, where `f32` has few digits to spare.
    for (time, pad) in (0..150).map(|i| (262_000 + 8 * (i / 15), 3 + 8 * (i % 15))) {
        let centre = [time, pad].map(|place| f64::from(place) + rng.uniform(-0.49, 0.49));
        let [width_time, width_pad] = [(); 2].map(|()| rng.uniform(0.55, 0.7));
        let total = rng.uniform(100.0, 2000.0);
        for (time, pad) in (0..49).map(|i| (time + i / 7 - 3, pad + i % 7 - 3)) {
            let away = ((f64::from(time) - centre[0]) / width_time)
                .hypot((f64::from(pad) - centre[1]) / width_pad);
            let height = total / (std::f64::consts::TAU * width_time * width_pad);
            writeln!(text, "{pad},{time},{}", height * (-0.5 * away * away).exp()).unwrap();
        }
        blobs.push([centre[0], centre[1], width_time, width_pad, total]);
    }

    let file = File::new(&text);
    Run::new("find_clusters", &[(None, &file.path())], &[]).everywhere(|place, output| {
        let clusters = output.rows::<PackedCluster>();
        assert_eq!(clusters.len(), blobs.len(), "{place}");
        for (cluster, blob) in clusters.iter().zip(&blobs) {
            let found = [
                f64::from(cluster.time_flags) / 64.0,
                f64::from(cluster.pad) / 64.0,
                f64::from(cluster.sigma_time) / 32.0,
                f64::from(cluster.sigma_pad) / 32.0,
                f64::from(cluster.q_tot),
            ];
            // A step of the packing, and the coarse sampling of so narrow a blob.
            let limits = [0.02, 0.02, 0.04, 0.04, 0.015 * blob[4]];
            let is_near = (0..5).all(|i| (found[i] - blob[i]).abs() <= limits[i]);
            assert!(is_near, "{place}: {found:?} for {blob:?}");
        }
    });
}

#[test]
fn of_two_equal_neighbours_the_later_in_pad_and_time_is_the_peak() {
    // Only the peak's window has the third digit, which is beyond it as seen from the other.
    let mut text = HEADER.to_owned();
    for (pad, (pads, bins)) in (0..).step_by(10).zip([(0, 1), (1, -1), (1, 0), (1, 1)]) {
        for (steps, charge) in [(0, 10), (1, 10), (3, 1)] {
            writeln!(text, "{},{},{charge}", pad + steps * pads, 3 + steps * bins).unwrap();
        }
    }
    assert_column("find_clusters", &text, &[], "q_tot", &[21.0; 4]);
}

#[test]
fn a_charge_must_be_above_its_threshold() {
    let text = format!("{HEADER}0,0,5\n10,0,6\n20,0,3\n21,0,2.9\n30,0,3.25\n31,0,2\n");
    assert_column("find_clusters", &text, &[], "q_max", &[6.0, 3.0]);
    assert_column("find_clusters", &text, &[("min_total", "5.5")], "pad", &[640.0]);
    assert_column("find_clusters", &text, &[("min_peak", "6")], "pad", &[]);
}

#[test]
fn the_last_pad_and_time_fit_and_a_large_total_saturates() {
    let text = format!("{HEADER}1023,262143,65535\n1021,262143,2\n");
    for (name, value) in [("time_flags", 16_777_152.0), ("pad", 65472.0), ("q_tot", 65535.0)] {
        assert_column("find_clusters", &text, &[], name, &[value]);
    }
}

#[test]
fn digits_that_no_cluster_can_hold_are_refused() {
    for (digit, words) in [
        ("1024,0,5", "row 1 has pad 1024"),
        ("0,262144,5", "time 262144"),
        ("0,0,-1", "charge -1"),
        ("0,0,nan", "charge NaN"),
        ("7,9,4", "row 1 is a second digit"),
        ("1023,262143,5", "split the digits by time"),
    ] {
        assert_refused("find_clusters", &format!("{HEADER}7,9,5\n{digit}\n"), &[], words);
    }
    assert_refused("find_clusters", HEADER, &[("min_total", "-1")], "`min_total` (-1)");
}
