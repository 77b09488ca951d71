//! Looking for an element of an array. Where Rust has an `Option<&T>`, a kernel holds a copy.

use super::arrays::Elements;
use super::comparisons::Equal;
use super::methods::{TakesRef, method_id};
use super::operators::{bit_or, integer, lt};
use super::options::{LiftedOption, some_if};
use super::value::{In, Val, ValueIn, lift, read, select};
use crate::kernel::domain::Domain;
use crate::record::Field;
use crate::unroll::unroll;

/// The lifted `get`, `first`, `last` and `contains` of an array.
#[expect(missing_docs, reason = "each is std's method of that name")]
pub trait ArraySearches<T: Field, const N: usize>: Sized {
    #[inline(always)]
    fn __soa_get<D: Domain>(
        self,
        cx: &D,
        array: &[T::Mirror<In<D>>; N],
        index: Val<usize, D>,
    ) -> LiftedOption<T, D>
    where
        T::Mirror<In<D>>: ValueIn<D, Plain = T>,
    {
        if const { N == 0 } {
            return lift(cx, None::<T>);
        }
        let is_inside = lt(cx, index, integer(cx, N as i64));
        some_if(
            cx,
            is_inside,
            array.__soa_element(cx, select(cx, is_inside, index, integer(cx, 0))),
        )
    }

    #[inline(always)]
    fn __soa_first<D: Domain>(self, cx: &D, array: &[T::Mirror<In<D>>; N]) -> LiftedOption<T, D>
    where
        T::Mirror<In<D>>: ValueIn<D, Plain = T>,
    {
        copied::<T, D>(cx, array.first())
    }

    #[inline(always)]
    fn __soa_last<D: Domain>(self, cx: &D, array: &[T::Mirror<In<D>>; N]) -> LiftedOption<T, D>
    where
        T::Mirror<In<D>>: ValueIn<D, Plain = T>,
    {
        copied::<T, D>(cx, array.last())
    }

    #[inline(always)]
    fn __soa_contains<D: Domain, V: ValueIn<D> + Equal<D>>(
        self,
        cx: &D,
        array: &[V; N],
        wanted: &V,
    ) -> Val<bool, D> {
        let (wanted, mut found) = (read(cx, *wanted), lift(cx, false));
        unroll::<N>(
            #[inline(always)]
            |i| {
                found = bit_or(cx, found, V::eq(cx, read(cx, array[i]), wanted, (found, false, ())))
            },
        );
        found
    }
}

impl<T: Field, const N: usize> ArraySearches<T, N> for [T; N] {}
impl<T, const N: usize> TakesRef<{ method_id!(get) }> for [T; N] {}
impl<T, const N: usize> TakesRef<{ method_id!(first) }> for [T; N] {}
impl<T, const N: usize> TakesRef<{ method_id!(last) }> for [T; N] {}
impl<T, const N: usize> TakesRef<{ method_id!(contains) }> for [T; N] {}

#[inline(always)]
fn copied<T: Field, D: Domain>(cx: &D, element: Option<&T::Mirror<In<D>>>) -> LiftedOption<T, D>
where
    T::Mirror<In<D>>: ValueIn<D, Plain = T>,
{
    match element {
        Some(&value) => LiftedOption::<T, D> { is_some: lift(cx, true), value: read(cx, value) },
        None => lift(cx, None::<T>),
    }
}
