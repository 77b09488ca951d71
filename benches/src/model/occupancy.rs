//! How many threads of a launch a GPU holds at once.

use super::Gpu;
use super::gpus::AMD_SHARED_BYTES;

/// What one block of threads asks for.
#[derive(Clone, Copy)]
pub(crate) struct Block {
    /// At least 1.
    pub threads: u32,
    /// For each thread.
    pub registers: u32,
    /// For each wave of an AMD GPU, if they are known.
    pub scalar_registers: Option<u32>,
    pub shared_bytes: u64,
}

pub(crate) struct Occupancy {
    pub gpu: Gpu,
    pub block: Block,
    /// Each resource that the block needs, and the blocks for which a multiprocessor has enough of it.
    pub limits: Vec<(&'static str, u32)>,
    /// The least of the limits.
    pub blocks: u32,
    /// On one multiprocessor. AMD's tools count all the waves that its registers hold, even those
    /// that make up no whole block, and so does this.
    pub warps: u32,
}

impl Occupancy {
    pub(crate) fn of(gpu: Gpu, block: Block) -> Self {
        let in_block = block.threads.div_ceil(gpu.warp);
        let slots = gpu.threads / gpu.warp;
        // AMD's limit is one of barriers, and a lone wave needs none.
        let most_blocks = if gpu.is_amd() && in_block == 1 { slots } else { gpu.blocks };
        let shared = (block.shared_bytes.min(u32::MAX.into()) + u64::from(gpu.reserved_bytes))
            .next_multiple_of(gpu.shared_granule.into());
        let is_too_much = gpu.is_amd() && shared > AMD_SHARED_BYTES.into();
        let by_shared =
            if is_too_much { Some(0) } else { u64::from(gpu.shared_bytes).checked_div(shared) };
        let in_warps = [
            ("threads", Some(slots - slots % in_block)),
            ("blocks", Some(most_blocks * in_block)),
            ("registers", gpu.warps_with(block.registers)),
            ("scalar registers", block.scalar_registers.and_then(|n| gpu.waves_with_scalars(n))),
            ("shared memory", by_shared.map(|blocks| blocks as u32 * in_block)),
        ];
        let in_warps = in_warps.into_iter().filter_map(|(name, warps)| Some((name, warps?)));
        let warps = in_warps.clone().fold(slots, |least, (_, warps)| least.min(warps));
        let blocks = warps / in_block;
        Self {
            gpu,
            block,
            limits: in_warps.map(|(name, warps)| (name, warps / in_block)).collect(),
            blocks,
            warps: if gpu.is_amd() && blocks > 0 { warps } else { blocks * in_block },
        }
    }

    /// The resources that have no room for another block.
    pub(crate) fn limited_by(&self) -> Vec<&'static str> {
        let full = self.limits.iter().filter(|(_, blocks)| *blocks == self.blocks);
        full.map(|(name, _)| *name).collect()
    }

    /// The share of a multiprocessor's warp slots that is used.
    pub(crate) fn share(&self) -> f64 {
        f64::from(self.warps * self.gpu.warp) / f64::from(self.gpu.threads)
    }

    /// On the whole GPU. The idle lanes of a block's last warp do not count.
    pub(crate) fn resident_threads(&self) -> u64 {
        let warps = u64::from(self.warps) * u64::from(self.gpu.multiprocessors);
        let in_block = self.block.threads.div_ceil(self.gpu.warp);
        warps * u64::from(self.block.threads) / u64::from(in_block)
    }

    /// On the whole GPU.
    pub(crate) fn resident_blocks(&self) -> u64 {
        u64::from(self.blocks) * u64::from(self.gpu.multiprocessors)
    }

    /// The share of a grid of `blocks` blocks that is resident at once.
    pub(crate) fn resident_share(&self, blocks: u32) -> f64 {
        let asked = f64::from(blocks) * f64::from(self.block.threads);
        (self.resident_threads() as f64 / asked).min(1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::{Block, Occupancy};

    fn of(gpu: &str, threads: u32, registers: u32, shared_bytes: u64) -> Occupancy {
        Occupancy::of(
            gpu.parse().unwrap(),
            Block { threads, registers, scalar_registers: None, shared_bytes },
        )
    }

    #[test]
    fn the_resource_that_runs_out_is_named() {
        assert_eq!(of("H100", 256, 64, 0).limited_by(), ["registers"]);
        assert_eq!(of("H100", 256, 32, 0).limited_by(), ["threads", "registers"]);
        assert_eq!(of("T4", 32, 16, 0).limited_by(), ["blocks"]);
        assert_eq!(of("V100", 128, 16, 49_152).limited_by(), ["shared memory"]);
    }

    #[test]
    fn a_block_that_does_not_fit_has_no_resident_threads() {
        for gpu in ["H100", "MI50", "MI300X", "W7900"] {
            for too_large in [of(gpu, 1024, 255, 0), of(gpu, 64, 16, u64::MAX)] {
                assert_eq!((too_large.blocks, too_large.resident_threads()), (0, 0), "{gpu}");
            }
        }
    }

    #[test]
    fn a_block_gets_only_half_of_a_workgroup_processors_shared_memory() {
        assert_eq!([65_536, 65_537].map(|bytes| of("W7900", 256, 32, bytes).blocks), [2, 0]);
    }

    #[test]
    fn the_idle_lanes_of_a_partial_warp_are_no_threads() {
        assert_eq!(of("T4", 33, 16, 0).resident_threads(), 40 * 16 * 33);
    }
}
