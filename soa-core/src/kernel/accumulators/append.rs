//! Adding rows to the end of a list.

use std::marker::PhantomData;

use super::{Accumulator, emit};
use crate::Record;
use crate::kernel::domain::Domain;
use crate::kernel::lifted::Lifted;
use crate::kernel::{Binding, Role};

/// A list that each row of a kernel can add any number of rows to. They arrive in input order.
///
/// The caller of `::run` passes a [`Table`](crate::Table), which grows, and that of `::launch` a
/// [`DeviceList`](crate::DeviceList). To call the plain function, make one from a `Vec` with [`From`].
///
/// ```
/// use soa_core::prelude::*;
///
/// #[derive(Clone, Copy, Record)]
/// struct Muon { pt: f32 }
///
/// #[kernel]
/// fn select(muon: &Muon, least_pt: f32, selected: &mut Append<Muon>) {
///     if muon.pt > least_pt {
///         selected.push(*muon);
///     }
/// }
///
/// let muons: Table<Muon> = [5.0, 45.0, 12.0, 38.0].into_iter().map(|pt| Muon { pt }).collect();
/// let mut selected = Table::<Muon>::new();
/// select::run(&muons, 20.0, &mut selected)?;
/// assert_eq!((selected.len(), selected.read(1).pt), (2, 38.0));
/// # Ok::<(), soa_core::Error>(())
/// ```
#[derive(Debug)]
pub struct Append<'a, T>(&'a mut Vec<T>);

impl<T: Record> Append<'_, T> {
    /// Adds `row` to the end.
    #[inline]
    pub fn push(&mut self, row: T) {
        self.0.push(row);
    }
}

impl<'a, T: Record> From<&'a mut Vec<T>> for Append<'a, T> {
    #[inline]
    fn from(rows: &'a mut Vec<T>) -> Self {
        Self(rows)
    }
}

impl<T> Accumulator<Appending<T>> for Append<'_, T> {}

/// What stands for an [`Append`] in a lifted function.
pub struct LiftedAppend<T, D: Domain>(D::Cursor, PhantomData<T>);

impl<T: Record, D: Domain> LiftedAppend<T, D> {
    /// [`Append::push`].
    #[inline(always)]
    pub fn push(&mut self, cx: &D, row: Lifted<T, D>) {
        emit::<T, D>(cx, self.0, None, row);
    }
}

/// The binding of `&mut Append<T>`.
pub struct Appending<T>(PhantomData<T>);

impl<T: Record> Binding for Appending<T> {
    type Field = T;
    type Value<D: Domain> = LiftedAppend<T, D>;
    const ROLE: Role = Role::Append;

    #[inline(always)]
    fn bind<D: Domain>(_: &D, cursor: D::Cursor, _: &'static str) -> LiftedAppend<T, D> {
        LiftedAppend(cursor, PhantomData)
    }
}
