//! The methods that give an `Ordering`, and its own.

use std::cmp::Ordering;

use super::method_table::lifted_methods;
use super::methods::{TakesRef, method_id};
use super::operators::{bit_or, eq, ge, gt, le, lt, ne, neg};
use super::options::{LiftedOption, some_if};
use super::value::{Val, select};
use crate::kernel::domain::Domain;
use crate::kernel::whole::Whole;
use crate::kernel::{Real, math};
use crate::scalar::{Number, Scalar};

/// `Ordering`.
pub trait IsOrdering: Scalar<Primitive = i8> {}

impl IsOrdering for Ordering {}

#[inline(always)]
fn equal<D: Domain, T: IsOrdering>(cx: &D) -> Val<T, D> {
    Val(cx.literal(Ordering::Equal as i8))
}

lifted_methods! {
    /// The lifted methods that give or take an `Ordering`.
    trait OrderingMethods for [] {}
    cx, x;
    Number {
        partial_cmp(y: &Val<Self, D>) -> LiftedOption<Ordering, D> =
            some_if(cx, bit_or(cx, le(cx, x, *y), gt(cx, x, *y)), math::compare::__soa_lifted(cx, x, *y));
    }
    Whole {
        cmp(y: &Val<Self, D>) -> Val<Ordering, D> = math::compare::__soa_lifted(cx, x, *y);
    }
    Real {
        total_cmp(y: &Val<Self, D>) -> Val<Ordering, D> = math::total_cmp::__soa_lifted(cx, x, *y);
    }
    IsOrdering {
        is_eq() -> Val<bool, D> = eq(cx, x, equal(cx));
        is_ne() -> Val<bool, D> = ne(cx, x, equal(cx));
        is_lt() -> Val<bool, D> = lt(cx, x, equal(cx));
        is_le() -> Val<bool, D> = le(cx, x, equal(cx));
        is_gt() -> Val<bool, D> = gt(cx, x, equal(cx));
        is_ge() -> Val<bool, D> = ge(cx, x, equal(cx));
        reverse() -> Val<Self, D> = Val(neg::<D, i8>(cx, Val(x.0)).0);
        then(y: Val<Self, D>) -> Val<Self, D> = select(cx, eq(cx, x, equal(cx)), y, x);
    }
}

impl<T: Number> OrderingMethods for T {}
impl OrderingMethods for Ordering {}
