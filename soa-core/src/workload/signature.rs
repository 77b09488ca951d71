//! Between a pipeline's typed function and tables whose types are forgotten.

use std::vec::IntoIter;

use super::Context;
use crate::device::RawDeviceTable;
use crate::kernel::{Binding, Role};
use crate::table::RawTable;
use crate::{
    AnyLayout, DeviceJagged, DeviceTable, DeviceTotal, Error, Field, Layout, Length, Offsets,
    Record, Schema, Soa, Total,
};

/// A function that [`Workload::pipeline`](super::Workload::pipeline) takes. The trait is sealed, and
/// rustc infers `Signature`.
///
/// Its first parameter is a `&Context`. Each of up to 11 others is one of these:
///
/// | parameter | in the generator and the check |
/// |---|---|
/// | `&DeviceTable<T, AnyLayout>`, or `&mut` | `Vec<T>` |
/// | `&DeviceJagged<T, AnyLayout>` | `Vec<Vec<T>>` |
/// | `&mut DeviceTotal<T>` | `T` |
/// | a uniform | itself |
///
/// It returns a `Result` of a `DeviceTable`, a `DeviceList` or a `DeviceJagged`, or of a tuple of any
/// number of them up to 6.
#[diagnostic::on_unimplemented(
    message = "this is not the function of a pipeline",
    note = "it takes a `&Context`, and then any of `&DeviceTable<T, AnyLayout>`, `&mut DeviceTable<T, AnyLayout>`, `&DeviceJagged<T, AnyLayout>`, `&mut DeviceTotal<T>` and uniforms",
    note = "it returns a `Result<_, soa_core::Error>` of `()`, a `DeviceTable`, a `DeviceList`, a `DeviceJagged`, or a tuple of those"
)]
pub trait PipelineFn<Signature>: Erase<Signature> {}

impl<Signature, F: Erase<Signature>> PipelineFn<Signature> for F {}

/// The methods of [`PipelineFn`], which this private module seals.
pub trait Erase<Signature>: Send + Sync + 'static {
    /// Its parameters after the context, and its results.
    fn declare() -> [Vec<Declared>; 2];

    /// Adds the `given` tables to `returned`, also after an error, and then its results.
    fn call(
        &self,
        context: &Context,
        given: Given<'_>,
        returned: &mut Vec<RawDeviceTable>,
    ) -> Result<(), Error>;
}

/// A parameter or a result. With the role `List`, it is the offsets too.
pub struct Declared(pub(super) Role, pub(super) &'static Schema);

/// The arguments that have not been taken yet. Offsets are in `Soa`, and divide their items.
pub struct Given<'a> {
    pub(super) uniforms: IntoIter<&'a RawTable>,
    pub(super) tables: IntoIter<RawDeviceTable>,
}

impl Given<'_> {
    fn raw(&mut self) -> RawDeviceTable {
        self.tables.next().expect("there is an argument for each parameter")
    }

    fn table<T: Record>(&mut self) -> DeviceTable<T, AnyLayout> {
        let raw = self.raw();
        let layout = raw.mapping().layout().clone();
        DeviceTable::new(raw, layout)
    }
}

/// The type of a parameter.
pub trait Passed {
    /// What is kept during the call.
    type Held: Returned;
    /// `Self`, for any lifetime.
    type Lent<'a>;

    fn declare() -> Declared;
    fn take(given: &mut Given<'_>) -> Self::Held;
    fn lend(held: &mut Self::Held) -> Self::Lent<'_>;
}

macro_rules! tables {
    ($($role:ident $($mut:ident)?),*) => {$(
        impl<T: Record> Passed for &$($mut)? DeviceTable<T, AnyLayout> {
            type Held = DeviceTable<T, AnyLayout>;
            type Lent<'a> = &'a $($mut)? DeviceTable<T, AnyLayout>;

            fn declare() -> Declared {
                Declared(Role::$role, Schema::of::<T>())
            }

            fn take(given: &mut Given<'_>) -> Self::Held {
                given.table()
            }

            fn lend(held: &mut Self::Held) -> Self::Lent<'_> {
                held
            }
        }
    )*};
}
tables!(Row, RowMut mut);

impl<T: Record> Passed for &DeviceJagged<T, AnyLayout> {
    type Held = DeviceJagged<T, AnyLayout>;
    type Lent<'a> = &'a DeviceJagged<T, AnyLayout>;

    fn declare() -> Declared {
        Declared(Role::List, Schema::of::<T>())
    }

    #[allow(unsafe_code)]
    fn take(given: &mut Given<'_>) -> Self::Held {
        let offsets = DeviceTable::<Offsets>::new(given.raw(), Soa);
        // SAFETY: an `Input` has checked the offsets, and both tables are only ever lent to be read.
        unsafe { DeviceJagged::from_parts(offsets, given.table()) }
    }

