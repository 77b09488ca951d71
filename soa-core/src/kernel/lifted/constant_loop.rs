//! A `for` over a range that is the same for every row. Its counter stays a plain integer, so that
//! indexing with it costs nothing.

use std::marker::PhantomData;

use super::unrolling::Interval;
use crate::Fault;
use crate::kernel::domain::Domain;
use crate::scalar::{Integer, Primitive, Scalar};
use crate::unroll::unroll;

/// A loop of more rounds than this looks for faults in each.
const LONG: u64 = 1024;

/// A loop of more rounds than this cannot be written out.
const ENDLESS: u64 = 1 << 24;

/// The values of a counter: `first`, `first + step`, and so on, `count` in all.
pub struct Steps<T> {
    pub(super) first: u64,
    pub(super) step: u64,
    pub(super) count: u64,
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

    /// Whether to run this round. A fault ends a long loop, whose end may be one that wrapped around.
    #[inline(always)]
    pub(super) fn goes_on<D: Domain>(&self, cx: &D, round: u64) -> bool {
        round < self.count && (self.count <= LONG || !cx.all_faulted())
    }

    #[inline]
    fn bits(&self, round: u64) -> u64 {
        self.first.wrapping_add(self.step.wrapping_mul(round))
    }

    #[inline]
    pub(super) fn nth(&self, round: u64) -> T {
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
    if const { may_be_rolled::<D>(BOUND) } {
        cx.begin_rounds();
    }
    unroll::<BOUND>(
        #[inline(always)]
        |round| {
            if (round as u64) < steps.count && (!exits || cx.any()) {
                body(steps.nth(round as u64));
                if const { may_be_rolled::<D>(BOUND) } {
                    cx.end_round();
                }
            }
        },
    );
    let mut round = BOUND as u64;
    while steps.goes_on(cx, round) && (!exits || cx.any()) {
        if const { D::RECORDS } && round == LONG && steps.count > ENDLESS {
            return cx.refuse(format!(
                "has a loop of {} rounds, which cannot be written out as its counter's use needs; \
                 if its end has wrapped around, guard it with a constant test, such as `if i > 0`",
                steps.count
            ));
        }
        body(steps.nth(round));
        if const { may_be_rolled::<D>(BOUND) } {
            cx.end_round();
        }
        round += 1;
    }
    if const { may_be_rolled::<D>(BOUND) } {
        cx.end_loop();
    }
}

/// Whether a recording marks the rounds of a loop with this estimate, in case it walks a large array.
const fn may_be_rolled<D: Domain>(bound: usize) -> bool {
    D::RECORDS && (bound == 0 || bound > 8)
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

/// What has a `len()` that is the same for every row.
#[diagnostic::on_unimplemented(
    message = "this loop is unrolled, so its `len()` must be that of an array",
    label = "not an array",
    note = "bind the length with `let` first"
)]
pub trait HasLen {
    /// The length.
    fn array_len(&self) -> usize;
}

#[diagnostic::do_not_recommend]
impl<T, const N: usize> HasLen for [T; N] {
    #[inline(always)]
    fn array_len(&self) -> usize {
        N
    }
}

macro_rules! through_references {
    ($($reference:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<A: HasLen> HasLen for $reference {
            #[inline(always)]
            fn array_len(&self) -> usize {
                A::array_len(self)
            }
        }
    )*};
}
through_references!(&A, &mut A);

/// `array.len()`, as a bound of an unrolled loop.
#[inline(always)]
pub fn array_len(array: &impl HasLen) -> usize {
    array.array_len()
}

/// [`Array::rounds`].
#[inline(always)]
pub fn rounds_of<A: Array + ?Sized>(array: &A) -> A::Rounds {
    array.rounds()
}
