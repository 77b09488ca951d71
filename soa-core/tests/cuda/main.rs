//! What is particular to CUDA. Without a GPU, run these through `.ci/with-cuda`.

mod every_op;
mod failures;
mod faults;
mod fixtures;
mod isolation;
mod lifetimes;
mod source;
mod stand_in;
