//! Whole files: that their columns are uproot's or ROOT's, and what damage does.

mod allocations;
mod common;
mod flips;
mod mutations;
mod oracle;
mod records;
mod rntuple;
mod trees;
