//! A sum over all rows.

use std::slice;

use super::{Accumulator, Reduction, Total, TotalRows};
use crate::kernel::domain::{Domain, Probe};
use crate::kernel::lifted::{Val, add, assign, named, variable};
use crate::kernel::{Binding, Role, TotalKind};
use crate::scalar::{BinaryOp, Primitive, Reducible};

/// A sum that the rows of a kernel add to. A launch adds to what it already holds.
///
/// Rows are added pairwise, in an order that depends only on their indices. So a float sum has the
/// same bits for every layout and thread count, and is more accurate than a plain loop's.
///
/// ```
/// use soa_core::prelude::*;
///
/// #[derive(Clone, Copy, Record)]
/// struct Cell { energy: f32 }
///
/// #[kernel]
/// fn deposit(cell: &Cell, threshold: f32, energy: &mut Sum<f32>) {
///     if cell.energy > threshold {
///         energy.add(cell.energy);
///     }
/// }
///
/// let cells: Table<Cell> = (0..5).map(|i| Cell { energy: i as f32 }).collect();
/// let mut energy = Sum::default();
/// deposit::run(&cells, 2.5, &mut energy)?;
/// assert_eq!(energy.value(), 7.0);
/// # Ok::<(), soa_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sum<T>(T);

impl<T: Reducible> Sum<T> {
    /// Adds `term`. An integer wraps.
    #[inline]
    pub fn add(&mut self, term: T) {
        self.0 = T::from_primitive(self.0.primitive().binary(BinaryOp::Add, term.primitive()));
    }

    /// The sum so far. A kernel can ask a `&Sum` for it.
    pub fn value(&self) -> T {
        self.0
    }
}

impl<T> Accumulator<Self> for Sum<T> {}
impl<T: Reducible> Total for Sum<T> {}

impl<T: Reducible> TotalRows for Sum<T> {
    type Row = T;
    const KIND: TotalKind = TotalKind::Sum;

    fn rows(&self) -> &[T] {
        slice::from_ref(&self.0)
    }

    fn rows_mut(&mut self) -> &mut [T] {
        slice::from_mut(&mut self.0)
    }

    fn from_rows(rows: Vec<T>) -> Self {
        Self(rows[0])
    }
}

/// What stands for a [`Sum`] in a lifted function: what this row has added.
pub struct LiftedSum<T: Reducible, D: Domain>(Val<T, D>);

impl<T: Reducible, D: Domain> LiftedSum<T, D> {
    /// [`Sum::add`].
    #[inline(always)]
    pub fn add(&mut self, cx: &D, term: Val<T, D>) {
        let sum = add(cx, self.0, term);
        assign(cx, &mut self.0, sum);
    }
}

impl<T: Reducible> Binding for Sum<T> {
    type Field = T;
    type Value<D: Domain> = LiftedSum<T, D>;
    const ROLE: Role = Role::Reduce(Reduction::Sum);

    #[inline(always)]
    fn bind<D: Domain>(cx: &D, _: D::Cursor, name: &'static str) -> LiftedSum<T, D> {
        let zero = Val::<T, D>(cx.literal(Reduction::Sum.neutral::<T::Primitive>()));
        LiftedSum(named(cx, name, variable(cx, zero)))
    }

    #[inline(always)]
    fn store<D: Domain>(
        cx: &D,
        cursor: D::Cursor,
        sum: &mut LiftedSum<T, D>,
        _: &LiftedSum<T, Probe>,
    ) {
        cx.store_partial::<T::Primitive>(cursor, 0, sum.0.0);
    }
}
