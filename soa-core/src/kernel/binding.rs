//! How each kind of parameter gets its value in a domain, and gives back what was changed.

use std::marker::PhantomData;

use super::Role;
use super::domain::{Domain, Lanes, Port, Probe};
use super::lifted::{In, Lifted, Val};
use super::rows::LiftedRows;
use crate::layout::Columns;
use crate::record::{At, Field, Make, Record, Schema, Zip};
use crate::scalar::Scalar;

/// The most parameters that a kernel can have.
pub(crate) const MOST_PARAMETERS: usize = 12;

/// One kind of parameter, with its type.
pub trait Binding {
    /// The record or the uniform's type.
    type Field: Field;
    /// What the twin is given.
    type Value<D: Domain>;
    /// The kind.
    const ROLE: Role;

    /// The value for the rows that `port` stands at.
    fn bind<D: Domain>(cx: &D, port: D::Port, name: &'static str) -> Self::Value<D>;

    /// Stores the leaves that `probed` found to be assigned to.
    #[inline(always)]
    fn store<D: Domain>(_: &D, _: D::Port, _: &mut Self::Value<D>, _probed: &Self::Value<Probe>) {}
}

/// `&T`.
pub struct Row<T>(PhantomData<T>);
/// `&mut T`.
pub struct RowMut<T>(PhantomData<T>);
/// `Rows<T>`.
pub struct Lookup<T>(PhantomData<T>);
/// `T`.
pub struct Uniform<T>(PhantomData<T>);

#[inline(always)]
fn fetch<B: Binding, D: Domain>(cx: &D, port: D::Port, name: &'static str) -> Lifted<B::Field, D> {
    struct Fetch<'a, B, D: Domain>(&'a D, D::Port, &'static str, Columns, PhantomData<B>);
    impl<B: Binding, D: Domain> Make<In<D>> for Fetch<'_, B, D> {
        #[inline]
        fn leaf<S: Scalar>(&mut self, at: At) -> Val<S, D> {
            let Self(cx, port, name, ..) = *self;
            let value = if const { B::ROLE.is_per_row() } {
                cx.load::<S::Primitive>(port, at, self.3.before_next::<S::Primitive>())
            } else {
                cx.uniform::<S::Primitive>(port, at)
            };
            let path = || Schema::of::<B::Field>().leaves()[at.leaf].path_from(name);
            cx.name::<S::Primitive>(value, path);
            Val(value)
        }
    }
    B::Field::build(
        At::START,
        &mut Fetch::<B, D>(cx, port, name, Columns::of::<B::Field>(), PhantomData),
    )
}

impl<T: Record> Binding for Row<T> {
    type Field = T;
    type Value<D: Domain> = Lifted<T, D>;
    const ROLE: Role = Role::Row;

    #[inline(always)]
    fn bind<D: Domain>(cx: &D, port: D::Port, name: &'static str) -> Lifted<T, D> {
        fetch::<Self, D>(cx, port, name)
    }
}

impl<T: Record> Binding for RowMut<T> {
    type Field = T;
    type Value<D: Domain> = Lifted<T, D>;
    const ROLE: Role = Role::RowMut;

    #[inline(always)]
    fn bind<D: Domain>(cx: &D, port: D::Port, name: &'static str) -> Lifted<T, D> {
        fetch::<Self, D>(cx, port, name)
    }

    #[inline(always)]
    fn store<D: Domain>(cx: &D, port: D::Port, row: &mut Lifted<T, D>, probed: &Lifted<T, Probe>) {
        struct Store<'a, D: Domain>(&'a D, D::Port, Columns);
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
        T::zip(row, probed, At::START, &mut Store(cx, port, Columns::of::<T>()));
    }
}

impl<T: Record> Binding for Lookup<T> {
    type Field = T;
    type Value<D: Domain> = LiftedRows<T, D>;
    const ROLE: Role = Role::Lookup;

    #[inline(always)]
    fn bind<D: Domain>(_: &D, port: D::Port, _: &'static str) -> LiftedRows<T, D> {
        LiftedRows(port, PhantomData)
    }
}

impl<T: Field> Binding for Uniform<T> {
    type Field = T;
    type Value<D: Domain> = Lifted<T, D>;
    const ROLE: Role = Role::Uniform;

    #[inline(always)]
    fn bind<D: Domain>(cx: &D, port: D::Port, name: &'static str) -> Lifted<T, D> {
        fetch::<Self, D>(cx, port, name)
    }
}

/// One port for each parameter.
pub(super) type Ports<D> = [<D as Domain>::Port; MOST_PARAMETERS];

/// A tuple of bindings: all parameters of a kernel.
pub trait Bindings {
    /// A tuple of each one's value.
    type Values<D: Domain>;

    /// Each one's role and type.
    fn describe() -> Vec<(Role, &'static Schema)>;
    /// Binds each.
    fn bind<D: Domain>(cx: &D, ports: &Ports<D>, names: &[&'static str]) -> Self::Values<D>;
    /// Binds anew those of which each row has its own.
    fn bind_rows<D: Domain>(cx: &D, ports: &Ports<D>, values: &mut Self::Values<D>);
    /// Stores each.
    fn store<D: Domain>(
        cx: &D,
        ports: &Ports<D>,
        values: &mut Self::Values<D>,
        probed: &Self::Values<Probe>,
    );
    /// Moves the ports of the per-row ones on by a register's rows.
    fn advance<L: Lanes>(ports: &mut [Port; MOST_PARAMETERS]);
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

            fn describe() -> Vec<(Role, &'static Schema)> {
                vec![$(($b::ROLE, Schema::of::<$b::Field>())),*]
            }

            #[inline(always)]
            fn bind<D: Domain>(cx: &D, ports: &Ports<D>, names: &[&'static str]) -> Self::Values<D> {
                ($($b::bind(cx, ports[$i], names[$i]),)*)
            }

            #[inline(always)]
            fn bind_rows<D: Domain>(cx: &D, ports: &Ports<D>, values: &mut Self::Values<D>) {
                $(if const { $b::ROLE.is_per_row() || matches!($b::ROLE, Role::Reduce(_)) } {
                    values.$i = $b::bind(cx, ports[$i], "");
                })*
            }

            #[inline(always)]
            fn store<D: Domain>(
                cx: &D,
                ports: &Ports<D>,
                values: &mut Self::Values<D>,
                probed: &Self::Values<Probe>,
            ) {
                $($b::store(cx, ports[$i], &mut values.$i, &probed.$i);)*
            }

            #[inline(always)]
            fn advance<L: Lanes>(ports: &mut [Port; MOST_PARAMETERS]) {
                $(if const { $b::ROLE.is_per_row() } {
                    L::advance::<$b::Field>(&mut ports[$i]);
                })*
            }
        }
    };
}
tuples!([] B0 0 B1 1 B2 2 B3 3 B4 4 B5 5 B6 6 B7 7 B8 8 B9 9 B10 10 B11 11);
