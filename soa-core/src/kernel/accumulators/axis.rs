//! The axis of a weighted histogram: its edges, and the bin in which a value falls.
//!
//! A histogram is one table of words, in *slots*: the underflow, each bin, the overflow and the NaNs.
//! A slot has an `f32` of the axis, and then two [exact sums](super::exact), of the weights and of
//! their squares. That `f32` is the lower edge, but in the first and the last slot, which have none.
//! There a regular axis keeps its scale and its margin.

use super::exact::Format;
use crate::{Error, Record, Rows, kernel_fn};

pub(crate) const SUM_WORDS: u32 = Format::F32.words();
pub(crate) const SLOT_WORDS: u32 = 1 + 2 * SUM_WORDS;
/// The slots that are not between the edges.
pub(crate) const OUTER_SLOTS: u32 = 3;
const MOST_BINS: usize = 1 << 24;

/// The first word of a slot's weights, or with `sum` 1 of their squares.
#[kernel_fn]
pub(crate) fn first_word(slot: u32, sum: u32) -> u32 {
    slot * SLOT_WORDS + 1 + sum * SUM_WORDS
}

/// Bins of equal width, for a [`Histogram`](crate::Histogram) that
/// [`Histogram::regular`](crate::Histogram::regular) makes.
#[derive(Clone, PartialEq, Eq)]
pub struct Regular(Vec<u32>);

/// Bins between given edges, for a [`Histogram`](crate::Histogram) that
/// [`Histogram::variable`](crate::Histogram::variable) makes.
#[derive(Clone, PartialEq, Eq)]
pub struct Variable(Vec<u32>);

/// [`Regular`] or [`Variable`], each of which holds the words of its histogram.
pub trait Axis: From<Words> + AsRef<[u32]> + AsMut<[u32]> + 'static {
    const IS_REGULAR: bool;
}

/// Those words. Only this crate can make them.
pub struct Words(pub(super) Vec<u32>);

