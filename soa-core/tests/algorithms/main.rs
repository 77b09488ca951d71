//! Each algorithm gives on the host and on every device what a plain implementation gives.

#![forbid(unsafe_code)]

mod components;
mod each;
mod runs;
mod samples;
mod scan;
mod sort;
mod support;
#[cfg(feature = "inspect")]
mod workloads;
