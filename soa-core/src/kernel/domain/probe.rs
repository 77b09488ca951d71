//! The domain that finds out which leaves a kernel assigns to.
//!
//! It enters every branch and runs each loop once. Its inputs are all constants, so the optimiser
//! folds it to the answer; the CPU then stores only those leaves, and loads only what they need.

use std::cell::Cell;

use super::{ArgumentAccess, Arithmetic, Domain, LocalMemory};
use crate::Fault;
use crate::kernel::Operation;
use crate::record::{At, Field};
use crate::scalar::{BinaryOp, CompareOp, Elementary, Primitive, UnaryOp};

pub struct Probe {
    reachable: Cell<bool>,
    noted: Cell<u64>,
}

#[derive(Clone, Copy)]
pub struct Probed<P> {
    pub(crate) assigned: bool,
    /// The value, if it is the same for all rows. A constant index then names one element.
    known: Option<P>,
}

pub struct Branch {
    before: bool,
    test: Option<bool>,
    after_then: bool,
}

impl Probe {
    #[inline]
    pub(crate) fn new() -> Self {
        Self { reachable: Cell::new(true), noted: Cell::new(0) }
    }

    /// A hash of all that was [noted](Domain::note).
    #[inline]
    pub(crate) fn noted(&self) -> u64 {
        self.noted.get()
    }
}

/// Applies `$body` to operands that are all known. `Option::map` is not always inlined.
macro_rules! fold {
    ($($operand:ident),* => $body:expr) => {
        match ($($operand.known,)*) {
            ($(Some($operand),)*) => Probed { assigned: false, known: Some($body) },
            _ => Probed::UNKNOWN,
        }
    };
}

impl<P> Probed<P> {
    const UNKNOWN: Self = Self { assigned: false, known: None };
}

impl Arithmetic for Probe {
    type Reg<P: Primitive> = Probed<P>;

    #[inline]
    fn literal<P: Primitive>(&self, value: P) -> Probed<P> {
        Probed { assigned: false, known: Some(value) }
    }

    #[inline(always)]
    fn unary<P: Primitive>(&self, op: UnaryOp, a: Probed<P>) -> Probed<P> {
        fold!(a => a.unary(op))
    }

    #[inline(always)]
    fn binary<P: Primitive>(&self, op: BinaryOp, a: Probed<P>, b: Probed<P>) -> Probed<P> {
        fold!(a, b => a.binary(op, b))
    }

    #[inline(always)]
    fn mul_add<P: Primitive>(&self, a: Probed<P>, b: Probed<P>, c: Probed<P>) -> Probed<P> {
        fold!(a, b, c => a.fused(b, c))
    }

    #[inline(always)]
    fn compare<P: Primitive>(&self, op: CompareOp, a: Probed<P>, b: Probed<P>) -> Probed<bool> {
        fold!(a, b => a.compare(op, b))
    }

    #[inline]
    fn cast<P: Primitive, Q: Primitive>(&self, a: Probed<P>) -> Probed<Q> {
        fold!(a => a.cast())
    }

    #[inline]
    fn bitcast<P: Primitive, Q: Primitive>(&self, a: Probed<P>) -> Probed<Q> {
        fold!(a => Q::from_bits64(a.to_bits64()))
    }

    #[inline]
    fn select<P: Primitive>(&self, test: Probed<bool>, a: Probed<P>, b: Probed<P>) -> Probed<P> {
        fold!(test, a, b => if test { a } else { b })
    }
}

impl Domain for Probe {
    const SYMBOLIC: bool = true;
    const NOTES: bool = true;

    type Branch = Branch;
    /// Whether an exit was reached.
    type Scope = bool;

    /// A later round of a loop may find another value in it.
    #[inline]
    fn variable<P: Primitive>(&self, _: Probed<P>) -> Probed<P> {
        Probed::UNKNOWN
    }

    #[inline]
    fn is_assigned<P: Primitive>(&self, variable: Probed<P>) -> bool {
        variable.assigned
    }

