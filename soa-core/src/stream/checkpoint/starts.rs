//! How ranks agree on a step without talking to each other.
//!
//! A rank that starts early saves new steps while a late one is still looking, so "the newest complete
//! step" alone would differ between them. Each start of the job is therefore a numbered attempt. Before it
//! saves anything, a rank notes its attempt and step, and until all have done so, others take that step.
//!
//! A job may end before all its ranks have started. The next one's then join that attempt, and note
//! which of its ranks are no longer running. Those join it again, as long as a rank that awaits them runs.

use std::collections::BTreeMap;

use super::Snapshot;
use super::folder::{Folder, Found};
use crate::Error;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Start {
    pub attempt: u64,
    pub step: Option<u64>,
}

/// What the ranks have noted.
pub(super) struct Starts {
    pub latest: Start,
    /// Whether all ranks have joined the latest attempt, or there is none.
    pub have_all_joined: bool,
    /// For each rank that has, its note, and how often it has.
    joined: BTreeMap<u64, (Snapshot, u64)>,
}

/// With a rank, the name of a position: how often that had joined when it was found not running.
const AWAITS: &str = "awaits ";

impl Starts {
    pub(super) fn read(folder: &Folder) -> Result<Self, Error> {
        let (mut notes, mut unknown) = (Vec::new(), 0);
        for rank in folder.list()?.starts {
            match folder.read(rank, None)? {
                Found::Sound(note) => {
                    notes.push((
                        Start {
                            attempt: note.position("attempt")?,
                            step: note.position("step").ok(),
                        },
                        rank,
                        note,
                    ));
                }
                // To take it for a rank that has yet to start would undo all since the others started.
                Found::Damaged => unknown += 1,
                Found::Absent => {}
            }
        }
        let latest = notes.iter().map(|&(start, ..)| start).max().unwrap_or_default();
        let joined = notes.into_iter().filter(|(start, ..)| start.attempt == latest.attempt).map(
            |(_, rank, note)| {
                let times = note.position("times").unwrap_or(0);
                (rank, (note, times))
            },
        );
        let joined = BTreeMap::from_iter(joined);
        let have_all_joined =
            joined.is_empty() || joined.len() as u64 + unknown >= folder.stamp.ranks;
        Ok(Self { latest, have_all_joined, joined })
    }

    /// The ranks that await one that has not joined again since.
    pub(super) fn waiting(&self) -> impl Iterator<Item = u64> {
        let is_waiting = |note: &Snapshot| {
            let mut awaited = note.positions.iter().filter_map(|(name, times)| {
                Some((self.joined.get(&name.strip_prefix(AWAITS)?.parse().ok()?)?, times))
            });
            awaited.any(|((_, now), then)| now == then)
        };
        self.joined.iter().filter(move |(_, (note, _))| is_waiting(note)).map(|(&rank, _)| rank)
    }

    /// Notes that this rank starts at `start`.
    pub(super) fn join(&self, folder: &Folder, start: Start) -> Result<(), Error> {
        let mut note = Snapshot::new();
        note.set_position("attempt", start.attempt);
        start.step.map(|step| note.set_position("step", step));
        for (&rank, &(_, times)) in
            self.joined.iter().filter(|_| start.attempt == self.latest.attempt)
        {
            if rank == folder.stamp.rank {
                note.set_position("times", times + 1);
            } else if !folder.is_running(rank) {
                note.set_position(&format!("{AWAITS}{rank}"), times);
            }
        }
        folder.write(None, &note)
    }
}
