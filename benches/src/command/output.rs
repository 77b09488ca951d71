//! The name of a file to write.

use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};
use soa_core::raw::host::{STDOUT, descriptor};

/// Takes `-` for standard output.
pub(super) fn parser() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| match descriptor(&path) {
        _ if path.as_os_str() == "-" => Ok(STDOUT.into()),
        // Later, a file that the program opens for itself may get that number.
        Some(number @ 3..) if !path.exists() => {
            Err(format!("descriptor {number} is not open; redirect it, as with {number}>FILE"))
        }
        _ => Ok(path),
    })
}
