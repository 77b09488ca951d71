//! Arithmetic on a register of values, lane for lane the same as on one.
//!
//! Every type has as many lanes as `f32`. Narrower integers are widened to 32 bits, 64-bit types
//! take a pair of registers, and `bool` is a mask. For `usize`, the pair is the low and the high halves.

mod convert;
mod ops;
#[cfg(target_pointer_width = "64")]
mod sizes;
mod types;

pub use convert::Class;
use fearless_simd::Simd;

use super::isa::{MOST_LANES, lanes};
use super::{BinaryOp, CompareOp, Primitive, UnaryOp};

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

    /// The low and the high halves of a `usize` or an `isize`.
    fn halves<S: Simd>(_: Self::Lanes<S>) -> [S::u32s; 2] {
        unreachable!("only sizes have halves")
    }

    /// The inverse of [`halves`](Self::halves).
    fn joined<S: Simd>(_: [S::u32s; 2]) -> Self::Lanes<S> {
        unreachable!("only sizes have halves")
    }
}

#[inline(always)]
pub(crate) fn to_array<P: Primitive, S: Simd>(simd: S, register: Lanes<P, S>) -> [P; MOST_LANES] {
    let mut values = [P::BLANK; MOST_LANES];
    P::store(simd, register, &mut values[..lanes::<S>()]);
    values
}

/// Makes a register lane by lane.
#[inline(always)]
pub(crate) fn from_fn<P: Primitive, S: Simd>(simd: S, value: impl Fn(usize) -> P) -> Lanes<P, S> {
    let mut values = [P::BLANK; MOST_LANES];
    #[expect(clippy::needless_range_loop, reason = "iterator adapters are not always inlined")]
    for lane in 0..lanes::<S>() {
        values[lane] = value(lane);
    }
    P::load(simd, &values[..lanes::<S>()])
}

#[inline(always)]
pub(crate) fn binary<P: Primitive, S: Simd>(
    simd: S,
    op: BinaryOp,
    a: Lanes<P, S>,
    b: Lanes<P, S>,
) -> Lanes<P, S> {
    if let Some(result) = P::binary_lanes::<S>(op, a, b) {
        return result;
    }
    let (a, b) = (to_array::<P, S>(simd, a), to_array::<P, S>(simd, b));
    from_fn(
        simd,
        #[inline(always)]
        |lane| a[lane].binary(op, b[lane]),
    )
}
