//! What a driver says went wrong in a launch.

use std::sync::{Arc, OnceLock};

use crate::Fault;

/// What went wrong in one launch.
#[derive(Debug, PartialEq)]
pub(crate) enum Report {
    /// The lowest row that faulted.
    Fault { row: usize, fault: Fault },
    /// The device could not run it to its end.
    Unsupported { reason: String },
    /// Every row has run, but lists were full.
    Full(Vec<Excess>),
}

/// What did not fit in one list.
#[derive(Debug, PartialEq)]
pub(crate) struct Excess {
    /// The list's place among the lists of the launch.
    pub list: usize,
    /// The lowest row whose record was left out.
    pub row: usize,
    /// How many records were.
    pub count: u64,
}

/// Where a driver leaves the report of a launch. If it is empty after a `sync`, all went well.
pub(crate) type Outcome = Arc<OnceLock<Report>>;
