//! The inner loops of a reduction of each list.
//!
//! The last register of a list reaches into the next, and those lanes are masked off. So a short list
//! takes no branch that depends on its length.

use std::marker::PhantomData;

use fearless_simd::prelude::*;

use super::work::ReduceEach;
use crate::algorithms::column::{Element, GROUP, sum_of_block, sum_of_group};
use crate::kernel::accumulators::Reduction;
use crate::scalar::isa::{Isa, SimdTask};

/// A value, and for a minimum or maximum the row of that.
pub(super) type Partial<W> = (W, u32);

/// Lists of up to a block each, and room for their results.
pub(super) struct Batch<'a, W> {
    /// Of the rows from `first` on.
    pub values: &'a [W],
    pub first: u32,
    pub starts: &'a [u32],
    pub ends: &'a [u32],
    pub partials: &'a mut [Partial<W>],
}

impl<W> Batch<'_, W> {
    /// `reduce` gets a list's values followed by any others, its length, and its first row.
    #[inline(always)]
    fn each(self, reduce: impl Fn(&[W], usize, u32) -> Partial<W>) {
        for ((&start, &end), partial) in self.starts.iter().zip(self.ends).zip(self.partials) {
            // After a fault, the lists may be in any order.
            let values = self.values.get(start.wrapping_sub(self.first) as usize..).unwrap_or(&[]);
            *partial = reduce(values, values.len().min(end.wrapping_sub(start) as usize), start);
        }
    }
}

pub(super) trait Reducer<W>: Sync {
    fn reduce(&self, isa: Isa, batch: Batch<'_, W>);

    fn merge(&self, left: Partial<W>, right: Partial<W>) -> Partial<W>;
}

/// The first `len` of `values`, as far as they fit, and `padding` in the other lanes.
#[inline(always)]
fn load<S: Simd, V: SimdBase<S>>(simd: S, values: &[V::Element], len: usize, padding: V) -> V {
    if let Some(whole) = values.get(..V::LEN) {
        let is_own = V::Mask::from_bitmask(simd, !(u64::MAX << len.min(V::LEN)));
        return is_own.select(V::from_slice(simd, whole), padding);
    }
    let mut register = padding;
    register.as_mut_slice()[..len].copy_from_slice(&values[..len]);
    register
}

pub(super) struct Adder;

impl<W: Element> Reducer<W> for Adder {
    fn reduce(&self, isa: Isa, batch: Batch<'_, W>) {
        isa.run::<Add<W>>(batch);
    }

    fn merge(&self, left: Partial<W>, right: Partial<W>) -> Partial<W> {
        (left.0.plus(right.0), 0)
    }
}

struct Add<W>(PhantomData<W>);

impl<W: Element> SimdTask for Add<W> {
    type Input<'a> = Batch<'a, W>;
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(simd: S, batch: Batch<'_, W>) {
        let (lanes, zeros) = (W::Register::<S>::LEN, W::Register::<S>::splat(simd, W::default()));
        batch.each(
            #[inline(always)]
            |values, len, _| {
                if const { !W::IS_FLOAT } {
                    let (mut sums, whole) = (zeros, len.saturating_sub(1) / lanes * lanes);
                    for terms in values[..whole].chunks_exact(lanes) {
                        sums += W::Register::<S>::from_slice(simd, terms);
                    }
                    return (
                        (sums + load(simd, &values[whole..], len - whole, zeros)).reduce_sum(),
                        0,
                    );
                }
                if len > GROUP || values.len() < GROUP {
                    return (sum_of_block(&values[..len]), 0);
                }
                let mut group = [W::default(); GROUP];
                for first in (0..GROUP).step_by(lanes) {
                    let terms = load(simd, &values[first..GROUP], len.saturating_sub(first), zeros);
                    terms.store_slice(&mut group[first..first + lanes]);
                }
                (sum_of_group(&group).plus(W::default()), 0)
            },
        );
    }

