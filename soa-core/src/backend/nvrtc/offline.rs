//! Compiling without a GPU, for inspection and for tests.

use std::path::Path;

use super::compiler::{Compiled, Nvrtc, Options, Target};
use super::search::{find_nvrtc, load_from};
use crate::plan::sources::CudaText;

/// An NVRTC, with the options that a device gives it.
pub struct CudaCompiler(Nvrtc);

impl CudaCompiler {
    /// The library at `path`, or in that folder.
    pub fn load(path: &Path) -> Result<Self, String> {
        load_from(path, i32::MAX).map(Self)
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
        self.0.compile(&source.text, Options { target, fuses: source.fuses, verbose })
    }
}
