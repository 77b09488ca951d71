//! A histogram with an axis and float weights.

use std::fmt;
use std::marker::PhantomData;

use super::axis::{
    Axis, Binning, OUTER_SLOTS, Regular, SLOT_WORDS, SUM_WORDS, Variable, Words, binning, bins,
    find_regular, find_variable, first_word, head, is_histogram, is_nan,
};
use super::exact::{ExactSum, Format, Leading, leading};
use super::{Accumulator, Histogram, Total, TotalRows};
use crate::kernel::domain::Domain;
use crate::kernel::lifted::{Lifted, Val, lit};
use crate::kernel::{Binding, LiftedRows, Lookup, Role, TotalKind};
use crate::{Error, Rows, kernel_fn};

impl Histogram<Regular> {
    /// `bins` empty bins of equal width from `low` to `high`. Each edge is the `f32` nearest to its place.
    ///
    /// ```
    /// use soa_core::axis::Regular;
    /// use soa_core::prelude::*;
    ///
    /// #[derive(Clone, Copy, Record)]
    /// struct Pair { mass: f32, weight: f32 }
    ///
    /// #[kernel]
    /// fn spectrum(pair: &Pair, masses: &mut Histogram<Regular>) {
    ///     masses.fill_weighted(pair.mass, pair.weight);
    /// }
    ///
    /// let pairs = [(91.2, 1.5), (90.0, -0.5), (125.0, 2.0)].map(|(mass, weight)| Pair { mass, weight });
    /// let mut masses = Histogram::regular(6, 60.0, 120.0)?;
    /// spectrum::run(&Table::<Pair>::from(&pairs[..]), &mut masses)?;
    /// assert_eq!(masses.values(), [0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 2.0]);
    /// assert_eq!(masses.variance(masses.find_bin(91.2)), 2.5);
    /// # Ok::<(), soa_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] if there is no bin, if the range is empty or not finite, or if a bin is
    /// narrower than 2⁻¹⁹ of the larger bound or outside 10⁻³⁰ to 10³⁰.
    pub fn regular(bins: u32, low: f32, high: f32) -> Result<Self, Error> {
        Words::regular(bins, low, high).map(|words| Self(words.into()))
    }
}

impl Histogram<Variable> {
    /// An empty bin between each two neighbours among `edges`.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] unless there are two edges or more, and each is above the one before.
    pub fn variable(edges: &[f32]) -> Result<Self, Error> {
        Words::variable(edges).map(|words| Self(words.into()))
    }
}

/// The bin of `value`. As in ROOT, that of a NaN is the overflow.
#[kernel_fn]
pub(super) fn find_bin<const IS_REGULAR: bool>(words: Rows<u32>, value: f32) -> u32 {
    let axis = binning(words);
    if is_nan(value) { axis.bins + 1 } else { find::<IS_REGULAR>(words, axis, value) }
}

#[kernel_fn]
fn find<const IS_REGULAR: bool>(words: Rows<u32>, axis: Binning, value: f32) -> u32 {
    if IS_REGULAR { find_regular(words, axis, value) } else { find_variable(words, axis, value) }
}

/// The slot of a fill, and its terms for the two sums there.
#[kernel_fn]
fn entry<const IS_REGULAR: bool>(
    words: Rows<u32>,
    axis: Binning,
    value: f32,
    weight: f32,
) -> (u32, f32, f32) {
    let (bin, is_lost) = (find::<IS_REGULAR>(words, axis, value), is_nan(value) | is_nan(weight));
    let square = if is_lost { 0.0 } else { weight * weight };
    (if is_lost { axis.bins + 2 } else { bin }, if is_lost { 1.0 } else { weight }, square)
}

/// `bin`, or else a slot whose words are past the end of the table.
#[kernel_fn]
fn slot(words: Rows<u32>, bin: u32) -> u32 {
    if bin <= bins(words) + 1 { bin } else { bins(words) + OUTER_SLOTS }
}

/// A bin's weights, or with `sum` 1 their squares.
#[kernel_fn]
pub(super) fn sum_of(words: Rows<u32>, bin: u32, sum: u32) -> f32 {
    leading(words, first_word(slot(words, bin), sum), 1, SUM_WORDS - 1).nearest_f32()
}

