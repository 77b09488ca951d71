//! Takes each fault to the work that caused it or that depends on it, and to no other.
//!
//! A driver says what went wrong in each launch. That becomes an [`Incident`](incident::Incident),
//! which is owed to the thread that launched, and stays in the [`History`] of each table that the
//! launch wrote. Later launches carry it from the tables that they read to those that they write.

mod history;
mod incident;
mod ledger;

use std::sync::{Arc, OnceLock};

pub(super) use history::{Effect, History, Use};
pub(super) use ledger::Ledger;

use crate::Fault;

/// What went wrong in one launch.
#[derive(Debug, PartialEq)]
pub(crate) enum Report {
    /// The lowest row that faulted.
    Fault { row: usize, fault: Fault },
    /// The device could not run it to its end.
    #[cfg_attr(not(any(feature = "cuda", feature = "wgpu")), expect(dead_code))]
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
