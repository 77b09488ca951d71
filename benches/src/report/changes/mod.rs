//! What has become slower or faster from one run to another.

mod noise;
mod reading;
mod timing;

use crate::results::{Cell, Comparison, Estimate, Outcome, Results, Setting, Times};

pub(crate) struct Changes<'a> {
    pub cells: Vec<Change<'a>>,
    /// The cells that only the old run has, and those that only the new one has.
    pub unmatched: [Vec<(&'a Setting, &'a Cell)>; 2],
}

pub(crate) struct Change<'a> {
    pub setting: &'a Setting,
    pub old: &'a Cell,
    pub new: &'a Cell,
    /// The new time over the old.
    pub ratio: Option<Estimate>,
    /// The same for the least times, less the change of the reference.
    pub judged: Option<f64>,
    pub verdict: Verdict,
}

/// The gravest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verdict {
    /// It was right, and now is not, or does not run.
    Broken,
    Slower,
    Faster,
    /// The change is over the threshold, but the machine or chance may explain it.
    Unclear,
    Mended,
    /// One of the runs has left it for `--resume`.
    Unmeasured,
    /// A software adapter's time, beside those of hardware.
    Ignored,
    Same,
}

impl Verdict {
    /// Without regard to times. Each argument is of the old result and of the new.
    pub(crate) fn of_results(is_right: [bool; 2], is_bad: [bool; 2]) -> Self {
        match (is_right, is_bad) {
            ([true, false], _) | (_, [false, true]) => Self::Broken,
            ([false, true], _) => Self::Mended,
            _ => Self::Same,
        }
    }
}

impl<'a> Changes<'a> {
    /// A change counts from `threshold`, a share of the time. Gives the reason if the two runs
    /// did different work.
    pub(crate) fn between(
        old: &'a Results,
        new: &'a Results,
        threshold: f64,
    ) -> Result<Self, String> {
        let cells = |results: &'a Results| {
            let comparisons = results.comparisons.iter();
            Vec::from_iter(comparisons.flat_map(|Comparison { setting, cells }| {
                cells.iter().map(move |cell| (setting, cell))
            }))
        };
        let (mut left, mut only_new, mut changes) = (cells(old), Vec::new(), Vec::new());
        for (setting, cell) in cells(new) {
            let same = left.iter().enumerate().filter(|(_, (earlier, was))| {
                let are_timed = was.outcome.times().and(cell.outcome.times()).is_some();
                (&was.layout, &earlier.kernel) == (&cell.layout, &setting.kernel)
                    && differences(earlier, setting, are_timed).is_empty()
            });
            // Where it has been done in several ways, each is compared with itself.
            match same.min_by_key(|(_, (earlier, _))| {
                (earlier.tuned != setting.tuned, earlier.machine.host != setting.machine.host)
            }) {
                Some((index, _)) => changes.push(Change::of(left.remove(index).1, (setting, cell))),
                None => only_new.push((setting, cell)),
            }
        }

        // Work that is only added or dropped is fine. Work that has taken the place of other work is not.
        for (setting, cell) in &only_new {
            let replaced = left.iter().filter(|(earlier, was)| {
                (&earlier.kernel, &was.layout) == (&setting.kernel, &cell.layout)
                    && (earlier.backend == setting.backend || changes.is_empty())
            });
            if let Some(differences) = replaced
                .map(|(earlier, _)| differences(earlier, setting, true))
                .min_by_key(Vec::len)
            {
                return Err(format!("for `{}`, {}", setting.kernel, differences.join("; ")));
            }
        }
        if changes.is_empty() {
            return Err("they have no kernel and layout in common".into());
        }
        timing::judge(&mut changes, threshold);
        changes.sort_by_key(|change| change.verdict);
        Ok(Self { cells: changes, unmatched: [left, only_new] })
    }
}

/// The clocks matter only if there are times on both sides.
fn differences(old: &Setting, new: &Setting, are_timed: bool) -> Vec<String> {
    let all = |setting: &Setting| {
        let clock = are_timed.then(|| ("clock", setting.clock.to_string()));
        [("device", setting.hardware())].into_iter().chain(setting.work()).chain(clock)
    };
    let differing = all(old).zip(all(new)).filter(|(old, new)| old != new);
    differing.map(|((name, old), (_, new))| format!("{name}: {old}, and now {new}")).collect()
}

impl<'a> Change<'a> {
    /// Times are judged later, all together.
    fn of(old: &'a Cell, (setting, new): (&'a Setting, &'a Cell)) -> Self {
        let times = new.outcome.times().zip(old.outcome.times());
        let both = [&old.outcome, &new.outcome];
        let is_right = both.map(|one| matches!(one, Outcome::Timed(_) | Outcome::Checked));
        let verdict = match both.into_iter().any(Outcome::is_left) && !new.outcome.is_bad() {
            true => Verdict::Unmeasured,
            false => Verdict::of_results(is_right, both.map(Outcome::is_bad)),
        };
        let ratio = times.map(|(new, old)| new.ns.over(&old.ns));
        Self { setting, old, new, ratio, judged: None, verdict }
    }

    /// The old and the new.
    fn times(&self) -> Option<[&'a Times; 2]> {
        Some([self.old.outcome.times()?, self.new.outcome.times()?])
    }
}
