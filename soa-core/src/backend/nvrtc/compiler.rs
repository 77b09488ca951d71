//! The calls into NVRTC, which cust does not wrap.

use std::error::Error as _;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::mem::ManuallyDrop;
use std::path::Path;
use std::{fmt, ptr};

use libloading::Library;

use crate::compiler::cpp::CUDA;

/// With `--fmad=false`, these defaults of NVRTC give a GPU the CPU's results.
const IEEE: [&str; 3] = ["--ftz=false", "--prec-div=true", "--prec-sqrt=true"];

type Program = *mut c_void;
/// An `nvrtcResult`. Zero is success.
type Status = c_int;

macro_rules! api {
    ($($field:ident = $symbol:literal: fn($($parameter:ty),*) -> $result:ty;)*) => {
        struct Api {
            $($field: unsafe extern "C" fn($($parameter),*) -> $result,)*
        }

        impl Api {
            /// # Safety
            ///
            /// `library` is NVRTC, and is never unloaded.
            unsafe fn of(library: &Library) -> Result<Self, &'static str> {
                // SAFETY: the signatures are those of `nvrtc.h`.
                Ok(Self { $($field: *unsafe { library.get($symbol) }.map_err(|_| $symbol)?,)* })
            }
        }
    };
}

api! {
    version = "nvrtcVersion": fn(*mut c_int, *mut c_int) -> Status;
    error_string = "nvrtcGetErrorString": fn(Status) -> *const c_char;
    architecture_count = "nvrtcGetNumSupportedArchs": fn(*mut c_int) -> Status;
    architectures = "nvrtcGetSupportedArchs": fn(*mut c_int) -> Status;
    create = "nvrtcCreateProgram":
        fn(*mut Program, *const c_char, *const c_char, c_int, *const c_void, *const c_void) -> Status;
    destroy = "nvrtcDestroyProgram": fn(*mut Program) -> Status;
    compile = "nvrtcCompileProgram": fn(Program, c_int, *const *const c_char) -> Status;
    log_size = "nvrtcGetProgramLogSize": fn(Program, *mut usize) -> Status;
    log = "nvrtcGetProgramLog": fn(Program, *mut u8) -> Status;
    ptx_size = "nvrtcGetPTXSize": fn(Program, *mut usize) -> Status;
    ptx = "nvrtcGetPTX": fn(Program, *mut u8) -> Status;
    cubin_size = "nvrtcGetCUBINSize": fn(Program, *mut usize) -> Status;
    cubin = "nvrtcGetCUBIN": fn(Program, *mut u8) -> Status;
}

/// What to compile to, with a compute capability such as 90.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    /// Machine code.
    Cubin(i32),
    /// Assembly, which the driver finishes for a GPU that is newer than the compiler.
    Ptx(i32),
}

#[derive(Clone, Copy)]
pub(crate) struct Options {
    pub target: Target,
    /// Whether a product and a sum may round once.
    pub fuses: bool,
    /// Whether the log is to tell of registers and spills.
    pub verbose: bool,
}

/// What NVRTC made.
#[non_exhaustive]
pub struct Compiled {
    /// A CUBIN, or the text of PTX.
    pub image: Vec<u8>,
    /// Its warnings.
    pub log: String,
}

pub(crate) struct Nvrtc {
    api: Api,
    version: (i32, i32),
    architectures: Vec<i32>,
}

impl Nvrtc {
    /// Loads the library at `path`. The system looks for a bare file name.
    pub(crate) fn load(path: &Path) -> Result<Self, String> {
        load_builtins(path);
        // SAFETY: loading runs the library's initialisers. It has NVRTC's name, or the user chose it.
        let library = unsafe { Library::new(path) }
            .map_err(|error| error.source().unwrap_or(&error).to_string())?;
        // SAFETY: as above, and `ManuallyDrop` keeps it loaded.
        let api = unsafe { Api::of(&ManuallyDrop::new(library)) }.map_err(|symbol| {
            format!("{} lacks {symbol}, so it is not NVRTC 11.2 or newer", path.display())
        })?;
        let (mut version, mut count) = ((0, 0), 0);
        // SAFETY: the pointers are valid, and the list has the length that NVRTC asks for.
        let architectures = unsafe {
            api.check((api.version)(&raw mut version.0, &raw mut version.1))?;
            api.check((api.architecture_count)(&raw mut count))?;
            let mut list = vec![0; count as usize];
            api.check((api.architectures)(list.as_mut_ptr()))?;
            list
        };
        Ok(Self { api, version, architectures })
    }

