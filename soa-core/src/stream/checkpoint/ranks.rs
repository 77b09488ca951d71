//! The checkpoints that users hold.

use std::fmt;
use std::path::{Path, PathBuf};

use super::folder::{Folder, Found};
use super::starts::{Start, Starts};
use super::{Snapshot, Stamp};
use crate::Error;

/// One rank's checkpoints, in a folder that all ranks of a job share.
///
/// ```
/// use soa_core::prelude::*;
/// use soa_core::stream::{Checkpoints, Snapshot};
///
/// #[derive(Clone, Copy, Record)]
/// struct Module { hits: u64 }
///
/// # let folder = tempfile::tempdir()?;
/// let (mut checkpoints, saved) = Checkpoints::open(&folder, "occupancy", 0, 1)?;
/// let (mut modules, done): (Table<Module>, u64) = match saved {
///     Some(saved) => (saved.table("modules")?, saved.position("frames")?),
///     None => (Table::from_iter([Module { hits: 0 }]), 0),
/// };
/// for frame in done..3 {
///     modules.columns_mut().hits[0] += frame;
///     checkpoints.save(frame, Snapshot::new().set_table("modules", &modules).set_position("frames", frame + 1))?;
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Checkpoints {
    folder: Folder,
    attempt: u64,
    step: Option<u64>,
    have_all_started: bool,
    damaged: Vec<PathBuf>,
}

impl Checkpoints {
    /// Opens or makes `folder` for one of `ranks` ranks, and gives what that rank saved at the newest
    /// step that all of them have saved intact. Its later steps are deleted.
    ///
    /// Ranks that run at the same time get the same step, however late one starts. `job` is any text that must be the
    /// same for a checkpoint to be of use, such as the settings.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] unless `rank` is below `ranks`. [`Error::File`] if the folder cannot be used, is of
    /// another `job` or number of ranks, is open for this rank in another process, or has no locks
    /// though there are several ranks. Nothing is deleted then.
    pub fn open(
        folder: impl AsRef<Path>,
        job: &str,
        rank: usize,
        ranks: usize,
    ) -> Result<(Self, Option<Snapshot>), Error> {
        // Only a lock tells a rank that still runs from one of a job that has ended.
        Self::open_with(folder.as_ref(), job, (rank, ranks), ranks > 1)
    }

    /// Without locks, ranks may resume from different steps.
    pub(crate) fn open_with(
        folder: &Path,
        job: &str,
        (rank, ranks): (usize, usize),
        needs_locks: bool,
    ) -> Result<(Self, Option<Snapshot>), Error> {
        if rank >= ranks {
            return Err(Error::Usage {
                reason: format!("there is no rank {rank} among {ranks}; they count from 0"),
            });
        }
        let (folder, _starting) = Folder::open(
            folder,
            Stamp { job: job.into(), rank: rank as u64, ranks: ranks as u64 },
            needs_locks,
        )?;
        let mut this =
            Self { folder, attempt: 0, step: None, have_all_started: false, damaged: Vec::new() };
        let (starts, (start, saved)) = loop {
            let starts = Starts::read(&this.folder)?;
            let chosen = this.choose(&starts)?;
            // Without locks, another rank may have begun an attempt meanwhile, and saved some of what was seen.
            if Starts::read(&this.folder)?.latest == starts.latest {
                break (starts, chosen);
            }
        };
        this.folder.delete(&this.folder.list()?, |step| Some(step) > start.step)?;
        starts.join(&this.folder, start)?;
        Ok((Self { attempt: start.attempt, step: start.step, ..this }, saved))
    }

    /// The step that this rank last saved, or else the one that it resumed from.
    pub fn step(&self) -> Option<u64> {
        self.step
    }

    /// The checkpoints of any rank that [`open`](Self::open) passed over because their checksum failed.
    pub fn damaged(&self) -> &[PathBuf] {
        &self.damaged
    }

    /// Saves this rank's `snapshot` of `step`, whole or not at all, and waits until the disk has it.
    /// All ranks must save the same steps, each in its own time.
    ///
    /// The two newest steps that all ranks have saved are kept, and this rank's older ones are deleted.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] unless `step` is after [`step`](Self::step), and [`Error::File`] if the disk
    /// fails. The earlier checkpoints are then intact.
    pub fn save(&mut self, step: u64, snapshot: &Snapshot) -> Result<(), Error> {
        if let Some(last) = self.step.filter(|&last| last >= step) {
            return Err(Error::Usage {
                reason: format!("step {step} cannot be saved after step {last}; steps must ascend"),
            });
        }
        self.folder.write(Some(step), snapshot)?;
        self.step = Some(step);
        // Until then, a rank may yet need the step of the start, and have stale files after it.
        if !self.have_all_started {
            let starts = Starts::read(&self.folder)?;
            self.have_all_started =
                self.have_all_joined(&starts) && starts.waiting().next().is_none();
        }
        let listing = self.folder.list()?;
        match self.folder.complete(&listing).nth(1) {
            Some(kept) if self.have_all_started => self.folder.delete(&listing, |step| step < kept),
            _ => Ok(()),
        }
    }

    /// Whether every rank has been started as often as this one, and none again since. Needs the
    /// feature `inspect`.
    #[cfg(feature = "inspect")]
    pub fn are_all_in_step(&self) -> Result<bool, Error> {
        Ok(self.have_all_joined(&Starts::read(&self.folder)?))
    }

    /// Whether another rank has the folder open. No rank may be starting meanwhile. Needs the
    /// feature `inspect`.
    #[cfg(feature = "inspect")]
    pub fn is_running(&self, rank: u64) -> bool {
        self.folder.is_running(rank)
    }

    fn have_all_joined(&self, starts: &Starts) -> bool {
        starts.have_all_joined && starts.latest.attempt == self.attempt
    }

    fn choose(&mut self, starts: &Starts) -> Result<(Start, Option<Snapshot>), Error> {
        let latest = starts.latest;
        if !starts.have_all_joined || starts.waiting().any(|rank| self.folder.is_running(rank)) {
            let Some(step) = latest.step else { return Ok((latest, None)) };
            if let Some(saved) = self.load(step)? {
                return Ok((latest, Some(saved)));
            }
        }
        let attempt = latest.attempt + 1;
        for step in self.folder.complete(&self.folder.list()?) {
            if let Some(saved) = self.load(step)? {
                return Ok((Start { attempt, step: Some(step) }, Some(saved)));
            }
        }
        Ok((Start { attempt, step: None }, None))
    }

    /// This rank's snapshot, if those of all ranks are sound.
    fn load(&mut self, step: u64) -> Result<Option<Snapshot>, Error> {
        let mut own = None;
        for rank in 0..self.folder.stamp.ranks {
            match self.folder.read(rank, Some(step))? {
                Found::Sound(snapshot) if rank == self.folder.stamp.rank => own = Some(snapshot),
                Found::Sound(_) => {}
                Found::Absent => return Ok(None),
                Found::Damaged => {
                    let path = self.folder.file(rank, Some(step));
                    self.damaged.retain(|known| *known != path);
                    self.damaged.push(path);
                    return Ok(None);
                }
            }
        }
        Ok(own)
    }
}

impl fmt::Debug for Checkpoints {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Stamp { rank, ranks, .. } = self.folder.stamp;
        write!(f, "the checkpoints of rank {rank} of {ranks} in {}", self.folder.path.display())
    }
}
