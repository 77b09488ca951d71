//! Finding and loading AMD's runtime, `libamdhip64`.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::calls::{self, Queries};
use crate::backend::rtc::{file_with, load_library, rocm_folders, variable};

/// Those of the versions of ROCm that are supported, newest first.
const FILES: [&str; 2] = ["libamdhip64.so.7", "libamdhip64.so.6"];
const TOO_OLD: &str = "libamdhip64.so.5";

/// The runtime that has been loaded.
#[derive(Clone)]
pub(super) struct Loaded {
    /// The major and the minor one.
    pub version: (i32, i32),
    pub folder: Option<PathBuf>,
}

/// Loads the runtime, once for the process.
pub(super) fn load() -> Result<Loaded, String> {
    static LOADED: LazyLock<Result<Loaded, String>> = LazyLock::new(|| {
        let Some(path) = variable("SOA_HIP") else {
            return search();
        };
        named(path).map_err(|cause| {
            format!("SOA_HIP cannot be used: {cause}; set it to the libamdhip64 of ROCm 6 or 7, or its folder")
        })
    });
    LOADED.clone()
}

/// The library that `path` is, or the one in that folder or in its `lib`.
fn named(path: PathBuf) -> Result<Loaded, String> {
    if !path.is_dir() {
        return bind(&path);
    }
    let file = candidates(&[path.clone(), path.join("lib")]).find(|file| file.is_file());
    bind(&file.ok_or_else(|| format!("{} has no libamdhip64", path.display()))?)
}

fn search() -> Result<Loaded, String> {
    // The program's own HIP code can use our memory only if both have one runtime.
    let own = FILES.into_iter().filter(|name| is_loaded(name)).map(PathBuf::from);
    let (folders, mut unfit) = (rocm_folders(), String::new());
    for path in own.chain(candidates(&folders)) {
        match bind(&path) {
            Ok(loaded) => return Ok(loaded),
            // This is how the system's loader says that there is no such file.
            Err(cause)
                if !path.is_file() && cause.starts_with(&format!("{}: ", path.display())) => {}
            Err(cause) => unfit += &format!(" ({cause})"),
        }
    }
    Err(format!(
        "the HIP runtime, libamdhip64, is not found{unfit}; install ROCm 6 or 7, or set ROCM_PATH \
         to ROCm's folder or SOA_HIP to the library"
    ))
}

/// The old ones come last, and only so that they are refused by name.
fn candidates(folders: &[PathBuf]) -> impl Iterator<Item = PathBuf> {
    let supported = folders.iter().flat_map(|folder| FILES.map(|name| folder.join(name)));
    supported.chain(folders.iter().map(|folder| folder.join(TOO_OLD)))
}

fn bind(path: &Path) -> Result<Loaded, String> {
    let file = path.display();
    let lacks = |name| format!("{file} lacks {name}");
    // SAFETY: it has the runtime's name, or the user chose it. All but the queries wait for its version.
    unsafe {
        let library = load_library(path)?;
        let queries = Queries::of(library).map_err(lacks)?;
        let (major, minor) = queries.version();
        if !(6..=7).contains(&major) {
            return Err(format!("{file} is that of ROCm {major}.{minor}, which is not supported"));
        }
        let folder = file_with(library, "hipRuntimeGetVersion");
        let folder = folder.and_then(|file| Some(file.parent()?.to_owned()));
        calls::bind(library, queries).map_err(lacks)?;
        Ok(Loaded { version: (major, minor), folder })
    }
}

#[cfg(target_os = "linux")]
fn is_loaded(name: &str) -> bool {
    // SAFETY: this loads nothing.
    unsafe { libloading::os::unix::Library::open(Some(name), libc::RTLD_LAZY | libc::RTLD_NOLOAD) }
        .is_ok()
}

#[cfg(not(target_os = "linux"))]
fn is_loaded(_: &str) -> bool {
    false
}
