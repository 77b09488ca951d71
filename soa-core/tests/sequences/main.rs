//! A kernel over arrays, lists and lookup tables means on every device what its plain function means.

#![forbid(unsafe_code)]

mod borrowing;
mod iterators;
mod large_arrays;
mod lists;
mod lookups;
mod searches;
#[allow(dead_code, unused_imports, unused_macros, reason = "other programs use the rest")]
#[path = "../language/support.rs"]
mod support;
mod walking;
