//! `array[i][j]`, where `i` differs between rows. In a large array, both make one address.

use std::slice;

use super::arrays::{Elements, checked};
use super::memory;
use super::operators::{add, cast, integer, mul};
use super::value::{Val, ValueIn, variable};
use crate::kernel::domain::{Domain, MOST_SELECTED};

/// Where `[i][j]` is among all elements, in rows of `width`.
#[inline(always)]
pub(super) fn flat_index<D: Domain>(cx: &D, [i, j]: [Val<u32, D>; 2], width: usize) -> Val<u32, D> {
    add(cx, mul(cx, i, integer(cx, width as i64)), j)
}

/// Indexing twice, in something whose elements are `R`s of `V`s.
pub trait Grid<D: Domain, R, V>: Elements<D, Element = R> + Sized
where
    R: Elements<D, Element = V> + ValueIn<D>,
    V: ValueIn<D>,
{
    /// Whether it is an array of arrays, with too many elements for selects.
    const IS_LARGE: bool = Self::ARRAY_LEN * R::ARRAY_LEN > MOST_SELECTED;

    /// The first step: a copy of `self[i]`, unless the elements are reached by address.
    #[inline(always)]
    fn __soa_row(&self, cx: &D, i: Val<usize, D>) -> Option<R> {
        if Self::IS_LARGE
            && memory::is_addressable(cx, R::__soa_flat(Self::__soa_flat(slice::from_ref(self))))
        {
            return None;
        }
        Some(variable(cx, self.__soa_element(cx, i)))
    }

    /// `self[i][j]`, given what `__soa_row` has returned.
    #[inline(always)]
    fn __soa_cell(&self, cx: &D, row: &Option<R>, [i, j]: [Val<usize, D>; 2]) -> V {
        match row {
            Some(row) => row.__soa_element(cx, j),
            None if Self::IS_LARGE => {
                let at = [checked(cx, i, Self::ARRAY_LEN), checked(cx, j, R::ARRAY_LEN)];
                let elements = R::__soa_flat(Self::__soa_flat(slice::from_ref(self)));
                memory::load(cx, elements, flat_index(cx, at, R::ARRAY_LEN))
            }
            None => unreachable!("a small array's row is copied"),
        }
    }

    /// `self[i][j] = value`, after `__soa_cell` has checked the indices.
    #[inline(always)]
    fn __soa_set_cell(
        &mut self,
        cx: &D,
        row: &mut Option<R>,
        [i, j]: [Val<usize, D>; 2],
        value: V,
    ) {
        if let Some(row) = row {
            row.__soa_set_element(cx, j, value);
            self.__soa_set_element(cx, i, *row);
        } else if Self::IS_LARGE {
            let index = flat_index(cx, [cast(cx, i), cast(cx, j)], R::ARRAY_LEN);
            let elements = R::__soa_flat_mut(Self::__soa_flat_mut(slice::from_mut(self)));
            memory::store(cx, elements, index, value);
        }
    }
}

impl<D: Domain, A, R, V> Grid<D, R, V> for A
where
    A: Elements<D, Element = R>,
    R: Elements<D, Element = V> + ValueIn<D>,
    V: ValueIn<D>,
{
}
