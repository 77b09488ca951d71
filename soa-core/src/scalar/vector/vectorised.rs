//! What each primitive must offer as a register.

use fearless_simd::Simd;

use super::convert::Class;
use crate::scalar::{BinaryOp, CompareOp, UnaryOp};

/// One `P` for each lane of `S`.
pub type Lanes<P, S> = <P as Vectorised>::Lanes<S>;

/// The SIMD form of a primitive. `None` stands for an operation that has no vector instruction.
pub trait Vectorised: Copy {
    type Lanes<S: Simd>: Copy;

    fn splat<S: Simd>(simd: S, value: Self) -> Self::Lanes<S>;
    /// `values` has one value for each lane.
    fn load<S: Simd>(simd: S, values: &[Self]) -> Self::Lanes<S>;
    /// `values` has one value for each lane.
    fn store<S: Simd>(simd: S, lanes: Self::Lanes<S>, values: &mut [Self]);
    fn select<S: Simd>(mask: S::mask32s, a: Self::Lanes<S>, b: Self::Lanes<S>) -> Self::Lanes<S>;
    fn unary_lanes<S: Simd>(op: UnaryOp, a: Self::Lanes<S>) -> Self::Lanes<S>;
    fn binary_lanes<S: Simd>(
        op: BinaryOp,
        a: Self::Lanes<S>,
        b: Self::Lanes<S>,
    ) -> Option<Self::Lanes<S>>;
    fn compare_lanes<S: Simd>(op: CompareOp, a: Self::Lanes<S>, b: Self::Lanes<S>) -> S::mask32s;
    fn to_class<S: Simd>(simd: S, lanes: Self::Lanes<S>) -> Class<S>;
    /// Converts as `as` does.
    fn from_class<S: Simd>(class: Class<S>) -> Self::Lanes<S>;

    /// Stores the lanes of `mask` side by side. `values` has one value for each lane, and the
    /// others get any value.
    fn compress<S: Simd>(simd: S, mask: S::mask32s, lanes: Self::Lanes<S>, values: &mut [Self]);

    /// Gives each of `sums`, of which there is one for each lane, the pairwise sum of 16 `terms`.
    fn add_neighbours<S: Simd>(_: S, _terms: &[Self], _sums: &mut [Self]) {
        unreachable!("a sum of a type that has none")
    }

    /// `a * b + c` of floats, with one rounding.
    fn fused_lanes<S: Simd>(
        _: Self::Lanes<S>,
        _: Self::Lanes<S>,
        _: Self::Lanes<S>,
    ) -> Self::Lanes<S> {
        unreachable!("a float operation on an integer")
    }

    /// The low and the high halves of a `usize` or an `isize`.
    fn halves<S: Simd>(_: Self::Lanes<S>) -> [S::u32s; 2] {
        unreachable!("only sizes have halves")
    }

    /// The inverse of [`halves`](Self::halves).
    fn joined<S: Simd>(_: [S::u32s; 2]) -> Self::Lanes<S> {
        unreachable!("only sizes have halves")
    }
}
