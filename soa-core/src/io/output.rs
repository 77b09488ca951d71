//! Writing to a path that a user has named, which may be a link, a pipe or a file to be replaced.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use super::direct::{is_stream, links, open_stream};
use super::problem::Problem;
use crate::draft::Draft;

/// Lets `fill` write a new file beside `path`, which then takes the place of `path`.
pub(super) fn replace(
    path: &Path,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> Result<(), Problem> {
    let write = match start(path)? {
        None => open_stream(path).and_then(|mut stream| fill(&mut stream)),
        Some(mut draft) => fill(draft.file()).and_then(|()| draft.replace()),
    };
    write.map_err(Problem::unwritable)
}

/// An empty draft of the file that `path` leads to, unless `path` is written directly.
pub(super) fn start(path: &Path) -> Result<Option<Draft>, Problem> {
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

    // A symbolic link stays, and the file that it leads to need not exist yet.
    let Some(path) = links(path).last().filter(|last| !last.is_symlink()) else {
        return Err(Problem::new("cannot be written: its symbolic links form a loop"));
    };
    let folder = path.parent().filter(|p| !p.as_os_str().is_empty()).unwrap_or(Path::new("."));
    if let Ok(false) = folder.try_exists() {
        return Err(Problem::new(format!("the folder {} does not exist", folder.display())));
    }
    let mut draft = Draft::new(&path).map_err(Problem::unwritable)?;
    if let Some(permissions) = permissions {
        draft.file().set_permissions(permissions).map_err(Problem::unwritable)?;
    }
    Ok(Some(draft))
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
