//! The program's own errors, for code that must return the library's type.

use std::path::Path;
use std::{fmt, io};

use soa_core::Error;
use soa_core::raw::host::{visible, visible_path};
use soa_core::workload::Workload;

/// Something is wrong with what `workload` has been given.
pub(crate) fn usage(workload: &Workload, reason: impl fmt::Display) -> Error {
    Error::other(format!("kernel `{}`: {reason}", workload.name()))
}

pub(crate) fn bad_file(path: &Path, reason: impl AsRef<str>) -> Error {
    Error::other(format!("{}: {}", visible_path(path), visible(reason.as_ref())))
}

pub(crate) fn unreadable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| bad_file(path, format!("cannot be read: {error}"))
}

pub(crate) fn unwritable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| bad_file(path, format!("cannot be written: {error}"))
}

/// The message of a kernel that cannot run in batches.
#[derive(Debug)]
pub(crate) struct NotInBatches(pub String);

impl fmt::Display for NotInBatches {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for NotInBatches {}
