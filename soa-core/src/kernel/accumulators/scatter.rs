//! Writing rows of another table by index.

use std::marker::PhantomData;

use super::{Accumulator, emit};
use crate::kernel::domain::Domain;
use crate::kernel::lifted::{Lifted, Val, eq, ge, lit};
use crate::kernel::{Binding, Role};
use crate::{Fault, Record};

/// A whole table that each row of a kernel can write by index.
///
/// Where several rows set one index the highest row wins, as in a plain loop. The caller of `::run`
/// or `::launch` passes the table itself. To call the plain function, make one from a slice with [`From`].
///
/// ```
/// use soa_core::prelude::*;
///
/// #[derive(Clone, Copy, Record)]
/// struct Digit { pad: u32, charge: f32 }
///
/// #[derive(Clone, Copy, Default, Record)]
/// struct Pad { charge: f32 }
///
/// #[kernel]
/// fn fill_map(digit: &Digit, map: &mut Scatter<Pad>) {
///     map.set(digit.pad, Pad { charge: digit.charge });
/// }
///
/// let digits: Table<Digit> = [Digit { pad: 7, charge: 12.0 }].into_iter().collect();
/// let mut map: Table<Pad> = vec![Pad::default(); 10].into_iter().collect();
/// fill_map::run(&digits, &mut map)?;
/// assert_eq!(map.read(7).charge, 12.0);
/// # Ok::<(), soa_core::Error>(())
/// ```
///
/// With an [operation](crate::op) as its second argument, it accumulates by index instead. Each field
/// of `T` is then a [`Reducible`](crate::Reducible) number, and no result depends on the order of the rows.
///
/// ```
/// use soa_core::op;
/// use soa_core::prelude::*;
///
/// #[derive(Clone, Copy, Record)]
/// struct Cell { cluster: u32, charge: f32 }
///
/// #[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
/// struct Cluster { size: u32, charge: f32 }
///
/// #[kernel]
/// fn collect(cell: &Cell, clusters: &mut Scatter<Cluster, op::Add>) {
///     clusters.add(cell.cluster, Cluster { size: 1, charge: cell.charge });
/// }
///
/// let cells = [(1, 0.5), (0, 3.0), (1, 2.0)].map(|(cluster, charge)| Cell { cluster, charge });
/// let mut clusters: Table<Cluster> = vec![Cluster::default(); 2].into();
/// collect::run(&Table::<Cell>::from(&cells[..]), &mut clusters)?;
/// assert_eq!(clusters.read(1), Cluster { size: 2, charge: 2.5 });
/// # Ok::<(), soa_core::Error>(())
/// ```
#[derive(Debug)]
pub struct Scatter<'a, T, O = Replace>(pub(super) &'a mut [T], PhantomData<O>);

/// What a [`Scatter`] without an operation does.
#[derive(Debug)]
pub enum Replace {}

impl<T: Record> Scatter<'_, T> {
    /// Replaces the row at `index`.
    ///
    /// # Panics
    ///
    /// In the plain function, if `index` is out of range. In a kernel that is an [`Error::Fault`](crate::Error::Fault).
    #[inline]
    #[track_caller]
    pub fn set(&mut self, index: u32, row: T) {
        self.0[index as usize] = row;
    }
}

impl<T: Record, O> Scatter<'_, T, O> {
    /// The number of rows that an index can reach.
    #[inline]
    pub fn len(&self) -> u32 {
        self.0.len().try_into().unwrap_or(u32::MAX)
    }

    /// Whether there are no rows.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<'a, T: Record, O> From<&'a mut [T]> for Scatter<'a, T, O> {
    #[inline]
    fn from(rows: &'a mut [T]) -> Self {
        Self(rows, PhantomData)
    }
}

impl<'a, T: Record, O> From<&'a mut Vec<T>> for Scatter<'a, T, O> {
    #[inline]
    fn from(rows: &'a mut Vec<T>) -> Self {
        Self(rows, PhantomData)
    }
}

impl<T> Accumulator<Scattering<T>> for Scatter<'_, T> {}

/// What stands for a [`Scatter`] in a lifted function.
pub struct LiftedScatter<T, D: Domain>(D::Cursor, PhantomData<T>);

impl<T: Record, D: Domain> LiftedScatter<T, D> {
    /// [`Scatter::set`].
    #[inline(always)]
    pub fn set(&mut self, cx: &D, index: Val<u32, D>, row: Lifted<T, D>) {
        cx.trap(ge(cx, index, self.len(cx)).0, Fault::IndexOutOfRange);
        emit::<T, D>(cx, self.0, Some(index), row);
    }

    /// [`Scatter::len`].
    #[inline(always)]
    pub fn len(&self, cx: &D) -> Val<u32, D> {
        Val(cx.len(self.0))
    }

    /// [`Scatter::is_empty`].
    #[inline(always)]
    pub fn is_empty(&self, cx: &D) -> Val<bool, D> {
        eq(cx, self.len(cx), lit(cx, 0))
    }
}

/// The binding of `&mut Scatter<T>`.
pub struct Scattering<T>(PhantomData<T>);

impl<T: Record> Binding for Scattering<T> {
    type Field = T;
    type Value<D: Domain> = LiftedScatter<T, D>;
    const ROLE: Role = Role::Scatter;

    #[inline(always)]
    fn bind<D: Domain>(_: &D, cursor: D::Cursor, _: &'static str) -> LiftedScatter<T, D> {
        LiftedScatter(cursor, PhantomData)
    }
}
