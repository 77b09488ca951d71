//! The compiler of one GPU, behind the cache.

use std::fmt;
use std::path::Path;
use std::sync::OnceLock;

use super::cache::Cache;
use super::hiprtc::{Gfx, Hiprtc};
use super::nvrtc::{Nvrtc, Target};
use super::program::Options;
use super::search::{find_hiprtc, find_nvrtc};
use crate::Error;
use crate::compiler::CompiledKernel;
use crate::compiler::cpp::{CUDA, Vendor};

/// NVRTC or hiprtc, and the architecture that it compiles for.
pub(crate) struct Compiler {
    library: Library,
    /// The cache and the compiler's identity, if there are both.
    cache: OnceLock<Option<(Cache, Vec<u8>)>>,
}

enum Library {
    Nvrtc(Nvrtc, Target),
    Hiprtc(Hiprtc, Gfx),
}

impl Compiler {
    /// For a GPU with a compute capability such as 90, under a driver of that major version of CUDA.
    pub(crate) fn for_cuda(driver_major: i32, sm: i32) -> Result<Self, String> {
        let nvrtc = find_nvrtc(driver_major, sm)?;
        let target = nvrtc.target(sm)?;
        Ok(Self { library: Library::Nvrtc(nvrtc, target), cache: OnceLock::new() })
    }

    /// For a GPU with a `gcnArchName` such as `gfx90a:sramecc+:xnack-`, under a runtime of that
    /// major version of ROCm, which is in `runtime_folder`.
    pub(crate) fn for_hip(
        runtime_major: i32,
        runtime_folder: Option<&Path>,
        gfx_name: &str,
    ) -> Result<Self, String> {
        let hiprtc = find_hiprtc(runtime_major, runtime_folder, gfx_name)?;
        let target = hiprtc.target(gfx_name)?;
        Ok(Self { library: Library::Hiprtc(hiprtc, target), cache: OnceLock::new() })
    }

    /// What source for this compiler is printed with.
    pub(crate) fn vendor(&self) -> &'static Vendor {
        match &self.library {
            Library::Nvrtc(..) => &CUDA,
            Library::Hiprtc(_, target) => target.vendor(),
        }
    }

    /// Refuses a kernel whose local arrays the compiler has no room for.
    pub(crate) fn check(&self, compiled: &CompiledKernel) -> Result<(), Error> {
        let (bytes, most) = (compiled.program.local_bytes(), self.vendor().local_bytes);
        if bytes <= most {
            return Ok(());
        }
        let reason = format!(
            "kernel `{}` has {bytes} bytes of local arrays for each row, and may have {most} on \
             this GPU; make them shorter, or use a table",
            compiled.name
        );
        Err(Error::Unsupported { reason })
    }

    /// What the driver loads for `source`. A failure comes with the compiler's log.
    pub(crate) fn image(&self, source: &str, fuses: bool) -> Result<Vec<u8>, String> {
        let options = Options { fuses, verbose: false };
        let words = match &self.library {
            Library::Nvrtc(nvrtc, target) => nvrtc.words(*target, options),
            Library::Hiprtc(hiprtc, target) => hiprtc.words(target, options),
        };
        let compile = || match &self.library {
            Library::Nvrtc(nvrtc, target) => Ok(nvrtc.compile(source, *target, options)?.image),
            Library::Hiprtc(hiprtc, _) => Ok(hiprtc.compile(source, &words)?.image),
        };
        let cache = self.cache.get_or_init(|| match &self.library {
            Library::Nvrtc(nvrtc, _) => Cache::of_user("cuda").zip(nvrtc.identity()),
            Library::Hiprtc(hiprtc, _) => Cache::of_user("hip").zip(hiprtc.identity()),
        });
        match cache {
            // The architecture and its features are among the words.
            Some((cache, identity)) => {
                cache.get(&[identity, words.join(" ").as_bytes(), source.as_bytes()], compile)
            }
            None => compile(),
        }
    }
}

/// Such as `NVRTC 12.4` or `hiprtc 6.3`.
impl fmt::Display for Compiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.library {
            Library::Nvrtc(nvrtc, _) => nvrtc.fmt(f),
            Library::Hiprtc(hiprtc, _) => hiprtc.fmt(f),
        }
    }
}
