//! A whole table as a kernel's parameter.

use std::fmt;
use std::marker::PhantomData;
use std::mem::MaybeUninit;

use super::binding::{Binding, Uniform};
use super::domain::Domain;
use super::lifted::{In, Lifted, Val, blank, eq, ge, lit};
use super::role::Role;
use crate::record::{At, Field, Make};
use crate::scalar::Scalar;
use crate::{AnyLayout, Fault, Layout, Record, Table, View};

/// A whole table that each row of a kernel can read by index.
///
/// The caller of `::run` or `::launch` passes the table itself. To call the plain function, make
/// one from a slice, a table or a view with [`From`].
///
/// In a `#[kernel]` or a `#[kernel_fn]`, `rows[i]` is [`get`](Self::get) with any type of integer.
#[derive(Clone, Copy)]
pub struct Rows<'a, T>(Source<'a, T>);

#[derive(Clone, Copy)]
enum Source<'a, T> {
    Slice(&'a [T]),
    Table(View<'a, T, AnyLayout>),
}

impl<T: Record> Rows<'_, T> {
    /// A copy of the row at `index`. Only the fields that the kernel goes on to use are fetched.
    ///
    /// # Panics
    ///
    /// In the plain function, if `index` is out of range. In a kernel that is an [`Error::Fault`](crate::Error::Fault).
    #[inline]
    #[track_caller]
    pub fn get(&self, index: u32) -> T {
        match self.0 {
            Source::Slice(rows) => rows[index as usize],
            Source::Table(view) => view.read(index as usize),
        }
    }

    /// The number of rows that an index can reach.
    #[inline]
    pub fn len(&self) -> u32 {
        let len = match self.0 {
            Source::Slice(rows) => rows.len(),
            Source::Table(view) => view.len(),
        };
        len.try_into().unwrap_or(u32::MAX)
    }

    /// Whether there are no rows.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl<'a, T: Record> From<&'a [T]> for Rows<'a, T> {
    #[inline]
    fn from(rows: &'a [T]) -> Self {
        Self(Source::Slice(rows))
    }
}

impl<'a, T: Record> From<&'a Vec<T>> for Rows<'a, T> {
    #[inline]
    fn from(rows: &'a Vec<T>) -> Self {
        Self(Source::Slice(rows))
    }
}

impl<'a, T: Record, L: Layout> From<&'a Table<T, L>> for Rows<'a, T> {
    #[inline]
    fn from(table: &'a Table<T, L>) -> Self {
        table.as_view().into()
    }
}

impl<'a, T: Record, L: Layout> From<View<'a, T, L>> for Rows<'a, T> {
    #[inline]
    fn from(view: View<'a, T, L>) -> Self {
        Self(Source::Table(view.with_any_layout()))
    }
}

impl<T: Record + fmt::Debug> fmt::Debug for Rows<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries((0..self.len()).map(|index| self.get(index))).finish()
    }
}

/// What stands for [`Rows`] in a lifted function.
pub struct LiftedRows<T, D: Domain>(D::Cursor, PhantomData<T>);

impl<T, D: Domain> Copy for LiftedRows<T, D> {}

impl<T, D: Domain> Clone for LiftedRows<T, D> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Field, D: Domain> LiftedRows<T, D> {
    /// [`Rows::get`].
    #[inline(always)]
    pub fn get(&self, cx: &D, index: Val<u32, D>) -> Lifted<T, D> {
        struct Gather<'a, D: Domain, const SHARED: bool>(&'a D, D::Cursor, D::Found);
        impl<D: Domain, const SHARED: bool> Make<In<D>> for Gather<'_, D, SHARED> {
            #[inline]
            fn leaf<S: Scalar>(&mut self, at: At) -> Val<S, D> {
                Val(if SHARED {
                    self.0.broadcast::<S::Primitive>(self.1, &self.2, at)
                } else {
                    self.0.gather::<S::Primitive>(self.1, &self.2, at)
                })
            }
        }
        struct Run<'a, D: Domain>(&'a D, D::Cursor, D::Found);
        impl<D: Domain> Make<In<D>> for Run<'_, D> {
            #[inline]
            fn leaf<S: Scalar>(&mut self, at: At) -> Val<S, D> {
                Val(self.0.load_run::<S::Primitive>(self.1, &self.2, at))
            }
        }
        struct Quick<'a, D: Domain>(&'a D, D::Cursor, [D::Reg<u32>; 2]);
        impl<D: Domain> Make<In<D>> for Quick<'_, D> {
            #[inline]
            fn leaf<S: Scalar>(&mut self, at: At) -> Val<S, D> {
                Val(self.0.gather_quickly::<S::Primitive>(self.1, self.2, at))
            }
        }
        let mut spare = MaybeUninit::<T>::uninit();
        if const { !D::SYMBOLIC && T::PLAIN }
            && let Some(row) = cx.find_struct(self.0, index.0, &mut spare)
        {
            return Uniform::<T>::bind(cx, row, "");
        }
        // These two find only rows that exist.
        if const { !D::SYMBOLIC }
            && let Some(found) = cx.find_run(self.0, index.0)
        {
            return T::build(At::START, &mut Run(cx, self.0, found));
        }
        if let Some(found) = cx.find_shared(self.0, index.0) {
            return T::build(At::START, &mut Gather::<D, true>(cx, self.0, found));
        }
        cx.trap(ge(cx, index, self.len(cx)).0, Fault::IndexOutOfRange);
        if const { !D::SYMBOLIC }
            && let Some(found) = cx.find_quickly(self.0, index.0)
        {
            return T::build(At::START, &mut Quick(cx, self.0, found));
        }
        match cx.find(self.0, index.0) {
            Some(found) => T::build(At::START, &mut Gather::<D, false>(cx, self.0, found)),
            None => blank::<D, T>(cx),
        }
    }

    /// [`Rows::len`].
    #[inline(always)]
    pub fn len(&self, cx: &D) -> Val<u32, D> {
        Val(cx.len(self.0))
    }

    /// [`Rows::is_empty`].
    #[inline(always)]
    pub fn is_empty(&self, cx: &D) -> Val<bool, D> {
        eq(cx, self.len(cx), lit(cx, 0))
    }
}

/// The `Binding` of `Rows<T>`.
pub struct Lookup<T>(PhantomData<T>);

impl<T: Record> Binding for Lookup<T> {
    type Field = T;
    type Value<D: Domain> = LiftedRows<T, D>;
    const ROLE: Role = Role::Lookup;

    #[inline(always)]
    fn bind<D: Domain>(_: &D, cursor: D::Cursor, _: &'static str) -> LiftedRows<T, D> {
        LiftedRows(cursor, PhantomData)
    }
}
