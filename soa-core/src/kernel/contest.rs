//! Finds out by trying whether a kernel is faster on AoS a row at a time, or in SIMD lanes.
//!
//! Lanes pay for transposing, for gathering, and for branches that only some rows take. The last
//! depends on the data, so no count of operations can tell. Both ways give the same bits.

use std::sync::atomic::{AtomicI32, Ordering};
use std::time::Duration;

/// The rows that each way runs in one bout.
pub(crate) const BOUT_ROWS: usize = 512;

/// The lead in bouts that ends the contest.
const LEAD: i32 = 6;

/// By how many bouts one lane leads, for one kernel.
#[derive(Default)]
pub(crate) struct Contest(AtomicI32);

impl Contest {
    /// Whether one lane has won, once either way has.
    pub(crate) fn one_lane_won(&self) -> Option<bool> {
        let lead = self.0.load(Ordering::Relaxed);
        (lead.abs() >= LEAD).then_some(lead > 0)
    }

    pub(crate) fn score(&self, one_lane: Duration, lanes: Duration) {
        let point = if one_lane < lanes { 1 } else { -1 };
        let next = |lead: i32| (lead.abs() < LEAD).then_some(lead + point);
        let _ = self.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, next);
    }
}

#[test]
fn a_contest_outlasts_a_few_disturbed_bouts_and_then_stays_decided() {
    let (contest, quick, slow) = (Contest::default(), Duration::ZERO, Duration::MAX);
    (0..3).for_each(|_| contest.score(slow, quick));
    (0..8).for_each(|_| contest.score(quick, slow));
    assert_eq!(contest.one_lane_won(), None);
    contest.score(quick, slow);
    (0..20).for_each(|_| contest.score(slow, quick));
    assert_eq!(contest.one_lane_won(), Some(true));
}
