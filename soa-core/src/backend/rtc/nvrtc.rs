//! The calls into NVRTC, which cust does not wrap.

use std::ffi::c_int;
use std::fmt;
use std::path::Path;

use super::library::{self, functions};
use super::program::{Compiled, Options, Program, Programs, Status};
use crate::compiler::cpp::CUDA;

/// With `--fmad=false`, these defaults of NVRTC give a GPU the CPU's results.
const IEEE: [&str; 3] = ["--ftz=false", "--prec-div=true", "--prec-sqrt=true"];

functions! {
    struct Api {
        version = "Version": fn(*mut c_int, *mut c_int) -> Status;
        architecture_count = "GetNumSupportedArchs": fn(*mut c_int) -> Status;
        architectures = "GetSupportedArchs": fn(*mut c_int) -> Status;
        ptx_size = "GetPTXSize": fn(Program, *mut usize) -> Status;
        ptx = "GetPTX": fn(Program, *mut u8) -> Status;
        cubin_size = "GetCUBINSize": fn(Program, *mut usize) -> Status;
        cubin = "GetCUBIN": fn(Program, *mut u8) -> Status;
    }
}

/// What to compile to, with a compute capability such as 90.
#[derive(Clone, Copy)]
pub(super) enum Target {
    /// Machine code.
    Cubin(i32),
    /// Assembly, which the driver finishes for a GPU that is newer than the compiler.
    Ptx(i32),
}

pub(super) struct Nvrtc {
    api: Api,
    programs: Programs,
    version: (i32, i32),
    architectures: Vec<i32>,
}

impl Nvrtc {
    /// Loads the library at `path`. The system looks for a bare file name.
    pub(super) fn load(path: &Path) -> Result<Self, String> {
        load_builtins(path);
        // SAFETY: it has NVRTC's name, or the user chose it.
        let library = unsafe { library::load(path) }?;
        let lacks =
            |symbol| format!("{} lacks {symbol}, so it is not NVRTC 11.2 or newer", path.display());
        // SAFETY: as above, and the signatures are those of `nvrtc.h`.
        let (api, programs) = unsafe {
            let api = Api::of(library, "nvrtc").map_err(lacks)?;
            (api, Programs::of(library, "nvrtc", c"kernel.cu").map_err(lacks)?)
        };
        let (mut version, mut count) = ((0, 0), 0);
        // SAFETY: the pointers are valid, and the list has the length that NVRTC asks for.
        let architectures = unsafe {
            programs.check((api.version)(&raw mut version.0, &raw mut version.1))?;
            programs.check((api.architecture_count)(&raw mut count))?;
            let mut list = vec![0; count as usize];
            programs.check((api.architectures)(list.as_mut_ptr()))?;
            list
        };
        Ok(Self { api, programs, version, architectures })
    }

    /// The best that this compiler can make for a GPU of that compute capability.
    pub(super) fn target(&self, architecture: i32) -> Result<Target, String> {
        match self.architectures.iter().copied().filter(|&known| known <= architecture).max() {
            Some(known) if known == architecture => Ok(Target::Cubin(known)),
            Some(older) => Ok(Target::Ptx(older)),
            None => Err(format!(
                "{self} no longer compiles for sm_{architecture}; set SOA_NVRTC to an older one"
            )),
        }
    }

    /// `options`, as NVRTC is given them.
    pub(super) fn words(&self, target: Target, options: Options) -> Vec<String> {
        let architecture = match target {
            Target::Cubin(number) => format!("--gpu-architecture=sm_{number}"),
            Target::Ptx(number) => format!("--gpu-architecture=compute_{number}"),
        };
        let fusing = CUDA.fusing(options.fuses);
        let mut words = [&[&architecture, "--std=c++17", fusing], &IEEE[..]].concat();
        words.extend(options.verbose.then_some("--ptxas-options=-v"));
        // From 12.9 on NVRTC has a cache that needs the driver and loses the log.
        words.extend((self.version >= (12, 9)).then_some("--no-cache"));
        words.into_iter().map(String::from).collect()
    }

    /// A failure comes with the compiler's log.
    pub(super) fn compile(
        &self,
        source: &str,
        target: Target,
        options: Options,
    ) -> Result<Compiled, String> {
        let image = match target {
            Target::Cubin(_) => (self.api.cubin_size, self.api.cubin),
            Target::Ptx(_) => (self.api.ptx_size, self.api.ptx),
        };
        // SAFETY: both are of one library.
        unsafe { self.programs.build(source, &self.words(target, options), image) }
    }

    /// Bytes that differ between any two builds of NVRTC, or `None` if it does not compile at all.
    ///
    /// Its version leaves out the patch level. The head of any PTX has that, and the build's number.
    pub(super) fn identity(&self) -> Option<Vec<u8>> {
        let target = Target::Ptx(self.architectures.iter().copied().max()?);
        let empty = self.compile("", target, Options { fuses: false, verbose: false }).ok()?;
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
            let _ = unsafe { library::load(&file.path()) };
        }
    }
}

impl fmt::Display for Nvrtc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "NVRTC {}.{}", self.version.0, self.version.1)
    }
}
