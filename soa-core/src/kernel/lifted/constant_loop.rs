//! A `for` over a range that is the same for every row. Its counter stays a plain integer, so that
//! indexing with it costs nothing.

use std::marker::PhantomData;

use crate::Fault;
use crate::kernel::domain::Domain;
use crate::scalar::{Integer, Primitive, Scalar};
use crate::unroll::unroll;

/// The most rounds of one loop that are written out.
const MOST_ROUNDS: i64 = 32;

/// The most copies of a body that nested loops make together. Compile time grows faster than this.
const MOST_COPIES: usize = 256;

/// The values of a counter: `first`, `first + step`, and so on, `count` in all.
pub struct Steps<T> {
    first: u64,
    step: u64,
    count: u64,
    counter: PhantomData<T>,
}

impl<T: Integer> Steps<T> {
    /// `start..end`, or `start..=end`.
    #[inline]
    pub fn new<D: Domain>(_: &D, start: T, end: T, inclusive: bool) -> Self {
        let (first, past) = (start.primitive().cast::<u64>(), end.primitive().cast::<u64>());
        let count = past.wrapping_sub(first).saturating_add(inclusive.into());
        Self { first, step: 1, count: if start <= end { count } else { 0 }, counter: PhantomData }
    }

    /// `Iterator::rev`.
    #[inline]
    pub fn rev<D: Domain>(self, _: &D) -> Self {
        Self {
            first: self.bits(self.count.wrapping_sub(1)),
            step: self.step.wrapping_neg(),
            ..self
        }
    }

    /// `Iterator::step_by`.
    #[inline]
    pub fn step_by<D: Domain>(self, cx: &D, every: usize) -> Self {
        cx.trap(cx.literal(every == 0), Fault::DivisionByZero);
        let every = every.max(1) as u64;
        Self { step: self.step.wrapping_mul(every), count: self.count.div_ceil(every), ..self }
    }

    #[inline]
    fn bits(&self, round: u64) -> u64 {
        self.first.wrapping_add(self.step.wrapping_mul(round))
    }

    #[inline]
    fn nth(&self, round: u64) -> T {
        T::from_primitive(<T as Scalar>::Primitive::from_bits64(self.bits(round)))
    }
}

/// Runs `body` for each of `steps`; `BOUND` is an estimate of their number, or 0 to keep the loop.
///
/// `exits` says whether rows may leave the loop early.
#[inline(always)]
pub fn repeat<const BOUND: usize, D: Domain, T: Integer>(
    cx: &D,
    steps: Steps<T>,
    exits: bool,
    mut body: impl FnMut(T),
) {
    unroll::<BOUND>(
        #[inline(always)]
        |round| {
            if (round as u64) < steps.count && (!exits || cx.any()) {
                body(steps.nth(round as u64));
            }
        },
    );
    let mut round = BOUND as u64;
    while round < steps.count && (!exits || cx.any()) {
        body(steps.nth(round));
        round += 1;
    }
}

/// The length of an array, as a type where it is part of the array's; `N` is 0 for a constant slice.
#[derive(Clone, Copy)]
pub struct Rounds<const N: usize>(usize);

#[expect(clippy::len_without_is_empty, reason = "only generated code calls it")]
impl<const N: usize> Rounds<N> {
    /// The length.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.0
    }

    /// Tells rustc that `array` has this length too.
    #[inline(always)]
    pub fn fit<V>(self, _array: &[V; N]) {}

    /// [`repeat`] for positions in the array, in a loop of which there are already `COPIES` copies.
    #[inline(always)]
    pub fn repeat<const COPIES: usize, D: Domain>(
        self,
        cx: &D,
        steps: Steps<usize>,
        exits: bool,
        body: impl FnMut(usize),
    ) {
        if const { Interval(1, N as i64).rounds(COPIES) > 0 } {
            repeat::<N, D, usize>(cx, steps, exits, body);
        } else {
            repeat::<0, D, usize>(cx, steps, exits, body);
        }
    }
}

/// What a kernel can iterate over.
#[diagnostic::on_unimplemented(
    message = "a kernel iterates only over arrays, and ranges that are written out",
    label = "not an array"
)]
pub trait Array {
    /// A [`Rounds`].
    type Rounds;

    /// The length.
    fn rounds(&self) -> Self::Rounds;
}

impl<T, const N: usize> Array for [T; N] {
    type Rounds = Rounds<N>;

    #[inline(always)]
    fn rounds(&self) -> Rounds<N> {
        Rounds(N)
    }
}

impl<T> Array for [T] {
    type Rounds = Rounds<0>;

    #[inline(always)]
    fn rounds(&self) -> Rounds<0> {
        Rounds(self.len())
    }
}

impl<A: Array + ?Sized> Array for &A {
    type Rounds = A::Rounds;

    #[inline(always)]
    fn rounds(&self) -> A::Rounds {
        A::rounds(self)
    }
}

/// [`Array::rounds`].
#[inline(always)]
pub fn rounds_of<A: Array + ?Sized>(array: &A) -> A::Rounds {
    array.rounds()
}

/// The copies of its body that a loop makes if it writes out `rounds` rounds.
pub const fn copies(rounds: usize) -> usize {
    if rounds == 0 { 1 } else { rounds }
}

/// The least and the greatest value that an expression of constants and counters can have.
///
/// It sizes the unrolling of a triangular loop. A wrong estimate costs only speed.
#[derive(Clone, Copy)]
pub struct Interval(i64, i64);

#[expect(missing_docs, reason = "each is the operator of its name")]
impl Interval {
    /// A constant.
    pub const fn of(value: i64) -> Self {
        Self(value, value)
    }

    /// The counter of `self..end` or `self..=end`.
    pub const fn up_to(self, end: Self, inclusive: bool) -> Self {
        Self(self.0, end.1.saturating_sub(!inclusive as i64))
    }

    /// How many rounds to write out for a counter with these values, in a loop of which the loops
    /// around it already make `copies` copies.
    pub const fn rounds(self, copies: usize) -> usize {
        match self.1.saturating_sub(self.0).saturating_add(1) {
            rounds @ 0..=MOST_ROUNDS if rounds as usize * copies <= MOST_COPIES => rounds as usize,
            _ => 0,
        }
    }

    pub const fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0), self.1.saturating_add(other.1))
    }

    pub const fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.1), self.1.saturating_sub(other.0))
    }

    pub const fn mul(self, other: Self) -> Self {
        Self(self.0.saturating_mul(other.0), self.1.saturating_mul(other.1))
    }

    pub const fn div(self, other: Self) -> Self {
        if other.0 > 0 && other.1 > 0 { Self(self.0 / other.1, self.1 / other.0) } else { self }
    }
}

#[cfg(test)]
mod tests {
    use super::Interval;

    #[test]
    fn a_triangle_is_unrolled_but_not_a_large_square() {
        let counter = |end| Interval::of(0).up_to(end, false);
        let outer = counter(Interval::of(5));
        assert_eq!(counter(outer.add(Interval::of(1))).rounds(outer.rounds(1)), 5);
        let outer = counter(Interval::of(23));
        assert_eq!((outer.rounds(1), outer.rounds(23)), (23, 0));
    }
}
