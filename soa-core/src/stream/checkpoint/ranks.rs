//! How ranks agree on a step without talking to each other.
//!
//! A rank that starts early saves new steps while a late one is still looking, so "the newest complete
//! step" alone would differ between them. Each start of the job is therefore a numbered attempt. Before it
//! saves anything, a rank notes its attempt and step, and until all have done so, others take that step.

use std::fmt;
use std::path::{Path, PathBuf};

use super::folder::{Folder, Found};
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

/// Where a rank has started.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Start {
    attempt: u64,
    step: Option<u64>,
}

impl Checkpoints {
    /// Opens or makes `folder` for one of `ranks` ranks, and gives what that rank saved at the newest
    /// step that all of them have saved intact. Its later steps are deleted.
    ///
    /// All ranks get the same step, whenever each of them starts. `job` is any text that must be the
    /// same for a checkpoint to be of use, such as the settings.
    ///
    /// # Errors
    ///
    /// [`Error::File`] if the folder cannot be used, is of another `job` or number of ranks, or is open
    /// for this rank in another process. Nothing is deleted then.
    pub fn open(
        folder: impl AsRef<Path>,
        job: &str,
        rank: usize,
        ranks: usize,
    ) -> Result<(Self, Option<Snapshot>), Error> {
        if rank >= ranks {
            return Err(Error::Usage {
                reason: format!("there is no rank {rank} among {ranks}; they count from 0"),
            });
        }
        let folder = Folder::open(
            folder.as_ref(),
            Stamp { job: job.into(), rank: rank as u64, ranks: ranks as u64 },
        )?;
        let mut this =
            Self { folder, attempt: 0, step: None, have_all_started: false, damaged: Vec::new() };
        let (start, saved) = loop {
            let latest = this.latest_start()?;
            let chosen = this.choose(latest)?;
            // If another rank has begun an attempt meanwhile, some of what was seen may be from that.
            if this.latest_start()?.0 == latest.0 {
                break chosen;
            }
        };
        this.folder.delete(&this.folder.list()?, |step| Some(step) > start.step)?;
        let mut note = Snapshot::new();
        note.set_position("attempt", start.attempt);
        start.step.map(|step| note.set_position("step", step));
        this.folder.write(None, &note)?;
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
            let (latest, have_all) = self.latest_start()?;
            self.have_all_started = have_all && latest.attempt == self.attempt;
        }
        let listing = self.folder.list()?;
        match self.folder.complete(&listing).nth(1) {
            Some(kept) if self.have_all_started => self.folder.delete(&listing, |step| step < kept),
            _ => Ok(()),
        }
    }

    /// The start of the latest attempt, and whether all ranks have had it.
    fn latest_start(&self) -> Result<(Start, bool), Error> {
        let (mut starts, mut unknown) = (Vec::new(), 0);
        for rank in self.folder.list()?.starts {
            match self.folder.read(rank, None)? {
                Found::Sound(note) => starts.push(Start {
                    attempt: note.position("attempt")?,
                    step: note.position("step").ok(),
                }),
                // To take it for a rank that has yet to start would undo all since the others started.
                Found::Damaged => unknown += 1,
                Found::Absent => {}
            }
        }
        let Some(&latest) = starts.iter().max() else { return Ok((Start::default(), true)) };
        let count = starts.iter().filter(|start| start.attempt == latest.attempt).count() as u64;
        Ok((latest, count + unknown >= self.folder.stamp.ranks))
    }

    fn choose(
        &mut self,
        (latest, have_all): (Start, bool),
    ) -> Result<(Start, Option<Snapshot>), Error> {
        if !have_all {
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
