//! What is particular to the wgpu backend. The kernel language is tested on every device elsewhere.

// Not under valgrind: the driver's own code is not under test.

#![cfg(feature = "wgpu")]

mod adapters;
mod faults;
mod floats;
mod killed;
mod loops;
mod names;
mod narrow;
mod nesting;
mod packing;
mod refusals;
mod segments;
mod sizes;
mod support;
mod threads;
