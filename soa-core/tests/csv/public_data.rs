//! Files from CMS open data, ACTS and others.

use soa_core::{Aos, Record, Soa, Table};

use crate::{Hit, assert_has};

#[derive(Clone, Copy, Debug, Record)]
struct MuonPair {
    event: u64,
    e1: f64,
    px1: f64,
    py1: f64,
    pz1: f64,
    q1: i8,
    e2: f64,
    px2: f64,
    py2: f64,
    pz2: f64,
    q2: i8,
    m: f64,
}

#[test]
fn cms_muon_pairs_have_their_published_masses() {
    let Some(path) = soa_testing::shared("data/Zmumu_Run2011A_masses.csv") else { return };
    let pairs = Table::<MuonPair, Soa>::read_file(path).unwrap().to_vec();
    assert_eq!(pairs.len(), 10_851);
    let first = pairs[0];
    assert_eq!((first.event, first.q1, first.q2, first.m), (74_969_122, 1, -1, 89.9557));
    for p in pairs {
        let momentum = [p.px1 + p.px2, p.py1 + p.py2, p.pz1 + p.pz2].map(|part| part * part);
        let mass = ((p.e1 + p.e2).powi(2) - momentum.iter().sum::<f64>()).sqrt();
        assert!((mass - p.m).abs() < 0.0072, "{p:?} has the mass {mass}");
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Perigee {
    d0: f32,
    theta: f32,
    t: f32,
    covqovpqovp: f32,
    covtt: f32,
}

#[test]
fn acts_tracks_have_the_values_of_their_cells() {
    let Some(path) = soa_testing::shared("data/acts_vertexing_event_mu20_tracks.csv") else {
        return;
    };
    let tracks = Table::<Perigee, Aos>::read_file(&path).unwrap().to_vec();
    assert_eq!(tracks.len(), 318);
    assert_eq!((tracks[0].d0, tracks[0].covqovpqovp), (0.142774, 6.40447e-11));
    for (track, line) in tracks.iter().zip(std::fs::read_to_string(path).unwrap().lines().skip(1)) {
        let c: Vec<f32> = line.split(',').map(|cell| cell.parse().unwrap()).collect();
        assert_eq!(
            *track,
            Perigee { d0: c[0], theta: c[3], t: c[5], covqovpqovp: c[24], covtt: c[26] }
        );
    }
}

#[test]
fn other_formats_are_refused_as_what_they_are() {
    for (name, tree, what) in [
        ("event000021000-hits.csv.gz", "", "is a gzip file"),
        ("nano_dy.parquet", "", "is a Parquet file"),
        ("cms_doublemu_2012_1000evts.parquet", "", "is a Parquet file"),
        ("cms_doublemu_2012_1000evts.arrow", "", "is an Arrow file"),
        ("uproot-Zmumu.root", "", "is a ROOT file"),
        ("uproot-Zmumu.root", ":events", "is a ROOT file"),
    ] {
        let Some(path) = soa_testing::shared(&format!("data/{name}")) else { return };
        let error = Table::<Hit, Soa>::read_file(format!("{}{tree}", path.display())).unwrap_err();
        assert_has(&error.to_string(), what);
    }
}
