//! Files that are whole or absent, whenever the program is killed or the disk fills up.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::failure::Failure;

/// Writes `path`, or replaces it.
pub(crate) fn replace(path: &Path, text: &str) -> Result<(), Failure> {
    let write = || draft(path, text)?.persist(path).map(drop).map_err(|failure| failure.error);
    write().map_err(|error| Failure::writing(path, &error))
}

/// Writes `path`, unless it exists. Of several processes that do so at once, one succeeds.
pub(crate) fn create(path: &Path, text: &str) -> Result<(), Failure> {
    let write = || draft(path, text)?.persist_noclobber(path).map_err(|failure| failure.error);
    match write() {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => {
            Err(Failure::writing(path, &error))
        }
        _ => Ok(()),
    }
}

/// The text of `path`, unless there is no such file.
pub(crate) fn read(path: &Path) -> Result<Option<String>, Failure> {
    match std::fs::read_to_string(path) {
        Ok(text) => Ok(Some(text)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Failure::Usage(format!("{}: cannot be read: {error}", path.display()))),
    }
}

fn draft(path: &Path, text: &str) -> io::Result<NamedTempFile<File>> {
    let folder = path.parent().unwrap_or(Path::new("."));
    // `tempfile` would make the file private, and the user's umask should decide that.
    let mut draft = (tempfile::Builder::new().prefix(".draft-").rand_bytes(16))
        .make_in(folder, |path| File::create_new(path))?;
    draft.as_file_mut().write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    Ok(draft)
}
