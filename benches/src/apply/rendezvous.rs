//! Where a rank keeps its results, and how the ranks see to it that one of them writes the output.
//!
//! A rank leaves the output only to another that is still at work on the same one. The last has
//! nobody to leave it to, so it writes the output or fails.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use soa_core::Error;
use soa_core::raw::Stamp;
use soa_core::raw::files::split_dataset;
use soa_core::raw::host::{descriptor, is_stream, visible_path, wait_for_lock};
use soa_core::stream::{Checkpoints, Snapshot};

use super::spool::{Position, Spool};
use super::survey::End;
use super::{Event, Job};
use crate::errors::{bad_file, unwritable};

/// Held while a rank joins or ends, and while the last reads the spools of all.
const LOCK: &str = "results.lock";

/// The kinds of [`note`].
const INPUT: &str = "input";
const OUTPUT: &str = "output";

/// How long after its own start a rank gives up on those that have not come. It first does its own
/// share, so a long job waits longer.
const PATIENCE: Duration = Duration::from_secs(5);
/// The least time between two looks for them.
const SHORT_PAUSE: Duration = Duration::from_millis(1);

pub(super) struct Rendezvous<'a> {
    job: &'a Job<'a>,
    /// It is near the output, since the system's temporary folder may be in memory.
    pub folder: PathBuf,
    stamp: Stamp,
    spool: Spool,
    /// Nothing for one rank without a checkpoint, whose files have no names.
    checkpoints: Option<Checkpoints>,
    /// When this rank joined, and the size of each rank's spool then.
    joined: (Instant, Vec<Option<u64>>),
}

/// How much of the input was done before.
#[derive(Default)]
pub(super) struct Resumed {
    /// By all ranks.
    pub step: Option<Position>,
    /// As much of that as this rank's spool still has.
    pub spool: Option<Position>,
}

/// How a rank's own share has ended.
pub(super) enum Ending {
    /// It has written these files.
    Written(Vec<PathBuf>),
    /// Another rank will write the output.
    HandedOver,
    /// This rank is not at work on the same output, and has no results to use.
    Missing(u64),
}

/// What has become of another rank.
enum Partner {
    Done(Spool),
    AtWork,
    Missing,
}

