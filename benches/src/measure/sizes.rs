//! How many rows of built-in data a kernel is measured on.

use std::fmt;

use soa_core::workload::Workload;
use soa_core::{Device, DeviceInfo};

use super::{HostMemory, last_cache};
use crate::choice::Choice;
use crate::results::Kind;

/// Beyond the cache, the fields that a kernel uses are this many times its size.
const CACHES: u64 = 3;

/// They take at least this on a GPU. So most GPUs get the same rows, also those whose cache is unknown.
const LEAST_USED_BYTES: u64 = 160_000_000;

/// About twice the threads that an H100 runs at once.
const LEAST_GPU_ROWS: usize = 500_000;

/// No size that is chosen here has larger tables, since the host makes and checks every row.
const MOST_TABLE_BYTES: u64 = 2_000_000_000;

/// What `--rows` takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Size {
    Rows(usize),
    InCache,
    BeyondCache,
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rows(rows) => rows.fmt(f),
            Self::InCache => f.write_str("in-cache"),
            Self::BeyondCache => f.write_str("beyond-cache"),
        }
    }
}

/// Whether `rows` rows fit in all of `layouts` at once, on the host and on the device.
pub(crate) fn has_room(
    workload: &Workload,
    device: &Device,
    rows: usize,
    layouts: &[Choice],
    host: HostMemory,
) -> bool {
    // Beside the layouts there is the copy to restore from. Half is left for lists, scratch and others.
    let copies = 2 * (layouts.len() as u64 + 1);
    rows as u64 * workload.row_size() as u64 <= device.memory_budget() / copies
        && host.check(workload, rows, layouts).is_ok()
}

/// Chooses sizes for one kernel on one device.
pub(crate) struct Sizing<'a> {
    pub workload: &'a Workload,
    pub device: &'a DeviceInfo,
    /// Whether so many rows fit in the memory of the host and of the device.
    pub fits: &'a dyn Fn(usize) -> bool,
}

impl Sizing<'_> {
    /// Beyond the cache on a GPU. Elsewhere a round number of rows that fills up to `bytes`.
    pub(crate) fn default_rows(&self, bytes: usize) -> usize {
        if self.is_gpu() {
            return self.rows(Size::BeyondCache);
        }
        let (share, row_size) = (self.share(), self.workload.row_size());
        let suits = |&rows: &usize| rows * row_size <= bytes && (self.fits)(rows / share);
        let rows = [1_000_000, 300_000, 100_000, 30_000, 10_000, 3000].into_iter().find(suits);
        self.workload.capped(rows.unwrap_or(1000) / share)
    }

    pub(crate) fn rows(&self, size: Size) -> usize {
        let cache = last_cache(self.device);
        self.workload.capped(match size {
            Size::Rows(rows) => rows,
            // The copy that the tables are restored from needs room too, and some GPUs hold each line twice.
            Size::InCache => self.most_within(cache.unwrap_or(1 << 20) / 4 / self.share() as u64),
            Size::BeyondCache => {
                let (least_bytes, least_rows) = match Kind::from(self.device.kind) {
                    Kind::Gpu => (LEAST_USED_BYTES, LEAST_GPU_ROWS),
                    _ => (0, 0),
                };
                let wanted = cache.map_or(LEAST_USED_BYTES, |bytes| CACHES * bytes);
                let wanted = wanted.max(least_bytes) / self.share() as u64;
                let used = used_row_size(self.workload);
                let is_enough = |&rows: &usize| rows >= least_rows && rows as u64 * used >= wanted;
                round_numbers().find(is_enough).unwrap_or(usize::MAX).min(self.most_rows())
            }
        })
    }

    /// The most that any size but a number gives.
    pub(crate) fn most_rows(&self) -> usize {
        self.workload.capped(self.most_within(MOST_TABLE_BYTES / self.share() as u64))
    }

    /// Whether its default size is beyond its cache.
    pub(crate) fn is_gpu(&self) -> bool {
        matches!(self.device.kind.into(), Kind::Gpu | Kind::StandIn)
    }

    /// The greatest round number of rows that fit, and whose tables take at most `bytes`.
    fn most_within(&self, bytes: u64) -> usize {
        let row_size = self.workload.row_size() as u64;
        let suits = |&rows: &usize| rows as u64 * row_size <= bytes && (self.fits)(rows);
        round_numbers().take_while(suits).last().unwrap_or(100)
    }

    /// A software adapter gets a tenth, since only its answers count.
    fn share(&self) -> usize {
        if Kind::from(self.device.kind) == Kind::Software { 10 } else { 1 }
    }
}

/// 100, 150, 200, 300, 500, 700, 1000 and so on.
fn round_numbers() -> impl Iterator<Item = usize> {
    (1..8).flat_map(|power| [10, 15, 20, 30, 50, 70].map(|digits| digits * 10usize.pow(power)))
}

/// The bytes that each further row adds to the fields that the kernel reads or writes.
fn used_row_size(workload: &Workload) -> u64 {
    const SAMPLE: usize = 512;
    let used = |rows| workload.generate(rows, 0).map_or(0, |input| input.footprint()[1]);
    (used(2 * SAMPLE).saturating_sub(used(SAMPLE)) / SAMPLE as u64).max(1)
}

#[cfg(all(test, feature = "kernels"))]
mod tests {
    use soa_core::{Device, DeviceKind};

    use super::{Size, Sizing};

    const H100: Option<u64> = Some(50 << 20);

    /// The rows for `kernel` on a GPU that has room for `most`.
    fn on_gpu(kernel: &str, cache: Option<u64>, most: usize, size: Option<Size>) -> usize {
        let workloads = soa_kernels::workloads();
        let workload = workloads.iter().find(|workload| workload.name() == kernel).unwrap();
        let mut device = Device::open("cpu").unwrap().info().clone();
        (device.kind, device.cache_bytes) = (DeviceKind::Gpu, cache);
        let sizing = Sizing { workload, device: &device, fits: &|rows| rows <= most };
        size.map_or_else(|| sizing.default_rows(12_000_000), |size| sizing.rows(size))
    }

    #[test]
    fn a_gpus_default_is_several_times_its_cache_as_far_as_memory_allows() {
        // A row has 12 bytes, which are all used.
        assert_eq!(on_gpu("triad", H100, usize::MAX, None), 15_000_000);
        assert_eq!(on_gpu("triad", None, usize::MAX, None), 15_000_000);
        assert_eq!(on_gpu("triad", Some(256 << 20), usize::MAX, None), 70_000_000);
        assert_eq!(on_gpu("triad", H100, 4_000_000, None), 3_000_000);
        assert_eq!(on_gpu("triad", H100, usize::MAX, Some(Size::InCache)), 1_000_000);
    }

    #[test]
    fn fields_that_a_kernel_leaves_alone_do_not_count_towards_the_cache() {
        // They use 17 of a row's 204 bytes and 4 of 128, so the limit on the tables comes first.
        assert_eq!(on_gpu("select_tracks", H100, usize::MAX, None), 7_000_000);
        assert_eq!(on_gpu("one_of_many", H100, usize::MAX, None), 15_000_000);
    }
}
