//! How two partial results become one. Rows, threads and devices all use these definitions.

use crate::kernel::domain::Arithmetic;
use crate::scalar::{BinaryOp, CompareOp, Primitive};

/// A value, and the row that it came from. A sum has no use for the row.
pub(crate) type Partial<P, A> = (<A as Arithmetic>::Reg<P>, <A as Arithmetic>::Reg<u32>);

/// The kind of a reduction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reduction {
    /// A sum.
    Sum,
    /// A minimum.
    Min,
    /// A maximum.
    Max,
}

impl Reduction {
    /// The row of a minimum or maximum that has been offered nothing.
    pub(crate) const NO_ROW: u32 = u32::MAX;

    /// The most rows that a prefix sum adds pairwise. It adds such subtrees one after another.
    pub(crate) const LARGEST_SUBTREE: usize = 1 << 20;

    /// The value of no rows, which changes nothing that it is merged with.
    #[inline(always)]
    pub(crate) fn neutral<P: Primitive>(self) -> P {
        // A cast to an integer saturates.
        match self {
            Self::Sum => 0.0f64.cast(),
            Self::Min => f64::INFINITY.cast(),
            Self::Max => f64::NEG_INFINITY.cast(),
        }
    }

    /// Whether `offer` replaces `best` as the minimum or maximum. A NaN never does.
    #[inline(always)]
    pub(crate) fn beats<P: Primitive, A: Arithmetic>(
        self,
        cx: &A,
        (offer, row): Partial<P, A>,
        (best, best_row): Partial<P, A>,
    ) -> A::Reg<bool> {
        let order = if self == Self::Min { CompareOp::Lt } else { CompareOp::Gt };
        let tie = cx.compare::<P>(CompareOp::Eq, offer, best);
        let earlier = cx.compare::<u32>(CompareOp::Lt, row, best_row);
        let wins_tie = cx.binary::<bool>(BinaryOp::And, tie, earlier);
        cx.binary::<bool>(BinaryOp::Or, cx.compare::<P>(order, offer, best), wins_tie)
    }

    /// The result of the rows of `first`, followed by those of `second`.
    #[inline(always)]
    pub(crate) fn merge<P: Primitive, A: Arithmetic>(
        self,
        cx: &A,
        first: Partial<P, A>,
        second: Partial<P, A>,
    ) -> Partial<P, A> {
        if self == Self::Sum {
            return (cx.binary::<P>(BinaryOp::Add, first.0, second.0), first.1);
        }
        let beats = self.beats::<P, A>(cx, second, first);
        (cx.select::<P>(beats, second.0, first.0), cx.select::<u32>(beats, second.1, first.1))
    }
}
