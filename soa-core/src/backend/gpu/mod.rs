//! All that the GPU backends share: segments, scratch memory, transfers, queues and the replay of plans.

mod allocator;
#[cfg(test)]
mod block_tests;
mod command;
mod dispatcher;
mod download;
mod driver;
mod pieces;
mod queue;
mod replay;
mod reports;
mod scratch;
#[cfg(test)]
pub(super) mod skipping;
#[cfg(test)]
pub(super) mod tests;
mod transfer;

pub(crate) use command::{Command, typed};
pub(crate) use dispatcher::{Dispatch, Dispatcher};
pub(crate) use driver::GpuDriver;
pub(super) use pieces::{PIECE, Piece, pieces};
pub(super) use reports::{PAGE_BYTES, ReportWords, Reports};
