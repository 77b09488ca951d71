//! Streams, the row cache and checkpoints.

mod batches;
mod cache;
mod checkpoints;
mod failures;
mod parts;
mod row_files;
mod stored;
mod support;
