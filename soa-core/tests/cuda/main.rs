//! What is particular to CUDA. Without a GPU, run these through `.ci/with-cuda`.

mod accumulators;
mod blocks;
mod cache;
mod controls;
mod every_op;
mod exact_gfx;
mod failures;
mod faults;
mod fixtures;
mod gfx;
mod graphs;
#[cfg(all(feature = "hip", unix))]
mod hip_compiler;
mod hip_source;
mod injection;
mod isolation;
mod library_programs;
mod lifetimes;
mod local_arrays;
mod pipelines;
mod sizes;
mod source;
mod stand_in;
#[cfg(feature = "stream")]
mod streams;
mod timing;
mod traffic;