    #[inline]
    fn elementary<P: Primitive, const N: usize>(
        &self,
        _: [Elementary; N],
        _: &[Probed<P>],
        _: impl FnOnce() -> [Probed<P>; N],
    ) -> [Probed<P>; N] {
        [Probed::UNKNOWN; N]
    }

    #[inline]
    fn rarely<P: Primitive, const N: usize>(
        &self,
        _: Probed<P>,
        _: fn(P) -> [P; N],
    ) -> [Probed<P>; N] {
        [Probed::UNKNOWN; N]
    }

    #[inline]
    fn assign_if<P: Primitive>(&self, test: Probed<bool>, variable: &mut Probed<P>, _: Probed<P>) {
        variable.assigned |= !matches!(test.known, Some(false));
    }

    #[inline]
    fn branch(&self, test: Probed<bool>) -> Branch {
        Branch { before: self.any(), test: test.known, after_then: false }
    }

    #[inline]
    fn enter(&self, branch: &mut Branch, arm: bool, _cheap: bool) -> bool {
        let possible = !matches!(branch.test, Some(test) if test != arm);
        branch.after_then = self.reachable.replace(branch.before && possible);
        self.any()
    }

    #[inline]
    fn join(&self, branch: Branch, _exits: bool) {
        self.close(branch.after_then, true);
    }

    #[inline]
    fn open(&self) -> bool {
        false
    }

    #[inline]
    fn exit(&self, left: &mut bool) {
        *left |= self.reachable.replace(false);
    }

    #[inline]
    fn close(&self, left: bool, _exits: bool) {
        self.reachable.set(self.any() || left);
    }

    #[inline]
    fn again(&self) -> bool {
        self.reachable.set(false);
        false
    }

    #[inline]
    fn any(&self) -> bool {
        self.reachable.get()
    }

    /// Each step is one to one, so a change of any one constant shows.
    #[inline]
    fn note(&self, bits: u64) {
        self.noted
            .set((self.noted.get().rotate_left(23) ^ bits).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    }

    #[inline]
    fn trap(&self, test: Probed<bool>, _: Fault) {
        if matches!(test.known, Some(true)) {
            self.reachable.set(false);
        }
    }
}

impl LocalMemory for Probe {}

impl ArgumentAccess for Probe {
    type Cursor = ();
    type Found = ();
    type Places = ();

    #[inline]
    fn load<P: Primitive>(&self, (): (), _: At, _: usize) -> Probed<P> {
        Probed::UNKNOWN
    }

    #[inline]
    fn store<P: Primitive>(&self, (): (), _: At, _: usize, _: Probed<P>) {}

    #[inline]
    fn uniform<P: Primitive>(&self, (): (), _: At) -> Probed<P> {
        Probed::UNKNOWN
    }

    #[inline]
    fn len(&self, (): ()) -> Probed<u32> {
        Probed::UNKNOWN
    }

    #[inline]
    fn find(&self, (): (), _: Probed<u32>) -> Option<()> {
        Some(())
    }

    #[inline]
    fn gather<P: Primitive>(&self, (): (), (): &(), _: At) -> Probed<P> {
        Probed::UNKNOWN
    }

    #[inline]
    fn row(&self) -> Probed<u32> {
        Probed::UNKNOWN
    }

    #[inline]
    fn find_item(&self, (): (), _: Probed<u32>) {}

    #[inline]
    fn store_item<P: Primitive>(&self, (): (), _: Probed<u32>, _: At, _: Probed<P>) {}

    #[inline]
    fn store_partial<P: Primitive>(&self, (): (), _: usize, _: Probed<P>) {}

    #[inline]
    fn count(&self, (): (), _: Probed<u32>, _: Probed<u32>) {}

    #[inline]
    fn accumulate<O: Operation, P: Primitive>(
        &self,
        (): (),
        _: Probed<u32>,
        _: usize,
        _: Probed<P>,
    ) {
    }

    #[inline]
    fn emit<T: Field>(&self, (): (), _: Option<Probed<u32>>, _: impl FnOnce(())) {}

    #[inline]
    fn put<P: Primitive>(&self, (): (), (): (), _: At, _: Probed<P>) {}
}
