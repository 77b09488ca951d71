//! The digits of a busy pad row.

use soa_core::workload::Rng;

use super::{Digit, LAST_TIME, MapShape, Tables, Thresholds};

/// The pads of the TPC's longest row.
const PADS: usize = 138;

/// The time bins that are made at once.
const BINS: usize = 32;

/// This many blobs in them leave a digit in about one cell of five.
const BLOBS: usize = 70;

/// More digits would run past the last time bin that a cluster can hold.
pub(super) const MOST_DIGITS: usize = 16 * LAST_TIME as usize;

/// Gaussian blobs, some of which overlap, and noise. Charges are whole numbers, so some peaks are
/// tied, and those below 2 are suppressed. The order is that of the readout: by time, then by pad.
pub(super) fn generate(rows: usize, rng: &mut Rng) -> Tables {
    let mut digits = Vec::with_capacity(rows + PADS * BINS);
    let mut start = 0;
    while digits.len() < rows {
        let mut charges = [[0.0; PADS]; BINS];
        for _ in 0..BLOBS {
            let height = 3.0 - 30.0 * rng.uniform(1.0, 0.0).ln();
            let (along_time, along_pad) = (profile(BINS, rng), profile(PADS, rng));
            for (time, share) in along_time {
                along_pad
                    .iter()
                    .for_each(|&(pad, part)| charges[time][pad] += height * share * part);
            }
            charges[rng.below(BINS as u32) as usize][rng.below(PADS as u32) as usize] +=
                rng.uniform(1.0, 6.0);
        }
        for (time, charges) in (start..).zip(charges) {
            let cells = (0..).zip(charges).filter(|&(_, charge)| charge >= 1.5);
            digits.extend(cells.map(|(pad, charge)| Digit {
                pad,
                time,
                charge: charge.round() as f32,
            }));
        }
        start += BINS as u32;
    }
    digits.truncate(rows);
    (digits, MapShape::default(), Vec::new(), Thresholds::DEFAULT, Vec::new())
}

/// Seven neighbouring places below `places`, and the height of a Gaussian at each.
fn profile(places: usize, rng: &mut Rng) -> [(usize, f64); 7] {
    let (centre, width) = (rng.uniform(0.0, places as f64 - 1.0), rng.uniform(0.5, 1.1));
    let first = (centre.round() as usize).saturating_sub(3).min(places - 7);
    std::array::from_fn(|i| {
        (first + i, (-0.5 * (((first + i) as f64 - centre) / width).powi(2)).exp())
    })
}
