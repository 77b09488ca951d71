//! How each kind of parameter gets its value in a domain, and gives back what was changed.

use std::marker::PhantomData;

use super::domain::{ArgumentAccess, Domain, Probe};
use super::lifted::{In, Lifted, Val};
use super::role::Role;
use crate::layout::Columns;
use crate::record::{At, Field, Make, Record, Schema, Zip};
use crate::scalar::Scalar;

/// The most parameters that a kernel can have.
pub(crate) const MOST_PARAMETERS: usize = 12;

/// One kind of parameter, with its type.
pub trait Binding {
    /// The record or the uniform's type.
    type Field: Field;
    /// What the lifted function is given.
    type Value<D: Domain>;
    /// The kind.
    const ROLE: Role;

    /// The value for the rows that `cursor` stands at.
    fn bind<D: Domain>(cx: &D, cursor: D::Cursor, name: &'static str) -> Self::Value<D>;

    /// Lets a list store the leaves that `probed` found to be assigned to.
    #[inline(always)]
    fn allow_stores<D: Domain>(_: &mut Self::Value<D>, _probed: &Self::Value<Probe>) {}

    /// Stores the leaves that `probed` found to be assigned to.
    #[inline(always)]
    fn store<D: Domain>(_: &D, _: D::Cursor, _: &mut Self::Value<D>, _probed: &Self::Value<Probe>) {
    }
}

/// `&T`.
pub struct Row<T>(PhantomData<T>);
/// `&mut T`.
pub struct RowMut<T>(PhantomData<T>);
/// `T`.
pub struct Uniform<T>(PhantomData<T>);

#[inline(always)]
fn fetch<B: Binding, D: Domain>(
    cx: &D,
    cursor: D::Cursor,
    name: &'static str,
) -> Lifted<B::Field, D> {
    struct Fetch<'a, B, D: Domain>(&'a D, D::Cursor, &'static str, Columns, PhantomData<B>);
    impl<B: Binding, D: Domain> Make<In<D>> for Fetch<'_, B, D> {
        #[inline]
        fn leaf<S: Scalar>(&mut self, at: At) -> Val<S, D> {
            let Self(cx, cursor, name, ..) = *self;
            let value = if const { B::ROLE.is_per_row() } {
                cx.load::<S::Primitive>(cursor, at, self.3.before_next::<S::Primitive>())
            } else {
                cx.uniform::<S::Primitive>(cursor, at)
            };
            let path = || Schema::of::<B::Field>().leaves()[at.leaf].path_from(name);
            cx.name::<S::Primitive>(value, path);
            Val(value)
        }
    }
    B::Field::build(
        At::START,
        &mut Fetch::<B, D>(cx, cursor, name, Columns::of::<B::Field>(), PhantomData),
    )
}

impl<T: Record> Binding for Row<T> {
    type Field = T;
    type Value<D: Domain> = Lifted<T, D>;
    const ROLE: Role = Role::Row;

    #[inline(always)]
    fn bind<D: Domain>(cx: &D, cursor: D::Cursor, name: &'static str) -> Lifted<T, D> {
        fetch::<Self, D>(cx, cursor, name)
    }
}

impl<T: Record> Binding for RowMut<T> {
    type Field = T;
    type Value<D: Domain> = Lifted<T, D>;
    const ROLE: Role = Role::RowMut;

    #[inline(always)]
    fn bind<D: Domain>(cx: &D, cursor: D::Cursor, name: &'static str) -> Lifted<T, D> {
        fetch::<Self, D>(cx, cursor, name)
    }

    #[inline(always)]
    fn store<D: Domain>(
        cx: &D,
        cursor: D::Cursor,
        row: &mut Lifted<T, D>,
        probed: &Lifted<T, Probe>,
    ) {
        struct Store<'a, D: Domain>(&'a D, D::Cursor, Columns);
        impl<D: Domain> Zip<In<D>, In<Probe>> for Store<'_, D> {
            #[inline]
            fn leaves<S: Scalar>(&mut self, value: &mut Val<S, D>, probed: &Val<S, Probe>, at: At) {
                let before = self.2.before_next::<S::Primitive>();
                // A recording drops the other stores by itself.
                if D::RECORDS || probed.0.assigned {
                    self.0.store::<S::Primitive>(self.1, at, before, value.0);
                }
            }
        }
        T::zip(row, probed, At::START, &mut Store(cx, cursor, Columns::of::<T>()));
    }
}

