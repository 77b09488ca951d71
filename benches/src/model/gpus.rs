//! The GPUs that the models know.

use std::str::FromStr;

use super::Granularity;

/// The limits of one multiprocessor: an SM of NVIDIA's, or a compute unit or a pair of them of AMD's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gpu {
    pub name: &'static str,
    pub maker: Maker,
    pub multiprocessors: u32,
    /// The threads of a warp, or of a wave.
    pub warp: u32,
    pub threads: u32,
    pub blocks: u32,
    pub shared_bytes: u32,
    /// The shared memory that the driver takes of each block.
    pub reserved_bytes: u32,
    /// A block gets shared memory in multiples of this.
    pub shared_granule: u32,
    pub registers: RegisterFile,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Maker {
    Nvidia { compute_capability: i32 },
    Amd { gfx: &'static str },
}

/// The registers of each lane, and the multiple in which a warp gets them.
type RegisterFile = (u32, u32);

/// A multiprocessor has so many register files, and a warp is in one.
const SIMD_UNITS: u32 = 4;

/// The most shared memory of one block on AMD's GPUs.
pub(super) const AMD_SHARED_BYTES: u32 = 64 << 10;

/// Where a product comes in several sizes, the multiprocessors are those of its SXM module. An
/// MI250X is two devices, and this is one. `docs/inspection.md` has the sources.
const KNOWN: [Gpu; 10] = [
    nvidia("V100", 70, 80, (2048, 32), 96),
    nvidia("T4", 75, 40, (1024, 16), 64),
    nvidia("A100", 80, 108, (2048, 32), 164),
    nvidia("L40S", 89, 142, (1536, 24), 100),
    nvidia("H100", 90, 132, (2048, 32), 228),
    instinct("MI50", "gfx906", 60, 10, (256, 4)),
    instinct("MI100", "gfx908", 120, 10, (256, 4)),
    instinct("MI250X", "gfx90a", 110, 8, (512, 8)),
    instinct("MI300X", "gfx942", 304, 8, (512, 8)),
    // A block runs on a workgroup processor, which is two of its 96 compute units.
    Gpu {
        name: "W7900",
        maker: Maker::Amd { gfx: "gfx1100" },
        multiprocessors: 48,
        warp: 32,
        threads: 2048,
        blocks: 32,
        shared_bytes: 128 << 10,
        reserved_bytes: 0,
        shared_granule: 512,
        registers: (1536, 24),
    },
];

const fn nvidia(
    name: &'static str,
    compute_capability: i32,
    multiprocessors: u32,
    (threads, blocks): (u32, u32),
    shared_kib: u32,
) -> Gpu {
    let (reserved_bytes, shared_granule) =
        if compute_capability >= 80 { (1024, 128) } else { (0, 256) };
    Gpu {
        name,
        maker: Maker::Nvidia { compute_capability },
        multiprocessors,
        warp: 32,
        threads,
        blocks,
        shared_bytes: shared_kib << 10,
        reserved_bytes,
        shared_granule,
        registers: (512, 8),
    }
}

const fn instinct(
    name: &'static str,
    gfx: &'static str,
    multiprocessors: u32,
    waves_per_simd: u32,
    registers: RegisterFile,
) -> Gpu {
    Gpu {
        name,
        maker: Maker::Amd { gfx },
        multiprocessors,
        warp: 64,
        threads: SIMD_UNITS * waves_per_simd * 64,
        blocks: 16,
        shared_bytes: AMD_SHARED_BYTES,
        reserved_bytes: 0,
        shared_granule: 512,
        registers,
    }
}

impl Gpu {
    pub(crate) fn granularity(&self) -> Granularity {
        self.gfx().map_or(Granularity::NVIDIA, Granularity::of_gfx)
    }

    pub(crate) fn most_registers(&self) -> u32 {
        match self.maker {
            Maker::Nvidia { .. } => 255,
            Maker::Amd { .. } if self.has_one_vector_file() => 512,
            Maker::Amd { .. } => 256,
        }
    }

    /// Whether a thread's VGPRs and AGPRs come from one file, as they do from the MI200 on.
    pub(super) fn has_one_vector_file(&self) -> bool {
        matches!(self.gfx(), Some("gfx90a" | "gfx942"))
    }

    /// The warps whose registers fit.
    pub(super) fn warps_with(&self, registers: u32) -> Option<u32> {
        let (per_lane, granule) = self.registers;
        Some(SIMD_UNITS * per_lane.checked_div(registers.next_multiple_of(granule))?)
    }

    /// The waves whose scalar registers fit, by LLVM's steps. Only Instinct cards have too few for all.
    pub(super) fn waves_with_scalars(&self, registers: u32) -> Option<u32> {
        let per_simd = match registers {
            ..=80 => 10,
            81..=88 => 9,
            89..=100 => 8,
            _ => 7,
        };
        (self.warp == 64).then_some(SIMD_UNITS * per_simd)
    }

    /// Its processor, if it is AMD's.
    pub(crate) fn gfx(&self) -> Option<&'static str> {
        match self.maker {
            Maker::Nvidia { .. } => None,
            Maker::Amd { gfx } => Some(gfx),
        }
    }

    pub(crate) fn is_amd(&self) -> bool {
        self.gfx().is_some()
    }

    /// What its maker calls a multiprocessor and a warp.
    pub(crate) fn terms(&self) -> (&'static str, &'static str) {
        match (self.is_amd(), self.warp) {
            (false, _) => ("SM", "warp"),
            (true, 64) => ("CU", "wave"),
            (true, _) => ("WGP", "wave"),
        }
    }
}

impl FromStr for Gpu {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = KNOWN.into_iter().find(|gpu| gpu.name.eq_ignore_ascii_case(name.trim()));
        known.ok_or_else(|| format!("the model knows {}", KNOWN.map(|gpu| gpu.name).join(", ")))
    }
}
