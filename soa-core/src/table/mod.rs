//! Tables in host memory. All `unsafe` is in [`memory`]; the rest is safe code on top of it.

mod changing;
mod construct;
mod edit;
mod iter;
mod lists;
#[allow(unsafe_code)]
mod memory;
mod order;
mod parallel;
mod reading;
#[cfg(feature = "serde")]
mod serde;
mod traits;

pub use iter::{Chunks, Drain, IntoIter, Iter};
pub use lists::{ListIter, Lists, Offsets};
pub(crate) use memory::{Buffer, CopyPlan, Wanted, check_range, prefetch, prefetch_pages};
pub use memory::{
    Columns, ColumnsMut, Proxy, ProxyMut, RawTable, RowMut, RowRef, Span, Table, View, ViewMut,
};
pub use parallel::Parallel;

use crate::Error;

/// Running out of memory outside a `try_` method is a panic, with the error's message.
#[track_caller]
fn or_panic<T>(result: Result<T, Error>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}
