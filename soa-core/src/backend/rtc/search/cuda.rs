//! Where NVRTC is installed.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use super::folders::{children, variable};
use crate::backend::rtc::nvrtc::Nvrtc;

/// The major versions of CUDA that are looked for, newest first.
const MAJORS: [i32; 3] = [13, 12, 11];

/// The libraries of CUDA 10.1 to 11.1.
const TOO_OLD: &[&str] = if cfg!(windows) {
    &["nvrtc64_111_0.dll", "nvrtc64_110_0.dll", "nvrtc64_102_0.dll", "nvrtc64_101_0.dll"]
} else {
    &["libnvrtc.so.11.1", "libnvrtc.so.11.0", "libnvrtc.so.10.2", "libnvrtc.so.10.1"]
};

const INSTALL: &str = "install the CUDA toolkit, conda's `cuda-nvrtc` or pip's \
                       `nvidia-cuda-nvrtc-cu12`, or set SOA_NVRTC to its library";

/// The folders under a toolkit or an environment that hold libraries.
const LIBRARY_FOLDERS: &[&str] =
    if cfg!(windows) { &["bin", "bin/x64", "Library/bin"] } else { &["lib64", "lib"] };

/// The NVRTC of `SOA_NVRTC`, or else the newest whose code a driver of `driver_major` can run.
///
/// One that no longer compiles for `architecture` is taken only if there is no other.
pub(in crate::backend::rtc) fn find_nvrtc(
    driver_major: i32,
    architecture: i32,
) -> Result<Nvrtc, String> {
    if let Some(path) = variable("SOA_NVRTC") {
        return nvrtc_at(&path, driver_major).map_err(|cause| {
            format!("SOA_NVRTC cannot be used: {cause}; set it to NVRTC's library or its folder")
        });
    }
    let (mut folders, mut damaged, mut too_new) = (Vec::new(), String::new(), None);
    // Python is started only if nothing else has an NVRTC.
    for more in [known_folders, folders_of_python].into_iter().map(|find| find()) {
        for path in candidates(&more, driver_major) {
            match Nvrtc::load(&path) {
                Ok(nvrtc) if nvrtc.target(architecture).is_ok() => return Ok(nvrtc),
                Ok(nvrtc) => _ = too_new.get_or_insert(nvrtc),
                Err(cause) if path.is_file() => damaged += &format!(" ({cause})"),
                Err(_) => {}
            }
        }
        folders.extend(more);
    }
    too_new.ok_or_else(|| {
        let unusable = unusable(&folders, driver_major);
        format!("NVRTC, the CUDA compiler, is not found{unusable}{damaged}; {INSTALL}")
    })
}

/// Tells of an NVRTC that is there, but too old for this crate or too new for the driver.
fn unusable(folders: &[PathBuf], driver_major: i32) -> String {
    let newer = MAJORS.into_iter().filter(|&major| major > driver_major).map(file_name);
    let too_new =
        newer.map(|name| (name, format!("too new for this driver of CUDA {driver_major}")));
    let too_old =
        TOO_OLD.iter().map(|&name| (name.into(), "older than the 11.2 that is needed".into()));
    let found = too_new.chain(too_old).find_map(|(name, flaw): (String, String)| {
        let mut paths = folders.iter().map(|folder| folder.join(&name));
        let loads = |path: &PathBuf| {
            // SAFETY: it has NVRTC's name. A bare name can only be looked for by loading it.
            unsafe { libloading::Library::new(path) }.map(std::mem::forget).is_ok()
        };
        let path =
            paths.find(|path| path.is_file() || (*path == Path::new(&name) && loads(path)))?;
        Some(format!(" in a version that will do: {} is {flaw}", path.display()))
    });
    found.unwrap_or_default()
}

/// The library that `path` is, or the one in that folder.
pub(in crate::backend::rtc) fn nvrtc_at(path: &Path, newest_major: i32) -> Result<Nvrtc, String> {
    if !path.is_dir() {
        return Nvrtc::load(path);
    }
    let file = candidates(&[path.to_owned()], newest_major).find(|file| file.is_file());
    Nvrtc::load(&file.ok_or_else(|| {
        format!("{} has no NVRTC of version {newest_major} or older", path.display())
    })?)
}

