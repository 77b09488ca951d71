//! What a cache has done.

use std::fmt;

/// What a [`RowCache`](super::RowCache) has done since it was opened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CacheStats {
    /// The rows that batches have named, repeats included.
    pub references: u64,
    /// It is asked once for each distinct row of a batch, or of a part of one, and fetches from the host.
    pub device: TierStats,
    /// It is asked for the device's misses, and fetches from the files.
    pub host: TierStats,
    /// The bytes of changed rows that have gone to the files.
    pub bytes_written: u64,
}

/// One tier of [`CacheStats`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TierStats {
    /// The rows that it had when it was asked.
    pub hits: u64,
    /// Those that it had to fetch.
    pub misses: u64,
    /// The bytes of those rows, and on the device of their places too.
    pub bytes_fetched: u64,
}

impl TierStats {
    /// The share of hits, or 0 if it was never asked.
    pub fn hit_rate(&self) -> f64 {
        self.hits as f64 / (self.hits + self.misses).max(1) as f64
    }
}

impl fmt::Display for CacheStats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "device: {}; host: {}; {} bytes written",
            self.device, self.host, self.bytes_written
        )
    }
}

impl fmt::Display for TierStats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (rate, rows) = (100.0 * self.hit_rate(), self.hits + self.misses);
        write!(f, "{rate:.1}% hits in {rows} rows, {} bytes fetched", self.bytes_fetched)
    }
}
