//! What flows through a stream.

use std::fmt;

use crate::device::RawDeviceTable;
use crate::table::RawTable;
use crate::{DeviceTable, Error, Layout, Record, Table};

/// A [`Table`], or a tuple of up to eight. The trait is sealed.
pub trait Batch: Erase {
    /// The same with [`DeviceTable`]s.
    type OnDevice;

    #[doc(hidden)]
    fn on_device(
        tables: &mut dyn Iterator<Item = RawDeviceTable>,
        layouts: &Self::Layouts,
    ) -> Self::OnDevice;

    #[doc(hidden)]
    fn off_device(batch: Self::OnDevice, tables: &mut Vec<RawDeviceTable>);
}

/// The part of [`Batch`] that this private module seals.
pub trait Erase: Sized {
    type Layouts: Clone + Send;

    fn into_tables(self, tables: &mut Vec<RawTable>) -> Self::Layouts;
    fn from_tables(tables: &mut dyn Iterator<Item = RawTable>, layouts: Self::Layouts) -> Self;
}

impl<T: Record, L: Layout> Erase for Table<T, L> {
    type Layouts = L;

    fn into_tables(self, tables: &mut Vec<RawTable>) -> L {
        let (table, layout) = self.into_raw();
        tables.push(table);
        layout
    }

    fn from_tables(tables: &mut dyn Iterator<Item = RawTable>, layout: L) -> Self {
        Self::from_raw(tables.next().expect("a batch keeps its tables"), layout)
    }
}

impl<T: Record, L: Layout> Batch for Table<T, L> {
    type OnDevice = DeviceTable<T, L>;

    fn on_device(tables: &mut dyn Iterator<Item = RawDeviceTable>, layout: &L) -> Self::OnDevice {
        let table = tables.next().expect("a batch keeps its tables");
        assert!(table.schema().describes::<T>() && *table.mapping().layout() == layout.to_any());
        DeviceTable::new(table, layout.clone())
    }

    fn off_device(batch: Self::OnDevice, tables: &mut Vec<RawDeviceTable>) {
        tables.push(batch.into_raw());
    }
}

macro_rules! tuples {
    ($(($($b:ident $i:tt)*))*) => {$(
        impl<$($b: Batch),*> Erase for ($($b,)*) {
            type Layouts = ($($b::Layouts,)*);

            fn into_tables(self, tables: &mut Vec<RawTable>) -> Self::Layouts {
                ($(self.$i.into_tables(tables),)*)
            }

            fn from_tables(tables: &mut dyn Iterator<Item = RawTable>, layouts: Self::Layouts) -> Self {
                ($($b::from_tables(tables, layouts.$i),)*)
            }
        }

        impl<$($b: Batch),*> Batch for ($($b,)*) {
            type OnDevice = ($($b::OnDevice,)*);

            fn on_device(tables: &mut dyn Iterator<Item = RawDeviceTable>, layouts: &Self::Layouts) -> Self::OnDevice {
                ($($b::on_device(tables, &layouts.$i),)*)
            }

            fn off_device(batch: Self::OnDevice, tables: &mut Vec<RawDeviceTable>) {
                $($b::off_device(batch.$i, tables);)*
            }
        }
    )*};
}
tuples! {
    (A 0 B 1)
    (A 0 B 1 C 2)
    (A 0 B 1 C 2 D 3)
    (A 0 B 1 C 2 D 3 E 4)
    (A 0 B 1 C 2 D 3 E 4 F 5)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
}

/// A batch that fits neither whole nor split, and so has not been run.
///
/// `?` makes an [`Error::Batch`] of it, which ends the stream. If the sink returns `Ok`, the rest goes on.
#[non_exhaustive]
pub struct TooLarge<B> {
    /// Its place in the stream, from 0.
    pub number: u64,
    /// The batch, as it was given.
    pub batch: B,
    /// An [`Error::OutOfMemory`] that says how much it needs.
    pub cause: Error,
    /// The first row of what does not fit, and how many times the memory or the cache that needs.
    pub(crate) excess: (usize, f64),
}

impl<B> From<TooLarge<B>> for Error {
    fn from(TooLarge { number, cause, .. }: TooLarge<B>) -> Self {
        Self::Batch { number, cause: cause.into() }
    }
}

impl<B> fmt::Display for TooLarge<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "batch {}: {}", self.number, self.cause)
    }
}

impl<B> fmt::Debug for TooLarge<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "TooLarge({self})")
    }
}

impl<B> std::error::Error for TooLarge<B> {}
