//! What the tests of this workspace share: devices, reference data, and skipping.

pub mod foreign;
pub mod hardware;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use soa_core::{Backend, Device};

/// Says that a test, or part of one, cannot run here, and how to get what it lacks.
///
/// # Panics
///
/// In CI (`CI` is set), where everything is installed and a skip would hide a fault.
pub fn skip(reason: &str) {
    assert!(std::env::var_os("CI").is_none(), "a skip is a failure in CI: {reason}");
    say_skipped(reason);
}

fn say_skipped(reason: &str) {
    let thread = std::thread::current();
    // The test harness captures `eprintln!`, but not a direct write.
    let _ = writeln!(std::io::stderr(), "SKIPPED {}: {reason}", thread.name().unwrap_or("a test"));
}

/// The file at `relative` in the folder of public and reference data, or `None` after a [`skip`].
///
/// The folder is `shared` beside the checkout, or wherever `SOA_SHARED` points. CI cannot install
/// it, so there too a test is only skipped if there is no such folder and none is named.
pub fn shared(relative: &str) -> Option<PathBuf> {
    let beside = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared");
    let named = std::env::var_os("SOA_SHARED").map(PathBuf::from);
    let reason =
        format!("{relative} is absent; set SOA_SHARED to the data folder (see docs/testing.md)");
    let Some(folder) = named.or_else(|| beside.exists().then_some(beside)) else {
        say_skipped(&reason);
        return None;
    };
    let path = folder.join(relative);
    if !path.exists() {
        skip(&reason);
        return None;
    }
    Some(path)
}

/// The compute capabilities of V100, T4, A100, L40S and H100.
pub const CUDA_ARCHITECTURES: [i32; 5] = [70, 75, 80, 89, 90];

/// NVIDIA's own NVRTC, which compiles without a GPU, or `None` after a [`skip`].
pub fn real_nvrtc() -> Option<PathBuf> {
    let path = std::env::var_os("SOA_TEST_NVRTC").map(PathBuf::from);
    if path.is_none() {
        skip("run this through .ci/with-cuda, or set SOA_TEST_NVRTC to NVRTC or its folder");
    }
    path
}

/// A Python that has the packages of `.ci/requirements.txt`, or `None` after a [`skip`].
pub fn python() -> Option<Command> {
    let python = || Command::new(std::env::var_os("SOA_TEST_PYTHON").unwrap_or("python3".into()));
    let probe = "from importlib.util import find_spec as f; exit(not all(map(f, ['pyarrow', 'pandas', 'uproot'])))";
    if python().args(["-c", probe]).status().is_ok_and(|status| status.success()) {
        return Some(python());
    }
    skip("needs `pip install -r .ci/requirements.txt`, for python3 or for SOA_TEST_PYTHON");
    None
}

/// The best device of `backend`, opened once for all tests, or `None` after a [`skip`].
///
/// A backend that this build lacks gives `None` without a skip. So does a GPU backend other than
/// the one that `SOA_TEST_GPU` names, if that is set. With `SOA_TEST_WGPU=rough`, wgpu's is like
/// [`rough_wgpu`], and with `SOA_TEST_WGPU=least` it also lacks 64-bit types.
pub fn device(backend: Backend) -> Option<Device> {
    static WGPU: LazyLock<Result<Device, String>> = LazyLock::new(|| open("wgpu"));
    static CUDA: LazyLock<Result<Device, String>> = LazyLock::new(|| open("cuda"));
    let is_other = |only: String| backend != Backend::Cpu && only != backend.to_string();
    if std::env::var("SOA_TEST_GPU").is_ok_and(is_other) {
        return None;
    }
    let device = match backend {
        Backend::Wgpu => WGPU.clone(),
        Backend::Cuda => CUDA.clone(),
        _ => open(&backend.to_string()),
    };
    backend.is_built().then(|| device.inspect_err(|reason| skip(reason)).ok())?
}

/// The best wgpu adapter, opened anew with wgpu's default limits and no optional feature, and perhaps
/// with smaller bindings. It is `None` where [`device`] is.
pub fn least_wgpu(binding_bytes: Option<u64>) -> Option<Device> {
    device(Backend::Wgpu)
        .map(|_| soa_core::__private::least_wgpu(binding_bytes).expect("it has opened before"))
}

/// The software adapter, acting as a GPU whose `/` and `sqrt` are nearly as far off as WGSL allows.
/// It is `None` where [`device`] is, and where that is a GPU or acts as one already.
pub fn rough_wgpu() -> Option<Device> {
    let software = device(Backend::Wgpu).filter(|device| !hardware::is_wgpu_hardware(device));
    software.map(|_| soa_core::__private::rough_wgpu(true).expect("it has opened before"))
}

/// One device for each GPU backend of this build. See [`device`].
pub fn gpu_devices() -> Vec<Device> {
    [Backend::Wgpu, Backend::Cuda].into_iter().filter_map(device).collect()
}

/// The CPU once with each instruction set that it has, and then [`gpu_devices`].
pub fn all_devices() -> Vec<Device> {
    let cpus = Device::list(Backend::Cpu).expect("there is always a CPU");
    let cpus = cpus.iter().map(|info| Device::open(&info.id).expect("a listed CPU opens"));
    cpus.chain(gpu_devices()).collect()
}

/// [`all_devices`], opened anew. It is for a test that sets or reads what clones share, such as the memory budget.
pub fn own_devices() -> Vec<Device> {
    all_devices().iter().map(reopen).collect()
}

/// One of [`all_devices`], opened anew.
pub fn reopen(device: &Device) -> Device {
    open(&device.info().id).expect("it has opened before")
}

fn open(name: &str) -> Result<Device, String> {
    let manner = std::env::var("SOA_TEST_WGPU").ok().filter(|_| name.starts_with("wgpu"));
    let opened = match manner.as_deref() {
        None => Device::open(name),
        Some("rough") => soa_core::__private::rough_wgpu(true),
        Some("least") => soa_core::__private::rough_wgpu(false),
        Some(other) => panic!("SOA_TEST_WGPU is `{other}`, and not `rough` or `least`"),
    };
    opened.map_err(|error| error.to_string())
}
