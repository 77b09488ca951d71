//! A workload from files to files, in batches: what `soa-bench apply` does with `--memory` or `--checkpoint`.
//!
//! Every rank reads all rows and computes its [`Share`]. Results go to a [`spool`] for each rank, and
//! whichever finishes last makes the output of them. One whose partners never come does all rows alone.

mod assemble;
mod compute;
mod eligibility;
mod feed;
mod job;
mod meeting;
mod share;
mod spool;

use std::path::Path;

use super::indices::Indices;
use crate::stream::CacheStats;
use crate::{AnyLayout, Device, ReadOptions};

/// One rank's part in a streamed run.
#[derive(Clone, Copy)]
pub struct Streamed<'a> {
    /// As for `Workload::read_with`.
    pub files: &'a [(Option<&'a str>, &'a Path)],
    /// As for `Workload::read_with`.
    pub values: &'a [(&'a str, &'a str)],
    /// As for `Workload::read_with`.
    pub options: &'a ReadOptions,
    /// As for `Workload::read_indexed`.
    pub indices: Option<Indices>,
    /// As for `Output::write`.
    pub output: &'a Path,
    /// Where it runs.
    pub device: &'a Device,
    /// That of all tables.
    pub layout: &'a AnyLayout,
    /// The most bytes of tables on the device.
    pub memory: u64,
    /// The folder to continue from, and to keep the progress in.
    pub checkpoint: Option<&'a Path>,
    /// From 0.
    pub rank: usize,
    /// At least 1.
    pub ranks: usize,
}

/// What a streamed run tells its user.
pub enum Event<'a> {
    /// A checkpoint was passed over.
    Damaged(&'a Path),
    /// So many rows of the input were done before.
    Resumed(u64),
    /// So many are done now.
    Done(u64),
    /// The cache for this parameter has done its work.
    Cached(&'a str, CacheStats),
    /// This rank has not come, so the one that tells starts again, on all rows.
    Missing(u64),
    /// All ranks are done, and this one starts on the output.
    Writing,
}
