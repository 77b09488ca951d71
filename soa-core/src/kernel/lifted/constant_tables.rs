//! Constant arrays. A long one is read where it is, and not lifted whole.

use super::arrays::{Elements, checked};
use super::grids::flat_index;
use super::memory;
use super::mistakes::{Liftable, lit};
use super::value::{In, Val, ValueIn, lift};
use crate::kernel::domain::{Domain, MOST_SELECTED};
use crate::record::Field;

/// The constant `[value; N]`.
#[inline(always)]
pub fn lit_repeated<D: Domain, T, V, const WAY: bool, const N: usize>(
    cx: &D,
    value: T,
    _: [(); N],
) -> [V; N]
where
    T: Liftable<D, WAY, Lifted = V>,
    V: ValueIn<D, Plain = T>,
{
    repeated(cx, value)
}

#[inline(always)]
fn repeated<D: Domain, V: ValueIn<D>, const N: usize>(cx: &D, value: V::Plain) -> [V; N] {
    if const { N * V::Plain::LEAVES > MOST_SELECTED } {
        [lift(cx, value); N]
    } else {
        lift(cx, [value; N])
    }
}

/// A constant that is about to be indexed. rustc prefers its own methods, which take arrays, to
/// those of [`LiftedWhole`].
pub struct Indexed<'a, T>(pub &'a T);

impl<'a, T: Field, const N: usize> Indexed<'a, [T; N]> {
    /// What one index is applied to.
    #[inline(always)]
    pub fn __soa_table<D: Domain>(self, _: &D) -> ConstantTable<'a, T, N> {
        ConstantTable(self.0)
    }
}

impl<'a, T: Field, const M: usize, const N: usize> Indexed<'a, [[T; M]; N]> {
    /// What two indices are applied to.
    #[inline(always)]
    pub fn __soa_grid<D: Domain>(self, _: &D) -> ConstantGrid<'a, T, M, N> {
        ConstantGrid(self.0)
    }
}

/// The methods of [`Indexed`] for any other type.
#[expect(missing_docs, reason = "see `Indexed`")]
pub trait LiftedWhole<T: Copy>: Sized {
    fn __soa_constant(self) -> T;

    #[inline(always)]
    fn __soa_table<D: Domain, V, const WAY: bool>(self, cx: &D) -> V
    where
        T: Liftable<D, WAY, Lifted = V>,
        V: ValueIn<D, Plain = T>,
    {
        lit(cx, self.__soa_constant())
    }

    #[inline(always)]
    fn __soa_grid<D: Domain, V, const WAY: bool>(self, cx: &D) -> V
    where
        T: Liftable<D, WAY, Lifted = V>,
        V: ValueIn<D, Plain = T>,
    {
        lit(cx, self.__soa_constant())
    }
}

impl<T: Copy> LiftedWhole<T> for Indexed<'_, T> {
    #[inline(always)]
    fn __soa_constant(self) -> T {
        *self.0
    }
}

/// A constant array, with the method of [`Elements`] that reads.
pub struct ConstantTable<'a, T, const N: usize>(&'a [T; N]);

impl<T: Field, const N: usize> ConstantTable<'_, T, N> {
    /// `self[index]`.
    #[inline(always)]
    pub fn __soa_element<D, V>(&self, cx: &D, index: Val<usize, D>) -> V
    where
        D: Domain,
        T: Field<Mirror<In<D>> = V>,
        V: ValueIn<D, Plain = T>,
    {
        if const { N > MOST_SELECTED } {
            entry(cx, self.0, checked(cx, index, N))
        } else {
            lift(cx, *self.0).__soa_element(cx, index)
        }
    }
}

/// A constant array of arrays, with the methods of [`Grid`](super::Grid) that read.
pub struct ConstantGrid<'a, T, const M: usize, const N: usize>(&'a [[T; M]; N]);

impl<T: Field, const M: usize, const N: usize> ConstantGrid<'_, T, M, N> {
    /// No copy of the row is needed.
    #[inline(always)]
    pub fn __soa_row<D: Domain>(&self, _: &D, _: Val<usize, D>) {}

    /// `self[i][j]`.
    #[inline(always)]
    pub fn __soa_cell<D, V>(&self, cx: &D, (): &(), [i, j]: [Val<usize, D>; 2]) -> V
    where
        D: Domain,
        T: Field<Mirror<In<D>> = V>,
        V: ValueIn<D, Plain = T>,
        [V; M]: ValueIn<D>,
    {
        if const { M * N > MOST_SELECTED } {
            let index = flat_index(cx, [checked(cx, i, N), checked(cx, j, M)], M);
            entry(cx, self.0.as_flattened(), index)
        } else {
            lift(cx, *self.0).__soa_element(cx, i).__soa_element(cx, j)
        }
    }
}

#[inline(always)]
fn entry<D: Domain, V: ValueIn<D>>(cx: &D, table: &[V::Plain], index: Val<u32, D>) -> V {
    if const { D::RECORDS } {
        return memory::load(
            cx,
            &Vec::from_iter(table.iter().map(|entry| lift(cx, *entry))),
            index,
        );
    }
    memory::pick(
        cx,
        table.len(),
        index,
        #[inline(always)]
        |at| lift(cx, table[at]),
    )
}
