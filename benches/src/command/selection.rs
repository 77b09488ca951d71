//! The flags that say which work to do, and where.

use soa_core::Math;

use super::numbers::parse_size;
use super::source::Source;
use crate::choice::Choice;
use crate::failure::Failure;
use crate::measure::{SEED, Size};

/// On the CPU, built-in data fills up to this many bytes, unless a command has a reason to take less.
pub(super) const FULL_BYTES: usize = 128_000_000;

#[derive(clap::Args)]
pub(super) struct Selection {
    /// Kernels that `list` shows [default: all]
    #[arg(long, value_name = "K,..", value_delimiter = ',')]
    pub kernel: Vec<String>,

    /// Layouts: aos, soa, aosoaN or grouped, then any +TABLE=LAYOUT, as in soa+hits=aos [default: aos,soa,aosoa8,aosoa32, and aosoa64 where a warp has 64 threads]
    #[arg(long, value_name = "L,..", value_delimiter = ',')]
    pub layout: Vec<Choice>,

    /// Devices: auto, cpu, wgpu, cuda, hip, or ones that `devices` shows [default: one of each backend]
    #[arg(long, value_name = "D,..", value_delimiter = ',')]
    pub device: Vec<String>,

    /// Rows of built-in data, such as 4k or 1M, or in-cache or beyond-cache [default: beyond-cache on a GPU, else up to 1M]
    #[arg(long, value_name = "N,..", value_delimiter = ',', value_parser = parse_size)]
    #[arg(conflicts_with = "input", allow_negative_numbers = true)]
    pub rows: Vec<Size>,

    #[command(flatten)]
    pub source: Source,

    /// The seed of the built-in data
    #[arg(long, value_name = "N", default_value_t = SEED, conflicts_with = "input")]
    pub seed: u64,

    /// exact, or fast to let a device fuse operations
    #[arg(long, default_value = "exact")]
    pub math: Math,

    /// Threads of the CPU backend [default: RAYON_NUM_THREADS, or all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    pub threads: Option<u16>,
}

impl Selection {
    /// The look at all kernels takes less data and time for each, so that it takes about a minute on a device.
    pub(super) fn is_quick(&self) -> bool {
        self.kernel.is_empty()
    }

    /// What built-in data fills on the CPU when it is timed as `run` does.
    pub(super) fn bytes(&self) -> usize {
        if self.is_quick() { 12_000_000 } else { FULL_BYTES }
    }

    /// Sizes rayon's global pool, which is the one that a library user's launches run on too.
    pub(super) fn use_threads(&self) -> Result<(), Failure> {
        let Some(threads) = self.threads else { return Ok(()) };
        let built = rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global();
        built.map_err(|error| Failure::Usage(format!("cannot use --threads {threads}: {error}")))
    }
}
