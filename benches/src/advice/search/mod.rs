//! The search for the layouts of a pipeline's tables.
//!
//! It changes a few tables at a time, and keeps each change that gains. A change is judged by the
//! calls that touch its tables, so changes that share no call are tried in the same runs.

mod gains;
mod moves;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use soa_core::Error;

use self::gains::{Reach, Runs};
use self::moves::Move;
pub(crate) use self::moves::Options;
use crate::choice::Choice;

/// What gains nothing in these rounds gets no more.
const FIRST_ROUNDS: usize = 3;
const ALL_ROUNDS: usize = 12;

/// Each tries all moves. A later one finds what an earlier one's changes have made worthwhile.
const MOST_SWEEPS: usize = 3;

/// A launch or an algorithm in one run.
#[derive(Clone)]
pub(crate) struct CallTime {
    pub step: Option<&'static str>,
    pub name: &'static str,
    /// Those whose layouts it depends on.
    pub tables: Vec<&'static str>,
    pub ns: f64,
}

/// The pipeline on its device.
pub(crate) trait Timer {
    /// One run, or nothing if the device lacks what `choice` needs. Two choices take turns.
    fn time(&mut self, choice: &Choice) -> Result<Option<Vec<CallTime>>, Error>;

    fn has_time(&self) -> bool;
}

pub(crate) struct Proposal {
    pub choice: Choice,
    /// The choices and the changes that were measured.
    pub tried: usize,
    /// Whether the time ran out first.
    pub is_cut_short: bool,
}

/// Goes on from the fastest of `starts`. `options` gets a run of that, and says what each table can
/// be. Nothing if the pipeline fails in all of them.
pub(crate) fn search(
    timer: &mut dyn Timer,
    starts: &[Choice],
    options: impl FnOnce(&[CallTime]) -> Vec<Options>,
) -> Result<Option<Proposal>, Error> {
    let mut starts = starts.iter();
    let first = starts.find_map(|start| Some((start.clone(), timer.time(start).ok()??)));
    let Some((choice, calls)) = first else { return Ok(None) };
    let best = Proposal { choice, tried: 1, is_cut_short: false };
    let mut search = Search { timer, best, calls };
    starts.try_for_each(|start| search.try_start(start))?;
    let options = options(&search.calls);
    for _ in 0..MOST_SWEEPS {
        if !search.sweep(&options)? {
            break;
        }
    }
    Ok(Some(search.best))
}

struct Search<'a> {
    timer: &'a mut dyn Timer,
    best: Proposal,
    /// A run of the best.
    calls: Vec<CallTime>,
}

impl Search<'_> {
    fn try_start(&mut self, start: &Choice) -> Result<(), Error> {
        let is_faster = |runs: &Runs| runs.total_gain() > 0.0;
        if self.may_go_on()
            && let Some(runs) = self.race(start, 1, is_faster)?
            && is_faster(&runs)
        {
            (self.best.choice, self.calls) = (start.clone(), runs.into_latest());
        }
        Ok(())
    }

    /// Tries each move once, those with the most to gain first. Returns whether any was taken.
    fn sweep(&mut self, options: &[Options]) -> Result<bool, Error> {
        let (mut queue, mut is_changed) = (VecDeque::from(moves::all(options, &self.calls)), false);
        loop {
            let batch = self.take_batch(&mut queue);
            if batch.is_empty() || !self.may_go_on() {
                return Ok(is_changed);
            }
            let mut candidate = self.best.choice.clone();
            batch.iter().for_each(|one| one.apply(&mut candidate));
            let may_gain = |runs: &Runs| batch.iter().any(|one| runs.may_gain(&one.tables));
            let Some(runs) = self.race(&candidate, batch.len(), may_gain)? else {
                // The device may lack only what one of them needs.
                let retried = if batch.len() > 1 { batch } else { Vec::new() };
                retried.into_iter().for_each(|one| queue.push_front(one.alone()));
                continue;
            };
            let changed = Vec::from_iter(batch.iter().flat_map(|one| one.tables.clone()));
            let side_effect = runs.sure_loss_beside(&changed);
            for one in &batch {
                if let Some(next) = one.with_conversion(&self.best.choice, options, &runs) {
                    queue.push_front(next);
                }
                match runs.sure_gain(&one.tables).filter(|_| runs.len() == ALL_ROUNDS) {
                    Some(gain) if gain > side_effect => {
                        one.apply(&mut self.best.choice);
                        is_changed = true;
                    }
                    Some(_) if batch.len() > 1 => queue.push_front(one.clone().alone()),
                    _ => {}
                }
            }
        }
    }

    /// The first of the moves that change anything, and each later one that shares no call with those taken.
    fn take_batch(&self, queue: &mut VecDeque<Move>) -> Vec<Move> {
        let mut batch = Vec::<(Move, Reach)>::new();
        queue.retain(|next| {
            if next.is_made_in(&self.best.choice) {
                return false;
            }
            let reach = Reach::of(&next.tables, &self.calls);
            let fits = batch.iter().all(|(other, theirs)| {
                !(other.is_alone || next.is_alone || reach.overlaps(theirs))
            });
            batch.extend(fits.then(|| (next.clone(), reach)));
            !fits
        });
        batch.into_iter().map(|(one, _)| one).collect()
    }

    /// Times the best and `candidate` in turns. Nothing if the device cannot run the candidate.
    fn race(
        &mut self,
        candidate: &Choice,
        changes: usize,
        is_promising: impl Fn(&Runs) -> bool,
    ) -> Result<Option<Runs>, Error> {
        let mut runs = Runs::default();
        while runs.len() < FIRST_ROUNDS || (runs.len() < ALL_ROUNDS && is_promising(&runs)) {
            let mut round = [Vec::new(), Vec::new()];
            // Each goes first in every other round.
            for side in [runs.len() % 2, 1 - runs.len() % 2] {
                let Some(calls) = self.timer.time([&self.best.choice, candidate][side])? else {
                    return Ok(None);
                };
                round[side] = calls;
            }
            self.calls.clone_from(&round[0]);
            runs.push(round);
        }
        self.best.tried += changes;
        Ok(Some(runs))
    }

    fn may_go_on(&mut self) -> bool {
        self.best.is_cut_short |= !self.timer.has_time();
        !self.best.is_cut_short
    }
}
