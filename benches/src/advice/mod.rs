//! Which layout a record should have for a weighted set of kernels, and which the tables of a
//! pipeline. Nothing here prints.

mod attributes;
mod context;
mod groups;
mod pipeline;
mod ranking;
mod search;
#[cfg(test)]
mod tests;

pub(crate) use attributes::{as_attributes, as_value};
pub(crate) use context::as_context;
pub(crate) use groups::{Grouping, Weighted, propose, record};
pub(crate) use pipeline::propose_layouts;
pub(crate) use ranking::{Candidate, rank};
pub(crate) use search::Proposal;
