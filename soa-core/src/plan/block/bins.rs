//! A histogram that a block fills in shared memory, and adds to the real one when it ends.

use crate::compiler::builder::{Shared, TableParameter, Val};
use crate::compiler::ir::{AtomicOp, Effect, ExprKind, Stmt};
use crate::scalar::PrimitiveType::U32;

/// The leaves of a [`BinCount`](crate::compiler::BinCount).
const LOW: usize = 0;
const HIGH: usize = 1;

pub(super) struct SharedBins<'a> {
    bins: TableParameter<'a>,
    len: Val<'a>,
    /// The low words. What they carry goes straight to the high words of `bins`.
    shared: Shared<'a>,
    may_carry: bool,
}

impl<'a> SharedBins<'a> {
    /// Empties `len` bins of an array of `room`. The block has `rows` rows, each of which does `body`.
    pub(super) fn new(
        bins: TableParameter<'a>,
        (len, room): (Val<'a>, u32),
        body: &[Stmt],
        rows: u32,
    ) -> Self {
        let (b, shared) = (bins.b, bins.b.shared("bins", U32, room));
        b.program.borrow_mut().block.as_mut().expect("it has blocks").shared[shared.array]
            .is_atomic = true;
        b.for_each(b.thread(), len, b.threads(), |bin| shared.store(bin, 0));
        let most = most_weight(body, bins.parameter).and_then(|weight| weight.checked_mul(rows));
        Self { bins, len, shared, may_carry: most.is_none() }
    }

    /// What takes the place of a row's `stmt`.
    pub(super) fn redirect(&self, stmt: Stmt) -> Option<Stmt> {
        match stmt {
            Stmt::Atomic(op, old, at, operands) if at.parameter == self.bins.parameter => {
                if at.leaf == HIGH {
                    return self.may_carry.then_some(Stmt::Atomic(op, old, at, operands));
                }
                let effect = Effect::SharedAtomic(op, self.shared.array);
                Some(Stmt::Effect(effect, old.filter(|_| self.may_carry), operands.into()))
            }
            other => Some(other),
        }
    }

    pub(super) fn finish(&self) {
        let b = self.bins.b;
        b.for_each(b.thread(), self.len, b.threads(), |bin| {
            let count = self.shared.load(bin).named("count");
            b.when(count.ne(0), || {
                let before = self.bins.atomic(AtomicOp::Add, LOW, bin, count);
                b.when((before + count).lt(before), || {
                    _ = self.bins.atomic(AtomicOp::Add, HIGH, bin, 1)
                });
            });
        });
    }
}

/// What `block` may add to the parameter `bins` in all, if that is known and fits.
fn most_weight(block: &[Stmt], bins: usize) -> Option<u32> {
    block.iter().try_fold(0u32, |sum, stmt| {
        sum.checked_add(match stmt {
            Stmt::Atomic(_, _, at, [_, weight]) if at.parameter == bins && at.leaf == LOW => {
                let ExprKind::Literal(weight) = weight.kind else { return None };
                weight as u32
            }
            Stmt::If(_, then, otherwise) => {
                most_weight(then, bins)?.max(most_weight(otherwise, bins)?)
            }
            Stmt::Loop(body) => most_weight(body, bins).filter(|&weight| weight == 0)?,
            _ => 0,
        })
    })
}
