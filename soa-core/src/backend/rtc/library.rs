//! Libraries that are loaded at run time, and their functions.

use std::error::Error as _;
use std::ffi::c_void;
use std::path::{Path, PathBuf};

use libloading::Library;

/// Declares a struct of C functions, and `of`, which finds each by a prefix and its own name.
macro_rules! functions {
    (struct $name:ident {
        $($field:ident = $symbol:literal: fn($($parameter:ty),*) -> $result:ty;)*
    }) => {
        struct $name {
            $($field: unsafe extern "C" fn($($parameter),*) -> $result,)*
        }

        impl $name {
            /// Fails with the name of a function that is missing.
            ///
            /// # Safety
            ///
            /// Functions of these names in `library` have these signatures.
            unsafe fn of(library: &'static libloading::Library, prefix: &str) -> Result<Self, String> {
                Ok(Self {$($field: {
                    let name = [prefix, $symbol].concat();
                    // SAFETY: the caller's promise.
                    *unsafe { library.get(name.as_str()) }.map_err(|_| name)?
                },)*})
            }
        }
    };
}
pub(super) use functions;

/// Loads the library at `path`, for good. The system looks for a bare file name.
///
/// # Safety
///
/// Loading runs the library's initialisers, which must be sound.
pub(crate) unsafe fn load(path: &Path) -> Result<&'static Library, String> {
    // SAFETY: the caller's promise.
    match unsafe { Library::new(path) } {
        Ok(library) => Ok(Box::leak(Box::new(library))),
        Err(error) => Err(error.source().unwrap_or(&error).to_string()),
    }
}

/// The file that defines `symbol`, with links followed: `library`, or one that it depends on.
pub(crate) fn file_with(library: &Library, symbol: &str) -> Option<PathBuf> {
    // SAFETY: only the address is used.
    let address = *unsafe { library.get::<*const c_void>(symbol) }.ok()?;
    file_at(address)?.canonicalize().ok()
}

#[cfg(unix)]
fn file_at(address: *const c_void) -> Option<PathBuf> {
    use std::ffi::{CStr, OsStr};
    use std::os::unix::ffi::OsStrExt;

    // SAFETY: the structure is only pointers. `dladdr` takes any address, and the name lives as
    // long as its library.
    let name = unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        let is_found = libc::dladdr(address, &raw mut info) != 0 && !info.dli_fname.is_null();
        is_found.then(|| CStr::from_ptr(info.dli_fname))
    };
    Some(OsStr::from_bytes(name?.to_bytes()).into())
}

#[cfg(not(unix))]
fn file_at(_: *const c_void) -> Option<PathBuf> {
    None
}