    /// The best that this compiler can make for a GPU of that compute capability.
    pub(crate) fn target(&self, architecture: i32) -> Result<Target, String> {
        match self.architectures.iter().copied().filter(|&known| known <= architecture).max() {
            Some(known) if known == architecture => Ok(Target::Cubin(known)),
            Some(older) => Ok(Target::Ptx(older)),
            None => Err(format!(
                "{self} no longer compiles for sm_{architecture}; set SOA_NVRTC to an older one"
            )),
        }
    }

    /// `options`, as NVRTC is given them.
    pub(crate) fn words(&self, options: Options) -> Vec<String> {
        let architecture = match options.target {
            Target::Cubin(number) => format!("--gpu-architecture=sm_{number}"),
            Target::Ptx(number) => format!("--gpu-architecture=compute_{number}"),
        };
        let fusing = if options.fuses { CUDA.may_fuse } else { CUDA.never_fuse };
        let mut words = [&[&architecture, "--std=c++17", fusing], &IEEE[..]].concat();
        words.extend(options.verbose.then_some("--ptxas-options=-v"));
        // From 12.9 on NVRTC has a cache that needs the driver and loses the log.
        words.extend((self.version >= (12, 9)).then_some("--no-cache"));
        words.into_iter().map(String::from).collect()
    }

    /// A failure comes with the compiler's log.
    pub(crate) fn compile(&self, source: &str, options: Options) -> Result<Compiled, String> {
        self.api.build(source, &self.words(options), options.target)
    }

    /// Bytes that differ between any two builds of NVRTC, or `None` if it does not compile at all.
    ///
    /// Its version leaves out the patch level. The head of any PTX has that, and the build's number.
    pub(crate) fn identity(&self) -> Option<Vec<u8>> {
        let target = Target::Ptx(self.architectures.iter().copied().max()?);
        let empty = self.compile("", Options { target, fuses: false, verbose: false }).ok()?;
        Some([self.to_string().into_bytes(), empty.image].concat())
    }
}

/// Loads the companion library beside `nvrtc`. NVRTC asks the system for it by name, which finds it
/// outside the library path only if it is loaded already.
fn load_builtins(nvrtc: &Path) {
    let beside = nvrtc.parent().and_then(|folder| folder.read_dir().ok());
    for file in beside.into_iter().flatten().flatten() {
        let name = file.file_name();
        let starts = |start| name.to_string_lossy().starts_with(start);
        if starts("libnvrtc-builtins.so.") || starts("nvrtc-builtins64_") {
            // SAFETY: it holds only data. If it does not load, NVRTC's log will say so.
            std::mem::forget(unsafe { Library::new(file.path()) });
        }
    }
}

impl fmt::Display for Nvrtc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "NVRTC {}.{}", self.version.0, self.version.1)
    }
}

impl Api {
    fn check(&self, status: Status) -> Result<(), String> {
        if status == 0 {
            return Ok(());
        }
        // SAFETY: NVRTC has a static string for every number.
        Err(unsafe { CStr::from_ptr((self.error_string)(status)) }.to_string_lossy().into_owned())
    }

    fn build(&self, source: &str, options: &[String], target: Target) -> Result<Compiled, String> {
        let c_string = |text: &str| CString::new(text).map_err(|error| error.to_string());
        let source = c_string(source)?;
        let options = options.iter().map(|text| c_string(text)).collect::<Result<Vec<_>, _>>()?;
        let options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
        let (mut program, name, none) = (ptr::null_mut(), c"kernel.cu".as_ptr(), ptr::null());
        // SAFETY: the strings outlive the calls, and the program is used only while it exists.
        unsafe {
            self.check((self.create)(&raw mut program, source.as_ptr(), name, 0, none, none))?;
            let status = (self.compile)(program, options.len() as c_int, options.as_ptr());
            let log = self.output(program, self.log_size, self.log).unwrap_or_default();
            let log = String::from_utf8_lossy(&log).trim_end_matches(['\0', '\n']).to_owned();
            let image = self.check(status).and_then(|()| match target {
                Target::Cubin(_) => self.output(program, self.cubin_size, self.cubin),
                Target::Ptx(_) => self.output(program, self.ptx_size, self.ptx),
            });
            (self.destroy)(&raw mut program);
            match image {
                Ok(image) => Ok(Compiled { image, log }),
                Err(cause) => Err(format!("{cause}\n{log}")),
            }
        }
    }

    /// # Safety
    ///
    /// `program` exists, and `size` tells how many bytes `copy` writes.
    unsafe fn output(
        &self,
        program: Program,
        size: unsafe extern "C" fn(Program, *mut usize) -> Status,
        copy: unsafe extern "C" fn(Program, *mut u8) -> Status,
    ) -> Result<Vec<u8>, String> {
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
