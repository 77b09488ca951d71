//! What travels from stage to stage.

use super::TooLarge;
use super::buffers::Buffers;
use super::cache::Load;
use crate::table::RawTable;

/// A batch, or some of its rows.
pub struct Part<M> {
    /// The batch's place in the stream, from 0.
    pub number: u64,
    /// Its first row's place in the batch.
    pub first_row: usize,
    /// Whether it ends the batch.
    pub is_last: bool,
    /// A clone of what came with the batch.
    pub tag: M,
    /// Its rows of each table of the batch.
    pub tables: Vec<RawTable>,
    /// One for each cache.
    pub(super) loads: Vec<Load>,
    /// From the upload to the download: `tables`, and then those of the `loads`.
    pub(super) buffers: Buffers,
}

/// A part, or a batch with its tag that cannot be run.
pub(crate) type Outcome<M> = Result<Part<M>, TooLarge<(Vec<RawTable>, M)>>;
