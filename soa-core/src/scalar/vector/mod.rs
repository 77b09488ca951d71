//! Arithmetic on a register of values, lane for lane the same as on one.
//!
//! Every type has as many lanes as `f32`. Narrower integers are widened to 32 bits, 64-bit types
//! take a pair of registers, and `bool` is a mask. For `usize`, the pair is the low and the high halves.

mod convert;
#[cfg(target_arch = "x86_64")]
pub(crate) mod f16c;
mod ops;
#[cfg(target_pointer_width = "64")]
mod sizes;
mod tree;
mod types;
mod vectorised;

pub use convert::Class;
use fearless_simd::Simd;
pub(crate) use tree::NEIGHBOURS;
pub use vectorised::{Lanes, Vectorised};

use super::isa::{MOST_LANES, lanes};
use super::{BinaryOp, Primitive};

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
