//! Writing a file so that it is either complete or as it was.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::problem::Problem;

/// Lets `fill` write a new file beside `path`, which then takes the place of `path`.
pub(super) fn replace(
    path: &Path,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> Result<(), Problem> {
    let write = match start(path)? {
        None => OpenOptions::new().append(true).open(path).and_then(|mut stream| fill(&mut stream)),
        Some((mut draft, path)) => fill(draft.as_file_mut())
            .and_then(|()| draft.as_file().sync_all())
            .and_then(|()| draft.persist(&path).map(drop).map_err(|failure| failure.error)),
    };
    write.map_err(Problem::unwritable)
}

/// Gives the error that [`replace`] would give before it writes.
#[cfg(feature = "inspect")]
pub(super) fn check(path: &Path) -> Result<(), Problem> {
    start(path).map(drop)
}

/// An empty draft and the file that it is to replace, unless `path` is written directly.
fn start(path: &Path) -> Result<Option<(NamedTempFile, PathBuf)>, Problem> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(fs::Metadata::is_dir) {
        return Err(Problem::new("is a folder; give the name of a file"));
    }
    if is_stream(path) {
        return Ok(None);
    }
    let permissions = existing.map(|existing| existing.permissions());
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(Problem::new("is read-only; make it writable, or give another name"));
    }

    let path = follow_links(path).map_err(Problem::unwritable)?;
    let folder = path.parent().filter(|p| !p.as_os_str().is_empty()).unwrap_or(Path::new("."));
    if let Ok(false) = folder.try_exists() {
        return Err(Problem::new(format!("the folder {} does not exist", folder.display())));
    }
    // `tempfile` would make the file private, and the user's umask should decide that.
    let draft = tempfile::Builder::new().prefix(".soa-").make_in(folder, |p| File::create_new(p));
    let draft = draft.map_err(Problem::unwritable)?;
    if let Some(permissions) = permissions {
        draft.as_file().set_permissions(permissions).map_err(Problem::unwritable)?;
    }
    Ok(Some((draft, path)))
}

/// Whether `path` is a pipe, a device, or the file that a shell has redirected output to, which a
/// rename would destroy.
pub(crate) fn is_stream(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|stream| path.starts_with(stream))
        || fs::metadata(path).is_ok_and(|existing| !existing.is_file())
}

/// The file that a symbolic link leads to, which need not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..40 {
        let Ok(next) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(next);
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.csv");
        fs::write(&path, "old").unwrap();
        let outcome = replace(&path, |file| {
            file.write_all(b"half of the new")?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert!(outcome.is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
