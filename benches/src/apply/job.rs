//! What `apply` is asked to do, and what it tells meanwhile.

use std::path::Path;

use soa_core::Device;
use soa_core::raw::Layouts;
use soa_core::stream::CacheStats;
use soa_core::workload::Workload;

use crate::choice::Choice;
use crate::input::Sources;

/// One rank's part in a run.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub workload: &'a Workload,
    pub sources: &'a Sources<'a, 'a>,
    pub output: &'a Path,
    pub device: &'a Device,
    pub choice: &'a Choice,
    /// What that means for the workload's tables.
    pub layouts: &'a Layouts,
    /// The most bytes of tables on the device, if the user has said.
    pub memory: Option<u64>,
    /// The folder to continue from, and to keep the progress in.
    pub checkpoint: Option<&'a Path>,
    /// From 0.
    pub rank: usize,
    /// At least 1.
    pub ranks: usize,
}

impl Job<'_> {
    pub(super) fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.sources.groups.iter().flat_map(|(_, paths)| paths).map(|path| &**path)
    }
}

pub(crate) enum Event<'a> {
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
