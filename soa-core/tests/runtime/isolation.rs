//! Runs a test in a process of its own, since a driver's settings and failures are process-wide.

use std::process::{Command, Output};
use std::{env, thread};

use soa_core::{Backend, Device, DeviceKind};

/// In a child, the name of its backend.
const CHILD: &str = "SOA_TEST_CHILD";

type Variables<'a> = &'a [(&'a str, &'a str)];

fn own_backend() -> Option<Backend> {
    let name = env::var(CHILD).ok()?;
    Backend::GPUS.iter().copied().find(|backend| backend.to_string() == name)
}

/// The backend that this child is for.
pub fn backend() -> Backend {
    own_backend().expect("this is the body of an isolated test")
}

/// The first of the two in a child for CUDA, and the second in one for HIP.
pub fn either<T>(for_cuda: T, for_hip: T) -> T {
    if backend() == Backend::Cuda { for_cuda } else { for_hip }
}

/// The name of this child's device.
pub fn name() -> &'static str {
    either("cuda", "hip")
}

/// This child's device.
pub fn open() -> Device {
    Device::open(name()).unwrap()
}

/// Starts the calling test again for each of `backends`, and returns the outputs. In such a child,
/// runs `body` instead.
fn in_children(
    backends: impl FnOnce() -> Vec<Backend>,
    variables: Variables,
    body: impl FnOnce(),
) -> Vec<Output> {
    if own_backend().is_some() {
        body();
        return Vec::new();
    }
    backends().into_iter().filter_map(|backend| start_child(backend, variables)).collect()
}

fn start_child(backend: Backend, variables: Variables) -> Option<Output> {
    if !Device::list(backend).is_ok_and(|all| all[0].kind == DeviceKind::StandIn) {
        soa_testing::skip(&format!(
            "this needs the stand-in for {backend}; run it through .ci/with-cuda"
        ));
        return None;
    }
    let cache = tempfile::tempdir().unwrap();
    let output = Command::new(env::current_exe().unwrap())
        .args(["--exact", thread::current().name().unwrap()])
        .env(CHILD, backend.to_string())
        .env("SOA_CACHE_DIR", cache.path())
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(stdout.contains("1 passed"), "on {backend}: {stdout}{stderr}");
    let skips = stderr.lines().filter_map(|line| line.strip_prefix("SKIPPED ")?.split_once(": "));
    skips.for_each(|(_, reason)| soa_testing::skip(reason));
    Some(output)
}

fn accepted(backends: impl FnOnce() -> Vec<Backend>, variables: Variables, body: impl FnOnce()) {
    for output in in_children(backends, variables, body) {
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}

fn only(backend: Backend) -> impl FnOnce() -> Vec<Backend> {
    move || Vec::from_iter(soa_testing::is_tested(backend).then_some(backend))
}

/// Runs `body` on each stand-in with these environment variables, and checks that it rejects nothing.
///
/// The stand-in for HIP also knows its functions by the names of CUDA's that do the same.
pub fn isolated(variables: Variables, body: impl FnOnce()) {
    accepted(soa_testing::cuda_and_hip, variables, body);
}

/// As [`isolated`], but on only one of the stand-ins where a run has both.
pub fn isolated_once(variables: Variables, body: impl FnOnce()) {
    accepted(soa_testing::cuda_or_hip, variables, body);
}

/// As [`isolated`], for what only `backend` has.
pub fn isolated_on(backend: Backend, variables: Variables, body: impl FnOnce()) {
    if own_backend().is_none_or(|own| own == backend) {
        accepted(only(backend), variables, body);
    }
}

/// Checks that the stand-in for CUDA complains of `body` with these words, and fails the process.
#[cfg(feature = "cuda")]
pub fn rejected(words: &str, body: impl FnOnce()) {
    for output in in_children(only(Backend::Cuda), &[], body) {
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(stderr.contains(words), "{stderr}");
        assert_eq!(output.status.code(), Some(70));
    }
}

/// Changes a variable of this child.
pub fn set_variable(name: &str, value: impl AsRef<std::ffi::OsStr>) {
    assert!(own_backend().is_some());
    // SAFETY: a child runs one test, and nothing else in it reads the environment.
    unsafe { env::set_var(name, value) }
}
