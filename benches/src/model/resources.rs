//! What NVIDIA's compiler gives a kernel.

use soa_core::raw::cuda::{CudaCompiler, CudaText};

use super::gpus::{Gpu, Maker};

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Resources {
    /// For each thread.
    pub registers: u32,
    /// The bytes of the instructions that store and load registers which did not fit.
    pub spilled_bytes: u32,
    /// For each thread. Spills are there, and arrays that are indexed at run time.
    pub stack_bytes: u32,
    pub shared_bytes: u32,
}

impl Resources {
    pub(crate) fn compiler_for(gpu: &Gpu) -> Result<(CudaCompiler, i32), String> {
        match gpu.maker {
            Maker::Nvidia { compute_capability } => {
                Ok((CudaCompiler::find(compute_capability)?, compute_capability))
            }
            Maker::Amd => Err(format!(
                "NVRTC does not compile for the {}; give `occupancy` the registers that AMD's \
                 compiler reports",
                gpu.name
            )),
        }
    }

    pub(crate) fn of(
        source: CudaText,
        (compiler, architecture): &(CudaCompiler, i32),
    ) -> Result<Self, String> {
        let log = compiler.resource_log(source, *architecture)?;
        Self::read(&log).ok_or_else(|| format!("{} does not report registers", compiler.name()))
    }

    /// The log has a line of spills for the kernel, and one for each function that it calls.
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
        let expected =
            Resources { registers: 40, spilled_bytes: 28, stack_bytes: 24, shared_bytes: 512 };
        assert_eq!(Resources::read(log), Some(expected));
        assert_eq!(Resources::read(""), None);
    }
}