impl<T: Field> Binding for Uniform<T> {
    type Field = T;
    type Value<D: Domain> = Lifted<T, D>;
    const ROLE: Role = Role::Uniform;

    #[inline(always)]
    fn bind<D: Domain>(cx: &D, cursor: D::Cursor, name: &'static str) -> Lifted<T, D> {
        fetch::<Self, D>(cx, cursor, name)
    }
}

/// One cursor for each parameter.
pub(super) type Cursors<D> = [<D as ArgumentAccess>::Cursor; MOST_PARAMETERS];

/// The role and the type of each parameter.
pub type Description = Vec<(Role, &'static Schema)>;

/// A tuple of bindings: all parameters of a kernel.
pub trait Bindings {
    /// A tuple of each one's value.
    type Values<D: Domain>;

    /// Each one's role.
    const ROLES: &'static [Role];

    /// Each one's role and type.
    fn describe() -> Description;
    /// Binds each.
    fn bind<D: Domain>(cx: &D, cursors: &Cursors<D>, names: &[&'static str]) -> Self::Values<D>;
    /// Binds anew those of which each row has its own.
    fn bind_rows<D: Domain>(cx: &D, cursors: &Cursors<D>, values: &mut Self::Values<D>);
    /// Calls `Binding::allow_stores` for each list that may be changed.
    fn allow_stores<D: Domain>(values: &mut Self::Values<D>, probed: &Self::Values<Probe>);
    /// Stores each.
    fn store<D: Domain>(
        cx: &D,
        cursors: &Cursors<D>,
        values: &mut Self::Values<D>,
        probed: &Self::Values<Probe>,
    );
    /// Moves the cursors of the per-row ones on by a register's rows.
    fn advance<D: Domain>(cursors: &mut Cursors<D>);
}

macro_rules! tuples {
    ([$($b:ident $i:tt)*]) => {};
    ([$($b:ident $i:tt)*] $next:ident $j:tt $($rest:tt)*) => {
        tuples!(@one $($b $i)* $next $j);
        tuples!([$($b $i)* $next $j] $($rest)*);
    };
    (@one $($b:ident $i:tt)*) => {
        impl<$($b: Binding),*> Bindings for ($($b,)*) {
            type Values<D: Domain> = ($($b::Value<D>,)*);

            const ROLES: &'static [Role] = &[$($b::ROLE),*];

            fn describe() -> Description {
                vec![$(($b::ROLE, Schema::of::<$b::Field>())),*]
            }

            #[inline(always)]
            fn bind<D: Domain>(cx: &D, cursors: &Cursors<D>, names: &[&'static str]) -> Self::Values<D> {
                ($($b::bind(cx, cursors[$i], names[$i]),)*)
            }

            #[inline(always)]
            fn bind_rows<D: Domain>(cx: &D, cursors: &Cursors<D>, values: &mut Self::Values<D>) {
                $(if const { $b::ROLE.is_per_row() || matches!($b::ROLE, Role::Reduce(_)) } {
                    values.$i = $b::bind(cx, cursors[$i], "");
                })*
            }

            #[inline(always)]
            fn allow_stores<D: Domain>(values: &mut Self::Values<D>, probed: &Self::Values<Probe>) {
                $(if const { matches!($b::ROLE, Role::ListMut) } {
                    $b::allow_stores(&mut values.$i, &probed.$i);
                })*
            }

            #[inline(always)]
            fn store<D: Domain>(
                cx: &D,
                cursors: &Cursors<D>,
                values: &mut Self::Values<D>,
                probed: &Self::Values<Probe>,
            ) {
                $($b::store(cx, cursors[$i], &mut values.$i, &probed.$i);)*
            }

            #[inline(always)]
            fn advance<D: Domain>(cursors: &mut Cursors<D>) {
                $(if const { $b::ROLE.is_per_row() } {
                    D::advance::<$b::Field>(&mut cursors[$i]);
                })*
            }
        }
    };
}
tuples!([] B0 0 B1 1 B2 2 B3 3 B4 4 B5 5 B6 6 B7 7 B8 8 B9 9 B10 10 B11 11);
