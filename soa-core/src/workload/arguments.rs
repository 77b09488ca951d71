//! Between a kernel's typed arguments and tables whose types are forgotten.

use crate::kernel::accumulators::TotalRows;
use crate::table::RawTable;
use crate::{AnyLayout, Error, Field, Histogram, Max, Min, Reducible, Schema, Sum};

/// The arguments of a kernel as a tuple: a `Vec` for each table or list, and each uniform or total
/// itself. The row index has no element.
///
/// Tuples of 1 to 12 elements implement it, and nothing else can.
///
/// As in a [`Table`](crate::Table), a row cannot have a `usize`, which a generic record could hide:
///
/// ```compile_fail,E0080
/// use soa_core::prelude::*;
/// use soa_core::workload::Workload;
///
/// #[derive(Clone, Copy, Record)]
/// struct Pair<T> { low: T, high: T }
///
/// #[kernel]
/// fn widen(pair: &mut Pair<usize>) {
///     pair.high += 1;
/// }
///
/// let generate = |rows, _: &mut _| (vec![Pair { low: 1, high: 2 }; rows],);
/// Workload::new("widen", widen::kernel(), generate, |_, _| Ok(()));
/// ```
pub trait Arguments: Erase {}

impl<D: Erase> Arguments for D {}

/// The methods of [`Arguments`], which this private module seals.
pub trait Erase: 'static {
    fn schemas() -> Vec<&'static Schema>;
    /// An AoS table for each argument. A uniform has one row.
    fn to_tables(&self) -> Result<Vec<RawTable>, Error>;
    fn from_tables(tables: &[&RawTable]) -> Self;
}

/// One element of [`Arguments`].
pub trait Element: 'static {
    type Row: Field;

    fn to_table(&self) -> Result<RawTable, Error>;
    fn from_table(table: &RawTable) -> Self;
}

impl<T: Field> Element for Vec<T> {
    type Row = T;

    fn to_table(&self) -> Result<RawTable, Error> {
        RawTable::from_slice(self, AnyLayout::Aos)
    }

    fn from_table(table: &RawTable) -> Self {
        table.to_vec()
    }
}

impl<T: Field> Element for T {
    type Row = T;

    fn to_table(&self) -> Result<RawTable, Error> {
        RawTable::from_uniform(self)
    }

    fn from_table(table: &RawTable) -> Self {
        table.to_uniform()
    }
}

macro_rules! totals {
    ($($total:ident $(<$t:ident>)?),*) => {$(
        impl $(<$t: Reducible>)? Element for $total $(<$t>)? {
            type Row = <Self as TotalRows>::Row;

            fn to_table(&self) -> Result<RawTable, Error> {
                RawTable::from_slice(self.rows(), AnyLayout::Aos)
            }

            fn from_table(table: &RawTable) -> Self {
                Self::from_rows(table.to_vec())
            }
        }
    )*};
}
totals!(Sum<T>, Min<T>, Max<T>, Histogram);

/// Implements [`Erase`] for each tuple that starts with the first list and goes on into the second.
macro_rules! tuples {
    ([$($t:ident $i:tt)*] []) => {};
    ([$($t:ident $i:tt)*] [$last:ident $n:tt $($rest:tt)*]) => {
        impl<$($t: Element,)* $last: Element> Erase for ($($t,)* $last,) {
            fn schemas() -> Vec<&'static Schema> {
                vec![$(Schema::of::<$t::Row>(),)* Schema::of::<$last::Row>()]
            }

            fn to_tables(&self) -> Result<Vec<RawTable>, Error> {
                Ok(vec![$(self.$i.to_table()?,)* self.$n.to_table()?])
            }

            fn from_tables(tables: &[&RawTable]) -> Self {
                ($($t::from_table(tables[$i]),)* $last::from_table(tables[$n]),)
            }
        }
        tuples!([$($t $i)* $last $n] [$($rest)*]);
    };
}
tuples!([] [T0 0 T1 1 T2 2 T3 3 T4 4 T5 5 T6 6 T7 7 T8 8 T9 9 T10 10 T11 11]);
