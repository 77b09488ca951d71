//! Tables in host memory.

mod buffer;
mod copy;
mod raw;
mod span;
mod transpose;
mod typed;

pub(crate) use copy::{CopyPlan, Wanted};
pub use raw::RawTable;
pub use span::Span;
pub use typed::Table;
