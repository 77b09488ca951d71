//! Outputs that are written in place, since a rename would destroy them: pipes, devices, and the
//! files that a shell has opened for the process.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::location::split_dataset;

/// The name of standard output, also on a system that has no such file.
pub const STDOUT: &str = "/dev/stdout";

/// Whether `path` is written in place.
pub fn is_stream(path: &Path) -> bool {
    let (path, _) = split_dataset(path);
    links(path).any(|step| descriptor_entry(&step).is_some())
        || fs::metadata(path).is_ok_and(|existing| !existing.is_file())
}

/// Whether `path` is a descriptor or a device, so that its folder is no place for other files.
pub fn has_no_folder(path: &Path) -> bool {
    links(path).any(|step| descriptor_entry(&step).is_some())
        || (is_stream(path) && path.parent() == Some(Path::new("/dev")))
}

/// The descriptor of this process that `path` names, as `/dev/stdout` and `/dev/fd/3` do, or a link to them.
pub fn descriptor(path: &Path) -> Option<i32> {
    let (number, is_own) = links(path).find_map(|step| descriptor_entry(&step))?;
    is_own.then_some(number)
}

/// Opens a path that [`is_stream`].
///
/// On Linux, opening `/dev/stdout` gives a second position in the file that it is redirected to, and
/// what the shell writes next would overwrite the rows. A duplicate shares the shell's position.
pub fn open_stream(path: &Path) -> io::Result<File> {
    let Some(number) = descriptor(path) else { return OpenOptions::new().append(true).open(path) };
    if number == 1 {
        io::stdout().flush()?;
    }
    duplicate(number)
}

#[cfg(unix)]
#[allow(unsafe_code, reason = "the standard library has no safe way from a number to a file")]
fn duplicate(number: i32) -> io::Result<File> {
    use std::os::fd::FromRawFd;
    // SAFETY: this call takes no pointer, and fails if the descriptor is not open.
    match unsafe { libc::fcntl(number, libc::F_DUPFD_CLOEXEC, 3) } {
        -1 => Err(io::Error::last_os_error()),
        // SAFETY: the descriptor is new, so nothing else owns it.
        copy => Ok(unsafe { File::from_raw_fd(copy) }),
    }
}

#[cfg(windows)]
fn duplicate(number: i32) -> io::Result<File> {
    use std::os::windows::io::AsHandle;
    match number {
        1 => io::stdout().as_handle().try_clone_to_owned().map(File::from),
        2 => io::stderr().as_handle().try_clone_to_owned().map(File::from),
        _ => Err(io::ErrorKind::Unsupported.into()),
    }
}

/// The number of `path` in a folder of descriptors, and whether they are this process's.
fn descriptor_entry(path: &Path) -> Option<(i32, bool)> {
    match path.to_str() {
        Some(STDOUT) => return Some((1, true)),
        Some("/dev/stderr") => return Some((2, true)),
        _ => {}
    }
    let number = path.file_name()?.to_str()?.parse().ok()?;
    let folder = std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?;
    let is_own = ["/dev/fd", "/proc/self/fd", "/proc/thread-self/fd"]
        .iter()
        .any(|own| fs::canonicalize(own).is_ok_and(|own| own == folder));
    (is_own || folder.starts_with("/proc") && folder.ends_with("fd")).then_some((number, is_own))
}

/// `path`, and each that its symbolic links lead to in turn. If they form a loop, the last is a link too.
pub(super) fn links(path: &Path) -> impl Iterator<Item = PathBuf> {
    let next = |path: &PathBuf| Some(path.with_file_name(fs::read_link(path).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(40)
}
