//! One compile, by the calls that NVRTC and hiprtc have in common.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr;

use libloading::Library;

use super::library::functions;

pub(super) type Program = *mut c_void;
/// An `nvrtcResult` or a `hiprtcResult`. Zero is success.
pub(super) type Status = c_int;

/// The functions that give the size of one of a program's outputs, and its bytes.
pub(super) type Output = (
    unsafe extern "C" fn(Program, *mut usize) -> Status,
    unsafe extern "C" fn(Program, *mut u8) -> Status,
);

functions! {
    struct Api {
        error_string = "GetErrorString": fn(Status) -> *const c_char;
        create = "CreateProgram":
            fn(*mut Program, *const c_char, *const c_char, c_int, *const c_void, *const c_void) -> Status;
        destroy = "DestroyProgram": fn(*mut Program) -> Status;
        compile = "CompileProgram": fn(Program, c_int, *const *const c_char) -> Status;
        log_size = "GetProgramLogSize": fn(Program, *mut usize) -> Status;
        log = "GetProgramLog": fn(Program, *mut u8) -> Status;
    }
}

#[derive(Clone, Copy)]
pub(super) struct Options {
    /// Whether a product and a sum may round once.
    pub fuses: bool,
    /// Whether the log is to tell of registers and spills.
    pub verbose: bool,
}

/// What a compiler made.
#[non_exhaustive]
pub struct Compiled {
    /// A CUBIN, the text of PTX, or a code object of AMD's.
    pub image: Vec<u8>,
    /// Its warnings.
    pub log: String,
}

pub(super) struct Programs {
    api: Api,
    /// What the log calls the source.
    file_name: &'static CStr,
}

impl Programs {
    /// Fails with the name of a function that is missing.
    ///
    /// # Safety
    ///
    /// `library` is NVRTC or hiprtc, if it has functions that start with `prefix`.
    pub(super) unsafe fn of(
        library: &'static Library,
        prefix: &str,
        file_name: &'static CStr,
    ) -> Result<Self, String> {
        // SAFETY: the signatures are those of `nvrtc.h` and of `hiprtc.h`.
        Ok(Self { api: unsafe { Api::of(library, prefix) }?, file_name })
    }

    pub(super) fn check(&self, status: Status) -> Result<(), String> {
        if status == 0 {
            return Ok(());
        }
        // SAFETY: both compilers have a static string for every number.
        let name = unsafe { CStr::from_ptr((self.api.error_string)(status)) };
        Err(name.to_string_lossy().into_owned())
    }

    /// A failure comes with the compiler's log.
    ///
    /// # Safety
    ///
    /// `image` is of the same library.
    pub(super) unsafe fn build(
        &self,
        source: &str,
        options: &[String],
        image: Output,
    ) -> Result<Compiled, String> {
        let c_string = |text: &str| CString::new(text).map_err(|error| error.to_string());
        let source = c_string(source)?;
        let options = options.iter().map(|text| c_string(text)).collect::<Result<Vec<_>, _>>()?;
        let options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
        let (mut program, name, none) = (ptr::null_mut(), self.file_name.as_ptr(), ptr::null());
        let api = &self.api;
        // SAFETY: the strings outlive the calls, and the program is used only while it exists.
        unsafe {
            self.check((api.create)(&raw mut program, source.as_ptr(), name, 0, none, none))?;
            let status = (api.compile)(program, options.len() as c_int, options.as_ptr());
            let log = self.output(program, (api.log_size, api.log)).unwrap_or_default();
            let log = String::from_utf8_lossy(&log).trim_end_matches(['\0', '\n']).to_owned();
            let image = self.check(status).and_then(|()| self.output(program, image));
            (api.destroy)(&raw mut program);
            match image {
                Ok(image) => Ok(Compiled { image, log }),
                Err(cause) => Err(format!("{cause}\n{log}")),
            }
        }
    }

    /// # Safety
    ///
    /// `program` exists, and `size` tells how many bytes `copy` writes.
    unsafe fn output(&self, program: Program, (size, copy): Output) -> Result<Vec<u8>, String> {
        let mut len = 0;
        // SAFETY: the caller's promise.
        unsafe {
            self.check(size(program, &raw mut len))?;
            let mut bytes = vec![0; len];
            self.check(copy(program, bytes.as_mut_ptr()))?;
            Ok(bytes)
        }
    }
}
