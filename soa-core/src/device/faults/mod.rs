//! Takes each fault to the work that caused it or that depends on it, and to no other.
//!
//! A driver says what went wrong in each launch. That becomes an [`Incident`](incident::Incident),
//! which is owed to the thread that launched, and stays in the [`History`] of each table that the
//! launch wrote. Later launches carry it from the tables that they read to those that they write.

mod history;
mod incident;
mod ledger;

pub(crate) use history::History;
pub(super) use history::{Effect, Use};
pub(super) use ledger::Ledger;
