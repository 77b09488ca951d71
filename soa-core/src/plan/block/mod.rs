//! A kernel that has accumulators, as a block program.
//!
//! A block works on one *tile* of consecutive rows at a time, of which each thread has up to 16. The
//! recorded pass is copied into the program for each of those, with its accesses to accumulators
//! redirected to registers and shared memory. The block then merges what its rows have left there,
//! and touches each accumulator once.

mod bins;
mod body;
mod design;
mod kept;
mod lists;
mod program;
mod starts;
mod tile;
mod totals;
mod words;

pub(super) use design::{Design, Placing, step_shape};
pub(super) use program::in_blocks;
pub(super) use starts::{add_starts, scan_counts};
pub(super) use totals::merge;