#[kernel_fn]
pub(super) fn low_edge(words: Rows<u32>, bin: u32) -> f32 {
    if bin == 0 { f32::NEG_INFINITY } else { head(words, slot(words, bin)) }
}

/// The weights of the last slot, each of which is 1.
#[kernel_fn]
pub(super) fn nans(words: Rows<u32>) -> u64 {
    const ONE: u32 = Format::F32.one;
    let first = first_word(bins(words) + 2, 0) + ONE / 32;
    let high = (words.get(first + 2) as u64) << 32 | words.get(first + 1) as u64;
    high << (32 - ONE % 32) | (words.get(first) >> (ONE % 32)) as u64
}

/// The methods of a histogram with an axis. Bins are numbered as in ROOT: 0 is the underflow, 1 to
/// [`len`](Self::len) lie between the edges, and the next is the overflow.
impl<A: Axis> Histogram<A> {
    /// Adds 1 to the bin of `value`.
    #[inline]
    pub fn fill(&mut self, value: f32) {
        self.fill_weighted(value, 1.0);
    }

    /// Adds `weight` to the bin of `value`, and `weight * weight` to its variance. A bin has its
    /// lower edge and not its upper one. If either number is a NaN, only [`nans`](Self::nans) goes up.
    #[inline]
    pub fn fill_weighted(&mut self, value: f32, weight: f32) {
        let entry = if A::IS_REGULAR { entry::<true> } else { entry::<false> };
        let (slot, weight, square) = entry(self.words(), binning(self.words()), value, weight);
        self.sum_mut(slot, 0).add(weight);
        self.sum_mut(slot, 1).add(square);
    }

    /// The number of bins between the edges.
    #[inline]
    pub fn len(&self) -> u32 {
        bins(self.words())
    }

    /// The bin in which `value` falls, or the overflow for a NaN.
    pub fn find_bin(&self, value: f32) -> u32 {
        (if A::IS_REGULAR { find_bin::<true> } else { find_bin::<false> })(self.words(), value)
    }

    /// The sum of the weights in `bin`, rounded once.
    ///
    /// # Panics
    ///
    /// In the plain function, if there is no such bin. In a kernel that is an [`Error::Fault`].
    #[track_caller]
    pub fn value(&self, bin: u32) -> f32 {
        sum_of(self.words(), self.checked(bin), 0)
    }

    /// The sum of the squared weights in `bin`, rounded once.
    ///
    /// # Panics
    ///
    /// As [`value`](Self::value).
    #[track_caller]
    pub fn variance(&self, bin: u32) -> f32 {
        sum_of(self.words(), self.checked(bin), 1)
    }

    /// The least value of `bin`, which is −∞ for the underflow.
    ///
    /// # Panics
    ///
    /// As [`value`](Self::value).
    #[track_caller]
    pub fn low_edge(&self, bin: u32) -> f32 {
        low_edge(self.words(), self.checked(bin))
    }

    /// How many fills had a NaN as their value or their weight.
    pub fn nans(&self) -> u64 {
        nans(self.words())
    }

    /// The [`value`](Self::value) of each bin from the underflow to the overflow, with the digits of an `f64`.
    pub fn values(&self) -> Vec<f64> {
        self.sums(0)
    }

    /// Likewise the [`variance`](Self::variance) of each.
    pub fn variances(&self) -> Vec<f64> {
        self.sums(1)
    }

    /// The edges, which are one more than [`len`](Self::len).
    pub fn edges(&self) -> Vec<f32> {
        (1..self.len() + 2).map(|bin| self.low_edge(bin)).collect()
    }

