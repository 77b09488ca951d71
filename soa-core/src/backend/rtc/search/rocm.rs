//! Where hiprtc is installed.

use std::path::{Path, PathBuf};

use super::folders::{children, variable};
use crate::backend::rtc::hiprtc::Hiprtc;

/// The major versions of ROCm that are looked for, newest first.
const MAJORS: [i32; 2] = [7, 6];

const INSTALL: &str = "install ROCm 6 or 7 or conda's `hip-runtime-amd=6.3.3`, or set ROCM_PATH \
                       to ROCm's folder or SOA_HIPRTC to the library";

/// The hiprtc of `SOA_HIPRTC`, or else the newest whose code a runtime of `runtime_major` can load.
///
/// One that does not compile for `gfx_name` is taken only if there is no other.
pub(in crate::backend::rtc) fn find_hiprtc(
    runtime_major: i32,
    runtime_folder: Option<&Path>,
    gfx_name: &str,
) -> Result<Hiprtc, String> {
    if let Some(path) = variable("SOA_HIPRTC") {
        return hiprtc_at(&path, runtime_major).map_err(|cause| {
            format!("SOA_HIPRTC cannot be used: {cause}; set it to hiprtc's library or its folder")
        });
    }
    let folders =
        Vec::from_iter(runtime_folder.map(Path::to_owned).into_iter().chain(rocm_folders()));
    let (mut damaged, mut unfit) = (String::new(), None);
    for path in candidates(&folders, runtime_major) {
        match Hiprtc::load(&path) {
            Ok(hiprtc) if hiprtc.target(gfx_name).is_ok() => return Ok(hiprtc),
            Ok(hiprtc) => _ = unfit.get_or_insert(hiprtc),
            // A bare name that the system's loader has found gives a cause that starts with its path.
            Err(cause) if path.is_file() || (path.is_relative() && cause.starts_with('/')) => {
                damaged += &format!(" ({cause})");
            }
            Err(_) => {}
        }
    }
    unfit.ok_or_else(|| {
        let unusable = unusable(&folders, runtime_major).unwrap_or_default();
        format!("hiprtc, the HIP compiler, is not found{unusable}{damaged}; {INSTALL}")
    })
}

/// Tells of a hiprtc that is there, but too old for this crate or too new for the runtime.
fn unusable(folders: &[PathBuf], runtime_major: i32) -> Option<String> {
    let newer = MAJORS.into_iter().filter(|&major| major > runtime_major);
    let too_new =
        newer.map(|major| (major, format!("too new for this runtime of ROCm {runtime_major}")));
    let too_old = (5, "older than the ROCm 6 that is needed".to_owned());
    too_new.chain([too_old]).find_map(|(major, flaw)| {
        let mut paths = folders.iter().map(|folder| folder.join(file_name(major)));
        let path = paths.find(|path| path.is_file())?;
        Some(format!(" in a version that will do: {} is {flaw}", path.display()))
    })
}

/// The library that `path` is, or the one in that folder or in its `lib`.
pub(in crate::backend::rtc) fn hiprtc_at(path: &Path, newest_major: i32) -> Result<Hiprtc, String> {
    if !path.is_dir() {
        return Hiprtc::load(path);
    }
    let folders = [path.to_owned(), path.join("lib")];
    let file = candidates(&folders, newest_major).find(|file| file.is_file());
    Hiprtc::load(&file.ok_or_else(|| {
        let unusable = unusable(&folders, newest_major).unwrap_or_default();
        format!("{} has no hiprtc{unusable}", path.display())
    })?)
}

fn candidates(folders: &[PathBuf], newest_major: i32) -> impl Iterator<Item = PathBuf> {
    let majors = MAJORS.into_iter().filter(move |&major| major <= newest_major);
    majors.flat_map(|major| folders.iter().map(move |folder| folder.join(file_name(major))))
}

fn file_name(major: i32) -> String {
    format!("libhiprtc.so.{major}")
}

/// Where to look for ROCm's libraries: first what the user's variables name, and last the usual places.
pub(crate) fn rocm_folders() -> Vec<PathBuf> {
    let libraries = |prefix: PathBuf| ["lib", "lib64"].map(|folder| prefix.join(folder));
    let named = ["ROCM_PATH", "HIP_PATH", "CONDA_PREFIX"].into_iter().filter_map(variable);
    // `/opt/rocm` is the one that the administrator has chosen. The others follow, newest first.
    let versions = children(Path::new("/opt"), "rocm-").into_iter().rev();
    let usual = [PathBuf::from("/opt/rocm")].into_iter().chain(versions);
    // An empty folder leaves a bare name, which the system's loader looks for.
    named.flat_map(libraries).chain([PathBuf::new()]).chain(usual.flat_map(libraries)).collect()
}