    fn lend(held: &mut Self::Held) -> Self::Lent<'_> {
        held
    }
}

impl<T: Total + Binding> Passed for &mut DeviceTotal<T> {
    type Held = Kept<DeviceTotal<T>>;
    type Lent<'a> = &'a mut DeviceTotal<T>;

    fn declare() -> Declared {
        Declared(T::ROLE, Schema::of::<T::Row>())
    }

    fn take(given: &mut Given<'_>) -> Self::Held {
        Kept(DeviceTotal::from_raw(given.raw()), |total, all| all.push(total.into_raw()))
    }

    fn lend(held: &mut Self::Held) -> Self::Lent<'_> {
        &mut held.0
    }
}

impl<T: Field> Passed for T {
    type Held = Kept<T>;
    type Lent<'a> = T;

    fn declare() -> Declared {
        Declared(Role::Uniform, Schema::of::<T>())
    }

    fn take(given: &mut Given<'_>) -> Self::Held {
        Kept(given.uniforms.next().expect("there is one for each").to_uniform(), |_, _| {})
    }

    fn lend(held: &mut Self::Held) -> T {
        held.0
    }
}

/// An argument that a pipeline cannot return, and how to give it back.
pub struct Kept<T>(T, fn(T, &mut Vec<RawDeviceTable>));

/// Some tables on a device.
pub trait Returned {
    fn declare(_: &mut Vec<Declared>) {}
    fn add_to(self, tables: &mut Vec<RawDeviceTable>);
}

impl<T> Returned for Kept<T> {
    fn add_to(self, tables: &mut Vec<RawDeviceTable>) {
        self.1(self.0, tables);
    }
}

impl<T: Record, L: Layout, N: Length> Returned for DeviceTable<T, L, N> {
    fn declare(results: &mut Vec<Declared>) {
        results.push(Declared(Role::Append, Schema::of::<T>()));
    }

    fn add_to(self, tables: &mut Vec<RawDeviceTable>) {
        tables.push(self.into_raw());
    }
}

impl<T: Record, L: Layout, N: Length, I: Length> Returned for DeviceJagged<T, L, N, I> {
    fn declare(results: &mut Vec<Declared>) {
        results.push(Declared(Role::List, Schema::of::<T>()));
    }

    fn add_to(self, tables: &mut Vec<RawDeviceTable>) {
        self.into_parts().add_to(tables);
    }
}

impl Returned for () {
    fn add_to(self, _: &mut Vec<RawDeviceTable>) {}
}

/// Calls `$each` with its list, and with each shorter end of that but the empty one.
macro_rules! each_length {
    ($each:ident) => {};
    ($each:ident $t:ident $v:ident $($rest:ident)*) => {
        $each!($t $v $($rest)*);
        each_length!($each $($rest)*);
    };
}

macro_rules! results {
    ($($t:ident $v:ident)*) => {
        impl<$($t: Returned),*> Returned for ($($t,)*) {
            fn declare(results: &mut Vec<Declared>) {
                $($t::declare(results);)*
            }

            fn add_to(self, tables: &mut Vec<RawDeviceTable>) {
                let ($($v,)*) = self;
                $($v.add_to(tables);)*
            }
        }
    };
}
each_length!(results T0 v0 T1 v1 T2 v2 T3 v3 T4 v4 T5 v5);

macro_rules! functions {
    ($($t:ident $v:ident)*) => {
        // The first bound lets rustc infer the parameters, and the second lets this lend them.
        impl<F, R: Returned, $($t: Passed),*> Erase<fn($($t),*) -> R> for F
        where
            F: Send + Sync + 'static,
            for<'f> &'f F: Fn(&Context, $($t),*) -> Result<R, Error>
                + Fn(&Context, $($t::Lent<'_>),*) -> Result<R, Error>,
        {
            fn declare() -> [Vec<Declared>; 2] {
                let mut results = Vec::new();
                R::declare(&mut results);
                [vec![$($t::declare()),*], results]
            }

            fn call(
                &self,
                context: &Context,
                mut given: Given<'_>,
                returned: &mut Vec<RawDeviceTable>,
            ) -> Result<(), Error> {
                /// Chooses the second bound.
                fn call<R, $($t),*>(
                    function: impl Fn(&Context, $($t),*) -> R,
                    context: &Context,
                    ($($v,)*): ($($t,)*),
                ) -> R {
                    function(context, $($v),*)
                }
                $(let mut $v = $t::take(&mut given);)*
                let results = call(self, context, ($($t::lend(&mut $v),)*));
                $($v.add_to(returned);)*
                results.map(|results| results.add_to(returned))
            }
        }
    };
}
each_length!(functions T0 v0 T1 v1 T2 v2 T3 v3 T4 v4 T5 v5 T6 v6 T7 v7 T8 v8 T9 v9 T10 v10);