    /// Adds all fills of `other`, exactly as if they had been made here.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] if it has other edges. Nothing is added then.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        if self.edges() != other.edges() {
            let reason = "histograms with different edges cannot be merged".into();
            return Err(Error::Usage { reason });
        }
        for (slot, sum) in (0..self.len() + OUTER_SLOTS).flat_map(|slot| [(slot, 0), (slot, 1)]) {
            let words = &other.0.as_ref()[first_word(slot, sum) as usize..];
            self.sum_mut(slot, sum).add_sum(&words[..SUM_WORDS as usize]);
        }
        Ok(())
    }

    /// Forgets all fills, and keeps the axis.
    pub fn clear(&mut self) {
        self.0.as_mut().chunks_mut(SLOT_WORDS as usize).for_each(|slot| slot[1..].fill(0));
    }

    fn words(&self) -> Rows<'_, u32> {
        self.0.as_ref().into()
    }

    #[track_caller]
    fn checked(&self, bin: u32) -> u32 {
        assert!(bin <= self.len() + 1, "no bin {bin}: the overflow is bin {}", self.len() + 1);
        bin
    }

    fn sum_mut(&mut self, slot: u32, sum: u32) -> ExactSum<'_> {
        ExactSum(&mut self.0.as_mut()[first_word(slot, sum) as usize..][..SUM_WORDS as usize])
    }

    fn sums(&self, sum: u32) -> Vec<f64> {
        let of_bin = |bin| {
            let found = leading(self.words(), first_word(bin, sum), 1, Format::F32.limbs);
            Leading { end: found.end + Format::F64.one - Format::F32.one, ..found }.nearest_f64()
        };
        (0..self.len() + 2).map(of_bin).collect()
    }
}

impl<A: Axis> fmt::Debug for Histogram<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut f = f.debug_struct("Histogram");
        f.field("edges", &self.edges()).field("values", &self.values());
        f.field("variances", &self.variances()).field("nans", &self.nans()).finish()
    }
}

impl<A: Axis> Accumulator<Self> for Histogram<A> {}
impl<A: Axis> Total for Histogram<A> {}

impl<A: Axis> TotalRows for Histogram<A> {
    type Row = u32;
    const KIND: TotalKind = if A::IS_REGULAR { TotalKind::Regular } else { TotalKind::Variable };
    const AXIS_EVERY: Option<u32> = Some(SLOT_WORDS);

    fn rows(&self) -> &[u32] {
        self.0.as_ref()
    }

    fn rows_mut(&mut self) -> &mut [u32] {
        self.0.as_mut()
    }

    fn from_rows(rows: Vec<u32>) -> Self {
        assert!(is_histogram(rows.len()), "a histogram has slots of {SLOT_WORDS} words");
        Self(Words(rows).into())
    }
}

/// What stands for a [`Histogram`] with an axis in a lifted function.
pub struct LiftedWeighted<A, D: Domain> {
    cursor: D::Cursor,
    words: LiftedRows<u32, D>,
    binning: Lifted<Binning, D>,
    axis: PhantomData<A>,
}

impl<A: Axis, D: Domain> LiftedWeighted<A, D> {
    /// Adds 1 to the bin of `value`.
    #[inline(always)]
    pub fn fill(&mut self, cx: &D, value: Val<f32, D>) {
        self.fill_weighted(cx, value, lit(cx, 1.0));
    }

    /// Adds `weight` to the bin of `value`.
    #[inline(always)]
    pub fn fill_weighted(&mut self, cx: &D, value: Val<f32, D>, weight: Val<f32, D>) {
        let (slot, weight, square) = if const { A::IS_REGULAR } {
            entry::__soa_lifted::<true, D>(cx, self.words, self.binning, value, weight)
        } else {
            entry::__soa_lifted::<false, D>(cx, self.words, self.binning, value, weight)
        };
        cx.fill(self.cursor, slot.0, [weight.0, square.0]);
    }

    /// The number of bins between the edges.
    #[inline(always)]
    pub fn len(&self, _: &D) -> Val<u32, D> {
        self.binning.bins
    }
}

impl<A: Axis> Binding for Histogram<A> {
    type Field = u32;
    type Value<D: Domain> = LiftedWeighted<A, D>;
    const ROLE: Role = Role::Weighted(Self::KIND);

    #[inline(always)]
    fn bind<D: Domain>(cx: &D, cursor: D::Cursor, name: &'static str) -> LiftedWeighted<A, D> {
        let words = Lookup::<u32>::bind(cx, cursor, name);
        let binning = binning::__soa_lifted(cx, words);
        LiftedWeighted { cursor, words, binning, axis: PhantomData }
    }
}
