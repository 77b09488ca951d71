//! `select_tracks`: the cuts of an analysis. It reads 5 fields of 58, and appends to a list.

use soa_core::prelude::*;
use soa_core::workload::{Mismatch, Rng, Workload};

use crate::check::{Passes, entry, epsilons, filtered};
use crate::track::{Track, exact_pt, random_track};

/// A finished track. The group `hot` has what [`select_tracks()`] reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[repr(C)]
pub struct MergedTrack {
    /// The state at the innermost cluster.
    pub param: Track,
    /// The state at the outermost cluster.
    #[soa(group = "cold")]
    pub outer: Track,
    /// The χ² of the fit.
    #[soa(group = "hot")]
    pub chi2: f32,
    /// The row of its first cluster.
    pub first_cluster: u32,
    /// How many clusters it has. Each gives two degrees of freedom, and the helix takes five.
    #[soa(group = "hot")]
    pub n_clusters: u32,
    /// The time bin of its collision.
    pub time: f32,
    /// How many of its clusters another track has too.
    pub n_shared: u8,
    /// How many half turns of a looping particle were merged into it.
    pub legs: u8,
    /// The TPC sector in which it starts.
    pub sector: u8,
    /// Free for the user.
    pub flags: u8,
}

/// What a track must meet, limits included.
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Cuts {
    /// The least p_T, in GeV/c.
    #[soa(default = Cuts::DEFAULT.min_pt)]
    pub min_pt: f32,
    /// The greatest |η|.
    #[soa(default = Cuts::DEFAULT.max_eta)]
    pub max_eta: f32,
    /// The greatest χ² for each degree of freedom.
    #[soa(default = Cuts::DEFAULT.max_chi2_ndf)]
    pub max_chi2_ndf: f32,
}

impl Cuts {
    /// Well-measured tracks in the central barrel.
    pub const DEFAULT: Self = Self { min_pt: 0.3, max_eta: 0.8, max_chi2_ndf: 2.0 };
}

/// A track that passed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Record)]
pub struct Selected {
    /// Its row.
    pub index: u32,
}

/// Lists the tracks that meet the cuts. One with no degree of freedom does not.
#[kernel]
#[inline]
pub fn select_tracks(
    track: &MergedTrack,
    row: RowIndex,
    cuts: Cuts,
    selected: &mut Append<Selected>,
) {
    let pt = track.param.pt();
    let eta = track.param.tgl.asinh();
    let ndf = 2.0 * track.n_clusters as f32 - 5.0;
    let is_accepted = pt >= cuts.min_pt && eta.abs() <= cuts.max_eta;
    if is_accepted && ndf > 0.0 && track.chi2 <= cuts.max_chi2_ndf * ndf {
        selected.push(Selected { index: row.get() });
    }
}

type Tables = (Vec<MergedTrack>, Cuts, Vec<Selected>);

pub(crate) fn workloads() -> Vec<Workload> {
    let workload = Workload::new("select_tracks", select_tracks::kernel(), generate, check)
        .about("lists the tracks that pass cuts on pT, eta and chi2/ndf")
        .prepare(&[], prepare);
    vec![workload]
}

/// No track would meet a cut that is NaN.
fn prepare((_, cuts, _): &mut Tables) -> Result<(), String> {
    let Cuts { min_pt, max_eta, max_chi2_ndf } = *cuts;
    let named = [("min_pt", min_pt), ("max_eta", max_eta), ("max_chi2_ndf", max_chi2_ndf)];
    match named.iter().find(|(_, cut)| cut.is_nan()) {
        Some((name, _)) => Err(format!("`{name}` is NaN, but a cut must be a number")),
        None => Ok(()),
    }
}

/// About half pass. One in ten has a bad fit.
fn generate(rows: usize, rng: &mut Rng) -> Tables {
    let mut next_cluster = 0_u32;
    let track = |_| {
        let param = random_track::<f32>(rng);
        let (first_cluster, n_clusters) = (next_cluster, 1 + rng.below(152));
        next_cluster = next_cluster.wrapping_add(n_clusters);
        let worst = if rng.chance(0.1) { 10.0 } else { 1.4 };
        MergedTrack {
            param,
            outer: Track { x: 246.0, z: param.z + (246.0 - param.x) * param.tgl, ..param },
            chi2: (2.0 * f64::from(n_clusters) * rng.uniform(0.6, worst)) as f32,
            first_cluster,
            n_clusters,
            time: rng.uniform(0.0, 1e5) as f32,
            n_shared: rng.below(n_clusters / 8 + 1) as u8,
            legs: 1,
            sector: rng.below(36) as u8,
            flags: rng.below(256) as u8,
        }
    };
    ((0..rows).map(track).collect(), Cuts::DEFAULT, Vec::new())
}

fn check((tracks, cuts, _): &Tables, (.., selected): &Tables) -> Result<(), Mismatch> {
    let at_most = |value, limit| Passes::at_most(value, limit, epsilons::<f32>(16.0, limit));
    let max_tgl = f64::from(cuts.max_eta).sinh();
    let tgl_slack = epsilons::<f32>(16.0, max_tgl * f64::from(cuts.max_eta).max(1.0));
    let passes = |track: &MergedTrack| {
        let Some(ndf) = (2 * u64::from(track.n_clusters)).checked_sub(5) else { return Passes::No };
        at_most(-exact_pt(&track.param), -f64::from(cuts.min_pt))
            .min(Passes::at_most(f64::from(track.param.tgl).abs(), max_tgl, tgl_slack))
            .min(at_most(f64::from(track.chi2) / ndf as f64, f64::from(cuts.max_chi2_ndf)))
    };
    let found = selected.iter().map(|track| track.index);
    filtered(found.clone(), (0..).zip(tracks.iter().map(passes))).map_err(|(row, expected)| {
        Mismatch::new(row, "index", entry(found.clone().nth(row)), entry(expected))
    })
}

#[test]
fn the_check_rejects_a_list_that_is_not_just_the_survivors_in_order() {
    let mut input = generate(50, &mut Rng::new(1));
    input.0[49].param.q2pt = 1.0 / 0.29999;
    crate::check::assert_rejects(
        input,
        |(tracks, cuts, selected)| {
            for (row, track) in (0..).zip(tracks) {
                select_tracks(track, RowIndex::from(row), *cuts, &mut selected.into());
            }
        },
        check,
        &[
            |(.., selected)| selected.swap(3, 4),
            |(.., selected)| selected.insert(3, selected[3]),
            |(.., selected)| selected.truncate(selected.len() - 1),
            |(.., selected)| selected.push(Selected { index: 49 }),
        ],
    );
}
