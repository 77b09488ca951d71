//! The files of all ranks in one folder. A rank writes and deletes only its own.
//!
//! | file | is |
//! |---|---|
//! | `rank-R.step-S.checkpoint` | a snapshot |
//! | `rank-R.start` | a snapshot of where the rank last started |
//! | `rank-R.lock` | locked while the rank runs |
//! | `start.lock` | locked while any rank starts |

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::{Snapshot, Stamp};
use crate::Error;
use crate::draft::Draft;
use crate::error::{bad_file, unreadable, unwritable};

pub(super) struct Folder {
    pub path: PathBuf,
    pub stamp: Stamp,
    _lock: Lock,
}

/// Closing a file does not unlock it while a child process, which another thread is just starting,
/// has a copy of its descriptor.
struct Lock(File);

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

#[derive(Default)]
pub(super) struct Listing {
    /// The ranks that have a file for each step.
    pub steps: BTreeMap<u64, BTreeSet<u64>>,
    /// The ranks that have ever started.
    pub starts: Vec<u64>,
}

pub(super) enum Found {
    Sound(Snapshot),
    Damaged,
    Absent,
}

/// Makes `folder`, and locks a file in it. Some shared file systems have no locks, and then it only seems so.
pub fn wait_for_lock(folder: &Path, name: &str) -> Result<File, Error> {
    fs::create_dir_all(folder)
        .map_err(|error| bad_file(folder, format!("cannot be made a folder: {error}")))?;
    let path = folder.join(name);
    File::create(&path).inspect(|file| drop(file.lock())).map_err(unwritable(&path))
}

impl Folder {
    /// With it comes a lock that keeps other ranks from starting.
    pub(super) fn open(
        path: &Path,
        stamp: Stamp,
        needs_locks: bool,
    ) -> Result<(Self, File), Error> {
        let starting = wait_for_lock(path, "start.lock")?;
        let lock_path = path.join(format!("rank-{}.lock", stamp.rank));
        let lock = File::create(&lock_path).map_err(unwritable(&lock_path))?;
        let reason = match lock.try_lock() {
            Err(TryLockError::WouldBlock) => format!(
                "is in use by another process with the rank {}; wait for it, or use another folder",
                stamp.rank
            ),
            Err(TryLockError::Error(error)) if needs_locks => format!(
                "has no locks, which ranks need to agree on a step: {error}; use a folder on \
                 another file system"
            ),
            _ => return Ok((Self { path: path.to_owned(), stamp, _lock: Lock(lock) }, starting)),
        };
        Err(bad_file(path, reason))
    }

    /// Only for a rank that is starting, since the question takes the lock for a moment.
    pub(super) fn is_running(&self, rank: u64) -> bool {
        let lock = File::open(self.path.join(format!("rank-{rank}.lock"))).map(Lock);
        rank != self.stamp.rank
            && lock
                .is_ok_and(|lock| matches!(lock.0.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    pub(super) fn list(&self) -> Result<Listing, Error> {
        let mut listing = Listing::default();
        for entry in fs::read_dir(&self.path).map_err(unreadable(&self.path))? {
            let name = entry.map_err(unreadable(&self.path))?.file_name();
            let parts = name.to_str().and_then(|name| name.strip_prefix("rank-")?.split_once('.'));
            let Some((Ok(rank), rest)) = parts.map(|(rank, rest)| (rank.parse(), rest)) else {
                continue;
            };
            let step = rest
                .strip_prefix("step-")
                .and_then(|rest| rest.strip_suffix(".checkpoint")?.parse().ok());
            if let Some(step) = step {
                listing.steps.entry(step).or_default().insert(rank);
            } else if rest == "start" {
                listing.starts.push(rank);
            }
        }
        Ok(listing)
    }

    /// The file of a `step`, or else of the rank's start.
    pub(super) fn file(&self, rank: u64, step: Option<u64>) -> PathBuf {
        self.path.join(match step {
            Some(step) => format!("rank-{rank}.step-{step}.checkpoint"),
            None => format!("rank-{rank}.start"),
        })
    }

    pub(super) fn read(&self, rank: u64, step: Option<u64>) -> Result<Found, Error> {
        let path = self.file(rank, step);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Found::Absent),
            read => read.map_err(unreadable(&path))?,
        };
        Ok(match Snapshot::decode(&bytes, &path, &Stamp { rank, ..self.stamp.clone() })? {
            Some((found, snapshot)) if found == step.unwrap_or(0) => Found::Sound(snapshot),
            _ => Found::Damaged,
        })
    }

    /// When this returns the file is on the disk, and at no time is it there in part.
    pub(super) fn write(&self, step: Option<u64>, snapshot: &Snapshot) -> Result<(), Error> {
        let path = self.file(self.stamp.rank, step);
        let draft = Draft::with(&path, snapshot.encode(&self.stamp, step.unwrap_or(0)));
        draft.and_then(Draft::replace).map_err(unwritable(&path))
    }

    /// Deletes this rank's files of the steps that are `unwanted`.
    pub(super) fn delete(
        &self,
        listing: &Listing,
        unwanted: impl Fn(u64) -> bool,
    ) -> Result<(), Error> {
        let own = listing
            .steps
            .iter()
            .filter(|(step, ranks)| unwanted(**step) && ranks.contains(&self.stamp.rank));
        own.map(|(&step, _)| self.file(self.stamp.rank, Some(step))).try_for_each(|path| {
            fs::remove_file(&path)
                .map_err(|error| bad_file(&path, format!("cannot be deleted: {error}")))
        })
    }

    /// The steps for which every rank has a file, the newest first.
    pub(super) fn complete<'a>(&self, listing: &'a Listing) -> impl Iterator<Item = u64> + use<'a> {
        let all = self.stamp.ranks;
        let steps = listing.steps.iter().rev();
        steps
            .filter(move |(_, ranks)| ranks.range(..all).count() as u64 == all)
            .map(|(&step, _)| step)
    }
}

#[cfg(test)]
mod tests {
    use super::{Folder, Stamp};

    #[test]
    fn a_copy_of_the_descriptor_does_not_keep_a_rank_locked() {
        let path = tempfile::tempdir().unwrap();
        let open =
            || Folder::open(path.path(), Stamp { job: "job".into(), rank: 0, ranks: 1 }, true);
        let folder = open().unwrap().0;
        let _inherited = folder._lock.0.try_clone().unwrap();
        assert!(open().is_err());
        drop(folder);
        open().unwrap();
    }
}
