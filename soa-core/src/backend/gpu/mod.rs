//! All that the GPU backends share: segments, scratch memory, transfers and the replay of plans.

mod allocator;
#[cfg(test)]
mod block_tests;
mod dispatcher;
mod driver;
mod pieces;
mod replay;
mod reports;
mod scratch;
#[cfg(test)]
pub(super) mod skipping;
#[cfg(test)]
pub(super) mod tests;
mod transfer;

pub(crate) use dispatcher::{Dispatch, Dispatcher};
pub(crate) use driver::GpuDriver;
pub(super) use pieces::{PIECE, Piece, pieces};
pub(super) use reports::{PAGE_BYTES, ReportWords, Reports};
