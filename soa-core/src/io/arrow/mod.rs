//! Arrow's arrays as rows and back, and its two file formats. Parquet and ROOT go through them too.

mod appender;
mod batches;
mod columns;
#[cfg(feature = "arrow")]
mod ipc;
mod nulls;
#[cfg(feature = "arrow60")]
pub(crate) mod public;
mod values;

use std::fmt::Display;

pub(super) use appender::BatchAppender;
#[cfg(feature = "arrow")]
pub(super) use ipc::{read as read_ipc, write as write_ipc};
#[cfg(feature = "parquet")]
pub(super) use values::list;

use super::guard::{attempt, brief};
use super::problem::Problem;

/// Runs a step of Arrow's or Parquet's reader. Its error or panic is laid to the file, which is `what`.
pub(super) fn decoding<T, E: Display>(
    what: &str,
    step: impl FnOnce() -> Result<T, E>,
) -> Result<T, Problem> {
    attempt(step).map_err(|cause| {
        Problem::new(format!(
            "is {what} that is damaged, truncated or of a kind that is not read ({})",
            brief(cause)
        ))
    })
}
