//! A workload's arguments from files and settings: what `--input`, `--map`, `--set` and `--indices` mean.

mod indices;
mod load;
mod names;
mod shift;
mod sources;
#[cfg(test)]
mod tests;

pub(crate) use indices::Indices;
pub(crate) use load::as_structs;
pub(crate) use names::{is_prepared, with_values};
pub(crate) use sources::Sources;
