//! What has become slower or faster from one run to another.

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
    /// The same for the quickest samples.
    pub quickest: Option<f64>,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Verdict {
    /// It was right, and now is not, or does not run.
    Broken,
    Slower,
    /// The medians and the quickest samples disagree, as they do on a busy machine.
    Unclear,
    Faster,
    Mended,
    Same,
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
                (&was.layout, &earlier.kernel) == (&cell.layout, &setting.kernel)
                    && differences(
                        earlier,
                        setting,
                        was.outcome.times().and(cell.outcome.times()).is_some(),
                    )
                    .is_empty()
            });
            // Where it has been done in several ways, each is compared with itself.
            match same.min_by_key(|(_, (earlier, _))| {
                (earlier.tuned != setting.tuned, earlier.machine.host != setting.machine.host)
            }) {
                Some((index, _)) => {
                    changes.push(Change::of(left.remove(index).1, (setting, cell), threshold))
                }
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
        changes.sort_by_key(|change| change.verdict as u8);
        Ok(Self { cells: changes, unmatched: [left, only_new] })
    }

    pub(crate) fn count(&self, verdict: Verdict) -> usize {
        self.cells.iter().filter(|change| change.verdict == verdict).count()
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
    fn of(old: &'a Cell, (setting, new): (&'a Setting, &'a Cell), threshold: f64) -> Self {
        let times = new.outcome.times().zip(old.outcome.times());
        let ratio = times.map(|(new, old)| new.ns.over(&old.ns));
        let least = |times: &Times| Some(times.quickest? * times.ns.median);
        let quickest = times.and_then(|(new, old)| Some(least(new)? / least(old)?));
        let is_ok = |cell: &Cell| matches!(cell.outcome, Outcome::Timed(_) | Outcome::Checked);
        let verdict = match (ratio, is_ok(old), is_ok(new)) {
            (Some(ratio), ..) => judge(ratio, quickest, threshold),
            (_, true, false) => Verdict::Broken,
            (_, false, true) => Verdict::Mended,
            _ if new.outcome.is_bad() && !old.outcome.is_bad() => Verdict::Broken,
            _ => Verdict::Same,
        };
        Self { setting, old, new, ratio, quickest, verdict }
    }
}

/// Other work on a machine can move a whole run's median by half, which no interval shows. It only
/// ever adds time, so the quickest samples say how large a change is, and the medians that it is real.
fn judge(
    Estimate { median, ci95: [low, high] }: Estimate,
    quickest: Option<f64>,
    threshold: f64,
) -> Verdict {
    let is_large = |ratio: f64| ratio.max(1.0 / ratio) > 1.0 + threshold;
    let (size, is_certain) = (quickest.unwrap_or(median), low > 1.0 || high < 1.0);
    match is_large(size) {
        true if size > 1.0 && low > 1.0 => Verdict::Slower,
        true if size < 1.0 && high < 1.0 => Verdict::Faster,
        true => Verdict::Unclear,
        false if is_certain && is_large(median) => Verdict::Unclear,
        false => Verdict::Same,
    }
}

#[cfg(test)]
mod tests {
    use super::{Estimate, Verdict, judge};

    #[test]
    fn a_change_must_be_large_in_the_quickest_samples_and_certain_in_the_medians() {
        for (median, reach, quickest, verdict) in [
            (1.2, 0.05, Some(1.2), Verdict::Slower),
            (1.2, 0.05, None, Verdict::Slower),
            (1.03, 0.01, Some(1.2), Verdict::Slower),
            (1.2, 0.25, Some(1.2), Verdict::Unclear),
            (1.5, 0.05, Some(1.01), Verdict::Unclear),
            (0.8, 0.05, Some(1.2), Verdict::Unclear),
            (1.2, 0.25, Some(1.0), Verdict::Same),
            (1.08, 0.01, Some(1.08), Verdict::Same),
            (0.8, 0.05, Some(0.8), Verdict::Faster),
        ] {
            let ratio = Estimate { median, ci95: [median - reach, median + reach] };
            assert_eq!(judge(ratio, quickest, 0.1), verdict, "{ratio:?} and {quickest:?}");
        }
    }
}