fn candidates(folders: &[PathBuf], newest_major: i32) -> impl Iterator<Item = PathBuf> {
    let majors = MAJORS.into_iter().filter(move |&major| major <= newest_major);
    majors.flat_map(|major| folders.iter().map(move |folder| folder.join(file_name(major))))
}

fn file_name(major: i32) -> String {
    match (cfg!(windows), major) {
        (true, 11) => "nvrtc64_112_0.dll".into(),
        (true, _) => format!("nvrtc64_{major}0_0.dll"),
        (false, 11) => "libnvrtc.so.11.2".into(),
        (false, _) => format!("libnvrtc.so.{major}"),
    }
}

/// Where to look: first what the user's variables name, and last the usual places.
fn known_folders() -> Vec<PathBuf> {
    let named = ["CUDA_PATH", "CUDA_HOME", "CUDA_ROOT", "VIRTUAL_ENV", "CONDA_PREFIX"];
    let named = named.into_iter().filter_map(variable).chain(toolkit_of_nvcc());
    let mut folders: Vec<PathBuf> = named.flat_map(library_folders).collect();
    // An empty folder leaves a bare name, which the system's loader looks for.
    folders.push(PathBuf::new());
    if cfg!(unix) {
        let toolkits = children(Path::new("/usr/local"), "cuda").into_iter();
        let user = variable("HOME").map(|home| home.join(".local"));
        let usual = toolkits.chain(["/opt/cuda".into()]).chain(user).chain(["/usr/local".into()]);
        folders.extend(usual.flat_map(library_folders));
    }
    folders
}

/// The folder above that of the `nvcc` on the `PATH`, which may be a link to it.
fn toolkit_of_nvcc() -> Option<PathBuf> {
    let name = format!("nvcc{}", env::consts::EXE_SUFFIX);
    let path = env::var_os("PATH")?;
    let nvcc = env::split_paths(&path).find_map(|folder| folder.join(&name).canonicalize().ok())?;
    Some(nvcc.parent()?.parent()?.to_owned())
}

/// Those of pip's packages, wherever the `python3` on the `PATH` imports from.
fn folders_of_python() -> Vec<PathBuf> {
    static SEARCH_PATH: LazyLock<String> = LazyLock::new(|| {
        let mut python = Command::new("python3");
        python.args(["-c", "import sys; print(*sys.path, sep='\\n')"]).env("PYTHONUTF8", "1");
        let output = python.stdin(Stdio::null()).output().map(|output| output.stdout);
        String::from_utf8_lossy(&output.unwrap_or_default()).into_owned()
    });
    // The empty entry is the current folder, from which nobody has asked for a library.
    let folders = SEARCH_PATH.lines().map(Path::new).filter(|folder| folder.is_absolute());
    folders.flat_map(wheels).flat_map(with_libraries).collect()
}

/// NVIDIA's packages in a folder that pip installs to.
fn wheels(packages: &Path) -> Vec<PathBuf> {
    children(&packages.join("nvidia"), "cu")
}

fn with_libraries(root: PathBuf) -> impl Iterator<Item = PathBuf> {
    LIBRARY_FOLDERS.iter().map(move |folder| root.join(folder))
}

/// Those of a toolkit or a conda environment at `prefix`, and of pip's packages there.
fn library_folders(prefix: PathBuf) -> Vec<PathBuf> {
    // Windows has no folder for the version of Python.
    let pythons = children(&prefix.join("lib"), "python").into_iter().chain([prefix.join("Lib")]);
    let installed = pythons
        .flat_map(|python| ["site-packages", "dist-packages"].map(|packages| python.join(packages)))
        .flat_map(|packages| wheels(&packages));
    [prefix].into_iter().chain(installed).flat_map(with_libraries).collect()
}
