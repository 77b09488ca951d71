//! How the rows of a launch are shared among threads.

use std::fmt;

/// How the rows of a launch are shared among threads. It changes a kernel's speed, and with
/// [`Math::Exact`](crate::Math::Exact) never its result.
///
/// A device ignores the settings that are not for it, and uses its own default for each `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct LaunchShape {
    /// On a GPU, the threads in a block or workgroup: a power of two from 32 to 1024. The default
    /// is 256 on CUDA and HIP, and 128 on wgpu.
    pub block: Option<u32>,
    /// On a GPU, the rows that each thread computes: a power of two up to 1024. The default is 1.
    pub rows_per_thread: Option<u32>,
    /// On CUDA and HIP, the blocks that are to fit on one multiprocessor, from 1 to 32. The compiler
    /// limits a thread's registers to suit (`__launch_bounds__`).
    pub min_blocks: Option<u32>,
    /// On the CPU, the rows that a thread takes at a time. It is rounded up to whole blocks of a sum.
    pub chunk: Option<u32>,
    /// On the CPU, whether [`Aos`](crate::Aos) tables are computed in SIMD lanes, or else a row at
    /// a time. With lists or large arrays, that goes for every layout. The default is to time both
    /// ways, and take the faster.
    pub simd: Option<bool>,
}

impl LaunchShape {
    /// Says which setting is out of its range, if any is.
    pub(crate) fn check(self) -> Result<(), String> {
        let is_power = |least| move |n: u32| n.is_power_of_two() && (least..=1024).contains(&n);
        let reason = if !self.block.is_none_or(is_power(32)) {
            "`block` must be a power of two from 32 to 1024"
        } else if !self.rows_per_thread.is_none_or(is_power(1)) {
            "`rows_per_thread` must be a power of two up to 1024"
        } else if !self.min_blocks.is_none_or(|blocks| (1..=32).contains(&blocks)) {
            "`min_blocks` must be from 1 to 32"
        } else if self.chunk == Some(0) {
            "`chunk` must be at least 1"
        } else {
            return Ok(());
        };
        Err(format!("{self}: {reason}"))
    }
}

impl fmt::Display for LaunchShape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let settings = [
            self.block.map(|threads| format!("block {threads}")),
            self.rows_per_thread.map(|rows| format!("rows per thread {rows}")),
            self.min_blocks.map(|blocks| format!("min blocks {blocks}")),
            self.chunk.map(|rows| format!("chunk {rows}")),
            self.simd.map(|simd| if simd { "SIMD" } else { "one lane" }.into()),
        ];
        let settings: Vec<_> = settings.into_iter().flatten().collect();
        f.pad(&if settings.is_empty() { "default".into() } else { settings.join(", ") })
    }
}
