//! GPUs, and software that stands for one, through wgpu.

mod adapters;
mod bound;
mod budget;
mod clock;
mod context;
mod driver;
mod launch;
mod memory;
#[cfg(test)]
mod operation_tests;
mod pipeline;
mod proof;
mod restrictions;
mod submission;

pub(super) use adapters::list;
pub(crate) use bound::Buffer;
pub(crate) use context::Context;
pub(super) use driver::open;
pub(crate) use driver::{Wgpu, driver};
pub use restrictions::WgpuRestrictions;

/// As `soa_testing::skip`, which the published crate's unit tests must do without.
#[cfg(test)]
fn skip(reason: &str) {
    assert!(std::env::var_os("CI").is_none(), "a skip is a failure in CI: {reason}");
    say_skipped(reason);
}

#[cfg(test)]
fn say_skipped(reason: &str) {
    use std::io::Write;

    let thread = std::thread::current();
    // The test harness captures `eprintln!`, but not a direct write.
    let _ = writeln!(std::io::stderr(), "SKIPPED {}: {reason}", thread.name().unwrap_or("a test"));
}
