//! The calls into hiprtc, and its options.

use std::path::{Path, PathBuf};
use std::{env, fmt};

use super::comgr::Comgr;
use super::library::{self, functions};
use super::program::{Compiled, Options, Program, Programs, Status};
use crate::compiler::cpp::Vendor;

/// With `-ffp-contract=off`, these defaults of hiprtc give a GPU the CPU's results.
const IEEE: [&str; 2] =
    ["-fno-gpu-flush-denormals-to-zero", "-fhip-fp32-correctly-rounded-divide-sqrt"];

/// The variables from which hiprtc and comgr take further options.
const MORE_OPTIONS: [&str; 3] = [
    "HIPRTC_COMPILE_OPTIONS_APPEND",
    "HIPRTC_LINK_OPTIONS_APPEND",
    "AMD_COMGR_DRIVER_OPTIONS_APPEND",
];

functions! {
    struct Api {
        code_size = "GetCodeSize": fn(Program, *mut usize) -> Status;
        code = "GetCode": fn(Program, *mut u8) -> Status;
    }
}

/// A processor with its features, such as `gfx90a:sramecc+:xnack-`, that a hiprtc knows. That of
/// ROCm 6.3 crashes on any other.
pub(super) struct Gfx(String);

impl Gfx {
    pub(super) fn vendor(&self) -> &'static Vendor {
        Vendor::of_gfx(&self.0)
    }
}

pub(super) struct Hiprtc {
    api: Api,
    programs: Programs,
    comgr: Comgr,
    file: PathBuf,
    /// That of ROCm, from the file's name. `hiprtcVersion` gives 9.0 in every release.
    version: Option<(i32, i32)>,
}

impl Hiprtc {
    /// Loads the library at `path`. The system looks for a bare file name.
    pub(super) fn load(path: &Path) -> Result<Self, String> {
        // SAFETY: it has hiprtc's name, or the user chose it.
        let library = unsafe { library::load(path) }?;
        let lacks = |symbol| format!("{} lacks {symbol}, so it is not hiprtc", path.display());
        // SAFETY: as above, and the signatures are those of `hiprtc.h`.
        let (api, programs) = unsafe {
            let api = Api::of(library, "hiprtc").map_err(lacks)?;
            (api, Programs::of(library, "hiprtc", c"kernel.hip").map_err(lacks)?)
        };
        let file = library::file_with(library, "hiprtcGetCode").unwrap_or_else(|| path.into());
        let version = version_of(&file);
        if version.is_some_and(|(major, _)| major < 6) {
            return Err(format!("{} is older than the ROCm 6 that is needed", file.display()));
        }
        let comgr =
            Comgr::of(library, file.parent().unwrap_or(path), version).map_err(|cause| {
                format!("{} needs ROCm's comgr, which does not load: {cause}", file.display())
            })?;
        Ok(Self { api, programs, comgr, file, version })
    }

    /// `name` is a device's `gcnArchName`, or the part before its features.
    pub(super) fn target(&self, name: &str) -> Result<Gfx, String> {
        if self.comgr.knows(name) {
            return Ok(Gfx(name.into()));
        }
        Err(format!("{self} does not compile for `{name}`; set SOA_HIPRTC to one that does"))
    }

    /// `options`, as hiprtc is given them.
    pub(super) fn words(&self, target: &Gfx, options: Options) -> Vec<String> {
        let architecture = format!("--offload-arch={}", target.0);
        let fusing = target.vendor().fusing(options.fuses);
        let mut words = [&[&architecture, "-std=c++17", "-O3", fusing], &IEEE[..]].concat();
        // Recording a kernel may leave a comparison such as `x < x`, which is no mistake.
        words.push("-Wno-tautological-compare");
        // A kernel may nest 256 deep, which is all that the default allows with its own braces.
        words.push("-fbracket-depth=1024");
        words.extend(options.verbose.then_some("-Rpass-analysis=kernel-resource-usage"));
        words.into_iter().map(String::from).collect()
    }

    /// A failure comes with the compiler's log.
    pub(super) fn compile(&self, source: &str, words: &[String]) -> Result<Compiled, String> {
        // An empty source crashes it.
        let source = if source.is_empty() { "\n" } else { source };
        // SAFETY: both are of one library.
        unsafe { self.programs.build(source, words, (self.api.code_size, self.api.code)) }
    }

    /// Bytes that differ between any two builds of the compiler, or `None` if its files are gone.
    ///
    /// Its output will not do, since that holds a hash of a temporary folder's name.
    pub(super) fn identity(&self) -> Option<Vec<u8>> {
        let mut identity = format!("{:?}", MORE_OPTIONS.map(env::var_os));
        for file in [self.file.clone()].into_iter().chain(self.comgr.files()) {
            let metadata = file.metadata().ok()?;
            identity += &format!("{:?}", (file, metadata.len(), metadata.modified().ok()?));
        }
        Some(identity.into_bytes())
    }
}

/// 6 and 3 for `libhiprtc.so.6.3.42134`.
fn version_of(file: &Path) -> Option<(i32, i32)> {
    let (_, numbers) = file.file_name()?.to_str()?.split_once(".so.")?;
    let mut numbers = numbers.split('.').map(|number| number.parse().ok());
    Some((numbers.next()??, numbers.next()??))
}

impl fmt::Display for Hiprtc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.version {
            Some((major, minor)) => write!(f, "hiprtc {major}.{minor}"),
            None => f.write_str("hiprtc"),
        }
    }
}
