//! The steps for a GPU: a radix sort of keys with their indices, and then a gather of the rows.

mod counts;
mod entries;
mod pass;
mod plans;
mod radix;
mod ranks;
mod rows;
mod tiles;

pub(super) use plans::plan;
