//! All that a comparison of layouts depends on.

use std::fmt;

use serde::{Deserialize, Serialize};
use soa_core::DeviceKind;

use super::{Machine, Verdict};
use crate::measure::SEED;
use crate::show::count;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Setting {
    pub kernel: String,
    pub rows: usize,
    /// What one launch reads and writes.
    pub bytes: u64,
    /// Of all tables, as structs.
    pub table_bytes: Option<u64>,
    /// Nothing if the size of the cache is unknown.
    pub in_cache: Option<InCache>,
    /// Of built-in data.
    pub seed: Option<u64>,
    /// The files and the `--set`, for people to read.
    pub input: String,
    /// Of the rows from files.
    pub input_sha256: Option<String>,
    pub math: String,
    pub cache: Cache,
    pub tuned: bool,
    pub clock: Timer,
    /// What `--device` takes.
    pub device: String,
    pub backend: String,
    pub device_name: String,
    pub device_kind: Kind,
    /// The instruction set and threads, or the driver.
    pub device_detail: String,
    /// The device's measured bandwidth.
    pub device_gb_per_s: Option<f64>,
    /// Its measured rate of f32 operations.
    pub device_gflop_per_s: Option<f64>,
    /// Of its last cache.
    pub device_cache_bytes: Option<u64>,
    pub machine: Machine,
    pub measured_at: String,
    pub place: Option<Place>,
}

/// Where a comparison stands in its campaign.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Place {
    pub campaign: String,
    pub shard: usize,
    pub job: usize,
}

/// What the caches hold when a timed launch starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Cache {
    #[default]
    Warm,
    Cold,
}

/// What fits in a device's last cache.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum InCache {
    /// The whole tables.
    Tables,
    /// Only the fields that the kernel uses, which favours the layouts that keep them apart.
    UsedFields,
    Nothing,
}

impl InCache {
    /// `footprint` is the bytes of the tables and of their used fields.
    pub(crate) fn of([tables, used]: [u64; 2], cache_bytes: u64) -> Self {
        match cache_bytes {
            room if tables <= room => Self::Tables,
            room if used <= room => Self::UsedFields,
            _ => Self::Nothing,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Timer {
    /// CUDA's or HIP's events, or wgpu's timestamps.
    Device,
    #[default]
    Host,
}

/// A [`DeviceKind`] that can be stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kind {
    Cpu,
    Gpu,
    Software,
    StandIn,
    #[default]
    Other,
}

impl Kind {
    /// Whether its times are those of the hardware that it is named for.
    pub(crate) fn is_hardware(self) -> bool {
        !matches!(self, Self::Software | Self::StandIn)
    }
}

impl From<DeviceKind> for Kind {
    fn from(kind: DeviceKind) -> Self {
        match kind {
            DeviceKind::Cpu => Self::Cpu,
            DeviceKind::Gpu => Self::Gpu,
            DeviceKind::Software => Self::Software,
            DeviceKind::StandIn => Self::StandIn,
            _ => Self::Other,
        }
    }
}

macro_rules! display_as_stored {
    ($($ty:ty),*) => {$(
        impl fmt::Display for $ty {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.serialize(f)
            }
        }
    )*};
}
display_as_stored!(Cache, Timer, Kind, Verdict);

impl Setting {
    /// The kind of device: the product and how it is driven, but not its number or its driver.
    pub(crate) fn hardware(&self) -> String {
        let name = if self.device_name.is_empty() { &self.device } else { &self.device_name };
        let how = match (self.backend.as_str(), self.device_detail.as_str()) {
            (backend, "") | (backend @ "cuda", _) => backend.to_owned(),
            ("cpu", detail) => detail.to_owned(),
            (backend, detail) => {
                format!("{backend}, {}", detail.split(',').next().unwrap_or(detail))
            }
        };
        let mark = if self.device_kind.is_hardware() {
            String::new()
        } else {
            format!(", {}", self.device_kind)
        };
        format!("{name} ({how}{mark})")
    }

    /// What must be the same for two times to be those of the same work, apart from the kernel
    /// and the device.
    pub(crate) fn work(&self) -> [(&'static str, String); 5] {
        let seed = self.seed.map(|seed| format!("{} seed {seed}", self.input).trim().to_owned());
        let data = self.input_sha256.as_ref().map(|sum| format!("files with the checksum {sum}"));
        [
            ("rows", self.rows.to_string()),
            ("input", data.or(seed).unwrap_or_default()),
            ("arithmetic", self.math.clone()),
            ("caches", self.cache.to_string()),
            ("build", self.machine.build().to_owned()),
        ]
    }

    /// Whether `other` has the same kernel, [`work`](Self::work) and tuning.
    pub(crate) fn is_same_work(&self, other: &Self) -> bool {
        (&self.kernel, self.tuned) == (&other.kernel, other.tuned) && self.work() == other.work()
    }

    /// What is unusual about it, each after a comma.
    pub(crate) fn remarks(&self) -> String {
        let is_fallback =
            self.clock == Timer::Host && self.backend != "cpu" && self.device_kind != Kind::StandIn;
        let sum = self.input_sha256.iter().flat_map(|sum| sum.chars().take(6));
        let (sum, seed) =
            (format!("checksum {}", String::from_iter(sum)), self.seed.unwrap_or(SEED));
        let remarks = [
            (self.math == "fast", "fast arithmetic"),
            (self.cache == Cache::Cold, "cold caches"),
            (self.tuned, "tuned"),
            (!self.input.is_empty(), &self.input),
            (self.input_sha256.is_some(), &sum),
            (seed != SEED, &format!("seed {seed}")),
            (is_fallback, "timed by the host's clock"),
        ];
        remarks.iter().filter(|(applies, _)| *applies).flat_map(|(_, text)| [", ", text]).collect()
    }

    /// `4,000 rows (in cache)`.
    pub(crate) fn size(&self) -> String {
        let cache = match self.in_cache {
            Some(InCache::Tables) => " (in cache)",
            Some(InCache::UsedFields) => " (used fields in cache)",
            Some(InCache::Nothing) => " (beyond cache)",
            None if self.table_bytes.is_some() => " (cache size unknown)",
            None => "",
        };
        count(self.rows, "row") + cache
    }

    /// `4,000 rows (in cache), tuned`.
    pub(crate) fn size_and_remarks(&self) -> String {
        self.size() + &self.remarks()
    }
}
