//! What its maker's compiler gives a kernel on a GPU.

use soa_core::raw::Invocation;
use soa_core::raw::cuda::{CudaCompiler, CudaText};
use soa_core::raw::hip::{HipCompiler, Usage};
use soa_core::{AnyLayout, Error, LaunchShape, Math};

use super::gpus::{Gpu, Maker};

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Resources {
    /// For each thread. On AMD's GPUs, these are the vector registers that it takes of a register file.
    pub registers: u32,
    /// On NVIDIA's GPUs, the bytes of the instructions that store and load registers which did not
    /// fit. On AMD's, the bytes of those registers.
    pub spilled_bytes: u32,
    /// For each thread. Spills are there, and arrays that are indexed at run time.
    pub stack_bytes: u32,
    pub shared_bytes: u32,
    /// These two are only AMD's.
    pub scalar_registers: Option<u32>,
    pub waves_per_simd: Option<u32>,
}

/// A compiler, and what it compiles for.
pub(crate) enum Compiler {
    Nvidia(CudaCompiler, i32),
    Amd(HipCompiler, &'static str, Gpu),
}

impl Compiler {
    pub(crate) fn of(gpu: &Gpu) -> Result<Self, String> {
        Ok(match gpu.maker {
            Maker::Nvidia { compute_capability } => {
                Self::Nvidia(CudaCompiler::find(compute_capability)?, compute_capability)
            }
            Maker::Amd { gfx } => Self::Amd(HipCompiler::find(gfx)?, gfx, *gpu),
        })
    }

    pub(crate) fn name(&self) -> String {
        match self {
            Self::Nvidia(nvrtc, _) => nvrtc.name(),
            Self::Amd(hiprtc, ..) => hiprtc.name(),
        }
    }

    /// The source of the main pass of `launch`.
    pub(crate) fn source(
        &self,
        launch: &Invocation,
        layouts: &[AnyLayout],
        (math, shape): (Math, LaunchShape),
    ) -> Result<CudaText, Error> {
        let mut sources = match self {
            Self::Nvidia(..) => launch.cuda_each(layouts, math, shape)?,
            Self::Amd(_, gfx, _) => launch.hip(gfx, layouts, math, shape)?,
        };
        Ok(sources.swap_remove(0))
    }

    pub(crate) fn resources(&self, source: CudaText) -> Result<Resources, String> {
        match self {
            Self::Nvidia(nvrtc, architecture) => {
                let log = nvrtc.resource_log(source, *architecture)?;
                let silent = || format!("{} does not report registers", nvrtc.name());
                Resources::read(&log).ok_or_else(silent)
            }
            Self::Amd(hiprtc, gfx, gpu) => Ok(Resources::on_amd(hiprtc.usage(source, gfx)?, gpu)),
        }
    }
}

impl Resources {
    fn on_amd(usage: Usage, gpu: &Gpu) -> Self {
        let (vector, accumulation) = (usage.vector_registers, usage.accumulation_registers);
        Self {
            registers: match accumulation > 0 && gpu.has_one_vector_file() {
                true => vector.next_multiple_of(4) + accumulation,
                false => vector.max(accumulation),
            },
            spilled_bytes: 4 * usage.spilled_registers,
            stack_bytes: usage.scratch_bytes,
            shared_bytes: usage.shared_bytes,
            scalar_registers: Some(usage.scalar_registers),
            waves_per_simd: Some(usage.waves_per_simd),
        }
    }

    /// NVRTC's log has a line of spills for the kernel, and one for each function that it calls.
    fn read(log: &str) -> Option<Self> {
        let all = |unit: &'static str| {
            let before = log.match_indices(unit).map(|(at, _)| log[..at].split_whitespace());
            before.filter_map(|mut words| words.next_back()?.parse::<u32>().ok())
        };
        Some(Self {
            registers: all("registers").next()?,
            spilled_bytes: all("bytes spill").sum(),
            stack_bytes: all("bytes stack frame").sum(),
            shared_bytes: all("bytes smem").sum(),
            scalar_registers: None,
            waves_per_simd: None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Resources;

    #[test]
    fn the_assemblers_log_is_read() {
        let log = "ptxas info    : Function properties for count_registers_kernel
    24 bytes stack frame, 16 bytes spill stores, 12 bytes spill loads
ptxas info    : Used 40 registers, used 0 barriers, 512 bytes smem, 372 bytes cmem[0]";
        let expected = Resources {
            registers: 40,
            spilled_bytes: 28,
            stack_bytes: 24,
            shared_bytes: 512,
            scalar_registers: None,
            waves_per_simd: None,
        };
        assert_eq!(Resources::read(log), Some(expected));
        assert_eq!(Resources::read(""), None);
    }
}
