//! A table in three tiers: hot rows on the device, warm ones on the host, and all in files.

mod directory;
mod files;
mod flush;
mod journal;
mod keys;
mod shards;
mod size;
mod spill;
mod stats;
mod tiers;
mod typed;
mod versions;
mod warm;

pub use files::write_row_file;
pub use keys::Ids;
pub(super) use keys::{Keys, Lookup};
pub(crate) use shards::Shards;
pub use size::CacheSize;
pub use stats::{CacheStats, TierStats};
pub(crate) use tiers::Cache;
pub(super) use tiers::{Demand, Load};
pub use typed::RowCache;

/// Ids come from the user's own data, so a quick hash will do.
type ById<V> = foldhash::HashMap<u64, V>;
