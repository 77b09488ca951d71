//! What is particular to CUDA and HIP. Without a GPU, run these through `.ci/with-cuda`.

// Not under valgrind: these need a GPU driver.

#![cfg(any(feature = "cuda", feature = "hip"))]

mod accumulators;
mod blocks;
mod cache;
mod controls;
#[cfg(feature = "cuda")]
mod cuda;
mod every_op;
mod failures;
mod faults;
mod fixtures;
#[cfg(feature = "hip")]
mod hip;
mod injection;
mod isolation;
mod library_programs;
mod lifetimes;
mod local_arrays;
mod pipelines;
mod sizes;
mod source;
#[cfg(feature = "stream")]
mod streams;
mod timing;
mod traffic;
