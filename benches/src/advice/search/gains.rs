//! What a change of some tables gains, from runs with and without it.

use std::collections::BTreeSet;

use super::CallTime;
use crate::results::{Estimate, median};

/// The share of its calls' time that a change must save. Two copies of one table can differ by as
/// much, through where they lie in memory.
const LEAST_SHARE: f64 = 0.03;

/// The share of a whole run that a change must save, to be worth a line of advice.
const LEAST_SHARE_OF_ALL: f64 = 0.002;

/// Finds a call again in a run with other layouts. Copies come and go with those, and many have no
/// step, so their tables tell them apart.
type Key = (Option<&'static str>, &'static str, Vec<&'static str>);

fn key(call: &CallTime) -> Key {
    (call.step, call.name, if call.name == "copy" { call.tables.clone() } else { Vec::new() })
}

/// The calls that touch some tables.
pub(super) struct Reach(BTreeSet<Key>);

impl Reach {
    pub(super) fn of<'a>(tables: &[&str], calls: impl IntoIterator<Item = &'a CallTime>) -> Self {
        let touches = |call: &&CallTime| call.tables.iter().any(|table| tables.contains(table));
        Self(calls.into_iter().filter(touches).map(key).collect())
    }

    pub(super) fn overlaps(&self, other: &Self) -> bool {
        !self.0.is_disjoint(&other.0)
    }

    fn has(&self, call: &CallTime) -> bool {
        self.0.contains(&key(call))
    }

    /// Their time in `run`.
    pub(super) fn ns(&self, run: &[CallTime]) -> f64 {
        sum(run, &|call| self.has(call))
    }
}

fn sum(run: &[CallTime], counts: &dyn Fn(&CallTime) -> bool) -> f64 {
    run.iter().filter(|call| counts(call)).map(|call| call.ns).sum()
}

/// For each round, a run without the changes and one with them. There is at least one.
#[derive(Default)]
pub(super) struct Runs(Vec<[Vec<CallTime>; 2]>);

impl Runs {
    pub(super) fn push(&mut self, round: [Vec<CallTime>; 2]) {
        self.0.push(round);
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// The last run with the changes.
    pub(super) fn into_latest(mut self) -> Vec<CallTime> {
        self.0.pop().map(|[_, changed]| changed).unwrap_or_default()
    }

    pub(super) fn total_gain(&self) -> f64 {
        self.gain(&|_| true).median
    }

    pub(super) fn may_gain(&self, tables: &[&str]) -> bool {
        let reach = self.reach(tables);
        self.gain(&|call| reach.has(call)).median > self.least_gain(tables)
    }

    /// What the calls that touch `tables` save, if the rounds show that it is worth having.
    pub(super) fn sure_gain(&self, tables: &[&str]) -> Option<f64> {
        let reach = self.reach(tables);
        let Estimate { median, ci95: [least, _] } = self.gain(&|call| reach.has(call));
        (least > 0.0 && median > self.least_gain(tables)).then_some(median)
    }

    /// What the calls that touch none of `tables` are shown to lose, as through the caches.
    pub(super) fn sure_loss_beside(&self, tables: &[&str]) -> f64 {
        let reach = self.reach(tables);
        (-self.gain(&|call| !reach.has(call)).ci95[1]).max(0.0)
    }

    /// What the calls that touch `tables` save before the first of them in `step`, and from it on.
    pub(super) fn gains_around(&self, tables: &[&str], step: &str) -> [f64; 2] {
        let reach = self.reach(tables);
        let earlier = self.0[0].iter().flat_map(|run| {
            run.iter().filter(|call| reach.has(call)).take_while(|call| call.step != Some(step))
        });
        let earlier = Reach(earlier.map(key).collect());
        [true, false].map(|is_earlier| {
            self.gain(&|call| reach.has(call) && earlier.has(call) == is_earlier).median
        })
    }

    pub(super) fn least_gain(&self, tables: &[&str]) -> f64 {
        let reach = self.reach(tables);
        let least = self.0.iter().map(|[run, _]| {
            (LEAST_SHARE * reach.ns(run)).max(LEAST_SHARE_OF_ALL * sum(run, &|_| true))
        });
        median(&Vec::from_iter(least))
    }

    fn reach(&self, tables: &[&str]) -> Reach {
        Reach::of(tables, self.0[0].iter().flatten())
    }

    fn gain(&self, counts: &dyn Fn(&CallTime) -> bool) -> Estimate {
        let gains = self.0.iter().map(|[old, new]| sum(old, counts) - sum(new, counts));
        Estimate::of(&Vec::from_iter(gains))
    }
}