    fn without_simd(batch: Batch<'_, W>) {
        batch.each(|values, len, _| (sum_of_block(&values[..len]), 0));
    }
}

/// Finds the first of the values that are least once some of their bits are flipped.
#[derive(Clone, Copy)]
pub(super) struct Finder<W> {
    flip: W,
    /// If not, the row may be any other than [`Reduction::NO_ROW`].
    needs_row: bool,
}

impl<W: Element> Finder<W> {
    pub(super) fn new(work: ReduceEach) -> Self {
        let sign = 1 << (8 * size_of::<W>() - 1);
        let reversal = if W::IS_FLOAT { sign } else { u64::MAX };
        let flip = if work.reduction == Reduction::Max { reversal } else { 0 }
            ^ if work.field.ty().is_signed_integer() { sign } else { 0 };
        Self { flip: W::from_bits64(flip), needs_row: work.gives_row }
    }

    #[inline(always)]
    fn flipped(self, value: W) -> W {
        W::from_bits64(value.to_bits64() ^ self.flip.to_bits64())
    }

    /// What a list without values has.
    #[inline(always)]
    fn worst(self) -> W {
        self.flipped(Reduction::Min.neutral())
    }
}

impl<W: Element> Reducer<W> for Finder<W> {
    fn reduce(&self, isa: Isa, batch: Batch<'_, W>) {
        isa.run::<Self>((*self, batch));
    }

    fn merge(&self, left: Partial<W>, right: Partial<W>) -> Partial<W> {
        let beats = self.flipped(right.0) < self.flipped(left.0);
        if beats || left.1 == Reduction::NO_ROW { right } else { left }
    }
}

impl<W: Element> SimdTask for Finder<W> {
    type Input<'a> = (Self, Batch<'a, W>);
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(simd: S, (finder, batch): Self::Input<'_>) {
        let (lanes, flip) = (W::Register::<S>::LEN, W::Register::<S>::splat(simd, finder.flip));
        let worst = W::Register::<S>::splat(simd, finder.worst());
        batch.each(
            #[inline(always)]
            |values, len, start| {
                let (mut least, whole) =
                    (W::flip::<S>(worst, flip), len.saturating_sub(1) / lanes * lanes);
                for values in values[..whole].chunks_exact(lanes) {
                    let keys = W::flip::<S>(W::Register::<S>::from_slice(simd, values), flip);
                    least = keys.simd_lt(least).select(keys, least);
                }
                let last = load(simd, &values[whole..], len - whole, worst);
                let keys = W::flip::<S>(last, flip);
                let best = finder.flipped(keys.simd_lt(least).select(keys, least).reduce_min());
                // The first zero gives the result its sign.
                if !(finder.needs_row || (W::IS_FLOAT && best == W::default())) {
                    return (best, 0);
                }
                let (mut first, mut register) = (0, last);
                while first < whole {
                    let earlier = W::Register::<S>::from_slice(simd, &values[first..first + lanes]);
                    if earlier.simd_eq(best).to_bitmask() != 0 {
                        register = earlier;
                        break;
                    }
                    first += lanes;
                }
                let nth = first + register.simd_eq(best).to_bitmask().trailing_zeros() as usize;
                if nth < len {
                    (values[nth], start + nth as u32)
                } else {
                    (best, Reduction::NO_ROW)
                }
            },
        );
    }

    fn without_simd((finder, batch): Self::Input<'_>) {
        batch.each(|values, len, start| {
            let offers = values[..len].iter().copied().zip(start..start + len as u32);
            let beats = |offer: W, best: W| finder.flipped(offer) <= finder.flipped(best);
            // Backwards, so that one comparison also lets the first of equal values win.
            offers.rfold((finder.worst(), Reduction::NO_ROW), |best, offer| {
                if beats(offer.0, best.0) { offer } else { best }
            })
        });
    }
}
