//! TTree.

use std::sync::Arc;

use crate::dataset::Dataset;
use crate::error::{Error, Result};
use crate::key::Key;
use crate::source::Source;

pub(crate) struct Trees;

impl Trees {
    pub(crate) fn new(_streamers: (u64, u32)) -> Self {
        Self
    }

    pub(crate) fn open(&self, _source: &Arc<Source>, _key: &Key) -> Result<Dataset> {
        Err(Error::unsupported("trees are not read"))
    }
}
