//! Files from CMS open data, ACTS and others.

use std::collections::BTreeSet;

use soa_core::{Aos, ReadOptions, Record, Soa, Table};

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
fn gzipped_trackml_files_keep_their_long_identifiers() {
    #[derive(Clone, Copy, Record)]
    struct Hit {
        hit_id: u32,
        volume_id: u8,
        layer_id: u8,
    }
    #[derive(Clone, Copy, Record)]
    struct Particle {
        particle_id: u64,
    }

    let Some(path) = soa_testing::shared("data/event000021000-hits.csv.gz") else { return };
    let hits = Table::<Hit, Soa>::read_file(&path).unwrap().to_vec();
    let barrel =
        BTreeSet::from_iter(hits.iter().filter(|hit| hit.volume_id == 8).map(|hit| hit.layer_id));
    assert_eq!((hits.len(), barrel), (125_576, [2, 4, 6, 8].into()));

    let path = path.with_file_name("event000021000-particles.csv.gz");
    let ids = Table::<Particle>::read_file(&path).unwrap();
    let text =
        std::io::read_to_string(flate2::read::GzDecoder::new(std::fs::File::open(path).unwrap()))
            .unwrap();
    let expected = Vec::from_iter(
        text.lines().skip(1).map(|line| line.split(',').next().unwrap().parse::<u64>().unwrap()),
    );
    assert!(expected.len() == 12_670 && expected.iter().any(|&id| id as f64 as u64 != id));
    assert_eq!(ids.columns().particle_id, expected);
}

#[test]
fn the_acts_column_with_a_slash_can_be_mapped() {
    #[derive(Clone, Copy, Record)]
    struct Curved {
        qop: f64,
    }
    let Some(path) = soa_testing::shared("data/acts_vertexing_event_mu20_tracks.csv") else {
        return;
    };
    let mut tracks = Table::<Curved>::new();
    tracks.extend_from_file(&path, &ReadOptions::new().map("qop", "q/p")).unwrap();
    let text = std::fs::read_to_string(path).unwrap();
    assert_eq!(
        tracks.read(0).qop,
        text.lines().nth(1).unwrap().split(',').nth(4).unwrap().parse::<f64>().unwrap()
    );
}
