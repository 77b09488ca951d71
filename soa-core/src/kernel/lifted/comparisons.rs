//! `==` and `<` on two values of one type: scalars, and arrays, tuples and records part by part.
//!
//! Each function's result counts only in the rows of its [`Guard`].

use std::cmp::Ordering;
use std::marker::PhantomData;

use super::enums::as_written_in;
use super::guard::Guard;
use super::operators::{self, bit_and, bit_or, not};
use super::value::{In, Lifted, Val, lift};
use crate::kernel::domain::Domain;
use crate::record::{Field, RecordMirror};
use crate::scalar::Scalar;
use crate::unroll::unroll;

type Test<D> = Val<bool, D>;

/// A lifted value whose plain type has a `PartialEq` that kernels know.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot compare this; each record in it must derive `PartialEq`, or have `#[kernel_fn]` on that `impl`",
    label = "has a part whose comparison is unknown",
    note = "a type parameter can be compared only if it is a `Real`"
)]
pub trait Equal<D: Domain>: Copy {
    /// `a == b`.
    fn eq(cx: &D, a: Self, b: Self, guard: impl Guard<D>) -> Test<D>;

    /// `a != b`.
    #[inline(always)]
    fn ne(cx: &D, a: Self, b: Self, guard: impl Guard<D>) -> Test<D> {
        not(cx, Self::eq(cx, a, b, guard))
    }
}

/// What `partial_cmp` finds. None of the three holds for a NaN.
#[expect(missing_docs, reason = "each is the `Ordering` of its name")]
pub struct Outcome<D: Domain> {
    pub less: Test<D>,
    pub equal: Test<D>,
    pub greater: Test<D>,
}

macro_rules! from_outcome {
    ($($name:ident: $first:ident $(| $second:ident)?;)*) => {$(
        #[doc = concat!("[`PartialOrd::", stringify!($name), "`].")]
        #[inline(always)]
        fn $name(cx: &D, a: Self, b: Self, guard: impl Guard<D>) -> Test<D> {
            let outcome = Self::compare(cx, a, b, guard);
            $(let outcome = Outcome { $first: bit_or(cx, outcome.$first, outcome.$second), ..outcome };)?
            outcome.$first
        }
    )*};
}

/// A lifted value whose plain type has a `PartialOrd` that kernels know.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot compare this; each record in it must derive `PartialOrd`, or have `#[kernel_fn]` on that `impl`",
    label = "has a part whose comparison is unknown",
    note = "a type parameter can be compared only if it is a `Real`"
)]
pub trait Ordered<D: Domain>: Copy {
    /// `a.partial_cmp(&b)`.
    fn compare(cx: &D, a: Self, b: Self, guard: impl Guard<D>) -> Outcome<D>;

    from_outcome! { lt: less; le: less | equal; gt: greater; ge: greater | equal; }
}

/// A record whose `PartialEq` is derived, or has `#[kernel_fn]`.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot use the `==` of `{Self}`; put `#[kernel_fn]` on its `impl PartialEq`",
    label = "not known to be derived",
    note = "or derive `PartialEq`, in the same list as `Record`",
    note = "to compute with a type of another crate, use its components or convert it: `soa_core::linalg::Vector::from(v)`"
)]
pub trait RecordEqual<Rhs: Field, D: Domain>: Field {
    /// See [`Equal::eq`].
    fn equal(cx: &D, a: Lifted<Self, D>, b: Lifted<Rhs, D>, guard: impl Guard<D>) -> Test<D>;
}

/// A record whose `PartialOrd` is derived, or has `#[kernel_fn]`.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot use the `<` of `{Self}`; put `#[kernel_fn]` on its `impl PartialOrd`",
    label = "not known to be derived",
    note = "or derive `PartialOrd`, in the same list as `Record`"
)]
pub trait RecordOrdered<D: Domain>: Field {
    /// See [`Ordered::compare`].
    fn compare(cx: &D, a: Lifted<Self, D>, b: Lifted<Self, D>, guard: impl Guard<D>) -> Outcome<D>;
}

/// What `==` makes of no parts.
#[inline(always)]
pub fn all_equal<D: Domain>(cx: &D) -> Test<D> {
    lift(cx, true)
}

/// Whether the parts `so_far` are equal, and the next ones too.
#[inline(always)]
pub fn then_equal<D: Domain, V: Equal<D>>(
    cx: &D,
    so_far: Test<D>,
    a: V,
    b: V,
    guard: impl Guard<D>,
) -> Test<D> {
    bit_and(cx, so_far, V::eq(cx, a, b, (so_far, true, guard)))
}

/// What `partial_cmp` makes of no parts.
#[inline(always)]
pub fn undecided<D: Domain>(cx: &D) -> Outcome<D> {
    Outcome { less: lift(cx, false), equal: lift(cx, true), greater: lift(cx, false) }
}

/// The outcome `so_far`, or where that is equality, that of the next parts.
#[inline(always)]
pub fn then_compare<D: Domain, V: Ordered<D>>(
    cx: &D,
    so_far: &Outcome<D>,
    a: V,
    b: V,
    guard: impl Guard<D>,
) -> Outcome<D> {
    let next = V::compare(cx, a, b, (so_far.equal, true, guard));
    Outcome {
        less: bit_or(cx, so_far.less, bit_and(cx, so_far.equal, next.less)),
        equal: bit_and(cx, so_far.equal, next.equal),
        greater: bit_or(cx, so_far.greater, bit_and(cx, so_far.equal, next.greater)),
    }
}

