//! What the tests of this workspace share: devices, reference data, and skipping.

pub mod foreign;
pub mod hardware;
mod skipping;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use soa_core::{Backend, Device, DeviceKind};

pub use self::skipping::{Stage, runs_outside, skip};
use self::skipping::{goes_on, say_skipped};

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

/// Whether `SOA_TEST_ALL` asks for every combination, where a test otherwise takes a sample to save time.
pub fn wants_all() -> bool {
    std::env::var_os("SOA_TEST_ALL").is_some()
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

/// The processors of MI50, MI250X, MI300X and W7900.
pub const HIP_ARCHITECTURES: [&str; 4] = ["gfx906", "gfx90a", "gfx942", "gfx1100"];

/// A folder with AMD's own hiprtc in `lib`, which compiles without a GPU, or `None` after a [`skip`].
pub fn real_rocm() -> Option<PathBuf> {
    let path = std::env::var_os("SOA_TEST_ROCM").map(PathBuf::from);
    if path.is_none() {
        if cfg!(all(target_os = "linux", target_arch = "x86_64")) {
            skip(
                "run .ci/rocm and then this through .ci/with-cuda, or set SOA_TEST_ROCM to ROCm's folder",
            );
        } else {
            say_skipped("ROCm is only for Linux on x86-64");
        }
    }
    path
}

/// CERN's program `root`, if `SOA_TEST_ROOT` names it. CI does without, so there too the test is only skipped.
pub fn real_root() -> Option<Command> {
    let Some(program) = std::env::var_os("SOA_TEST_ROOT").map(PathBuf::from) else {
        say_skipped("set SOA_TEST_ROOT to the program `root`, as .ci/release does");
        return None;
    };
    // It asks the compiler that it was installed with for the standard headers.
    let others = std::env::var_os("PATH").unwrap_or_default();
    let folders = program.parent().map(Path::to_owned).into_iter();
    let path = std::env::join_paths(folders.chain(std::env::split_paths(&others)));
    let mut root = Command::new(program);
    root.env("PATH", path.expect("its folder can be on the PATH"));
    Some(root)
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

/// Why this run has no tests on `backend`: the build lacks it, or `SOA_TEST_GPU` names only others.
fn exclusion(backend: Backend) -> Option<String> {
    if !backend.is_built() {
        return Some(format!("needs a build with the feature `{backend}`"));
    }
    let only = std::env::var("SOA_TEST_GPU").ok().filter(|_| backend != Backend::Cpu)?;
    let is_known = |name| Backend::ALL.iter().any(|known| known.to_string() == name);
    assert!(
        only == "none" || only.split(',').all(is_known),
        "SOA_TEST_GPU is `{only}`, and not `none` or names of backends"
    );
    let is_named = only.split(',').any(|name| name == backend.to_string());
    (!is_named).then(|| format!("needs {backend}, and SOA_TEST_GPU is `{only}`"))
}

/// Whether only the tests that ask for `backend` run on it. That is so for the stand-in HIP runtime in
/// a run that also has CUDA, with which it shares nearly all code.
pub fn is_sampled(backend: Backend) -> bool {
    backend == Backend::Hip
        && exclusion(Backend::Cuda).is_none()
        && Device::list(backend).is_ok_and(|all| all[0].kind == DeviceKind::StandIn)
}

/// Those of CUDA and HIP that [are tested](is_tested).
pub fn cuda_and_hip() -> Vec<Backend> {
    [Backend::Cuda, Backend::Hip].into_iter().filter(|&backend| is_tested(backend)).collect()
}

/// The same without one that [is sampled](is_sampled), for a slow test.
pub fn cuda_or_hip() -> Vec<Backend> {
    let mut backends = vec![Backend::Cuda, Backend::Hip];
    backends.retain(|&backend| exclusion(backend).is_none() && !is_sampled(backend));
    goes_on(
        "CUDA or HIP",
        backends.is_empty().then_some("needs CUDA or HIP, and this run has neither"),
    );
    backends
}

/// Whether this run has tests on `backend`. If not, the calling test is reported as skipped.
pub fn is_tested(backend: Backend) -> bool {
    goes_on(&backend.to_string(), exclusion(backend).as_deref())
}

/// The best device of `backend`, opened once for all tests, or `None` after saying that the test is skipped.
///
/// With `SOA_TEST_WGPU=rough`, wgpu's is [a rough one](all_devices_and_rough_wgpu). With
/// `SOA_TEST_WGPU=least` it also lacks 64-bit types.
pub fn device(backend: Backend) -> Option<Device> {
    is_tested(backend).then(|| best(backend))?
}

fn best(backend: Backend) -> Option<Device> {
    static WGPU: LazyLock<Result<Device, String>> = LazyLock::new(|| open("wgpu"));
    static CUDA: LazyLock<Result<Device, String>> = LazyLock::new(|| open("cuda"));
    static HIP: LazyLock<Result<Device, String>> = LazyLock::new(|| open("hip"));
    let device = match backend {
        Backend::Wgpu => WGPU.clone(),
        Backend::Cuda => CUDA.clone(),
        Backend::Hip => HIP.clone(),
        _ => open(&backend.to_string()),
    };
    device.inspect_err(|reason| skip(reason)).ok()
}

/// The best device of each backend that [is tested](is_tested), and not only [sampled](is_sampled).
/// The CPU is always among them.
pub fn best_devices() -> Vec<Device> {
    let tested = Backend::ALL
        .iter()
        .filter(|&&backend| exclusion(backend).is_none() && !is_sampled(backend));
    tested.filter_map(|&backend| best(backend)).collect()
}

/// The best wgpu adapter, opened anew with wgpu's default limits and no optional feature, and perhaps
/// with smaller bindings. It is `None` where [`device`] is.
pub fn least_wgpu(binding_bytes: Option<u64>) -> Option<Device> {
    device(Backend::Wgpu)
        .map(|_| soa_core::__private::least_wgpu(binding_bytes).expect("it has opened before"))
}

/// [`all_devices`], and the software adapter once more. There it acts as a GPU whose `/` and `sqrt`
/// are nearly as far off as WGSL allows.
pub fn all_devices_and_rough_wgpu() -> Vec<Device> {
    let mut devices = all_devices();
    let is_software = |device: &Device| {
        device.info().backend == Backend::Wgpu && !hardware::is_wgpu_hardware(device)
    };
    if devices.iter().any(is_software) {
        devices.push(soa_core::__private::rough_wgpu(true).expect("it has opened before"));
    }
    devices
}

/// The GPUs of [`best_devices`]. If there is none, the calling test is reported as skipped.
pub fn gpu_devices() -> Vec<Device> {
    let gpus = gpus();
    goes_on("a GPU", gpus.is_empty().then_some("needs wgpu, CUDA or HIP, and this run has none"));
    gpus
}

fn gpus() -> Vec<Device> {
    best_devices().into_iter().filter(|device| device.info().backend != Backend::Cpu).collect()
}

/// The CPU once with each instruction set that it has, and then the GPUs of [`best_devices`].
///
/// Do not filter it for a GPU, or the test may pass on no device at all. Use [`device`] or [`gpu_devices`].
pub fn all_devices() -> Vec<Device> {
    let cpus = Device::list(Backend::Cpu).expect("there is always a CPU");
    let cpus = cpus.iter().map(|info| Device::open(&info.id).expect("a listed CPU opens"));
    cpus.chain(gpus()).collect()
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
    let variant = std::env::var("SOA_TEST_WGPU").ok().filter(|_| name.starts_with("wgpu"));
    let opened = match variant.as_deref() {
        None => Device::open(name),
        Some("rough") => soa_core::__private::rough_wgpu(true),
        Some("least") => soa_core::__private::rough_wgpu(false),
        Some(other) => panic!("SOA_TEST_WGPU is `{other}`, and not `rough` or `least`"),
    };
    opened.map_err(|error| error.to_string())
}
