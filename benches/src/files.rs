//! Files that are whole or absent, whenever the program is killed or the disk fills up.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use soa_core::raw::host::Draft;

use crate::errors::unreadable;
use crate::failure::Failure;

/// Over half a million results. What is larger is another file, which has been named by mistake.
const MAX_BYTES: u64 = 1 << 30;

/// Writes `path`, or replaces it.
pub(crate) fn replace(path: &Path, text: &str) -> Result<(), Failure> {
    let written = Draft::with(path, text).and_then(Draft::replace);
    written.map_err(|error| Failure::writing(path, &error))
}

/// Writes `path`, unless it exists. Of several processes that do so at once, one succeeds.
pub(crate) fn create(path: &Path, text: &str) -> Result<(), Failure> {
    match Draft::with(path, text).and_then(Draft::create) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => {
            Err(Failure::writing(path, &error))
        }
        _ => Ok(()),
    }
}

/// The text of `path`, unless there is no such file.
pub(crate) fn read(path: &Path) -> Result<Option<String>, Failure> {
    let read = || {
        let (file, mut text) = (File::open(path)?, String::new());
        // A pipe or a device has no length.
        if file.metadata()?.len() >= MAX_BYTES
            || file.take(MAX_BYTES).read_to_string(&mut text)? as u64 == MAX_BYTES
        {
            return Err(io::Error::other("it reaches the limit of 1 GiB for a file of results"));
        }
        Ok(text)
    };
    match read() {
        Ok(text) => Ok(Some(text)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(unreadable(path)(error).into()),
    }
}
