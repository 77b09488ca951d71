//! One rank's results so far: a file of encoded snapshots, each after its length in 8 bytes.
//!
//! A record has the results of one part. That of a batch's last part also has the [`Position`], and
//! the spool of a rank that is done ends with a record of nothing else. Their step says which it is.

use std::fs::{File, OpenOptions};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use soa_core::Error;
use soa_core::raw::Stamp;
use soa_core::stream::Snapshot;

use crate::errors::{bad_file, unreadable, unwritable};

/// The steps of the three kinds of record.
const PART: u64 = 0;
const BATCH: u64 = 1;
const END: u64 = 2;

/// How much of the input is done.
#[derive(Clone, PartialEq)]
pub(super) struct Position {
    /// Those of all ranks, if all have got as far.
    pub rows: u64,
    /// Of those rows, and of all other arguments. With `own`, the files' identity stands for the rows.
    pub checksum: u64,
    /// Present if the rank decodes only its share.
    pub own: Option<Own>,
}

/// How much of its share a rank has done.
#[derive(Clone, PartialEq)]
pub(super) struct Own {
    /// That of the [`Share`](super::share::Share), which stays when rows are added.
    pub block: u64,
    pub rows: u64,
    /// For each parameter, of those rows or of its whole table.
    pub checksums: Vec<u32>,
}

impl Position {
    pub(super) fn add_to(&self, mut snapshot: Snapshot) -> Snapshot {
        snapshot.set_position("rows", self.rows).set_position("checksum", self.checksum);
        if let Some(Own { block, rows, checksums }) = &self.own {
            snapshot.set_position("block", *block).set_position("own rows", *rows);
            for (index, &checksum) in checksums.iter().enumerate() {
                snapshot.set_position(&format!("checksum {index}"), checksum.into());
            }
        }
        snapshot
    }

    pub(super) fn of(snapshot: &Snapshot) -> Result<Self, Error> {
        let own = snapshot.position("block").ok().map(|block| {
            let checksums =
                (0..).map_while(|index| snapshot.position(&format!("checksum {index}")).ok());
            let checksums = checksums.map(|checksum| checksum as u32).collect();
            snapshot.position("own rows").map(|rows| Own { block, rows, checksums })
        });
        let (rows, checksum) = (snapshot.position("rows")?, snapshot.position("checksum")?);
        Ok(Self { rows, checksum, own: own.transpose()? })
    }
}

pub(super) struct Spool {
    path: PathBuf,
    file: File,
    stamp: Stamp,
}

impl Spool {
    fn path(folder: &Path, rank: u64) -> PathBuf {
        folder.join(format!("rank-{rank}.results"))
    }

    /// The bytes in that of `rank`, if it has one.
    pub(super) fn size(folder: &Path, rank: u64) -> Option<u64> {
        // NFS gives the current size only of a file that has just been opened.
        Some(File::open(Self::path(folder, rank)).ok()?.metadata().ok()?.len())
    }

    /// One in `folder` that has no name, and so goes with the process.
    pub(super) fn temporary(folder: &Path, stamp: Stamp) -> Result<Self, Error> {
        Ok(Self {
            path: folder.into(),
            file: tempfile::tempfile_in(folder).map_err(unwritable(folder))?,
            stamp,
        })
    }

    /// Opens it to add to, and keeps the whole batches within the first `rows` rows of the input, as
    /// far as they are sound. Gives where they end.
    pub(super) fn resume(
        folder: &Path,
        stamp: Stamp,
        rows: u64,
    ) -> Result<(Self, Option<Position>), Error> {
        let path = Self::path(folder, stamp.rank);
        let file = OpenOptions::new()
            .read(true)
            .append(true)
            .create(true)
            .open(&path)
            .map_err(unwritable(&path))?;
        let (mut spool, mut kept, mut position) = (Self { path, file, stamp }, 0, None);
        while let Some((kind @ (PART | BATCH), record)) = spool.record()? {
            if kind == BATCH {
                let Some(next) = Some(Position::of(&record)?).filter(|next| next.rows <= rows)
                else {
                    break;
                };
                (kept, position) =
                    (spool.file.stream_position().map_err(unreadable(&spool.path))?, Some(next));
            }
        }
        spool.file.set_len(kept).map_err(unwritable(&spool.path))?;
        Ok((spool, position))
    }

    /// Opens it to read, with the position at its end, if its rank is done.
    pub(super) fn finished(folder: &Path, stamp: Stamp) -> Result<Option<(Self, Position)>, Error> {
        let path = Self::path(folder, stamp.rank);
        if !path.try_exists().map_err(unreadable(&path))? {
            return Ok(None);
        }
        let file = File::open(&path).map_err(unreadable(&path))?;
        let any_end = Position { rows: 0, checksum: 0, own: None }
            .add_to(Snapshot::new())
            .to_bytes(&stamp, END);
        let mut spool = Self { path, file, stamp };
        if spool.file.seek(SeekFrom::End(-8 - any_end.len() as i64)).is_err() {
            return Ok(None);
        }
        let Some((END, record)) = spool.record()? else { return Ok(None) };
        Ok(Some((spool, Position::of(&record)?)))
    }

    /// Adds the `results` of a part, with the position after it if it ends a batch.
    pub(super) fn add(
        &mut self,
        results: Snapshot,
        position: Option<&Position>,
    ) -> Result<(), Error> {
        match position {
            Some(position) => self.write(&position.add_to(results), BATCH),
            None => self.write(&results, PART),
        }
    }

    pub(super) fn end(&mut self, position: &Position) -> Result<(), Error> {
        self.write(&position.add_to(Snapshot::new()), END)
    }

    pub(super) fn sync(&self) -> Result<(), Error> {
        self.file.sync_data().map_err(unwritable(&self.path))
    }

    /// The results of each part, of one that has its end.
    pub(super) fn results(
        &mut self,
    ) -> Result<impl Iterator<Item = Result<Snapshot, Error>>, Error> {
        self.file.rewind().map_err(unreadable(&self.path))?;
        let mut next = || match self.record()? {
            Some((kind, record)) => Ok((kind != END).then_some(record)),
            None => Err(bad_file(
                &self.path,
                "is damaged; run the job again, which computes that part anew",
            )),
        };
        Ok(std::iter::from_fn(move || next().transpose()).fuse())
    }

    fn write(&mut self, record: &Snapshot, kind: u64) -> Result<(), Error> {
        let bytes = record.to_bytes(&self.stamp, kind);
        let written =
            [&(bytes.len() as u64).to_le_bytes(), &bytes[..]].map(|part| self.file.write_all(part));
        written.into_iter().collect::<Result<(), _>>().map_err(unwritable(&self.path))
    }

    /// The next record and its kind, unless it is damaged or there is none.
    fn record(&mut self) -> Result<Option<(u64, Snapshot)>, Error> {
        let read = || {
            let (mut len, mut bytes) = ([0; 8], Vec::new());
            let left = self.file.metadata()?.len().saturating_sub((&self.file).stream_position()?);
            if left >= 8 {
                (&self.file).read_exact(&mut len)?;
                let len = Some(u64::from_le_bytes(len)).filter(|&len| len <= left - 8).unwrap_or(0);
                bytes.reserve_exact(len as usize);
                (&self.file).take(len).read_to_end(&mut bytes)?;
            }
            Ok(bytes)
        };
        Snapshot::from_bytes(&read().map_err(unreadable(&self.path))?, &self.path, &self.stamp)
    }
}
