//! All that the printer knows of one vendor's compiler. The rest is C++17, with the launch syntax,
//! the atomics, the intrinsics and the maths library that CUDA and HIP have in common.

use crate::compiler::ir::Target;

/// Threads in a block, by default. It fits on every GPU even at the most registers that a thread can have.
pub(crate) const BLOCK: u32 = 256;

/// What differs between the compilers that take the printer's source.
pub(crate) struct Vendor {
    /// What its GPUs offer to a block program.
    pub target: Target,
    /// The most bytes of local arrays that its compiler gives a thread.
    pub local_bytes: usize,
    /// The flag that keeps each product and sum apart, which exact arithmetic needs.
    never_fuse: &'static str,
    /// The flag that lets the compiler fuse them.
    may_fuse: &'static str,
    /// Defines `load_now` and `store_now`, which other blocks see at once; `shuffle`, `warp_ballot` and
    /// `warp_barrier`, for all threads of a warp; and `opaque`, which hides a float from the optimiser.
    pub(super) helpers: &'static str,
    /// What stops the compile of a program for warps of this width, on a GPU that has another.
    pub(super) warp_check: fn(u32) -> String,
    /// What stands before the kernel's name. It gets no bounds for a block of the default size or less.
    pub(super) launch_bounds: fn(Option<Bounds>) -> String,
}

/// What the compiler must leave registers for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Bounds {
    /// The threads in a block.
    pub block: u32,
    /// The blocks that a multiprocessor must hold at once.
    pub min_blocks: Option<u32>,
}

impl Vendor {
    /// AMD's, for a processor such as `gfx90a`. A wave has 64 threads before `gfx1010`, and then 32.
    pub(crate) fn of_gfx(name: &str) -> &'static Self {
        if name.starts_with("gfx1") { &HIP_32 } else { &HIP }
    }

    /// The flag that says whether a product and a sum may round once.
    pub(crate) fn fusing(&self, fuses: bool) -> &'static str {
        if fuses { self.may_fuse } else { self.never_fuse }
    }
}

/// NVIDIA's, for NVRTC.
pub(crate) const CUDA: Vendor = Vendor {
    target: Target::CUDA,
    local_bytes: 512 << 10,
    never_fuse: "--fmad=false",
    may_fuse: "--fmad=true",
    helpers: include_str!("cuda.cuh"),
    warp_check: |_| String::new(),
    launch_bounds: |bounds| {
        bounds.map(|bounds| launch_bounds(bounds.block, bounds.min_blocks)).unwrap_or_default()
    },
};

/// AMD's, for hiprtc and waves of 64 threads.
const HIP: Vendor = hip::<64>();
const HIP_32: Vendor = hip::<32>();

const fn hip<const WAVE: u32>() -> Vendor {
    Vendor {
        target: Target { warp: Some(WAVE), shared_bytes: 64 << 10, ..Target::CUDA },
        // A wave has just under 8 MiB of scratch memory, and spills need some.
        local_bytes: (8 << 20) / WAVE as usize - (2 << 10),
        never_fuse: "-ffp-contract=off",
        may_fuse: "-ffp-contract=fast",
        helpers: include_str!("hip.cuh"),
        // ROCm 7 has no constant for the width, so this goes by the processor's family.
        warp_check: |width| {
            let not = if width == 64 { "!" } else { "" };
            format!(
                "#if defined(__AMDGCN__) && {not}(defined(__GFX8__) || defined(__GFX9__))\n\
                 #error \"this kernel is for waves of {width} threads\"\n#endif\n\n"
            )
        },
        // Without bounds, hiprtc leaves registers for 1,024 threads. Its second number is the waves
        // on each of a multiprocessor's four SIMD units.
        launch_bounds: |bounds| {
            let Bounds { block, min_blocks } =
                bounds.unwrap_or(Bounds { block: BLOCK, min_blocks: None });
            launch_bounds(
                block,
                min_blocks.map(|blocks| (blocks * block.div_ceil(WAVE)).div_ceil(4)),
            )
        },
    }
}

fn launch_bounds(threads: u32, least_resident: Option<u32>) -> String {
    match least_resident {
        None => format!("__launch_bounds__({threads}) "),
        Some(least) => format!("__launch_bounds__({threads}, {least}) "),
    }
}
