//! `find_clusters`: from the digits of one pad row of the TPC to its clusters. Two launches: a
//! scatter, and then a stencil that appends.

mod check;
mod generate;

use soa_core::prelude::*;
use soa_core::workload::{Chain, Workload};

use crate::packing::{POSITION_STEPS, PackedCluster, TIME_BITS, WIDTH_STEPS};

/// How far a cluster's window reaches from its peak, in pads and in time bins.
const REACH: u32 = 2;

/// The last pad and time bin that a [`PackedCluster`] can hold.
const LAST_PAD: u16 = u16::MAX / POSITION_STEPS as u16;
const LAST_TIME: u32 = (1 << TIME_BITS) / POSITION_STEPS as u32 - 1;

/// Keeps a few scattered digits from taking gigabytes. It is 252 pads for every possible time.
const MOST_CELLS: usize = 256 * (LAST_TIME + 1 + 2 * REACH) as usize;

/// The charge that one pad saw in one time bin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[repr(C)]
pub struct Digit {
    /// Up to 1,023.
    pub pad: u16,
    /// Up to 262,143.
    pub time: u32,
    /// In ADC counts, from 0 to 65,535.
    pub charge: f32,
}

/// One cell of the charge map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct MapCell {
    /// The charge of its digit, or 0 if it has none.
    pub adc: f32,
}

/// The shape of the charge map: one time bin after the other, with an empty border all round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Record)]
pub struct MapShape {
    /// The earliest time bin of a digit.
    first_time: u32,
    /// The cells of one time bin.
    stride: u32,
}

impl MapShape {
    /// The shape that holds `digits`, and its number of cells.
    ///
    /// # Errors
    ///
    /// The reason, if a digit is out of range or in the same cell as another, or the map would be huge.
    pub fn around(digits: &[Digit]) -> Result<(Self, usize), String> {
        for (row, &Digit { pad, time, charge }) in digits.iter().enumerate() {
            if pad > LAST_PAD || time > LAST_TIME || !(0.0..=65535.0).contains(&charge) {
                return Err(format!(
                    "row {row} has pad {pad}, time {time} and charge {charge}, but a cluster \
                     holds pads to {LAST_PAD}, times to {LAST_TIME} and charges from 0 to 65535"
                ));
            }
        }
        let times = digits.iter().map(|digit| digit.time);
        let (first_time, last_time) = (times.clone().min().unwrap_or(0), times.max().unwrap_or(0));
        let last_pad = digits.iter().map(|digit| u32::from(digit.pad)).max().unwrap_or(0);
        let shape = Self { first_time, stride: last_pad + 1 + 2 * REACH };
        let cells = (shape.stride * (last_time - first_time + 1 + 2 * REACH)) as usize;

        if cells > MOST_CELLS {
            return Err(format!(
                "pads up to {last_pad} and times from {first_time} to {last_time} need a map of \
                 {cells} cells, and it has at most {MOST_CELLS}; split the digits by time"
            ));
        }

        let mut taken = vec![false; cells];
        for (row, digit) in digits.iter().enumerate() {
            if std::mem::replace(&mut taken[shape.cell(digit) as usize], true) {
                let Digit { pad, time, .. } = digit;
                return Err(format!("row {row} is a second digit at pad {pad} and time {time}"));
            }
        }
        Ok((shape, cells))
    }
}

#[kernel_fn]
impl MapShape {
    #[inline]
    fn cell(&self, digit: &Digit) -> u32 {
        (digit.time - self.first_time + REACH) * self.stride + digit.pad as u32 + REACH
    }
}

/// The charges that a peak and a cluster must exceed. Neither may be negative.
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Thresholds {
    /// For the digit at the peak.
    #[soa(default = Thresholds::DEFAULT.min_peak)]
    pub min_peak: f32,
    /// For the sum over its window.
    #[soa(default = Thresholds::DEFAULT.min_total)]
    pub min_total: f32,
}

impl Thresholds {
    /// ALICE's: 3 for the peak, and 5 for the total.
    pub const DEFAULT: Self = Self { min_peak: 3.0, min_total: 5.0 };
}

