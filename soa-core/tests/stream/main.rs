//! Streams, the row cache and checkpoints.

// Not under valgrind: streams are safe code, on top of what `tables` and `accumulators` cover.

mod bare;
mod batches;
mod cache;
mod checkpoints;
mod failures;
mod parts;
mod row_files;
mod stored;
mod support;
mod tagged;
