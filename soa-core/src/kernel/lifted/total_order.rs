//! An iterator's `min` and `max` call `Ord::cmp`, and a kernel compares with `<`. So it takes only
//! the types for which the two are known to agree.

use std::any::type_name;
use std::num::Wrapping;

use super::value::{In, Lifted, Val};
use crate::kernel::domain::Domain;
use crate::record::{Field, RecordMirror};
use crate::scalar::Scalar;

/// A lifted value whose `Ord` follows from its `PartialOrd`, or can be checked against it.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot tell that the `Ord` of this is its `<`; use `min_by` or `max_by`, or a key of numbers",
    label = "needs an `Ord` that is derived"
)]
pub trait TotalOrder<D: Domain> {
    /// Refuses the kernel if an enum's two orders differ.
    fn check(cx: &D);
}

/// A record that derives both `Ord` and `PartialOrd`.
pub trait RecordTotalOrder<D: Domain> {
    /// [`TotalOrder::check`] of each field.
    fn check(cx: &D);
}

/// Checks the type of `_key`, when the kernel is recorded.
#[inline(always)]
pub fn must_be_totally_ordered<D: Domain, V: TotalOrder<D>>(cx: &D, _key: &V) {
    if const { D::RECORDS } {
        V::check(cx);
    }
}

#[diagnostic::do_not_recommend]
impl<T: Scalar + Ord, D: Domain> TotalOrder<D> for Val<T, D> {
    fn check(cx: &D) {
        let agree = |a: &T| {
            T::VALUES.iter().all(|b| (a > b, a <= b) == (a.cmp(b).is_gt(), a.cmp(b).is_le()))
        };
        if !T::VALUES.iter().all(agree) {
            let name = type_name::<T>();
            cx.refuse(format!(
                "takes the `min` or `max` of `{name}`, whose `Ord` and `PartialOrd` disagree"
            ));
        }
    }
}

#[diagnostic::do_not_recommend]
impl<V: TotalOrder<D>, D: Domain, const N: usize> TotalOrder<D> for [V; N] {
    fn check(cx: &D) {
        V::check(cx);
    }
}

macro_rules! tuples {
    ($($first:ident $($rest:ident)*)?) => {$(
        #[diagnostic::do_not_recommend]
        impl<$first: TotalOrder<D>, $($rest: TotalOrder<D>,)* D: Domain> TotalOrder<D> for ($first, $($rest),*) {
            fn check(cx: &D) {
                $first::check(cx);
                $($rest::check(cx);)*
            }
        }
        tuples!($($rest)*);
    )?};
}
tuples!(A B C E F G H I);

#[diagnostic::do_not_recommend]
impl<D: Domain, M: RecordMirror<Family = In<D>, Record: RecordTotalOrder<D>>> TotalOrder<D> for M {
    fn check(cx: &D) {
        M::Record::check(cx);
    }
}

impl<T: Field<Mirror<In<D>>: TotalOrder<D>>, D: Domain> RecordTotalOrder<D> for Option<T> {
    fn check(cx: &D) {
        Lifted::<T, D>::check(cx);
    }
}

macro_rules! of_integers {
    ($([$($t:ident)?] $ty:ty),*) => {$(
        impl<$($t,)? D: Domain> RecordTotalOrder<D> for $ty {
            fn check(_: &D) {}
        }
    )*};
}
of_integers!([] u128, [] i128, [T] Wrapping<T>);
