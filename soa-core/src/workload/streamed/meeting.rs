//! Where a rank keeps its results, and how the last one finds that it is the last.

use std::fs;
use std::path::{Path, PathBuf};

use super::spool::{Position, Spool};
use super::{Event, Streamed};
use crate::error::bad_file;
use crate::stream::checkpoint::{Stamp, wait_for_lock};
use crate::stream::{Checkpoints, Snapshot};
use crate::{Error, io};

/// Held while a rank joins or ends, and while the last reads the spools of all.
const LOCK: &str = "results.lock";

pub(super) struct Meeting<'a> {
    job: &'a Streamed<'a>,
    /// It is near the output, since the system's temporary folder may be in memory.
    pub folder: PathBuf,
    stamp: Stamp,
    spool: Spool,
    /// Nothing for one rank without a checkpoint, whose files have no names.
    checkpoints: Option<Checkpoints>,
}

impl<'a> Meeting<'a> {
    /// With it comes how much of the input this rank has done before.
    pub(super) fn join(
        job: &'a Streamed<'a>,
        name: String,
        tell: &mut dyn FnMut(Event<'_>),
    ) -> Result<(Self, Option<Position>), Error> {
        let stamp = Stamp { job: name, rank: job.rank as u64, ranks: job.ranks as u64 };
        let folder = match (job.checkpoint, job.ranks, io::is_stream(job.output)) {
            (Some(folder), ..) => folder.into(),
            (None, 1, is_stream) => {
                let folder = if is_stream {
                    std::env::temp_dir()
                } else {
                    Path::new(".").join(job.output).with_file_name("")
                };
                let spool = Spool::temporary(&folder, stamp.clone())?;
                return Ok((Self { job, folder, stamp, spool, checkpoints: None }, None));
            }
            (None, _, true) => {
                return Err(bad_file(
                    job.output,
                    "is no file, so the ranks need a --checkpoint folder to meet in",
                ));
            }
            (None, _, false) => job.output.with_added_extension("parts"),
        };
        let _lock = wait_for_lock(&folder, LOCK)?;
        let (checkpoints, _) = Checkpoints::open(&folder, &stamp.job, job.rank, job.ranks)?;
        checkpoints.damaged().iter().for_each(|path| tell(Event::Damaged(path)));
        let (spool, resumed) =
            Spool::resume(&folder, stamp.clone(), checkpoints.step().unwrap_or(0))?;
        Ok((Self { job, folder, stamp, spool, checkpoints: Some(checkpoints) }, resumed))
    }

    /// Keeps the `results` of a part, and saves the position after it if it ends a batch.
    pub(super) fn add(
        &mut self,
        results: Snapshot,
        position: Option<Position>,
    ) -> Result<(), Error> {
        self.spool.add(results, position)?;
        // A spool that was damaged is behind the checkpoint for a while.
        match self.checkpoints.as_mut().zip(position) {
            Some((checkpoints, position)) if checkpoints.step() < Some(position.rows) => {
                self.spool.sync()?;
                checkpoints.save(position.rows, &position.add_to(Snapshot::new()))
            }
            _ => Ok(()),
        }
    }

    /// Notes that the input has this `end`. If this rank is the last, it lets `write` have the spools of all.
    pub(super) fn finish(
        mut self,
        end: Position,
        tell: &mut dyn FnMut(Event<'_>),
        write: impl FnOnce(&mut [Spool]) -> Result<(), Error>,
    ) -> Result<bool, Error> {
        let _lock =
            self.checkpoints.as_ref().map(|_| wait_for_lock(&self.folder, LOCK)).transpose()?;
        self.spool.end(end)?;
        let mut spools = Vec::new();
        if let Some(checkpoints) = &self.checkpoints {
            // What cannot be done twice must wait for a rank that is done from an earlier start, and may come again.
            let is_final = self.job.checkpoint.is_none() || io::is_stream(self.job.output);
            if is_final && !checkpoints.are_all_in_step()? {
                return Ok(false);
            }
            for rank in 0..self.stamp.ranks {
                match Spool::finished(&self.folder, Stamp { rank, ..self.stamp.clone() })? {
                    Some((spool, other)) if other == end => spools.push(spool),
                    Some(_) => {
                        tell(Event::OtherInput(rank));
                        return Ok(false);
                    }
                    None => return Ok(false),
                }
            }
        } else {
            spools.push(self.spool);
        }
        tell(Event::Writing);
        write(&mut spools)?;
        if self.checkpoints.is_some() && self.job.checkpoint.is_none() {
            remove(&self.folder);
        }
        Ok(true)
    }
}

/// Deletes the job's own files, and `folder` if it has no others. The output is whole, whatever comes of that.
fn remove(folder: &Path) {
    let is_own = |name: &str| {
        let kind =
            name.strip_prefix("rank-").and_then(|rest| rest.rsplit_once('.')).map(|(_, kind)| kind);
        matches!(name, LOCK | "start.lock")
            || matches!(kind, Some("checkpoint" | "draft" | "lock" | "results" | "start"))
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_name().to_str().is_some_and(is_own))
        .for_each(|entry| drop(fs::remove_file(entry.path())));
    let _ = fs::remove_dir(folder);
}
