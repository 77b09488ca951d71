//! A table's memory, and the few safe operations on it that all others are made of.

mod append;
mod batch;
mod buffer;
mod caches;
mod copy;
mod cursor;
mod owned;
#[cfg(feature = "stream")]
mod packed;
mod proxy;
mod raw;
mod reorder;
mod span;
mod transpose;
mod view;

pub(crate) use buffer::Buffer;
pub(crate) use caches::{prefetch, prefetch_pages};
pub(crate) use copy::{CopyPlan, Wanted};
pub(super) use cursor::{Cursor, Divisible};
pub use owned::Table;
pub use proxy::{Columns, ColumnsMut, Proxy, ProxyMut, RowMut, RowRef};
pub use raw::RawTable;
pub use span::Span;
pub(crate) use view::check_range;
pub use view::{View, ViewMut};