impl<'a> Rendezvous<'a> {
    pub(super) fn join(
        job: &'a Job<'a>,
        name: String,
        tell: &mut dyn FnMut(Event<'_>),
    ) -> Result<(Self, Resumed), Error> {
        if job.ranks > 1 && descriptor(job.output).is_some() {
            let reason = "is another in each process, so ranks cannot share it; give --output a \
                          file, or give --alone";
            return Err(bad_file(job.output, reason));
        }
        let stamp = Stamp { job: name, rank: job.rank as u64, ranks: job.ranks as u64 };
        let folder = match (job.checkpoint, job.ranks, is_stream(job.output)) {
            (Some(folder), ..) => folder.into(),
            (None, 1, is_stream) => {
                let folder = if is_stream {
                    std::env::temp_dir()
                } else {
                    Path::new(".").join(job.output).with_file_name("")
                };
                let spool = Spool::temporary(&folder, stamp.clone())?;
                let joined = (Instant::now(), Vec::new());
                return Ok((
                    Self { job, folder, stamp, spool, checkpoints: None, joined },
                    Resumed::default(),
                ));
            }
            (None, _, true) => {
                return Err(bad_file(
                    job.output,
                    "is no file, so the ranks need a --checkpoint folder to meet in, or --alone",
                ));
            }
            (None, _, false) => split_dataset(job.output).0.with_added_extension("parts"),
        };
        let _lock = wait_for_lock(&folder, LOCK)?;
        // A spool says itself how far it has got, so ranks need not agree on a step.
        let open = || Checkpoints::open_leniently(&folder, &stamp);
        let (checkpoints, saved) = match open() {
            Err(_) if job.checkpoint.is_none() => clear_leftovers(&folder).and_then(|()| open()),
            opened => opened,
        }?;
        checkpoints.damaged().iter().for_each(|path| tell(Event::Damaged(path)));
        let _ = fs::remove_file(note(&folder, stamp.rank, INPUT));
        let note = note(&folder, stamp.rank, OUTPUT);
        fs::write(&note, output_name(job)).map_err(unwritable(&note))?;
        let (spool, resumed) =
            Spool::resume(&folder, stamp.clone(), checkpoints.step().unwrap_or(0))?;
        let resumed =
            Resumed { step: saved.as_ref().map(Position::of).transpose()?, spool: resumed };
        let sizes = (0..stamp.ranks).map(|rank| Spool::size(&folder, rank)).collect();
        let (checkpoints, joined) = (Some(checkpoints), (Instant::now(), sizes));
        Ok((Self { job, folder, stamp, spool, checkpoints, joined }, resumed))
    }

    /// Tells the other ranks the `identity` of this one's input.
    pub(super) fn announce(&self, identity: u32) -> Result<(), Error> {
        if self.stamp.ranks == 1 {
            return Ok(());
        }
        let note = note(&self.folder, self.stamp.rank, INPUT);
        fs::write(&note, identity.to_string()).map_err(unwritable(&note))
    }

    /// What this rank's spool ends with. Unless all have announced the very same files, that
    /// includes their content, since some may have copies.
    fn last_position(&self, end: &End) -> Result<Position, Error> {
        let announced = |rank| fs::read(note(&self.folder, rank, INPUT)).ok();
        let own = announced(self.stamp.rank);
        end.position(own.is_some() && (0..self.stamp.ranks).any(|rank| announced(rank) != own))
    }

    /// Keeps the `results` of a part, and saves the position after it if it ends a batch.
    pub(super) fn add(
        &mut self,
        results: Snapshot,
        position: Option<&Position>,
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

    /// Ends this rank's share of an input that has this `end`. If all others are done, it lets
    /// `write` have the spools of all.
    pub(super) fn finish(
        &mut self,
        end: &End,
        write: impl FnOnce(&mut [&mut Spool]) -> Result<Vec<PathBuf>, Error>,
    ) -> Result<Ending, Error> {
        // Any reading that this takes is best done before the lock is held.
        self.last_position(end)?;
        let mut has_ended = false;
        loop {
            let lock =
                self.checkpoints.as_ref().map(|_| wait_for_lock(&self.folder, LOCK)).transpose()?;
            let mut partners = self.partners(end)?;
            if has_heir(&partners) && !has_ended {
                self.spool.end(&self.last_position(end)?)?;
                has_ended = true;
                // Without locks the heir may be ending too. With them, letting go of the lock here
                // would let it clear the folder away before this second look.
                partners = self.partners(end)?;
            }
            if has_heir(&partners) {
                return Ok(Ending::HandedOver);
            }
            let missing = partners.iter().find(|(_, partner)| matches!(partner, Partner::Missing));
            let (missing, is_late) =
                (missing.map(|&(rank, _)| rank), self.joined.0.elapsed() > PATIENCE);
            // What cannot be done twice waits for a rank that is done from an earlier start, and may come again.
            let is_stream = is_stream(self.job.output);
            let is_ready = match &self.checkpoints {
                Some(checkpoints) if is_stream || self.job.checkpoint.is_none() => {
                    checkpoints.are_all_in_step()? || is_late && !is_stream
                }
                _ => true,
            };
            if missing.is_none() && is_ready {
                if !has_ended {
                    self.spool.end(&self.last_position(end)?)?;
                }
                let others = partners.iter_mut().filter_map(|(_, partner)| match partner {
                    Partner::Done(spool) => Some(spool),
                    _ => None,
                });
                let mut spools = Vec::from_iter(others);
                spools.insert(self.job.rank, &mut self.spool);
                let files = write(&mut spools)?;
                self.clear_away();
                return Ok(Ending::Written(files));
            } else if is_late {
                return Ok(Ending::Missing(missing.unwrap_or_else(|| partners[0].0)));
            }
            drop(lock);
            // Ranks that start together are only moments apart.
            std::thread::sleep((self.joined.0.elapsed() / 20).clamp(SHORT_PAUSE, 50 * SHORT_PAUSE));
        }
    }

    /// Ends a rank that has written the output alone.
    pub(super) fn leave(&mut self, end: &End) -> Result<(), Error> {
        let _lock = wait_for_lock(&self.folder, LOCK)?;
        let partners = self.partners(end)?;
        self.spool.end(&self.last_position(end)?)?;
        if !has_heir(&partners) {
            self.clear_away();
        }
        Ok(())
    }

    /// Each other rank. It is an error if one has just made this output of another input.
    fn partners(&self, end: &End) -> Result<Vec<(u64, Partner)>, Error> {
        let Some(checkpoints) = &self.checkpoints else { return Ok(Vec::new()) };
        let (output, others) = (output_name(self.job), 0..self.stamp.ranks);
        let partner = |rank: u64| {
            let has_same_output =
                || fs::read(note(&self.folder, rank, OUTPUT)).is_ok_and(|name| name == output);
            // This shows where locks do not that it has run beside this rank.
            let has_grown = Spool::size(&self.folder, rank) != self.joined.1[rank as usize];
            match Spool::finished(&self.folder, Stamp { rank, ..self.stamp.clone() })? {
                Some((spool, other)) if end.agrees_with(&other)? => Ok(Partner::Done(spool)),
                Some(_) if has_grown && has_same_output() => Err(bad_file(
                    self.job.output,
                    format!(
                        "is also the output of rank {rank}, which has another --input, --map or \
                         --set; give all ranks the same, or each its own --output, and delete {}",
                        visible_path(&self.folder)
                    ),
                )),
                None if (has_grown || checkpoints.is_running(rank)) && has_same_output() => {
                    Ok(Partner::AtWork)
                }
                _ => Ok(Partner::Missing),
            }
        };
        let others = others.filter(|&rank| rank != self.stamp.rank);
        others.map(|rank| Ok((rank, partner(rank)?))).collect()
    }

    /// Deletes the job's own files, and their folder if it has no others, unless they are a
    /// checkpoint. The output is whole, whatever comes of that.
    fn clear_away(&self) {
        if self.checkpoints.is_none() || self.job.checkpoint.is_some() {
            return;
        }
        let locks = [LOCK, "start.lock"].map(|name| self.folder.join(name));
        for path in files_of_ranks(&self.folder).into_iter().chain(locks) {
            let _ = fs::remove_file(path);
        }
        let _ = fs::remove_dir(&self.folder);
    }
}

/// Whether one of them is still at work, and so can write the output.
fn has_heir(partners: &[(u64, Partner)]) -> bool {
    partners.iter().any(|(_, partner)| matches!(partner, Partner::AtWork))
}

fn files_of_ranks(folder: &Path) -> Vec<PathBuf> {
    let is_own = |name: &str| {
        let kind = name.strip_prefix("rank-").and_then(|rest| Some(rest.rsplit_once('.')?.1));
        let kinds = ["checkpoint", "lock", INPUT, OUTPUT, "results", "start"];
        kind.is_some_and(|kind| kinds.contains(&kind))
            || (name.starts_with(".soa-") && name.ends_with(".draft"))
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let own = entries.filter(|entry| entry.file_name().to_str().is_some_and(is_own));
    own.map(|entry| entry.path()).collect()
}

/// Deletes what another job has left beside the output, if its locks show that it has ended.
fn clear_leftovers(folder: &Path) -> Result<(), Error> {
    let files = files_of_ranks(folder);
    let mut locks = files.iter().filter(|path| path.extension().is_some_and(|kind| kind == "lock"));
    if !locks.all(|path| fs::File::open(path).is_ok_and(|lock| lock.try_lock_shared().is_ok())) {
        let reason = "belongs to another job with the same --output; wait for that, or delete \
                      this folder if it has ended";
        return Err(bad_file(folder, reason));
    }
    files.iter().try_for_each(|path| fs::remove_file(path).map_err(unwritable(path)))
}

/// The file in which a rank says which [`INPUT`] or [`OUTPUT`] it was given.
fn note(folder: &Path, rank: u64, kind: &str) -> PathBuf {
    folder.join(format!("rank-{rank}.{kind}"))
}

/// Ranks that meet beside their output have the same one, however each spells it.
fn output_name(job: &Job<'_>) -> Vec<u8> {
    let path = job.checkpoint.map(|_| std::path::absolute(job.output).unwrap_or(job.output.into()));
    path.unwrap_or_default().into_os_string().into_encoded_bytes()
}
