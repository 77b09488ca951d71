//! How large a cache is.

/// The most rows in each tier of a [`RowCache`](super::RowCache).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct CacheSize {
    /// On the device. The host takes about 35 bytes for each, to know what is there.
    pub device_rows: usize,
    /// In the host's memory, where each takes about 45 bytes more than its fields. It may be 0.
    pub host_rows: usize,
}

impl CacheSize {
    /// Room for so many rows on the device, and so many on the host.
    pub const fn new(device_rows: usize, host_rows: usize) -> Self {
        Self { device_rows, host_rows }
    }
}
