//! Indexing an array. A short one is as many separate values as it has elements, and a long one is
//! in [`memory`].

use super::memory;
use super::operators::{bit_and, cast, eq, ge, gt, integer, ne};
use super::value::{Val, Value, ValueIn, assign_if, blank, read, select, unassigned};
use crate::Fault;
use crate::kernel::domain::{Domain, MOST_SELECTED};
use crate::unroll::unroll;

/// An array whose elements are assigned before they are read.
#[inline(always)]
pub fn unassigned_array<D: Domain, V: Value<Domain = D> + Copy, const N: usize>(cx: &D) -> [V; N] {
    unassigned(cx)
}

/// `index`, at which the live rows fault unless it is below `len`.
#[inline(always)]
pub(super) fn checked<D: Domain>(cx: &D, index: Val<usize, D>, len: usize) -> Val<u32, D> {
    cx.trap(ge(cx, index, integer(cx, len as i64)).0, Fault::IndexOutOfRange);
    cast(cx, index)
}

/// Indexing with an index that differs between rows.
pub trait Elements<D: Domain> {
    /// What the array holds.
    type Element;

    /// `self[index]`.
    fn __soa_element(&self, cx: &D, index: Val<usize, D>) -> Self::Element;

    /// `self[index] = value`, after `__soa_element` has checked the index.
    fn __soa_set_element(&mut self, cx: &D, index: Val<usize, D>, value: Self::Element);

    /// The length if this is an array, and else 0.
    const ARRAY_LEN: usize = 0;

    /// All elements of `arrays`, which have an [`ARRAY_LEN`](Self::ARRAY_LEN).
    fn __soa_flat(_arrays: &[Self]) -> &[Self::Element]
    where
        Self: Sized,
    {
        &[]
    }

    /// The same, to assign to.
    fn __soa_flat_mut(_arrays: &mut [Self]) -> &mut [Self::Element]
    where
        Self: Sized,
    {
        &mut []
    }
}

impl<D: Domain, V: ValueIn<D>, const N: usize> Elements<D> for [V; N] {
    type Element = V;

    #[inline(always)]
    fn __soa_element(&self, cx: &D, index: Val<usize, D>) -> V {
        if const { N > MOST_SELECTED } && memory::is_addressable(cx, self) {
            return memory::load(cx, self, checked(cx, index, N));
        }
        cx.trap(ge(cx, index, integer(cx, N as i64)).0, Fault::IndexOutOfRange);
        let mut found = if const { N == 0 } { blank::<D, V::Plain>(cx) } else { read(cx, self[0]) };
        // The two low bits choose within each four elements, which thus share one comparison.
        let index: Val<i32, D> = cast(cx, index);
        let is_odd = ne(cx, bit_and(cx, index, integer(cx, 1)), integer(cx, 0));
        let is_upper = ne(cx, bit_and(cx, index, integer(cx, 2)), integer(cx, 0));
        let (mut of_two, mut of_four) = (found, found);
        unroll::<N>(
            #[inline(always)]
            |i| {
                of_two = if i % 2 == 0 {
                    read(cx, self[i])
                } else {
                    select(cx, is_odd, self[i], of_two)
                };
                if i % 2 == 1 || i == N - 1 {
                    of_four =
                        if i % 4 < 2 { of_two } else { select(cx, is_upper, of_two, of_four) };
                }
                if i % 4 == 3 || i == N - 1 {
                    let is_reached = gt(cx, index, integer(cx, (i - i % 4) as i64 - 1));
                    found = if i < 4 { of_four } else { select(cx, is_reached, of_four, found) };
                }
            },
        );
        found
    }

    #[inline(always)]
    fn __soa_set_element(&mut self, cx: &D, index: Val<usize, D>, value: V) {
        let index: Val<u32, D> = cast(cx, index);
        if const { N > MOST_SELECTED } && memory::is_addressable(cx, self) {
            return memory::store(cx, self, index, value);
        }
        unroll::<N>(
            #[inline(always)]
            |i| assign_if(cx, eq(cx, index, integer(cx, i as i64)), &mut self[i], value),
        );
    }

    const ARRAY_LEN: usize = N;

    #[inline(always)]
    fn __soa_flat(arrays: &[Self]) -> &[V] {
        arrays.as_flattened()
    }

    #[inline(always)]
    fn __soa_flat_mut(arrays: &mut [Self]) -> &mut [V] {
        arrays.as_flattened_mut()
    }
}
