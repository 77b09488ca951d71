//! Finds out by timing whether a kernel is faster on AoS, or with lists, a row at a time, or in SIMD lanes.
//!
//! Lanes pay for transposing, for gathering, and for branches that only some rows take. The last
//! depends on the data, so no count of operations can tell, and no verdict is kept for ever. Both
//! ways give the same bits, so the trials are part of the launch's own work.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use crate::compiler::Kernel;
use crate::lock::lock;

/// The rows of one trial. Each way runs half of them.
pub(super) const TRIAL_ROWS: usize = 1024;

/// A way has won once it has been the faster in this many more trials than the other.
const LEAD: i32 = 6;

/// The rows that a verdict serves before the trials start again.
const VERDICT_ROWS: usize = 1 << 22;

/// The verdicts of one device, and so of one instruction set.
#[derive(Default)]
pub(crate) struct Autotuner(Mutex<BTreeMap<(usize, bool), Arc<Choice>>>);

impl Autotuner {
    /// Tables that stay in the caches near the core have another choice than `large` ones.
    ///
    /// Without a device, each calling thread has its own verdicts, and so waits for no other.
    pub(super) fn choice(
        device: Option<&Self>,
        kernel: &'static Kernel,
        large: bool,
    ) -> Arc<Choice> {
        thread_local!(static OF_THREAD: Autotuner = Autotuner::default());
        let key = (std::ptr::from_ref(kernel).addr(), large);
        let find = |tuner: &Self| Arc::clone(lock(&tuner.0).entry(key).or_default());
        // A launch may come from the destructor of another thread-local.
        device.map_or_else(|| OF_THREAD.try_with(find).unwrap_or_default(), find)
    }
}

/// The choice for one kernel, which the threads of a launch make together.
#[derive(Default)]
pub(super) struct Choice(Mutex<Score>);

#[derive(Default)]
struct Score {
    /// By how many trials one lane leads.
    lead: i32,
    /// The last verdict.
    one_lane_won: bool,
    /// The rows that it may still serve. Trials are due when there are none.
    rows_left: usize,
}

impl Choice {
    /// Calls `run` on consecutive parts of `rows`, and tells it whether to use SIMD lanes. A row
    /// counts as `weight` rows, which is a power of two that leaves half a trial whole registers.
    pub(super) fn run<E>(
        &self,
        mut rows: Range<usize>,
        weight: usize,
        mut run: impl FnMut(bool, Range<usize>) -> Result<(), E>,
    ) -> Result<(), E> {
        loop {
            let verdict = lock(&self.0).serve(rows.len() * weight);
            if let Some(one_lane_won) = verdict {
                return run(!one_lane_won, rows);
            }
            let mut time = |simd| {
                let (first, start) = (rows.start, Instant::now());
                rows.start += TRIAL_ROWS / 2 / weight;
                run(simd, first..rows.start).map(|()| start.elapsed())
            };
            let one_lane_was_faster = time(false)? < time(true)?;
            lock(&self.0).add(one_lane_was_faster);
        }
    }
}

impl Score {
    /// Whether one lane is to compute `rows` rows, unless a trial is due and they are enough for it.
    fn serve(&mut self, rows: usize) -> Option<bool> {
        let is_due = self.rows_left == 0;
        self.rows_left = self.rows_left.saturating_sub(rows);
        (!is_due || rows < TRIAL_ROWS).then_some(self.one_lane_won)
    }

    fn add(&mut self, one_lane_was_faster: bool) {
        // Another thread may have ended the trials meanwhile.
        if self.rows_left == 0 {
            self.lead += if one_lane_was_faster { 1 } else { -1 };
        }
        if self.lead.abs() == LEAD {
            *self = Self { lead: 0, one_lane_won: self.lead > 0, rows_left: VERDICT_ROWS };
        }
    }
}

#[test]
fn a_verdict_outlasts_a_few_disturbed_trials_and_follows_the_data_later() {
    let mut score = Score::default();
    [false; 3].into_iter().chain([true; 8]).for_each(|faster| score.add(faster));
    assert_eq!((score.serve(TRIAL_ROWS), score.serve(TRIAL_ROWS - 1)), (None, Some(false)));
    score.add(true);
    (0..20).for_each(|_| score.add(false));
    assert_eq!(score.serve(VERDICT_ROWS), Some(true));

    assert_eq!((score.serve(TRIAL_ROWS), score.serve(1)), (None, Some(true)));
    (0..LEAD).for_each(|_| score.add(false));
    assert_eq!(score.serve(TRIAL_ROWS), Some(false));
}
