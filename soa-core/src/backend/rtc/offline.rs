//! Compiling without a GPU, for inspection and for tests.

use std::path::Path;

use super::nvrtc::{Nvrtc, Target};
use super::program::{Compiled, Options};
use super::search::{find_nvrtc, nvrtc_at};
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
