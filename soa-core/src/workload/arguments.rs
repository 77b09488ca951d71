//! Between a kernel's typed arguments and tables whose types are forgotten.

use crate::kernel::accumulators::TotalRows;
use crate::kernel::accumulators::axis::Axis;
use crate::table::RawTable;
use crate::{
    AnyLayout, Aos, Error, Field, Histogram, Lists, Max, Min, Offsets, Record, Reducible, Schema,
    Sum,
};

/// The arguments of a kernel as a tuple: a `Vec` for each table or `Append`, a `Vec` of `Vec`s for each
/// slice, and each uniform or total itself. The row index has no element.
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
    /// An AoS table for each argument. A uniform has one row, and lists are their offsets and their items.
    fn to_tables(&self) -> Result<Vec<RawTable>, Error>;
    fn from_tables(tables: &[&RawTable]) -> Self;
}

/// One element of [`Arguments`].
pub trait Part: 'static {
    fn add_schemas(schemas: &mut Vec<&'static Schema>);
    fn add_tables(&self, tables: &mut Vec<RawTable>) -> Result<(), Error>;
    /// Takes its own off the front of `tables`.
    fn take(tables: &mut &[&RawTable]) -> Self;
}

impl<E: Element> Part for E {
    fn add_schemas(schemas: &mut Vec<&'static Schema>) {
        schemas.push(Schema::of::<E::Row>());
    }

    fn add_tables(&self, tables: &mut Vec<RawTable>) -> Result<(), Error> {
        self.to_table().map(|table| tables.push(table))
    }

    fn take(tables: &mut &[&RawTable]) -> Self {
        Self::from_table(tables.split_off_first().expect("the tables are these arguments"))
    }
}

impl<T: Record> Part for Vec<Vec<T>> {
    fn add_schemas(schemas: &mut Vec<&'static Schema>) {
        schemas.extend([Schema::of::<Offsets>(), Schema::of::<T>()]);
    }

    fn add_tables(&self, tables: &mut Vec<RawTable>) -> Result<(), Error> {
        let mut lists = Lists::<T, Aos>::new();
        self.iter().try_for_each(|list| lists.try_push(list.iter().copied()))?;
        for table in [lists.offsets().raw(), lists.items().raw()] {
            tables.push(table.copy_as(AnyLayout::Aos, 0)?);
        }
        Ok(())
    }

    fn take(tables: &mut &[&RawTable]) -> Self {
        let (offsets, items) = (Vec::<Offsets>::take(tables), Vec::<T>::take(tables));
        offsets.into_iter().map(|list| items[list.range()].to_vec()).collect()
    }
}

/// A [`Part`] that is one table.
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
    ($($total:ident $(<$t:ident: $bound:ident>)?),*) => {$(
        impl $(<$t: $bound>)? Element for $total $(<$t>)? {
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
totals!(Sum<T: Reducible>, Min<T: Reducible>, Max<T: Reducible>, Histogram, Histogram<A: Axis>);

/// Implements [`Erase`] for each tuple that starts with the first list and goes on into the second.
macro_rules! tuples {
    ([$($t:ident $i:tt)*] []) => {};
    ([$($t:ident $i:tt)*] [$last:ident $n:tt $($rest:tt)*]) => {
        impl<$($t: Part,)* $last: Part> Erase for ($($t,)* $last,) {
            fn schemas() -> Vec<&'static Schema> {
                let mut schemas = Vec::new();
                $($t::add_schemas(&mut schemas);)*
                $last::add_schemas(&mut schemas);
                schemas
            }

            fn to_tables(&self) -> Result<Vec<RawTable>, Error> {
                let mut tables = Vec::new();
                $(self.$i.add_tables(&mut tables)?;)*
                self.$n.add_tables(&mut tables).map(|()| tables)
            }

            fn from_tables(mut tables: &[&RawTable]) -> Self {
                ($($t::take(&mut tables),)* $last::take(&mut tables),)
            }
        }
        tuples!([$($t $i)* $last $n] [$($rest)*]);
    };
}
tuples!([] [T0 0 T1 1 T2 2 T3 3 T4 4 T5 5 T6 6 T7 7 T8 8 T9 9 T10 10 T11 11]);
