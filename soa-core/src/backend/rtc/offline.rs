//! Compiling without a GPU, for inspection and for tests.

use std::path::Path;

use super::hiprtc::Hiprtc;
use super::nvrtc::{Nvrtc, Target};
use super::program::{Compiled, Options};
use super::search::{find_hiprtc, find_nvrtc, hiprtc_at, nvrtc_at};
use super::usage::Usage;
use crate::plan::sources::CudaText;

/// An NVRTC, with the options that a device gives it.
pub struct CudaCompiler(Nvrtc);

impl CudaCompiler {
    /// The library at `path`, or in that folder.
    pub fn load(path: &Path) -> Result<Self, String> {
        nvrtc_at(path, i32::MAX).map(Self)
    }

    /// The one that a GPU of this compute capability would find.
    pub fn find(architecture: i32) -> Result<Self, String> {
        find_nvrtc(i32::MAX, architecture).map(Self)
    }

    /// Such as `NVRTC 12.4`.
    pub fn name(&self) -> String {
        self.0.to_string()
    }

    /// Machine code for a compute capability such as 90.
    pub fn cubin(
        &self,
        source: impl Into<CudaText>,
        architecture: i32,
    ) -> Result<Compiled, String> {
        self.compile(source.into(), Target::Cubin(architecture), false)
    }

    /// Assembly for a compute capability such as 90.
    pub fn ptx(&self, source: impl Into<CudaText>, architecture: i32) -> Result<Compiled, String> {
        self.compile(source.into(), Target::Ptx(architecture), false)
    }

    /// What the assembler says of the registers and spills of the machine code.
    pub fn resource_log(&self, source: CudaText, architecture: i32) -> Result<String, String> {
        match self.0.target(architecture)? {
            target @ Target::Cubin(_) => Ok(self.compile(source, target, true)?.log),
            Target::Ptx(_) => Err(format!(
                "{} does not know sm_{architecture}; set SOA_NVRTC to a newer one",
                self.0
            )),
        }
    }

    fn compile(&self, source: CudaText, target: Target, verbose: bool) -> Result<Compiled, String> {
        self.0.compile(&source.text, target, Options { fuses: source.fuses, verbose })
    }
}

/// A hiprtc, with the options that a device gives it.
///
/// Each `gfx` is a processor such as `gfx90a`, perhaps with features, as in `gfx90a:xnack-`.
pub struct HipCompiler(Hiprtc);

impl HipCompiler {
    /// The library at `path`, or in that folder or its `lib`.
    pub fn load(path: &Path) -> Result<Self, String> {
        hiprtc_at(path, i32::MAX).map(Self)
    }

    /// The one that a GPU with this processor would find. It is an error if none compiles for that.
    pub fn find(gfx: &str) -> Result<Self, String> {
        let hiprtc = find_hiprtc(i32::MAX, None, gfx)?;
        hiprtc.target(gfx).map(|_| Self(hiprtc))
    }

    /// Such as `hiprtc 6.3`.
    pub fn name(&self) -> String {
        self.0.to_string()
    }

    /// A code object, which is an ELF file with the machine code.
    pub fn code(&self, source: impl Into<CudaText>, gfx: &str) -> Result<Compiled, String> {
        self.code_with(source, gfx, &[])
    }

    /// The same with `more` of Clang's options, which overrule those of a device.
    pub fn code_with(
        &self,
        source: impl Into<CudaText>,
        gfx: &str,
        more: &[&str],
    ) -> Result<Compiled, String> {
        self.compile(source.into(), gfx, false, more)
    }

    /// The registers, scratch memory and occupancy of the first kernel in `source`.
    pub fn usage(&self, source: impl Into<CudaText>, gfx: &str) -> Result<Usage, String> {
        let log = self.compile(source.into(), gfx, true, &[])?.log;
        Usage::read(&log).ok_or_else(|| format!("{} does not report registers", self.0))
    }

    fn compile(
        &self,
        source: CudaText,
        gfx: &str,
        verbose: bool,
        more: &[&str],
    ) -> Result<Compiled, String> {
        let mut words =
            self.0.words(&self.0.target(gfx)?, Options { fuses: source.fuses, verbose });
        words.extend(more.iter().map(|&word| word.to_owned()));
        self.0.compile(&source.text, &words)
    }
}
