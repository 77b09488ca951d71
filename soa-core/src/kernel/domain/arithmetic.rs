//! The values of a domain.

use crate::scalar::{BinaryOp, CompareOp, Primitive, UnaryOp};

/// Evaluates `$body` as one [`Arithmetic::step`].
macro_rules! step {
    ($cx:expr, $body:expr) => {
        $crate::kernel::domain::Arithmetic::step(
            $cx,
            #[inline(always)]
            move || $body,
        )
    };
}
pub(crate) use step;

/// Values, and the operations on them that have no effects.
pub trait Arithmetic: Sized {
    /// A `P` for each row in flight.
    type Reg<P: Primitive>: Copy;

    /// Whether a `usize` or an `isize` is kept as two [`halves`](Self::halves). It can then only be
    /// a literal or a uniform, be selected and be assigned.
    const SPLITS_SIZES: bool = false;

    /// Whether [`widen_f16`](Self::widen_f16) and [`narrow_f16`](Self::narrow_f16) are instructions
    /// that give the crate `half`'s bits. If not, the maths library converts.
    const CONVERTS_F16: bool = false;

    /// Runs `step` in a function of its own, which has this domain's instruction set.
    ///
    /// The optimiser boils such a function down to an instruction or two, once, before it inlines
    /// it. Were the layers under each operation `#[inline(always)]` into the kernel instead, LLVM
    /// would copy them unoptimised, and take minutes over one kernel.
    ///
    /// `T` must not be a pair of scalars: LLVM does not inline across instruction sets what returns one.
    #[inline(always)]
    fn step<T>(&self, step: impl FnOnce() -> T) -> T {
        step()
    }

    /// Runs a method or an operator of a vector or a matrix as a function of its own, in every domain.
    ///
    /// The optimiser boils it down once for each size, and then inlines it unless it is large. With
    /// all of them inlined first, a Kalman update takes minutes to compile. rustc would inline a free
    /// function before the optimiser sees it, but cannot resolve this one that early.
    #[inline]
    fn apart<T>(&self, body: impl FnOnce() -> T) -> T {
        self.step(body)
    }

    fn literal<P: Primitive>(&self, value: P) -> Self::Reg<P>;
    fn unary<P: Primitive>(&self, op: UnaryOp, a: Self::Reg<P>) -> Self::Reg<P>;
    fn binary<P: Primitive>(&self, op: BinaryOp, a: Self::Reg<P>, b: Self::Reg<P>) -> Self::Reg<P>;
    /// `a * b + c` of floats, with one rounding.
    fn mul_add<P: Primitive>(
        &self,
        a: Self::Reg<P>,
        b: Self::Reg<P>,
        c: Self::Reg<P>,
    ) -> Self::Reg<P>;
    fn compare<P: Primitive>(
        &self,
        op: CompareOp,
        a: Self::Reg<P>,
        b: Self::Reg<P>,
    ) -> Self::Reg<bool>;
    fn cast<P: Primitive, Q: Primitive>(&self, a: Self::Reg<P>) -> Self::Reg<Q>;
    /// Between a float and the unsigned integer of its size.
    fn bitcast<P: Primitive, Q: Primitive>(&self, a: Self::Reg<P>) -> Self::Reg<Q>;
    fn select<P: Primitive>(
        &self,
        test: Self::Reg<bool>,
        a: Self::Reg<P>,
        b: Self::Reg<P>,
    ) -> Self::Reg<P>;

    /// The value of the `f16` with these bits.
    fn widen_f16(&self, _bits: Self::Reg<u16>) -> Self::Reg<f32> {
        unreachable!("this domain has no instruction for it")
    }

    /// The bits of the nearest `f16`.
    fn narrow_f16(&self, _value: Self::Reg<f32>) -> Self::Reg<u16> {
        unreachable!("this domain has no instruction for it")
    }

    /// The low and the high half of a size.
    fn halves<P: Primitive>(&self, _size: Self::Reg<P>) -> [Self::Reg<u32>; 2] {
        unreachable!("this domain keeps sizes whole")
    }

    /// The inverse of [`halves`](Self::halves).
    fn joined<P: Primitive>(&self, _halves: [Self::Reg<u32>; 2]) -> Self::Reg<P> {
        unreachable!("this domain keeps sizes whole")
    }
}
