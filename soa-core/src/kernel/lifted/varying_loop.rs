//! Loops whose length differs between rows. They run while any row is live.

use super::operators::{add, cast, div, integer, le, lt, mul, ne, not, sub};
use super::value::{Val, named, overwrite, read, variable};
use crate::kernel::domain::Domain;
use crate::scalar::Integer;

/// Sends the rows that fail `test` out of the loop, and returns whether any are left.
#[inline(always)]
pub fn proceed_if<D: Domain>(cx: &D, test: Val<bool, D>, after_loop: &mut D::Scope) -> bool {
    let mut branch = cx.branch(not(cx, test).0);
    if cx.enter(&mut branch, true, true) {
        cx.exit(after_loop);
    }
    cx.enter(&mut branch, false, true);
    cx.join(branch, true);
    cx.any()
}

/// The state of `for _ in start..end`.
pub struct Counter<T: Integer, D: Domain> {
    next: Val<T, D>,
    end: Val<T, D>,
}

impl<T: Integer, D: Domain> Counter<T, D> {
    /// `start..end`.
    #[inline(always)]
    pub fn new(cx: &D, start: Val<T, D>, end: Val<T, D>) -> Self {
        Self { next: named(cx, "next", variable(cx, start)), end }
    }

    /// Whether there is another round.
    #[inline(always)]
    pub fn more(&self, cx: &D) -> Val<bool, D> {
        lt(cx, self.next, self.end)
    }

    /// This round's value.
    #[inline(always)]
    pub fn advance(&mut self, cx: &D) -> Val<T, D> {
        let value = read(cx, self.next);
        overwrite(cx, &mut self.next, add(cx, value, integer(cx, 1)));
        value
    }
}

/// The state of any other `for`. It counts rounds, since the step past the last value may overflow.
pub struct Stepper<T: Integer, D: Domain> {
    next: Val<T::Distance, D>,
    step: Val<T::Distance, D>,
    /// The rounds after the next one.
    remaining: Val<T::Distance, D>,
    more: Val<bool, D>,
}

impl<T: Integer, D: Domain> Stepper<T, D> {
    /// `start..end`, or `start..=end`.
    #[inline(always)]
    pub fn new(cx: &D, start: Val<T, D>, end: Val<T, D>, inclusive: bool) -> Self {
        let more = if inclusive { le(cx, start, end) } else { lt(cx, start, end) };
        let next = cast(cx, start);
        let remaining = sub(cx, sub(cx, cast(cx, end), next), integer(cx, (!inclusive).into()));
        Self { next, step: integer(cx, 1), remaining, more }
    }

    /// `Iterator::rev`.
    #[inline(always)]
    pub fn rev(self, cx: &D) -> Self {
        let last = add(cx, self.next, mul(cx, self.step, self.remaining));
        Self { next: last, step: sub(cx, integer(cx, 0), self.step), ..self }
    }

    /// `Iterator::step_by`.
    #[inline(always)]
    pub fn step_by(self, cx: &D, every: Val<usize, D>) -> Self {
        let every = cast(cx, every);
        Self { step: mul(cx, self.step, every), remaining: div(cx, self.remaining, every), ..self }
    }

    /// Ends the description of the range.
    #[inline(always)]
    pub fn start(self, cx: &D) -> Self {
        Self {
            next: named(cx, "next", variable(cx, self.next)),
            step: self.step,
            remaining: named(cx, "remaining", variable(cx, self.remaining)),
            more: named(cx, "more", variable(cx, self.more)),
        }
    }

    /// Whether there is another round.
    #[inline(always)]
    pub fn more(&self, cx: &D) -> Val<bool, D> {
        read(cx, self.more)
    }

    /// This round's value.
    #[inline(always)]
    pub fn advance(&mut self, cx: &D) -> Val<T, D> {
        let (value, remaining) = (read(cx, self.next), read(cx, self.remaining));
        overwrite(cx, &mut self.more, ne(cx, remaining, integer(cx, 0)));
        overwrite(cx, &mut self.remaining, sub(cx, remaining, integer(cx, 1)));
        overwrite(cx, &mut self.next, add(cx, value, self.step));
        cast(cx, value)
    }
}
