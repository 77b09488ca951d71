//! `find_tracklets` against all pairs by brute force.

use std::fmt::Write;

use soa_core::workload::Rng;
use soa_kernels::{Hit, Pairing, Tracklet};

use crate::support::{File, Run, assert_column, assert_refused};

const HEADER: &str = "x,y,z,volume_id,layer_id\n";

/// The pairs that meet the cuts when those are `factor` times as wide, in order.
fn all_pairs(hits: &[Hit], pairing: Pairing, factor: f64) -> Vec<Tracklet> {
    let layer = |layer| -> Vec<(u32, [f64; 4])> {
        let hits =
            (0..).zip(hits).filter(|(_, h)| (h.volume_id, h.layer_id) == (pairing.volume, layer));
        let places = hits.map(|(row, hit)| (row, [hit.x, hit.y, hit.z].map(f64::from)));
        places.map(|(row, [x, y, z])| (row, [x, y, z, x.hypot(y)])).collect()
    };
    let least_cosine = (f64::from(pairing.max_dphi) * factor).cos();
    let (mut pairs, outer) = (Vec::new(), layer(pairing.outer_layer));
    for (inner_hit, [x1, y1, z1, r1]) in layer(pairing.inner_layer) {
        for &(outer_hit, [x2, y2, z2, r2]) in &outer {
            let miss = || z1 - r1 * (z2 - z1) / (r2 - r1) - f64::from(pairing.vertex_z);
            if x1 * x2 + y1 * y2 >= least_cosine * r1 * r2
                && r2 > r1
                && miss().abs() <= f64::from(pairing.max_dz) * factor
            {
                pairs.push(Tracklet { inner_hit, outer_hit });
            }
        }
    }
    pairs
}

fn agrees_with_brute_force(file: &File, pairing: Pairing, at_least: usize) {
    let hits = file.rows::<Hit>();
    let [certain, possible] = [0.9999, 1.0001].map(|factor| all_pairs(&hits, pairing, factor));
    assert!(certain.len() >= at_least, "{} pairs", certain.len());
    let values = [
        ("inner_layer", pairing.inner_layer.to_string()),
        ("outer_layer", pairing.outer_layer.to_string()),
        ("vertex_z", pairing.vertex_z.to_string()),
        ("max_dz", pairing.max_dz.to_string()),
        ("max_dphi", pairing.max_dphi.to_string()),
    ];
    let values = values.each_ref().map(|(name, value)| (*name, value.as_str()));
    Run::new("find_tracklets", &[(None, &file.path())], &values).everywhere(|place, output| {
        let mut found = output.rows::<Tracklet>();
        found.sort_unstable();
        assert!(found.is_sorted_by(|a, b| a < b), "{place} repeats a pair");
        for (these, those, fault) in [(&certain, &found, "lacks"), (&found, &possible, "has")] {
            let odd = these.iter().find(|pair| those.binary_search(pair).is_err());
            assert!(odd.is_none(), "{place} {fault} {odd:?}");
        }
    });
}

#[test]
fn the_trackml_hits_give_the_pairs_that_brute_force_gives() {
    soa_testing::not_in!(Unoptimised, "it has many rows");
    let Some(path) = soa_testing::shared("data/event000021000-hits.csv.gz") else { return };
    let file = File::new("");
    std::fs::copy(path, file.path()).unwrap();
    agrees_with_brute_force(&file, Pairing::DEFAULT, 100_000);
}

#[test]
fn thick_layers_that_overlap_give_those_pairs_for_narrow_and_wide_cuts() {
    let (mut rng, mut text) = (Rng::new(1), HEADER.to_owned());
    for _ in 0..600 {
        let [x, y, z] = [60.0, 60.0, 200.0].map(|size| rng.uniform(-size, size));
        writeln!(text, "{x},{y},{z},{},{}", 8 + rng.below(8) / 7, 4 + 2 * rng.below(2)).unwrap();
    }
    let file = File::new(&text);
    let layers = Pairing { inner_layer: 6, outer_layer: 4, vertex_z: -30.0, ..Pairing::DEFAULT };
    for (max_dz, max_dphi) in [(500.0, 0.05), (5.0, 1.5), (40.0, 3.0)] {
        agrees_with_brute_force(&file, Pairing { max_dz, max_dphi, ..layers }, 50);
    }
}

#[test]
fn the_azimuth_wraps_around() {
    let inner = "-32,0.1,10,8,2\n-32,-0.1,10,8,2\n";
    let text = format!("{HEADER}{inner}-72,0,22,8,4\n-72,-0.0,22,8,4\n72,0,22,8,4\n");
    assert_column("find_tracklets", &text, &[], "inner_hit", &[0.0, 0.0, 1.0, 1.0]);
    assert_column("find_tracklets", &format!("{HEADER}{inner}"), &[], "inner_hit", &[]);
}

#[test]
fn hits_and_cuts_that_make_no_sense_are_refused() {
    for hit in ["0,0,5,8,2", "nan,1,5,8,4", "30,1,inf,8,4"] {
        let text = format!("{HEADER}0,0,0,7,2\n{hit}\n");
        assert_refused("find_tracklets", &text, &[], "row 1 is at");
    }
    for value in [("max_dphi", "4"), ("max_dz", "-1"), ("vertex_z", "nan"), ("outer_layer", "2")] {
        assert_refused("find_tracklets", HEADER, &[value], value.0);
    }
}
