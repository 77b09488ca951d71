//! Launches of the CPU backend on one thread, on a core that is quiet.

use std::time::{Duration, Instant};

use soa_core::Error;
use soa_core::raw::Staged;

use super::{reference, thread};
use crate::measure::{Budget, nanoseconds};
use crate::results::{SoloTimes, lower_quartile, median};

/// A core is quiet if the reference takes at most this many times its usual time.
const QUIET: f64 = 1.08;

/// The cores that are tried in one search for a quiet one.
const SEARCH: usize = 8;

/// How long a whole run waits for a quiet core, at most.
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Default)]
pub(crate) struct Solo {
    /// The reference's least time in each comparison so far.
    references: Vec<f64>,
    /// The place among the cores of the one in use.
    core: usize,
    waited: Duration,
}

/// A few launches of one layout in a row.
#[derive(Clone, Copy)]
struct Turn {
    least_ns: f64,
    /// The longer of its times before and after them.
    reference_ns: f64,
}

impl Solo {
    /// The times of each of `layouts`, or the index of one that failed. There are none if no thread
    /// can be started.
    pub(in crate::measure) fn sample(
        &mut self,
        layouts: &mut [&mut Staged<'_>],
        budget: Budget,
    ) -> Result<Vec<SoloTimes>, (usize, Error)> {
        // A launch uses the pool that it is called from. The thread ends with it, wherever it was moved.
        match rayon::ThreadPoolBuilder::new().num_threads(1).build() {
            Ok(pool) if !layouts.is_empty() => pool.install(|| self.take_turns(layouts, budget)),
            _ => Ok(Vec::new()),
        }
    }

    fn take_turns(
        &mut self,
        layouts: &mut [&mut Staged<'_>],
        budget: Budget,
    ) -> Result<Vec<SoloTimes>, (usize, Error)> {
        let quiet = lower_quartile(&self.references).map(|usual| QUIET * usual);
        let (cores, mut turns) = (thread::cores(), vec![Vec::new(); layouts.len()]);
        // The core that has counted as quiet so far may not be the best.
        self.find_core(&cores, None);
        // No time of a debug build counts, and a run that is to be quick waits less.
        let wait =
            if cfg!(debug_assertions) { Duration::ZERO } else { budget.most.saturating_mul(50) };
        let (patience, mut spent) =
            (PATIENCE.min(self.waited.saturating_add(wait)), Duration::ZERO);
        loop {
            for (index, (staged, turns)) in layouts.iter_mut().zip(&mut turns).enumerate() {
                let before = self.wait_for_core(&cores, quiet, patience);
                let start = Instant::now();
                let least_ns = least_of_a_few(staged).map_err(|error| (index, error))?;
                turns.push(Turn { least_ns, reference_ns: before.max(reference::on_one_thread()) });
                spent += start.elapsed();
            }
            let is_quiet = |turn: &&Turn| quiet.is_none_or(|quiet| turn.reference_ns <= quiet);
            let limit = match turns.iter().map(|own| own.iter().filter(is_quiet).count()).min() {
                Some(0 | 1) => budget.most,
                Some(2..5) => budget.usual,
                _ => budget.usual / 3,
            };
            if spent.div_f64(layouts.len() as f64) >= limit {
                break;
            }
        }
        let all = Vec::from_iter(turns.iter().map(|own| summary(own)));
        self.references.extend(all.iter().map(|times| times.reference_ns).reduce(f64::min));
        Ok(all)
    }

    /// As [`find_core`](Self::find_core), until that is quiet or the run has waited for `patience`.
    fn wait_for_core(&mut self, cores: &[usize], quiet: Option<f64>, patience: Duration) -> f64 {
        loop {
            let (start, ns) = (Instant::now(), self.find_core(cores, quiet));
            if quiet.is_none_or(|quiet| ns <= quiet) || self.waited >= patience {
                return ns;
            }
            std::thread::sleep(Duration::from_millis(5));
            self.waited += start.elapsed();
        }
    }

    /// Stays on or moves to a `quiet` core, or else the best that it tries. Gives the reference's time there.
    fn find_core(&mut self, cores: &[usize], quiet: Option<f64>) -> f64 {
        let places = (self.core..).take(cores.len().clamp(1, SEARCH));
        let mut best = f64::INFINITY;
        for place in places.map(|place| place % cores.len().max(1)) {
            thread::move_to(cores.get(place));
            let ns = reference::on_one_thread();
            if ns < best {
                (self.core, best) = (place, ns);
            }
            if quiet.is_some_and(|quiet| best <= quiet) {
                break;
            }
        }
        thread::move_to(cores.get(self.core));
        best
    }
}

/// In nanoseconds. The first launches bring the tables back into the caches, unless they are long.
fn least_of_a_few(staged: &mut Staged<'_>) -> Result<f64, Error> {
    let (mut least, mut sum) = (Duration::MAX, Duration::ZERO);
    for _ in 0..4 {
        staged.restore()?;
        let (before, time) = (thread::running_time(), staged.time()?.duration);
        let ran = thread::running_time().zip(before).map(|(after, before)| after - before);
        let time = ran.filter(|ran| !ran.is_zero()).map_or(time, |ran| time.min(ran));
        (least, sum) = (least.min(time), sum + time);
        if sum >= Duration::from_millis(4) {
            break;
        }
    }
    Ok(nanoseconds(least))
}

fn summary(turns: &[Turn]) -> SoloTimes {
    let least = |pick: fn(&Turn) -> f64| turns.iter().map(pick).fold(f64::INFINITY, f64::min);
    let reference_ns = least(|turn| turn.reference_ns);
    let quiet = turns.iter().filter(|turn| turn.reference_ns <= QUIET * reference_ns);
    let median_ns = median(&Vec::from_iter(quiet.map(|turn| turn.least_ns)));
    SoloTimes { least_ns: least(|turn| turn.least_ns), median_ns, reference_ns }
}

#[cfg(test)]
mod tests {
    use super::{SoloTimes, Turn, summary};

    #[test]
    fn turns_on_a_disturbed_core_do_not_count_as_the_kernel_s_scatter() {
        let turns = [(15.0, 130.0), (10.0, 100.0), (16.0, 140.0), (11.0, 104.0), (17.0, 135.0)];
        let turns = turns.map(|(least_ns, reference_ns)| Turn { least_ns, reference_ns });
        let expected = SoloTimes { least_ns: 10.0, median_ns: 10.5, reference_ns: 100.0 };
        assert_eq!(summary(&turns), expected);
    }
}
