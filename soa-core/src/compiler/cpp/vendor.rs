//! All that the printer knows of one vendor's compiler. The rest is C++17, with the launch syntax,
//! the atomics and the maths library that CUDA and HIP have in common.

/// What differs between the compilers that take the printer's source.
pub(crate) struct Vendor {
    /// The flag that keeps each product and sum apart, which exact arithmetic needs.
    pub never_fuse: &'static str,
    /// The flag that lets the compiler fuse them.
    pub may_fuse: &'static str,
    /// Defines `opaque(x)`, which gives back the float `x` such that the optimiser knows nothing of it.
    pub(super) opaque: &'static str,
    /// Defines `shuffle(word, lane)`, `warp_ballot(test)` and `warp_barrier()`, for all threads of a
    /// warp. CUDA has taken the name `ballot`.
    pub(super) warp: &'static str,
    /// The intrinsics from `u32` to `f32` and back.
    pub(super) single: Bitcasts,
    /// The intrinsics from `i64` to `f64` and back.
    pub(super) double: Bitcasts,
    /// What stands before the kernel's name. It gets no bounds for a block of the default size or less.
    pub(super) launch_bounds: fn(Option<Bounds>) -> String,
}

pub(super) struct Bitcasts {
    pub from_bits: &'static str,
    pub to_bits: &'static str,
}

/// What the compiler must leave registers for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Bounds {
    /// The threads in a block.
    pub block: u32,
    /// The blocks that a multiprocessor must hold at once.
    pub min_blocks: Option<u32>,
}

/// NVIDIA's, for NVRTC.
pub(crate) const CUDA: Vendor = Vendor {
    never_fuse: "--fmad=false",
    may_fuse: "--fmad=true",
    opaque: r#"// Hides a value from NVRTC, which turns `x < 0 ? x : 0` into a `min` that differs at -0.
template <class T> __device__ T opaque(T x) {
#ifdef __CUDA_ARCH__
    if constexpr (sizeof(T) == 4) asm("" : "+f"(x)); else asm("" : "+d"(x));
#endif
    return x;
}"#,
    warp: "\
__device__ u32 shuffle(u32 word, u32 lane) { return __shfl_sync(~0u, word, lane); }

__device__ u64 warp_ballot(bool test) { return __ballot_sync(~0u, test); }

__device__ void warp_barrier() { __syncwarp(); }",
    single: Bitcasts { from_bits: "__uint_as_float", to_bits: "__float_as_uint" },
    double: Bitcasts { from_bits: "__longlong_as_double", to_bits: "__double_as_longlong" },
    launch_bounds: |bounds| match bounds {
        None => String::new(),
        Some(Bounds { block, min_blocks: None }) => format!("__launch_bounds__({block}) "),
        Some(Bounds { block, min_blocks: Some(blocks) }) => {
            format!("__launch_bounds__({block}, {blocks}) ")
        }
    },
};
