//! RNTuple, ROOT's column store.

use std::sync::Arc;

use crate::dataset::Dataset;
use crate::error::{Error, Result};
use crate::key::Key;
use crate::source::Source;

/// Opens the RNTuple whose anchor is `key.object(source)`.
pub(crate) fn open(_source: &Arc<Source>, _key: &Key) -> Result<Dataset> {
    Err(Error::unsupported("RNTuples are not read"))
}