macro_rules! of_scalars {
    ($($name:ident)*) => {$(
        #[inline(always)]
        fn $name(cx: &D, a: Self, b: Self, guard: impl Guard<D>) -> Test<D> {
            let usual = operators::$name(cx, a, b);
            if const { T::VALUES.is_empty() } {
                return usual;
            }
            as_written_in(cx, guard, [a, b], usual, |a, b| a.$name(&b), |a, b| a.$name(&b))
        }
    )*};
}

impl<T: Scalar + PartialEq, D: Domain> Equal<D> for Val<T, D> {
    of_scalars!(eq ne);
}

impl<T: Scalar + PartialOrd, D: Domain> Ordered<D> for Val<T, D> {
    of_scalars!(lt le gt ge);

    #[inline(always)]
    fn compare(cx: &D, a: Self, b: Self, guard: impl Guard<D>) -> Outcome<D> {
        macro_rules! finds {
            ($name:ident, $ordering:ident) => {{
                let usual = operators::$name(cx, a, b);
                let written = |a: T, b| a.partial_cmp(&b) == Some(Ordering::$ordering);
                as_written_in(cx, guard, [a, b], usual, |a, b| a.$name(&b), written)
            }};
        }
        Outcome { less: finds!(lt, Less), equal: finds!(eq, Equal), greater: finds!(gt, Greater) }
    }
}

impl<V: Equal<D>, D: Domain, const N: usize> Equal<D> for [V; N] {
    #[inline(always)]
    fn eq(cx: &D, a: Self, b: Self, guard: impl Guard<D>) -> Test<D> {
        let mut equal = all_equal(cx);
        unroll::<N>(
            #[inline(always)]
            |i| equal = then_equal(cx, equal, a[i], b[i], guard),
        );
        equal
    }
}

impl<V: Ordered<D>, D: Domain, const N: usize> Ordered<D> for [V; N] {
    #[inline(always)]
    fn compare(cx: &D, a: Self, b: Self, guard: impl Guard<D>) -> Outcome<D> {
        let mut outcome = undecided(cx);
        unroll::<N>(
            #[inline(always)]
            |i| outcome = then_compare(cx, &outcome, a[i], b[i], guard),
        );
        outcome
    }
}

macro_rules! part_by_part {
    ($([$($free:ident)?] $ty:ty: $($part:ident $member:tt),*;)*) => {$(
        #[allow(unused_variables, clippy::let_and_return, reason = "there may be no parts")]
        impl<$($free: ?Sized,)? $($part: Equal<D>,)* D: Domain> Equal<D> for $ty {
            #[inline(always)]
            fn eq(cx: &D, a: Self, b: Self, guard: impl Guard<D>) -> Test<D> {
                let equal = all_equal(cx);
                $(let equal = then_equal(cx, equal, a.$member, b.$member, guard);)*
                equal
            }
        }

        #[allow(unused_variables, clippy::let_and_return, reason = "there may be no parts")]
        impl<$($free: ?Sized,)? $($part: Ordered<D>,)* D: Domain> Ordered<D> for $ty {
            #[inline(always)]
            fn compare(cx: &D, a: Self, b: Self, guard: impl Guard<D>) -> Outcome<D> {
                let outcome = undecided(cx);
                $(let outcome = then_compare(cx, &outcome, a.$member, b.$member, guard);)*
                outcome
            }
        }
    )*};
}
part_by_part! {
    [T] PhantomData<T>: ;
    [] (): ;
    [] (A,): A 0;
    [] (A, B): A 0, B 1;
    [] (A, B, C): A 0, B 1, C 2;
    [] (A, B, C, E): A 0, B 1, C 2, E 3;
    [] (A, B, C, E, F): A 0, B 1, C 2, E 3, F 4;
    [] (A, B, C, E, F, G): A 0, B 1, C 2, E 3, F 4, G 5;
    [] (A, B, C, E, F, G, H): A 0, B 1, C 2, E 3, F 4, G 5, H 6;
    [] (A, B, C, E, F, G, H, I): A 0, B 1, C 2, E 3, F 4, G 5, H 6, I 7;
}

impl<D: Domain, M: RecordMirror<Family = In<D>> + Copy> Equal<D> for M
where
    M::Record: RecordEqual<M::Record, D>,
{
    #[inline(always)]
    fn eq(cx: &D, a: Self, b: Self, guard: impl Guard<D>) -> Test<D> {
        M::Record::equal(cx, a, b, guard)
    }
}

impl<D: Domain, M: RecordMirror<Family = In<D>> + Copy> Ordered<D> for M
where
    M::Record: RecordOrdered<D>,
{
    #[inline(always)]
    fn compare(cx: &D, a: Self, b: Self, guard: impl Guard<D>) -> Outcome<D> {
        M::Record::compare(cx, a, b, guard)
    }
}

macro_rules! halves {
    ($($whole:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<D: Domain> RecordEqual<Self, D> for $whole {
            #[inline(always)]
            fn equal(cx: &D, a: Lifted<Self, D>, b: Lifted<Self, D>, guard: impl Guard<D>) -> Test<D> {
                Equal::eq(cx, (a.high, a.low), (b.high, b.low), guard)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<D: Domain> RecordOrdered<D> for $whole {
            #[inline(always)]
            fn compare(cx: &D, a: Lifted<Self, D>, b: Lifted<Self, D>, guard: impl Guard<D>) -> Outcome<D> {
                Ordered::compare(cx, (a.high, a.low), (b.high, b.low), guard)
            }
        }
    )*};
}
halves!(u128, i128);
