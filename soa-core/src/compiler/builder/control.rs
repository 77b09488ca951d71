//! Branches, loops and faults.

use super::value::{IntoVal, Val};
use super::writer::Builder;
use crate::Fault;
use crate::compiler::ir::{Effect, Stmt};
use crate::scalar::PrimitiveType::{Bool, U32};

impl Builder {
    /// `if test { then }`
    pub(crate) fn when<'a>(&'a self, test: impl IntoVal<'a>, then: impl FnOnce()) {
        self.branch(test, then, || {});
    }

    /// `if test { then } else { otherwise }`
    pub(crate) fn branch<'a>(
        &'a self,
        test: impl IntoVal<'a>,
        then: impl FnOnce(),
        otherwise: impl FnOnce(),
    ) {
        let test = test.val_of(self, Bool);
        match test.known() {
            Some(0) => otherwise(),
            Some(_) => then(),
            None => self.push(Stmt::If(test.expr(), self.nested(then), self.nested(otherwise))),
        }
    }

    /// `if test { then } else { otherwise }` as a value. It computes `then` only where `test` holds.
    pub(crate) fn when_or<'a>(
        &'a self,
        test: impl IntoVal<'a>,
        then: impl FnOnce() -> Val<'a>,
        otherwise: impl IntoVal<'a>,
    ) -> Val<'a> {
        let chosen = self.var("chosen", otherwise);
        self.when(test, || chosen.set(then()));
        chosen.get()
    }

    /// `loop { body }`, which [`break_if`](Self::break_if) leaves.
    pub(crate) fn repeat(&self, body: impl FnOnce()) {
        self.loops.set(self.loops.get() + 1);
        self.push(Stmt::Loop(self.nested(body)));
        self.loops.set(self.loops.get() - 1);
    }

    /// Leaves the innermost loop if `test` holds.
    pub(crate) fn break_if<'a>(&'a self, test: impl IntoVal<'a>) {
        // Always a branch, since WGSL allows no statement after a bare `break`.
        self.push(Stmt::If(test.val_of(self, Bool).expr(), vec![Stmt::Break], Vec::new()));
    }

    /// `while test { body }`
    pub(crate) fn repeat_while<'a>(&'a self, test: impl FnOnce() -> Val<'a>, body: impl FnOnce()) {
        self.repeat(|| {
            self.break_if(!test());
            body();
        });
    }

    /// `for index in (start..end).step_by(step) { body }`, of `u32`s. The index never wraps around.
    pub(crate) fn for_each<'a>(
        &'a self,
        start: impl IntoVal<'a>,
        end: impl IntoVal<'a>,
        step: impl IntoVal<'a>,
        body: impl FnOnce(Val<'a>),
    ) {
        let (end, step) = (end.val_of(self, U32), step.val_of(self, U32));
        let index = self.var("index", start.val_of(self, U32));
        let bounds = end.known().zip(step.known());
        let fits =
            step.known() == Some(1) || bounds.is_some_and(|(end, step)| end + step < 1 << 32);
        self.repeat_while(
            || index.get().lt(end),
            || {
                body(index.get());
                index.set(if fits { index.get() + step } else { index.get().saturating_add(step) });
            },
        );
    }

    /// Reports `fault` for `row`. The thread goes on.
    pub(crate) fn report<'a>(&'a self, fault: Fault, row: impl IntoVal<'a>) {
        self.push(Stmt::Effect(Effect::Report(fault), None, vec![row.val_of(self, U32).expr()]));
    }
}
