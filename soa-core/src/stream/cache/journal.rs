//! The journal of a flush, which follows the rows of a row file until they have all been changed.
//!
//! It is part of the file so that it goes wherever that is copied, and ends when that is replaced.
//!
//! | bytes | hold, in little-endian order |
//! |---|---|
//! | 8 | [`MAGIC`] |
//! | 4 | [`VERSION`] |
//! | 8 | the flush's number, which is the same in all files that it changes |
//! | 8 | the highest id that it changes in any of them |
//! | 8 | how many rows it changes in this one |
//! | 1 | 1 once the flush is committed, and 0 before |
//! | | each of those rows, after its id in 8 bytes |
//! | 4 | the CRC-32 of those ids and rows |

use crc32fast::Hasher;

use super::Shards;
use super::files::little_endian;
use crate::Error;
use crate::error::bad_file;

const MAGIC: &[u8; 8] = b"SOAREDO\0";
const VERSION: u32 = 1;
const HEADER: u64 = 37;

/// About so many bytes of entries are read or written at a time.
const CHUNK: usize = 1 << 20;

/// The header of one file's journal. One that a crash has cut short is all zeros.
#[derive(Clone, Copy, Default)]
pub(super) struct Journal {
    /// Never 0 in a whole header.
    pub flush: u64,
    pub last_id: u64,
    pub rows: u64,
    pub is_committed: bool,
}

/// Gives the packed row with an id.
pub(super) type Changed<'a> = &'a mut dyn FnMut(u64, &mut [u8]) -> Result<(), Error>;

impl Shards {
    pub(super) fn find_journal(&mut self, shard: usize) -> Result<Option<Journal>, Error> {
        let (end, len) = (self.end_of(shard), self.tail_of(shard)?.min(HEADER) as usize);
        if len == 0 {
            return Ok(None);
        }
        let mut header = [0; HEADER as usize];
        self.read_at(shard, end, &mut header[..len])?;
        // After a power cut, bytes that had not reached the disk read as zeros.
        if header.iter().zip(MAGIC).any(|(&found, &magic)| found != magic && found != 0) {
            let reason = "is truncated or damaged: it has more bytes than its rows take";
            return Err(bad_file(self.path(shard), reason));
        }
        let [version, flush, last_id, rows, mark] =
            [8..12, 12..20, 20..28, 28..36, 36..37].map(|field| little_endian(&header[field]));
        match version {
            0 => Ok(Some(Journal::default())),
            _ if version == u64::from(VERSION) => {
                Ok(Some(Journal { flush, last_id, rows, is_committed: mark == 1 }))
            }
            _ => Err(bad_file(
                self.path(shard),
                format!("has a journal of version {version}, which needs a later release"),
            )),
        }
    }

    /// Writes the rows of `ids` after those of a file that has no journal.
    pub(super) fn write_journal(
        &mut self,
        shard: usize,
        (flush, last_id): (u64, u64),
        ids: &[u64],
        changed: Changed<'_>,
    ) -> Result<(), Error> {
        let numbers = [flush, last_id, ids.len() as u64].map(u64::to_le_bytes).concat();
        let header = [MAGIC, &VERSION.to_le_bytes()[..], &numbers, &[0]].concat();
        let (end, size) = (self.end_of(shard), 8 + self.row_size() as usize);
        self.write_at(shard, end, &header)?;
        let (mut place, mut checksum) = (end + HEADER, Hasher::new());
        for ids in ids.chunks(CHUNK.div_ceil(size)) {
            let mut entries = vec![0; ids.len() * size];
            for (&id, entry) in ids.iter().zip(entries.chunks_mut(size)) {
                entry[..8].copy_from_slice(&id.to_le_bytes());
                changed(id, &mut entry[8..])?;
            }
            checksum.update(&entries);
            self.write_at(shard, place, &entries)?;
            place += entries.len() as u64;
        }
        self.write_at(shard, place, &checksum.finalize().to_le_bytes())
    }

    /// One byte, which a disk writes whole or not at all.
    pub(super) fn mark_committed(&mut self, shard: usize) -> Result<(), Error> {
        self.write_at(shard, self.end_of(shard) + HEADER - 1, &[1])
    }

    /// Fails unless the journal is as it was written.
    pub(super) fn verify_journal(&mut self, shard: usize, journal: Journal) -> Result<(), Error> {
        let entries = journal.rows.saturating_mul(8 + self.row_size());
        if self.tail_of(shard)? == entries.saturating_add(HEADER + 4) {
            let (mut checksum, mut stored, mut are_own) = (Hasher::new(), [0; 4], true);
            self.for_each_entry(shard, journal, |shards, id, entry| {
                are_own &= shards.ids_of(shard).contains(&id);
                checksum.update(entry);
                Ok(())
            })?;
            self.read_at(shard, self.end_of(shard) + HEADER + entries, &mut stored)?;
            if are_own && checksum.finalize().to_le_bytes() == stored {
                return Ok(());
            }
        }
        let reason = "is damaged: a flush was interrupted, and its journal is not intact";
        Err(bad_file(self.path(shard), reason))
    }

    /// Puts the journal's rows in their places. To do that again does no harm.
    pub(super) fn replay_journal(&mut self, shard: usize, journal: Journal) -> Result<(), Error> {
        self.for_each_entry(shard, journal, |shards, id, entry| {
            shards.write_at(shard, shards.place_of(shard, id), &entry[8..])
        })
    }

    fn for_each_entry(
        &mut self,
        shard: usize,
        journal: Journal,
        mut visit: impl FnMut(&mut Self, u64, &[u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let size = 8 + self.row_size() as usize;
        let step = CHUNK.div_ceil(size);
        for first in (0..journal.rows).step_by(step) {
            let mut entries = vec![0; (journal.rows - first).min(step as u64) as usize * size];
            self.read_at(shard, self.end_of(shard) + HEADER + first * size as u64, &mut entries)?;
            for entry in entries.chunks(size) {
                visit(self, little_endian(&entry[..8]), entry)?;
            }
        }
        Ok(())
    }
}
