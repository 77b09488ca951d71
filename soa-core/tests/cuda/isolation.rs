//! Runs a test in a process of its own, since the driver's settings and failures are process-wide.

use std::process::{Command, Output};
use std::{env, thread};

use soa_core::{Backend, Device, DeviceKind};

const CHILD: &str = "SOA_TEST_CHILD";

/// Starts the calling test again and returns its output. In that child, runs `body` instead.
fn in_child(variables: &[(&str, &str)], body: impl FnOnce()) -> Option<Output> {
    if env::var_os(CHILD).is_some() {
        body();
        return None;
    }
    if !Device::list(Backend::Cuda).is_ok_and(|all| all[0].kind == DeviceKind::StandIn) {
        soa_testing::skip("this needs the stand-in CUDA driver; run it through .ci/with-cuda");
        return None;
    }
    let cache = tempfile::tempdir().unwrap();
    let output = Command::new(env::current_exe().unwrap())
        .args(["--exact", thread::current().name().unwrap()])
        .env(CHILD, "1")
        .env("SOA_CACHE_DIR", cache.path())
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let stdout = String::from_utf8_lossy(&output.stdout);
    assert!(stdout.contains("1 passed"), "{stdout}{}", String::from_utf8_lossy(&output.stderr));
    let stderr = String::from_utf8_lossy(&output.stderr);
    let skips = stderr.lines().filter_map(|line| line.strip_prefix("SKIPPED ")?.split_once(": "));
    skips.for_each(|(_, reason)| soa_testing::skip(reason));
    Some(output)
}

/// Runs `body` on the stand-in with these environment variables, and checks that it rejects nothing.
pub fn isolated(variables: &[(&str, &str)], body: impl FnOnce()) {
    if let Some(output) = in_child(variables, body) {
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}

/// Checks that the stand-in complains of `body` with these words, and fails the process.
pub fn rejected(words: &str, body: impl FnOnce()) {
    if let Some(output) = in_child(&[], body) {
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(stderr.contains(words), "{stderr}");
        assert_eq!(output.status.code(), Some(70));
    }
}
