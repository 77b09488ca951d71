//! Loops whose counter is a value of the domain. They run while any row is live.

use super::constant_loop::Steps;
use super::operators::{add, cast, div, eq, integer, le, lt, mul, ne, not, sub};
use super::sizes::bounded;
use super::value::{Val, lift, named, overwrite, read, select, variable};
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

/// Runs `body`, which no row leaves, for each of `steps`. GPU code gets a loop and one copy of the
/// body. The CPU counts in a plain integer, so its optimiser may unroll the loop.
#[inline(always)]
pub fn repeat_rolled<D: Domain, T: Integer>(
    cx: &D,
    steps: Steps<T>,
    mut body: impl FnMut(Val<T, D>),
) {
    if const { D::SYMBOLIC } {
        let (mut rounds, mut after_loop) = (Rolled::new(cx, &steps), cx.open());
        cx.begin_loop();
        loop {
            if proceed_if(cx, rounds.more(cx), &mut after_loop) {
                body(rounds.advance(cx));
            }
            if !cx.again() {
                break;
            }
        }
        cx.close(after_loop, false);
    } else if cx.any() {
        let mut round = 0;
        while steps.goes_on(cx, round) {
            body(lift(cx, steps.nth(round)));
            round += 1;
        }
    }
}

/// The simpler of the two states that reaches some [`Steps`].
enum Rolled<T: Integer, D: Domain> {
    Counter(Counter<T, D>),
    Stepper(Stepper<T, D>),
}

impl<T: Integer, D: Domain> Rolled<T, D> {
    #[inline(always)]
    fn new(cx: &D, steps: &Steps<T>) -> Self {
        let (first, past) = (steps.nth(0), steps.nth(steps.count));
        if steps.step == 1 && first < past {
            return Self::Counter(Counter::new(cx, lift(cx, first), lift(cx, past)));
        }
        let last = steps.nth(steps.count.wrapping_sub(1));
        let [least, greatest] =
            [first.min(last), first.max(last)].map(|end| cast(cx, lift(cx, end)));
        let stepper = Stepper {
            range: (least, greatest),
            next: integer(cx, steps.first as i64),
            step: integer(cx, steps.step as i64),
            remaining: integer(cx, steps.count.wrapping_sub(1) as i64),
            more: lift(cx, steps.count > 0),
        };
        Self::Stepper(stepper.start(cx))
    }

    #[inline(always)]
    fn more(&self, cx: &D) -> Val<bool, D> {
        match self {
            Self::Counter(counter) => counter.more(cx),
            Self::Stepper(stepper) => stepper.more(cx),
        }
    }

    #[inline(always)]
    fn advance(&mut self, cx: &D) -> Val<T, D> {
        match self {
            Self::Counter(counter) => counter.advance(cx),
            Self::Stepper(stepper) => stepper.advance(cx),
        }
    }
}

/// The state of `for _ in start..end`.
pub struct Counter<T: Integer, D: Domain> {
    next: Val<T, D>,
    range: (Val<T, D>, Val<T, D>),
}

impl<T: Integer, D: Domain> Counter<T, D> {
    /// `start..end`.
    #[inline(always)]
    pub fn new(cx: &D, start: Val<T, D>, end: Val<T, D>) -> Self {
        Self { next: named(cx, "next", variable(cx, start)), range: (start, end) }
    }

    #[inline(always)]
    fn next(&self, cx: &D) -> Val<T, D> {
        bounded(cx, self.next, self.range.0, self.range)
    }

    /// Whether there is another round.
    #[inline(always)]
    pub fn more(&self, cx: &D) -> Val<bool, D> {
        lt(cx, self.next(cx), self.range.1)
    }

    /// This round's value.
    #[inline(always)]
    pub fn advance(&mut self, cx: &D) -> Val<T, D> {
        let value = read(cx, self.next(cx));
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
    /// The ends that all values lie between.
    range: (Val<T::Distance, D>, Val<T::Distance, D>),
}

impl<T: Integer, D: Domain> Stepper<T, D> {
    /// `start..end`, or `start..=end`.
    #[inline(always)]
    pub fn new(cx: &D, start: Val<T, D>, end: Val<T, D>, inclusive: bool) -> Self {
        let more = if inclusive { le(cx, start, end) } else { lt(cx, start, end) };
        let (next, end) = (cast(cx, start), cast(cx, end));
        let remaining = sub(cx, sub(cx, end, next), integer(cx, (!inclusive).into()));
        Self { next, step: integer(cx, 1), remaining, more, range: (next, end) }
    }

    /// `Iterator::rev`.
    #[inline(always)]
    pub fn rev(self, cx: &D) -> Self {
        let last = add(cx, self.next, mul(cx, self.step, self.remaining(cx)));
        Self { next: last, step: sub(cx, integer(cx, 0), self.step), ..self }
    }

    /// `Iterator::step_by`.
    #[inline(always)]
    pub fn step_by(self, cx: &D, every: Val<usize, D>) -> Self {
        let narrow: Val<T::Distance, D> = cast(cx, every);
        // A step that is too wide for the counter leaves only the first round.
        let fits = if const { size_of::<T::Distance>() < size_of::<usize>() } {
            eq(cx, cast(cx, narrow), every)
        } else {
            lift(cx, true)
        };
        let remaining = select(cx, fits, self.remaining(cx), integer(cx, 0));
        let every = select(cx, fits, narrow, integer(cx, 1));
        Self { step: mul(cx, self.step, every), remaining: div(cx, remaining, every), ..self }
    }

    #[inline(always)]
    fn remaining(&self, cx: &D) -> Val<T::Distance, D> {
        read(cx, bounded(cx, self.remaining, integer(cx, 0), self.range))
    }

    /// Ends the description of the range.
    #[inline(always)]
    pub fn start(self, cx: &D) -> Self {
        Self {
            next: named(cx, "next", variable(cx, self.next)),
            remaining: named(cx, "remaining", variable(cx, self.remaining)),
            more: named(cx, "more", variable(cx, self.more)),
            ..self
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
        let value = read(cx, bounded(cx, self.next, self.range.0, self.range));
        let remaining = self.remaining(cx);
        overwrite(cx, &mut self.more, ne(cx, remaining, integer(cx, 0)));
        overwrite(cx, &mut self.remaining, sub(cx, remaining, integer(cx, 1)));
        overwrite(cx, &mut self.next, add(cx, value, self.step));
        cast(cx, value)
    }
}
