//! Indexing an array, which is as many separate values as it has elements.

use super::operators::{eq, ge, integer};
use super::value::{Val, Value, ValueIn, assign_if, blank, read, select, slot};
use crate::Fault;
use crate::kernel::domain::Domain;
use crate::unroll::unroll;

/// Checks an index that is the same for every row. One that is out of range faults in the live rows.
#[inline]
pub fn in_range<D: Domain>(cx: &D, index: usize, len: usize) -> bool {
    cx.trap(cx.literal(index >= len), Fault::IndexOutOfRange);
    index < len
}

/// An array whose elements are assigned before they are read.
#[inline(always)]
pub fn array_slot<D: Domain, V: Value<Domain = D> + Copy, const N: usize>(cx: &D) -> [V; N] {
    slot(cx)
}

/// Indexing with an index that differs between rows, as a chain of selects.
pub trait Elements<D: Domain> {
    /// What the array holds.
    type Element;

    /// `self[index]`.
    fn __soa_element(&self, cx: &D, index: Val<usize, D>) -> Self::Element;

    /// `self[index] = value`, after `__soa_element` has checked the index.
    fn __soa_set_element(&mut self, cx: &D, index: Val<usize, D>, value: Self::Element);
}

impl<D: Domain, V: ValueIn<D>, const N: usize> Elements<D> for [V; N] {
    type Element = V;

    #[inline(always)]
    fn __soa_element(&self, cx: &D, index: Val<usize, D>) -> V {
        cx.trap(ge(cx, index, integer(cx, N as i64)).0, Fault::IndexOutOfRange);
        let mut found = if const { N == 0 } { blank::<D, V::Plain>(cx) } else { read(cx, self[0]) };
        unroll::<N>(
            #[inline(always)]
            |i| {
                if i > 0 {
                    found = select(cx, eq(cx, index, integer(cx, i as i64)), self[i], found);
                }
            },
        );
        found
    }

    #[inline(always)]
    fn __soa_set_element(&mut self, cx: &D, index: Val<usize, D>, value: V) {
        unroll::<N>(
            #[inline(always)]
            |i| assign_if(cx, eq(cx, index, integer(cx, i as i64)), &mut self[i], value),
        );
    }
}
