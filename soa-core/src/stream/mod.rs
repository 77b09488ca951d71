//! Data larger than a device. Needs the feature `stream`.
//!
//! | | is for |
//! |---|---|
//! | [`Stream`] | running kernels over any number of batches, within a memory budget |
//! | [`read_batches`] | a file as such batches |
//! | [`RowCache`] | a kernel's `Rows` table that does not fit on the device |
//! | [`Checkpoints`] | going on after a crash, on one rank or many |

mod batch;
mod buffers;
pub(crate) mod cache;
pub(crate) mod checkpoint;
mod description;
pub(crate) mod part;
mod pipeline;
pub(crate) mod reader;
pub(crate) mod rechunk;
mod source;
mod split;
#[cfg(feature = "inspect")]
pub(crate) mod survey;
mod typed;

pub use batch::{Batch, TooLarge};
pub use cache::{CacheSize, CacheStats, Ids, RowCache, TierStats, write_row_file};
pub use checkpoint::{Checkpoints, Snapshot};
pub use source::read_batches;
pub use typed::Stream;
