//! `==` and `<` on `Option`s and enums with data: the tags, and then the fields of the variant that
//! both values are. The other variants' leaves mean nothing.

use std::cmp::Ordering;

use super::comparisons::{
    Equal, Ordered, Outcome, RecordEqual, RecordOrdered, then_compare, then_equal,
};
use super::guard::Guard;
use super::operators::{bit_and, bit_or, eq, gt, lt, not};
use super::value::{Lifted, Val, lift};
use crate::kernel::domain::Domain;
use crate::record::Field;
use crate::scalar::Scalar;

/// The outcome that a `partial_cmp` has `found`.
#[inline(always)]
pub fn outcome<D: Domain>(cx: &D, found: Lifted<Option<Ordering>, D>) -> Outcome<D> {
    let sign = by_tags(cx, found.value, lift(cx, Ordering::Equal));
    Outcome {
        less: bit_and(cx, found.is_some, sign.less),
        equal: bit_and(cx, found.is_some, sign.equal),
        greater: bit_and(cx, found.is_some, sign.greater),
    }
}

/// What `partial_cmp` makes of two tags.
#[inline(always)]
pub fn by_tags<D: Domain, T: Scalar>(cx: &D, a: Val<T, D>, b: Val<T, D>) -> Outcome<D> {
    Outcome { less: lt(cx, a, b), equal: eq(cx, a, b), greater: gt(cx, a, b) }
}

/// Where the comparison of a variant's fields starts: equal in the rows in which both `tags` are
/// `variant`, and unordered in the others.
#[inline(always)]
pub fn in_variant<D: Domain, T: Scalar>(cx: &D, tags: [Val<T, D>; 2], variant: T) -> Outcome<D> {
    let (variant, never) = (lift(cx, variant), lift(cx, false));
    let equal = bit_and(cx, eq(cx, tags[0], variant), eq(cx, tags[1], variant));
    Outcome { less: never, equal, greater: never }
}

/// `so_far`, unless a variant's fields, whose comparison had this `start`, are not `equal`.
#[inline(always)]
pub fn with_equal_fields<D: Domain>(
    cx: &D,
    so_far: Val<bool, D>,
    start: &Outcome<D>,
    equal: Val<bool, D>,
) -> Val<bool, D> {
    bit_and(cx, so_far, bit_or(cx, not(cx, start.equal), equal))
}

/// `so_far`, but the outcome of a variant's `fields` in the rows of their `start`.
#[inline(always)]
pub fn with_fields<D: Domain>(
    cx: &D,
    so_far: &Outcome<D>,
    start: &Outcome<D>,
    fields: &Outcome<D>,
) -> Outcome<D> {
    Outcome {
        less: bit_or(cx, so_far.less, fields.less),
        equal: with_equal_fields(cx, so_far.equal, start, fields.equal),
        greater: bit_or(cx, so_far.greater, fields.greater),
    }
}

impl<T: Field, D: Domain> RecordEqual<Self, D> for Option<T>
where
    Lifted<T, D>: Equal<D>,
{
    #[inline(always)]
    fn equal(cx: &D, a: Lifted<Self, D>, b: Lifted<Self, D>, guard: impl Guard<D>) -> Val<bool, D> {
        let start = in_variant(cx, [a.is_some, b.is_some], true);
        let equal = then_equal(cx, start.equal, a.value, b.value, guard);
        with_equal_fields(cx, eq(cx, a.is_some, b.is_some), &start, equal)
    }
}

impl<T: Field, D: Domain> RecordOrdered<D> for Option<T>
where
    Lifted<T, D>: Ordered<D>,
{
    #[inline(always)]
    fn compare(cx: &D, a: Lifted<Self, D>, b: Lifted<Self, D>, guard: impl Guard<D>) -> Outcome<D> {
        let start = in_variant(cx, [a.is_some, b.is_some], true);
        let values = then_compare(cx, &start, a.value, b.value, guard);
        with_fields(cx, &by_tags(cx, a.is_some, b.is_some), &start, &values)
    }
}
