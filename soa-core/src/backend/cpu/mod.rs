//! The host's processor. A launch is over by the time it returns.
//!
//! A launch goes down through three files:
//!
//! 1. [`launch`](mod@launch) picks the instruction set, and shares the rows among threads.
//! 2. [`task`] walks one thread's rows, in place or through tiles.
//! 3. [`inner_loop`] calls the kernel's lifted function on each register of rows.

mod appended;
mod autotuning;
mod caches;
mod cursor;
mod driver;
mod indexed;
mod inner_loop;
mod job;
mod lanes;
mod launch;
mod local_memory;
mod log;
mod loop_order;
mod masked;
mod masked_access;
mod masked_accumulators;
mod masked_items;
mod memory;
mod native;
mod partial;
mod sums;
mod task;
mod threads;
mod tile;

pub use appended::Appended;
pub(super) use driver::{index_of, list, open};
pub(crate) use job::Job;
pub(crate) use launch::launch;
pub(crate) use native::with_native_code;
pub(crate) use threads::each_task;
