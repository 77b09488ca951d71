//! The ways in which a test may pass without running. Each prints `SKIPPED` and the reason.

use std::env;
use std::fs::File;
use std::io::{self, Write};

/// Says that a test, or part of one, cannot run here, and how to get what it lacks.
///
/// # Panics
///
/// In CI (`CI` is set), where everything is installed and a skip would hide a fault.
pub fn skip(reason: &str) {
    assert!(env::var_os("CI").is_none(), "a skip is a failure in CI: {reason}");
    say_skipped(reason);
}

pub(crate) fn say_skipped(reason: &str) {
    // The test harness captures `eprintln!`, but not a direct write.
    let _ = io::stderr().write_all(format!("SKIPPED {}: {reason}\n", test_name()).as_bytes());
}

fn test_name() -> String {
    std::thread::current().name().unwrap_or("a test").to_owned()
}

/// Whether a test that has a `need` goes on. It does unless this run has a `reason` to leave it to another.
///
/// Either answer is added to the file that `SOA_TEST_LOG` names, if that is set. From it,
/// `.ci/skipped` finds each test that no run has taken.
pub(crate) fn goes_on(need: &str, reason: Option<&str>) -> bool {
    if let Some(log) = env::var_os("SOA_TEST_LOG") {
        let program = env::current_exe().expect("a test knows its program");
        let program = program.file_name().expect("it is a file").to_string_lossy();
        // Cargo adds a hash that differs from build to build.
        let program = program.rsplit_once('-').map_or(&*program, |(name, _)| name);
        let answer = if reason.is_some() { "skipped" } else { "ran" };
        let line = format!("{answer}\t{program}: {} ({need})\n", test_name());
        let log = File::options().create(true).append(true).open(log);
        log.and_then(|mut log| log.write_all(line.as_bytes())).expect("SOA_TEST_LOG is writable");
    }
    reason.inspect(|reason| say_skipped(reason)).is_none()
}

/// A run of the tests besides the plain `cargo test --workspace`. Its script names it in `SOA_TEST_STAGE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// With all features, and so with CUDA, but without optimisation or SIMD.
    Unoptimised,
    /// Under valgrind, on the CPU.
    Valgrind,
}

/// What [`not_in!`](crate::not_in) calls.
#[doc(hidden)]
pub fn runs_outside(stages: &[Stage], reason: &str) -> bool {
    let stage = env::var("SOA_TEST_STAGE").ok().map(|name| match name.as_str() {
        "unoptimised" => Stage::Unoptimised,
        "valgrind" => Stage::Valgrind,
        other => panic!("SOA_TEST_STAGE is `{other}`, and not `unoptimised` or `valgrind`"),
    });
    goes_on("its stage", stage.is_some_and(|stage| stages.contains(&stage)).then_some(reason))
}

/// Ends a test in each [`Stage`] that it has nothing to gain from: `not_in!(Valgrind, "it is slow")`.
#[macro_export]
macro_rules! not_in {
    ($($stage:ident)|+, $reason:expr) => {
        if !$crate::runs_outside(&[$($crate::Stage::$stage),+], $reason) {
            return;
        }
    };
}
