//! Noticing that someone else has flushed, after which the rows in a cache and those in its files
//! would be of two versions of the table. A file's time of modification stands for its version.

use std::time::{Duration, SystemTime};

use super::Shards;
use crate::Error;
use crate::error::{bad_file, unreadable};

/// Steps of time: one that most file systems can show, and one that all can.
const TICKS: [Duration; 2] = [Duration::from_micros(1), Duration::from_secs(2)];

impl Shards {
    pub(super) fn version(&mut self, shard: usize) -> Result<SystemTime, Error> {
        let metadata = self.file(shard, false)?.metadata();
        metadata.and_then(|metadata| metadata.modified()).map_err(unreadable(self.path(shard)))
    }

    /// To be called under a lock, before rows are fetched.
    pub(super) fn check_version(&mut self, shard: usize) -> Result<(), Error> {
        match self.versions.get(shard).copied() {
            Some(known) if known != self.version(shard)? => Err(bad_file(
                self.path(shard),
                "has been changed since the cache opened it; open the cache again",
            )),
            _ => Ok(()),
        }
    }

    /// Ends this cache's own flush of a file that had the version `before`.
    pub(super) fn next_version(&mut self, shard: usize, before: SystemTime) -> Result<(), Error> {
        for tick in TICKS {
            if self.version(shard)? <= before {
                // Only the owner may set it. For others, the clock must have moved on since the last flush.
                let _ = self.file(shard, true)?.set_modified(before + tick);
            }
        }
        let now = self.version(shard)?;
        if let Some(known) = self.versions.get_mut(shard).filter(|known| **known == before) {
            *known = now;
        }
        Ok(())
    }
}
