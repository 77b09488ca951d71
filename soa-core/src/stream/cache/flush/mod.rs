//! Changing the rows of several files so that a crash leaves all of the changes or none.
//!
//! Each step is on the disk before the next begins:
//!
//! 1. Each file gets a [journal](super::journal) of its changed rows.
//! 2. Each journal is marked as committed. The first mark commits the flush.
//! 3. The rows are written in place, and the journals are cut off.
//!
//! Whoever finds a mark finishes steps 2 and 3. Without one, no row has been touched.

use std::hash::{BuildHasher, RandomState};
use std::time::SystemTime;

use super::Shards;
use super::journal::{Changed, Journal};
use super::shards::Lock;
use crate::Error;
use crate::error::bad_file;

impl Shards {
    /// Gives the rows of `ids`, which ascend, the values that `changed` has.
    pub(super) fn flush(&mut self, ids: &[u64], changed: Changed<'_>) -> Result<(), Error> {
        let Some(&last_id) = ids.last() else { return Ok(()) };
        let _lock = self.lock_to_write()?;
        let groups = self.by_shard(ids);
        if self.any_has_journal(groups.iter().map(|&(shard, _)| shard))? {
            self.recover()?;
        }
        let before = groups.iter().map(|&(shard, _)| Ok((shard, self.version(shard)?)));
        let before: Vec<_> = before.collect::<Result<_, Error>>()?;
        let flushed = self.write_and_commit(&groups, last_id, changed);
        let noted =
            before.into_iter().try_for_each(|(shard, before)| self.next_version(shard, before));
        flushed?;
        self.bytes_written += ids.len() as u64 * self.row_size();
        noted
    }

    fn write_and_commit(
        &mut self,
        groups: &[(usize, &[u64])],
        last_id: u64,
        changed: Changed<'_>,
    ) -> Result<(), Error> {
        let flush = RandomState::new().hash_one(SystemTime::now()).max(1);
        let written = groups.iter().try_for_each(|&(shard, ids)| {
            // An uncommitted journal may be there.
            self.cut_journal(shard)?;
            self.write_journal(shard, (flush, last_id), ids, changed)?;
            self.sync(shard)
        });
        if written.is_err() {
            // This only frees the space, which may be what was lacking.
            groups.iter().for_each(|&(shard, _)| drop(self.cut_journal(shard)));
            return written;
        }
        let journal = |&(shard, ids): &(usize, &[u64])| {
            (shard, Journal { flush, last_id, rows: ids.len() as u64, is_committed: false })
        };
        self.commit(&Vec::from_iter(groups.iter().map(journal)))
    }

    /// While this is held, `shards` have no flush that is partly done.
    pub(super) fn lock_whole(
        &mut self,
        shards: impl Iterator<Item = usize>,
    ) -> Result<Option<Lock>, Error> {
        let lock = self.lock_to_read()?;
        if !self.any_has_journal(shards)? || self.committed()?.is_empty() {
            return Ok(lock);
        }
        drop(lock);
        let recovered = self.lock_to_write().and_then(|lock| self.recover().map(|()| Some(lock)));
        recovered.map_err(|error| {
            bad_file(self.path(0), format!("has an interrupted flush to finish first: {error}"))
        })
    }

    fn any_has_journal(&mut self, mut shards: impl Iterator<Item = usize>) -> Result<bool, Error> {
        shards.try_fold(false, |any, shard| Ok(any || self.tail_of(shard)? > 0))
    }

    /// The journals of the flushes that are committed.
    fn committed(&mut self) -> Result<Vec<(usize, Journal)>, Error> {
        let mut journals = Vec::new();
        for shard in 0..self.count() {
            journals.extend(self.find_journal(shard)?.map(|journal| (shard, journal)));
        }
        let marked = journals.iter().filter(|(_, journal)| journal.is_committed);
        let flushes = Vec::from_iter(marked.map(|(_, journal)| journal.flush));
        journals.retain(|(_, journal)| flushes.contains(&journal.flush));
        Ok(journals)
    }

    fn recover(&mut self) -> Result<(), Error> {
        let journals = self.committed()?;
        for &(shard, journal) in &journals {
            if journal.last_id >= self.rows() {
                let id = journal.last_id;
                let reason =
                    format!("was being changed with the file of the id {id}; open that too");
                return Err(bad_file(self.path(shard), reason));
            }
            self.verify_journal(shard, journal)?;
        }
        self.commit(&journals)
    }

    fn commit(&mut self, journals: &[(usize, Journal)]) -> Result<(), Error> {
        for &(shard, _) in journals {
            self.mark_committed(shard)?;
            self.sync(shard)?;
        }
        journals.iter().try_for_each(|&(shard, journal)| {
            self.replay_journal(shard, journal)?;
            self.sync(shard)?;
            self.cut_journal(shard)
        })
    }
}

#[cfg(test)]
mod tests;