macro_rules! axes {
    ($($name:ident: $is_regular:literal),*) => {$(
        impl Axis for $name {
            const IS_REGULAR: bool = $is_regular;
        }

        impl From<Words> for $name {
            fn from(words: Words) -> Self {
                Self(words.0)
            }
        }

        impl AsRef<[u32]> for $name {
            fn as_ref(&self) -> &[u32] {
                &self.0
            }
        }

        impl AsMut<[u32]> for $name {
            fn as_mut(&mut self) -> &mut [u32] {
                &mut self.0
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )*};
}
axes!(Regular: true, Variable: false);

/// Whether a table of `len` words can be a histogram.
pub(crate) fn is_histogram(len: usize) -> bool {
    len.is_multiple_of(SLOT_WORDS as usize) && len / SLOT_WORDS as usize > OUTER_SLOTS as usize
}

impl Words {
    pub(super) fn regular(bins: u32, low: f32, high: f32) -> Result<Self, Error> {
        let axis = format!("an axis of {bins} bins from {low:?} to {high:?}");
        if bins == 0 || !(high - low).is_finite() || low >= high {
            return refuse(format!("{axis} needs a bin, and a finite range with `low < high`"));
        }
        let (start, range) = (f64::from(low), f64::from(high) - f64::from(low));
        let width = range / f64::from(bins);
        // Twice what all roundings of an estimate can add up to, in bins, however they are fused.
        let margin = f64::from(8.0 * f32::EPSILON) * f64::from(low.abs().max(high.abs())) / width;
        if margin > 0.5 || !(1e-30..1e30).contains(&width) {
            return refuse(format!(
                "{axis} has bins {width:e} wide, which `f32` cannot tell apart reliably; use \
                 fewer bins, other units, or subtract an offset from the values"
            ));
        }
        let edges = (0..bins).map(|nth| (start + range * f64::from(nth) / f64::from(bins)) as f32);
        Ok(Self::new(width.recip() as f32, edges.chain([high]), margin as f32))
    }

    pub(super) fn variable(edges: &[f32]) -> Result<Self, Error> {
        if !(2..=MOST_BINS + 1).contains(&edges.len()) {
            let (len, most) = (edges.len(), MOST_BINS + 1);
            return refuse(format!("an axis needs from 2 to {most} edges, and has {len}"));
        }
        match edges.array_windows().position(|[low, high]| !low.lt(high)) {
            Some(nth) => refuse(format!(
                "the edges of an axis must rise, but edge {nth} is {:?} and the next is {:?}",
                edges[nth],
                edges[nth + 1]
            )),
            None => Ok(Self::new(0.0, edges.iter().copied(), 0.0)),
        }
    }

    fn new(scale: f32, edges: impl Iterator<Item = f32>, margin: f32) -> Self {
        let slot = |head: f32| [head.to_bits()].into_iter().chain([0; 2 * SUM_WORDS as usize]);
        Self([scale].into_iter().chain(edges).chain([margin]).flat_map(slot).collect())
    }
}

fn refuse(reason: String) -> Result<Words, Error> {
    Err(Error::Usage { reason })
}

/// What a kernel reads of an axis once, for all its rows.
#[derive(Clone, Copy, Record)]
pub(crate) struct Binning {
    pub bins: u32,
    low: f32,
    /// The bins in one unit of the values.
    scale: f32,
    /// How far from an edge an estimate must be to be trusted, in bins.
    margin: f32,
}

#[kernel_fn]
pub(crate) fn bins(words: Rows<u32>) -> u32 {
    words.len() / SLOT_WORDS - OUTER_SLOTS
}

/// The `f32` of a slot.
#[kernel_fn]
pub(crate) fn head(words: Rows<u32>, slot: u32) -> f32 {
    f32::from_bits(words.get(slot * SLOT_WORDS))
}

#[kernel_fn]
pub(crate) fn binning(words: Rows<u32>) -> Binning {
    let bins = bins(words);
    Binning { bins, low: head(words, 1), scale: head(words, 0), margin: head(words, bins + 2) }
}

/// An integer that compares as the float does. Some GPUs compare subnormal floats as 0.
#[kernel_fn]
fn ordered(value: f32) -> i32 {
    let magnitude = (value.to_bits() & !(1 << 31)) as i32;
    if value.to_bits() >> 31 == 1 { -magnitude } else { magnitude }
}

/// The number of edges at or below `value`. It is some bin for a NaN.
///
/// The nearest edge is estimated. Only a value close to that is compared with it, so how a device
/// rounds the estimate changes nothing.
#[kernel_fn]
pub(crate) fn find_regular(words: Rows<u32>, axis: Binning, value: f32) -> u32 {
    /// Added to a float that is small enough, it leaves the nearest integer in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let (estimate, most) = ((value - axis.low) * axis.scale, axis.bins as f32 + 0.25);
    let estimate = if estimate > -0.25 { estimate } else { -0.25 };
    let estimate = if estimate < most { estimate } else { most };
    let nearest = estimate.round_ties_even();
    let edge = ((nearest + ROUNDER).to_bits() & 0x3f_ffff).min(axis.bins);
    let mut is_above = estimate >= nearest;
    if (estimate - nearest).abs() <= axis.margin {
        is_above = ordered(value) >= ordered(head(words, edge + 1));
    }
    edge + is_above as u32
}

/// Likewise, by bisection.
#[kernel_fn]
pub(crate) fn find_variable(words: Rows<u32>, axis: Binning, value: f32) -> u32 {
    let (key, mut bin, mut candidates) = (ordered(value), 0, axis.bins + 2);
    while candidates > 1 {
        let half = candidates / 2;
        if key >= ordered(head(words, bin + half)) {
            bin += half;
        }
        candidates -= half;
    }
    bin
}

#[kernel_fn]
pub(crate) fn is_nan(value: f32) -> bool {
    value.to_bits() & !(1 << 31) > 0x7f80_0000
}
