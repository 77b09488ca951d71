//! `pt_histogram`: the spectrum of p_T. It reads two fields, and all rows fill the same few bins.

use soa_core::prelude::*;
use soa_core::workload::{Mismatch, Rng, Workload};

use crate::check::epsilons;
use crate::track::{Track, exact_pt, random_track};

/// The bins of [`pt_histogram()`] between its underflow and its overflow.
pub const PT_BINS: u32 = 128;

/// What the bins cover, in log₁₀ of p_T in GeV/c.
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct PtAxis {
    /// Where the first bin starts.
    #[soa(default = PtAxis::DEFAULT.min_log_pt)]
    pub min_log_pt: f32,
    /// Where the last bin ends.
    #[soa(default = PtAxis::DEFAULT.max_log_pt)]
    pub max_log_pt: f32,
}

impl PtAxis {
    /// From 0.1 to 10 GeV/c.
    pub const DEFAULT: Self = Self { min_log_pt: -1.0, max_log_pt: 1.0 };
}

/// Counts the tracks by log₁₀ of their p_T, in a histogram of [`PT_BINS`] + 2 bins. The first is the
/// underflow, which also takes a NaN, and the last is the overflow.
#[kernel]
#[inline]
pub fn pt_histogram(track: &Track, axis: PtAxis, spectrum: &mut Histogram) {
    let log_pt = track.pt().log10();
    let fraction = (log_pt - axis.min_log_pt) / (axis.max_log_pt - axis.min_log_pt);
    let bin = (fraction * PT_BINS as f32 + 1.0) as u32;
    spectrum.fill(bin.min(PT_BINS + 1));
}

type Tables = (Vec<Track>, PtAxis, Histogram);

pub(crate) fn workloads() -> Vec<Workload> {
    let workload = Workload::new("pt_histogram", pt_histogram::kernel(), generate, check)
        .about("128 bins of log pT, with underflow and overflow")
        .prepare(&[], prepare);
    vec![workload]
}

/// A spectrum that peaks at 0.6 GeV/c, with tails beyond both ends of the axis.
fn generate(rows: usize, rng: &mut Rng) -> Tables {
    let track = |_| {
        let track = random_track::<f32>(rng);
        Track { q2pt: (rng.normal(0.5, 0.9).exp() as f32).copysign(track.q2pt), ..track }
    };
    ((0..rows).map(track).collect(), PtAxis::DEFAULT, Histogram::new(PT_BINS + 2))
}

fn prepare((_, axis, _): &mut Tables) -> Result<(), String> {
    let PtAxis { min_log_pt: min, max_log_pt: max } = *axis;
    if !(-30.0 <= min && min < max && max <= 30.0) {
        return Err(format!("`min_log_pt` ({min}) must be below `max_log_pt` ({max}), within ±30"));
    }
    Ok(())
}

/// Counts the tracks below each edge. Those that rounding could move across it may be on either side.
fn check((tracks, axis, _): &Tables, (.., spectrum): &Tables) -> Result<(), Mismatch> {
    let (min, max) = (f64::from(axis.min_log_pt), f64::from(axis.max_log_pt));
    let slack = epsilons::<f32>(8.0, 1.0 + min.abs() + max.abs());
    let edges = |shift: f64| -> Vec<f64> {
        (0..=128).map(|i| 10_f64.powf(min + (max - min) * f64::from(i) / 128.0 + shift)).collect()
    };
    let [fewest, most] = [edges(-slack), edges(slack)].map(|edges| {
        let mut counts = [0_u64; 130];
        for track in tracks {
            let pt = exact_pt(track);
            counts[edges.partition_point(|&edge| edge <= pt)] += 1;
        }
        counts
    });
    let mut so_far = [0; 3];
    for bin in 0..130 {
        let count = spectrum.counts().get(bin).copied().unwrap_or(0);
        so_far = [so_far[0] + fewest[bin], so_far[1] + count, so_far[2] + most[bin]];
        if !so_far.is_sorted() {
            return Err(Mismatch::new(bin, "spectrum", count, fewest[bin]));
        }
    }
    Ok(())
}

#[test]
fn the_check_rejects_one_track_in_the_next_bin() {
    fn fill((tracks, axis, spectrum): &mut Tables) {
        *spectrum = Histogram::new(PT_BINS + 2);
        tracks.iter().for_each(|track| pt_histogram(track, *axis, spectrum));
    }
    let mut input = generate(3000, &mut Rng::new(1));
    (input.0[0].q2pt, input.0[1].q2pt, input.0[2].q2pt) = (0.9999, 0.0, f32::NAN);
    crate::check::assert_rejects(
        input,
        fill,
        check,
        &[
            |tables| {
                tables.0[0].q2pt = 1.0001;
                fill(tables);
            },
            |(.., spectrum)| spectrum.fill(129),
        ],
    );
}
