//! The traits of std that public types have, some of which a private field could take away.

use std::fmt::Debug;
use std::hash::{BuildHasher, RandomState};

use soa_core::prelude::*;
use soa_core::{AnyLayout, Error, KernelHandle, ListIter, Schema, Tuning};

macro_rules! shareable {
    ($($ty:ty),*) => {$(
        const _: () = is_shareable::<$ty>();
    )*};
}

const fn is_shareable<T: Debug + Send + Sync + Unpin>() {}

type Row = Offsets;

shareable!(Table<Row, AnyLayout>, View<Row>, ViewMut<Row>, Lists<Row>, ListIter<Row>, Rows<Row>);
shareable!(Device, DeviceTable<Row>, DeviceList<Row>, DeviceTotal<Histogram>, Tuning);
shareable!(Error, KernelHandle<()>, Schema, soa_core::interop::Accessors);

#[cfg(feature = "stream")]
mod stream {
    use soa_core::stream::{Checkpoints, RowCache, Snapshot, Stream, TooLarge};

    use super::{Row, Table, is_shareable};

    shareable!(Stream, RowCache<Row>, Checkpoints, Snapshot, TooLarge<Table<Row>>);
}

#[cfg(feature = "workload")]
shareable!(soa_core::workload::Workload, soa_core::workload::Chain);

#[test]
fn equal_rows_hash_alike_in_any_layout() {
    let rows = [1, 2, 3].map(|end| Offsets { start: 0, end });
    let (columns, hasher) = (Table::<Row>::from(rows), RandomState::new());
    assert_eq!(hasher.hash_one(&columns), hasher.hash_one(Table::<Row, Aosoa<2>>::from(rows)));
    assert_ne!(hasher.hash_one(&columns), hasher.hash_one(columns.view(1..)));
}
