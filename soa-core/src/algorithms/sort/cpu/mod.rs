//! The CPU's side. It works on bytes, so it is compiled once for all records and layouts.

mod buckets;
mod digits;
mod moving;
mod numbers;
mod order;
mod packed;
mod partition;
mod quads;
mod scratch;
mod sorting;
mod strip;
mod strips;
mod tasks;
mod wide;

pub(super) use moving::{Faulted, bin, gather, permute, with_column};
pub(super) use sorting::{argsort, sort, sort_copy, sort_each};
