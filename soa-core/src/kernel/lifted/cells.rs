//! Indexing a matrix with `m[(i, j)]`.

use std::ops::IndexMut;

use super::operators::{bit_and, cast, eq, ge, integer, lt};
use super::value::{Val, ValueIn, assign_if, blank, select};
use crate::Fault;
use crate::kernel::domain::Domain;
use crate::unroll::unroll;

/// A row and a column that may differ between rows of the table.
type Cell<D> = (Val<usize, D>, Val<usize, D>);

/// The mirror struct of a matrix with `M` rows and `N` columns.
pub trait Cells<const M: usize, const N: usize>: IndexMut<(usize, usize), Output: Sized> {
    /// Whether `(i, j)` and `(j, i)` are one element.
    const IS_SYMMETRIC: bool = false;

    /// Arrays as long as a column and as a row, which constant indices are checked against.
    #[inline(always)]
    fn __soa_sides(&self) -> ([(); M], [(); N]) {
        ([(); M], [(); N])
    }

    /// `self[cell]`, as a chain of selects.
    #[inline(always)]
    fn __soa_at<D: Domain>(&self, cx: &D, cell: Cell<D>) -> Self::Output
    where
        Self::Output: ValueIn<D>,
    {
        cx.trap(ge(cx, cell.0, integer(cx, M as i64)).0, Fault::IndexOutOfRange);
        cx.trap(ge(cx, cell.1, integer(cx, N as i64)).0, Fault::IndexOutOfRange);
        let mut found = blank::<D, <Self::Output as ValueIn<D>>::Plain>(cx);
        each_cell::<M, N, D>(
            cx,
            cell,
            Self::IS_SYMMETRIC,
            #[inline(always)]
            |at, is_meant| found = select(cx, is_meant, self[at], found),
        );
        found
    }

    /// `self[cell] = value`, after `__soa_at` has checked the indices.
    #[inline(always)]
    fn __soa_set_at<D: Domain>(&mut self, cx: &D, cell: Cell<D>, value: Self::Output)
    where
        Self::Output: ValueIn<D>,
    {
        each_cell::<M, N, D>(
            cx,
            cell,
            Self::IS_SYMMETRIC,
            #[inline(always)]
            |at, is_meant| assign_if(cx, is_meant, &mut self[at], value),
        );
    }
}

/// Calls `visit` with the indices of each element, and whether they are those of `cell`.
#[inline(always)]
fn each_cell<const M: usize, const N: usize, D: Domain>(
    cx: &D,
    (row, column): Cell<D>,
    is_symmetric: bool,
    mut visit: impl FnMut((usize, usize), Val<bool, D>),
) {
    let (mut row, mut column): (Val<u32, D>, Val<u32, D>) = (cast(cx, row), cast(cx, column));
    if is_symmetric {
        (row, column) = select(cx, lt(cx, row, column), (column, row), (row, column));
    }
    unroll::<M>(
        #[inline(always)]
        |i| {
            let is_row = eq(cx, row, integer(cx, i as i64));
            unroll::<N>(
                #[inline(always)]
                |j| {
                    if j <= i || !is_symmetric {
                        visit((i, j), bit_and(cx, is_row, eq(cx, column, integer(cx, j as i64))));
                    }
                },
            );
        },
    );
}
