//! For unit tests that need a GPU backend.

/// As `soa_testing::skip`, which the published crate's unit tests must do without.
pub(in crate::backend) fn skip(reason: &str) {
    assert!(std::env::var_os("CI").is_none(), "a skip is a failure in CI: {reason}");
    say_skipped(reason);
}

pub(in crate::backend) fn say_skipped(reason: &str) {
    use std::io::Write;

    let thread = std::thread::current();
    // The test harness captures `eprintln!`, but not a direct write.
    let _ = writeln!(std::io::stderr(), "SKIPPED {}: {reason}", thread.name().unwrap_or("a test"));
}