/// The first launch of the cluster finder: puts each digit's charge into a map of zeros.
///
/// [`MapShape::around`] gives `shape`, and the rows that `map` must have. [`cluster_peaks()`] comes next.
#[kernel]
#[inline]
pub fn map_digits(digit: &Digit, shape: MapShape, map: &mut Scatter<MapCell>) {
    map.set(shape.cell(digit), MapCell { adc: digit.charge });
}

/// The second launch of the cluster finder: makes a cluster of the 5×5 window around each digit
/// that is a peak. `shape` and `map` are those of [`map_digits()`].
#[kernel]
#[inline]
pub fn cluster_peaks(
    digit: &Digit,
    shape: MapShape,
    map: Rows<MapCell>,
    thresholds: Thresholds,
    clusters: &mut Append<PackedCluster>,
) {
    let centre = shape.cell(digit);
    if digit.charge <= thresholds.min_peak || !is_peak(digit.charge, centre, shape.stride, map) {
        return;
    }

    // Offsets from the peak keep the moments small, wherever it is.
    let (mut total, mut first, mut second) = (0.0_f32, [0.0_f32; 2], [0.0_f32; 2]);
    for line in 0..=2 * REACH {
        let start = centre + line * shape.stride - REACH * shape.stride - REACH;
        let time = line as f32 - REACH as f32;
        for column in 0..=2 * REACH {
            let (charge, pad) = (map.get(start + column).adc, column as f32 - REACH as f32);
            total += charge;
            first = [first[0] + charge * time, first[1] + charge * pad];
            second = [second[0] + charge * (time * time), second[1] + charge * (pad * pad)];
        }
    }
    if total > thresholds.min_total {
        let (time, sigma_time) = packed_moments(digit.time, first[0] / total, second[0] / total);
        let (pad, sigma_pad) =
            packed_moments(digit.pad as u32, first[1] / total, second[1] / total);
        clusters.push(PackedCluster {
            time_flags: time,
            pad: pad as u16,
            sigma_time,
            sigma_pad,
            q_max: (digit.charge + 0.5) as u16,
            q_tot: (total + 0.5) as u16,
        });
    }
}

/// Of equal neighbours, only the last in the order of (pad, time) is a peak.
#[kernel_fn]
#[inline]
fn is_peak(charge: f32, centre: u32, stride: u32, map: Rows<MapCell>) -> bool {
    // Each step leads to a later neighbour, and its opposite to an earlier one.
    let steps = [stride, 1_u32.wrapping_sub(stride), 1, 1 + stride];
    let mut is_highest = true;
    for i in 0..4 {
        is_highest &= charge >= map.get(centre.wrapping_sub(steps[i])).adc;
        is_highest &= charge > map.get(centre.wrapping_add(steps[i])).adc;
    }
    is_highest
}

/// The position and the width, from the mean offset from `peak` and the mean of its square.
#[kernel_fn]
#[inline]
fn packed_moments(peak: u32, mean: f32, mean_square: f32) -> (u32, u8) {
    // A late time has no digits to spare in `f32`, so the two parts are added as integers.
    let offset = (mean * POSITION_STEPS + 0.5).floor() as i32;
    let width = (mean_square - mean * mean).max(0.0).sqrt();
    ((peak as i32 * POSITION_STEPS as i32 + offset) as u32, (width * WIDTH_STEPS + 0.5) as u8)
}

type Tables = (Vec<Digit>, MapShape, Vec<MapCell>, Thresholds, Vec<PackedCluster>);

pub(crate) fn workloads() -> Vec<Workload> {
    let chain = Chain::new(map_digits::kernel()).then(cluster_peaks::kernel());
    let workload = Workload::chain("find_clusters", chain, generate::generate, check::check)
        .about("finds the peaks among a pad row's digits, and packs their clusters")
        .prepare(&["shape", "map"], prepare)
        .max_rows(generate::MOST_DIGITS);
    vec![workload]
}

fn prepare((digits, shape, map, thresholds, _): &mut Tables) -> Result<(), String> {
    let Thresholds { min_peak, min_total } = *thresholds;
    if !(min_peak >= 0.0 && min_total >= 0.0) {
        return Err(format!(
            "`min_peak` ({min_peak}) and `min_total` ({min_total}) must be 0 or more"
        ));
    }
    let cells;
    (*shape, cells) = MapShape::around(digits)?;
    *map = vec![MapCell::default(); cells];
    Ok(())
}
